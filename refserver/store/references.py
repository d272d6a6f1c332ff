"""One manual's folder of markdown, as docs/format.md describes it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from refserver.errors import RefserverError
from refserver.markdown.links import link_text
from refserver.model import KINDS, Manual, Notify, Section
from refserver.store.filenames import safe_stems

FORMAT = 1
INDEX = "INDEX.md"

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
_DOCUMENT = re.compile(r"---\n(.*?\n)---\n\s*(?:# [^\n]*)?(.*)", re.DOTALL)
_UNREADABLE = (OSError, ValueError, KeyError, TypeError, AttributeError, yaml.YAMLError)


@dataclass(frozen=True)
class FiledManual:
    """A manual, with the file that holds each section."""

    manual: Manual
    files: Mapping[str, str]

    @classmethod
    def of(cls, manual: Manual) -> "FiledManual":
        stems = safe_stems(section.name for section in manual.sections)
        return cls(manual, {name: f"{stem}.md" for name, stem in stems.items()})


def write_manual(filed: FiledManual, folder: Path) -> None:
    """Write a manual whose links are already relative, and whose figures are named by path."""
    manual = filed.manual
    folder.mkdir(parents=True)
    for order, section in enumerate(manual.sections):
        text = document(_front_matter(section, order), section.heading, section.markdown)
        (folder / filed.files[section.name]).write_bytes(text.encode())
    for path, image in manual.figures.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(image)
    front = {
        "format": FORMAT,
        "source": manual.source,
        "title": manual.title,
        "version": manual.version,
        "origin": manual.origin,
        "url": manual.url,
        "sections": len(manual.sections),
    }
    index = document(front, f"{manual.title} {manual.version}", _contents(filed))
    (folder / INDEX).write_bytes(index.encode())


def document(front: Mapping[str, object], title: str, markdown: str) -> str:
    matter = yaml.dump(dict(front), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=9999)
    return f"---\n{matter}---\n\n# {title}\n\n{markdown}".rstrip("\n") + "\n"


def _front_matter(section: Section, order: int) -> dict[str, object]:
    optional = {
        "number": section.number,
        "parent": section.parent,
        "source_url": section.source_url,
        "deprecated": section.deprecated,
        "symbols": dict(section.symbols),
        "aliases": dict(section.aliases),
        "anchors": dict(section.anchors),
    }
    front = {"name": section.name, "title": section.title, "kind": section.kind, "order": order}
    return front | {key: value for key, value in optional.items() if value}


def _contents(filed: FiledManual) -> str:
    depths = {"": -1}
    lines = []
    for section in filed.manual.sections:
        depth = depths[section.name] = depths.get(section.parent, -1) + 1
        lines.append(f"{'  ' * depth}- [{link_text(section.heading)}]({filed.files[section.name]})")
    return "\n".join(lines)


def read_manual(folder: Path, notify: Notify) -> FiledManual:
    """Read a manual back, with links as on disk. A damaged section is named and skipped."""
    manual, expected = read_index(folder)
    found = []
    for path in sorted(folder.glob("*.md")):
        if path.name == INDEX:
            continue
        try:
            front, markdown = _read_document(path)
            found.append((int(front["order"]), _section(front, markdown), path.name))
        except _UNREADABLE:
            notify(f"Skipped {path}, which is not a readable section; restore or rebuild it.")
    found.sort(key=lambda row: row[0])
    sections = {section.name: section for _, section, _ in found}
    if len(sections) < expected:
        notify(f"{folder} holds {len(sections)} of its {expected} sections; restore or rebuild it.")
    files = {section.name: file for _, section, file in found}
    return FiledManual(replace(manual, sections=list(sections.values())), files)


def read_index(folder: Path) -> tuple[Manual, int]:
    try:
        front, _ = _read_document(folder / INDEX)
        if front["format"] > FORMAT:
            raise RefserverError(f"{folder} was written by a newer refserver; upgrade to read it.")
        # The folder's place names the manual, so that links on disk and ids agree.
        source, title = folder.parent.name, str(front["title"])
        manual = Manual(source, title, folder.name, front["origin"], (), str(front["url"]))
        return manual, int(front["sections"])
    except _UNREADABLE:
        raise RefserverError(
            f"{folder / INDEX} is missing or damaged; restore it, or build that source again."
        ) from None


def _read_document(path: Path) -> tuple[dict[str, Any], str]:
    found = _DOCUMENT.match(path.read_text(encoding="utf-8-sig"))
    if not found:
        raise ValueError("no front matter")
    return yaml.load(found[1], Loader=_Loader), found[2].strip("\n")


def _section(front: dict[str, Any], markdown: str) -> Section:
    def names(key: str) -> dict[str, str]:
        return {str(name): str(part or "") for name, part in front.get(key, {}).items()}

    return Section(
        name=str(front["name"]),
        title=str(front["title"]),
        kind=front["kind"] if front["kind"] in KINDS else "section",
        markdown=markdown,
        number=str(front.get("number", "")),
        parent=str(front.get("parent", "")),
        source_url=str(front.get("source_url", "")),
        deprecated=bool(front.get("deprecated")),
        symbols=names("symbols"),
        aliases=names("aliases"),
        anchors=names("anchors"),
    )
