"""What is installed, and each manual's tree of contents."""

from collections.abc import Iterator
from dataclasses import dataclass

from refserver.reading.names import find_manual_or_place
from refserver.store.catalogue import Catalogue, Edition, Entry

_MAX_LINES = 400


@dataclass(frozen=True)
class Source:
    name: str
    title: str
    version: str
    default: bool
    origin: str
    sections: int


@dataclass(frozen=True)
class Sources:
    sources: list[Source]

    def as_markdown(self) -> str:
        rows = (
            f"| {s.name} | {s.version}{' (default)' if s.default else ''} | {s.origin} "
            f"| {s.sections} | {s.title.replace('|', '/')} |"
            for s in self.sources
        )
        return "\n".join(
            ["| Source | Version | From | Sections | Title |", "|---" * 5 + "|", *rows]
        )


@dataclass(frozen=True)
class TocNode:
    id: str
    title: str
    number: str
    # What the section's own text costs to read
    tokens: int
    children: list["TocNode"]
    version: str | None
    # Its direct subsections, also where the depth left them out of `children`
    child_count: int

    def as_markdown(self) -> str:
        lines = list(self._lines(0)) if self.id else [*self._child_lines(0)]
        if len(lines) > _MAX_LINES:
            rest = len(lines) - _MAX_LINES
            lines[_MAX_LINES:] = [f"{rest} more lines; ask for a subsection or for less depth."]
        return "\n".join(lines)

    def _lines(self, depth: int) -> Iterator[str]:
        named = self.id.endswith(f"/{self.title}")
        label = " ".join(filter(None, (self.number, "" if named else self.title, f"`{self.id}`")))
        facts = [
            self.version if depth == 0 else "",
            f"{self.tokens} tokens" if self.tokens else "",
            f"+{self.child_count}" if self.child_count and not self.children else "",
        ]
        said = ", ".join(filter(None, facts))
        yield f"{'  ' * depth}- {label}" + (f" ({said})" if said else "")
        yield from self._child_lines(depth + 1)

    def _child_lines(self, depth: int) -> Iterator[str]:
        for child in self.children:
            yield from child._lines(depth)


def list_sources(catalogue: Catalogue, version: str | None = None) -> Sources:
    return Sources(
        [
            Source(e.source, e.title, e.version, e.default, e.origin, len(e.section_keys))
            for e in (catalogue.scope((), version) if version else catalogue.editions)
        ]
    )


def table_of_contents(
    catalogue: Catalogue, name: str | None, version: str | None, depth: int
) -> TocNode:
    """Of one source, of one section, or with no name of the whole library."""
    if not name:
        manuals = [_node(catalogue, e, depth - 1) for e in catalogue.scope((), version)]
        return TocNode("", "Installed manuals", "", 0, manuals, version, len(manuals))
    at = find_manual_or_place(catalogue, name, version)
    return _node(catalogue, at if isinstance(at, Edition) else at.entry, depth)


def _node(catalogue: Catalogue, at: Entry | Edition, depth: int) -> TocNode:
    below = catalogue.children(at)
    children = [_node(catalogue, child, depth - 1) for child in below] if depth > 0 else []
    if isinstance(at, Edition):
        return TocNode(at.source, at.title, "", 0, children, at.version, len(below))
    return TocNode(at.id, at.title, at.number, at.tokens, children, at.edition.version, len(below))
