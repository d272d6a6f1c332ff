"""What changed between two installed versions of a source."""

import difflib
import re
from dataclasses import dataclass

from refserver.errors import BadInput, NotFound
from refserver.limits import MAX_TOKENS
from refserver.markdown.blocks import fenced
from refserver.markdown.links import without_links
from refserver.model import version_key
from refserver.reading.names import find_places
from refserver.store.catalogue import Catalogue, Edition, Entry, list_editions

_LISTED_IDS = 150
_COUNTER = re.compile(r"\b(Table|Figure|Section|Chapter|Equation|Listing)s?\s+\d+(\.\d+)*")


@dataclass(frozen=True)
class ManualDiff:
    source: str
    from_version: str
    to_version: str
    added: list[str]
    removed: list[str]
    changed: list[str]
    notes: list[str]

    def as_markdown(self) -> str:
        blocks = [f"# {self.source} {self.from_version} to {self.to_version}"]
        blocks += [f"Note: {note}" for note in self.notes]
        groups = {"Added": self.added, "Removed": self.removed, "Changed": self.changed}
        for label, ids in groups.items():
            lines = [f"- {section_id}" for section_id in ids[:_LISTED_IDS]]
            if len(ids) > _LISTED_IDS:
                lines.append(f"- {len(ids) - _LISTED_IDS} more, which the JSON reply lists")
            blocks.append("\n".join([f"## {label} ({len(ids)})", *lines]))
        return "\n\n".join(blocks)


@dataclass(frozen=True)
class SectionDiff:
    id: str
    from_version: str
    to_version: str
    # A unified diff, empty where nothing changed
    diff: str
    notes: list[str]

    def as_markdown(self) -> str:
        head = f"# `{self.id}` {self.from_version} to {self.to_version}"
        body = fenced(self.diff, "diff") if self.diff else "No change."
        return "\n\n".join([head, *(f"Note: {note}" for note in self.notes), body])


def diff_manual(
    catalogue: Catalogue, source: str | None, old_version: str | None, new_version: str | None
) -> ManualDiff:
    source = source or _only_source(catalogue, {old_version, new_version} - {None})
    old, new = _pair(catalogue, source, old_version, new_version)
    kept: set[int] = set()
    added, changed = [], []
    for entry in catalogue.entries(new):
        before = counterpart(catalogue, entry, old)
        if before is None:
            added.append(entry.id)
            continue
        kept.add(before.key)
        if _keys(_lines(catalogue, before)) != _keys(_lines(catalogue, entry)):
            changed.append(entry.id)
    removed = [entry.id for entry in catalogue.entries(old) if entry.key not in kept]
    notes = _origin_notes(old, new)
    return ManualDiff(new.source, old.version, new.version, added, removed, changed, notes)


def diff_section(
    catalogue: Catalogue, name: str, old_version: str | None, new_version: str | None
) -> SectionDiff:
    entry = _find_in_any(catalogue, name, [new_version, old_version])
    old, new = _pair(catalogue, entry.edition.source, old_version, new_version)
    before, after = counterpart(catalogue, entry, old), counterpart(catalogue, entry, new)
    notes = _origin_notes(old, new) if before and after else []
    notes += [f"It is not in {e.version}." for e, has in ((old, before), (new, after)) if not has]
    text = "\n".join(_unified(_lines(catalogue, before), _lines(catalogue, after)))
    if len(text) > MAX_TOKENS * 4:
        text = text[: MAX_TOKENS * 4].rpartition("\n")[0]
        notes.append("The diff is cut; read the section in each version for the rest.")
    return SectionDiff(entry.id, old.version, new.version, text, notes)


def counterpart(catalogue: Catalogue, entry: Entry, edition: Edition) -> Entry | None:
    """The same section in another version, where a struct may have gained or lost a `_v1`."""
    if same := catalogue.named(edition, entry.name):
        return same
    for place in catalogue.definitions(entry.name, [edition]):
        if not place.part and not catalogue.named(entry.edition, place.entry.name):
            return place.entry
    return None


def _find_in_any(catalogue: Catalogue, name: str, versions: list[str | None]) -> Entry:
    misses = []
    for version in [*versions, *(edition.version for edition in catalogue.editions)]:
        try:
            return find_places(catalogue, name, version)[0].entry
        except NotFound as miss:
            misses.append(miss)
    raise misses[0]


def _only_source(catalogue: Catalogue, versions: set[str | None]) -> str:
    sources = list(dict.fromkeys(e.source for e in catalogue.editions if not e.default))
    for version in versions:
        having = [edition.source for edition in catalogue.scope((), version)]
        sources = [source for source in sources if source in having] or sources
    if len(sources) == 1:
        return sources[0]
    if sources:
        raise BadInput(f"Several sources have two versions; name one of {', '.join(sources)}.")
    raise NotFound("No source has two versions; add one with `refserver build-index --cuda X.Y.Z`.")


def _pair(
    catalogue: Catalogue, source: str, old_version: str | None, new_version: str | None
) -> tuple[Edition, Edition]:
    """Without versions, the newest and the one before it."""
    new = catalogue.scope([source], new_version)[0]
    if old_version:
        return catalogue.scope([source], old_version)[0], new
    editions = [edition for edition in catalogue.editions if edition.source == source]
    for edition in editions:
        if version_key(edition.version) < version_key(new.version):
            return edition, new
    raise NotFound(
        f"Nothing older than {source} {new.version} is installed, only {list_editions(editions)}; "
        "add a version with `refserver build-index --cuda X.Y.Z`."
    )


def _origin_notes(old: Edition, new: Edition) -> list[str]:
    if old.origin == new.origin:
        return []
    return [
        f"{old.version} is from {old.origin} and {new.version} from {new.origin}, "
        "so some differences are only in presentation."
    ]


def _lines(catalogue: Catalogue, entry: Entry | None) -> list[str]:
    if entry is None:
        return []
    text = f"# {entry.title}\n{without_links(catalogue.text(entry))}"
    return [line for line in text.split("\n") if line.strip()]


def _keys(lines: list[str]) -> list[str]:
    """Lines as they are compared: renumbering and spacing are no change."""
    return [" ".join(_COUNTER.sub(r"\1", line).split()) for line in lines]


def _unified(old: list[str], new: list[str]) -> list[str]:
    lines = []
    matcher = difflib.SequenceMatcher(None, _keys(old), _keys(new), autojunk=len(new) > 2000)
    for group in matcher.get_grouped_opcodes(1):
        headings = (line for line in reversed(new[: group[0][3] + 1]) if line.startswith("## "))
        first, last = group[0], group[-1]
        spans = f"-{first[1] + 1},{last[2] - first[1]} +{first[3] + 1},{last[4] - first[3]}"
        lines.append(f"@@ {spans} @@ {next(headings, '').removeprefix('## ')}".rstrip())
        for tag, old_start, old_end, new_start, new_end in group:
            if tag != "equal":
                lines += [f"-{line}" for line in old[old_start:old_end]]
            lines += [f"{' ' if tag == 'equal' else '+'}{line}" for line in new[new_start:new_end]]
    return lines
