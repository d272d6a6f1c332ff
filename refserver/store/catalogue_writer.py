"""Fill a new generation's catalogue from the manuals as they are on disk."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

from refserver.markdown.parts import part_tokens, split_parts
from refserver.model import Section, count_tokens
from refserver.store.catalogue import FILE, Naming
from refserver.store.linker import Linker, Shelf, Target
from refserver.store.links import linked_for_serving

_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE editions (
    key INTEGER PRIMARY KEY, source, version, title, origin, url, is_default, first_key, end_key
);
CREATE TABLE sections (
    key INTEGER PRIMARY KEY, edition, parent, name, title, kind, number, source_url, deprecated,
    tokens, part_tokens
);
CREATE TABLE texts (key INTEGER PRIMARY KEY, markdown, additions);
CREATE TABLE names (name, naming, section, part);
CREATE TABLE links (target, origin, PRIMARY KEY (target, origin)) WITHOUT ROWID;
CREATE INDEX sections_by_parent ON sections (edition, parent);
CREATE INDEX names_by_name ON names (name, naming, section);
CREATE INDEX names_by_section ON names (naming, section);
"""


def write_catalogue(
    generation: Path, linker: Linker, additions_to: Callable[[Shelf, Section], str]
) -> None:
    everything = [(shelf, section) for shelf in linker.shelves for section in shelf.manual.sections]
    keys = {(shelf, section.name): key for key, (shelf, section) in enumerate(everything)}
    editions = {shelf: key for key, shelf in enumerate(linker.shelves)}
    with closing(sqlite3.connect(generation / FILE)) as database, database:
        database.executescript(_SCHEMA)

        def insert(table: str, *row: object) -> None:
            database.execute(
                f"INSERT OR IGNORE INTO {table} VALUES ({','.join('?' * len(row))})", row
            )

        first = 0
        for shelf, edition in editions.items():
            manual, end = shelf.manual, first + len(shelf.manual.sections)
            facts = (manual.source, manual.version, manual.title, manual.origin, manual.url)
            insert("editions", edition, *facts, linker.is_default(shelf), first, end)
            first = end
            for name, naming, target in _names(shelf):
                part = target.part.name if target.part else ""
                insert("names", name, naming, keys[shelf, target.section.name], part)

        for key, (shelf, section) in enumerate(everything):
            markdown, targets = linked_for_serving(linker, shelf, section.markdown)
            additions = additions_to(shelf, section)
            served = "\n\n".join(filter(None, (markdown, additions)))
            # A parent comes first; anything else could make a loop of the tree.
            parent = keys.get((shelf, section.parent), key)
            insert(
                "sections",
                *(key, editions[shelf], parent if parent < key else None),
                *(section.name, section.title, section.kind, section.number),
                *(section.source_url, section.deprecated),
                *(count_tokens(served), json.dumps(part_tokens(split_parts(served)))),
            )
            insert("texts", key, markdown, additions)
            for linked in {keys[target.shelf, target.section.name] for target in targets} - {key}:
                insert("links", linked, key)


def _names(shelf: Shelf) -> Iterator[tuple[str, Naming, Target]]:
    for section in shelf.manual.sections:
        whole = Target(shelf, section)
        yield section.name, Naming.NAME, whole
        if section.number:
            yield section.number, Naming.NUMBER, whole
        for naming, names in ((Naming.SYMBOL, section.symbols), (Naming.ALIAS, section.aliases)):
            for name, part in names.items():
                yield name, naming, Target(shelf, section, part)
        # In a manual of many pages an anchor is named `<page>.<anchor>`, as the section is.
        page = section.name[: section.name.rfind(".") + 1]
        for url, part in {section.source_url: "", **section.anchors}.items():
            if fragment := unquote(url.partition("#")[2]):
                yield page + fragment, Naming.ANCHOR, Target(shelf, section, part)
    for address, target in shelf.addresses.items():
        yield address, Naming.ADDRESS, target
