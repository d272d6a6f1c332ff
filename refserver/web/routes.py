"""The routes that find and read sections."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response

from refserver import limits
from refserver.errors import NotFound
from refserver.reading import contents
from refserver.reading.contents import TocNode
from refserver.reading.diff import ManualDiff, SectionDiff
from refserver.reading.replies import Definitions, SearchResults, SectionText
from refserver.web.common import RESPONSES, Format, Sources, Version, library_of, respond

router = APIRouter(responses=RESPONSES)


@router.get("/search", response_model=SearchResults)
def search(
    request: Request,
    q: Annotated[str, Query(description="A name, a pasted statement or message, or a question.")],
    source: Sources,
    kind: Annotated[list[str], Query(default_factory=list, description="Only these kinds.")],
    version: Version = None,
    limit: Annotated[int, Query(ge=1, le=limits.MAX_HITS)] = limits.DEFAULT_HITS,
    offset: Annotated[int, Query(ge=0, le=limits.MAX_HIT_OFFSET)] = 0,
    format: Format = "json",
) -> Response:
    """Find the sections that answer a query."""
    found = library_of(request).search(
        q, sources=source, version=version, kinds=kind, limit=limit, offset=offset
    )
    return respond(found, format)


@router.get("/lookup", response_model=Definitions)
def lookup(
    request: Request,
    name: Annotated[str, Query(description="A symbol, exactly.")],
    source: Sources,
    version: Version = None,
    format: Format = "json",
) -> Response:
    """List the definitions of exactly one symbol."""
    return respond(library_of(request).lookup(name, sources=source, version=version), format)


@router.get("/sections/{id:path}", response_model=SectionText)
def section(
    request: Request,
    id: Annotated[str, Path(description="An id or a symbol. With `.md` after it, as markdown.")],
    part: Annotated[list[str], Query(default_factory=list, description="Only these parts.")],
    version: Version = None,
    max_tokens: Annotated[int, Query(ge=1, le=limits.MAX_TOKENS)] = limits.DEFAULT_TOKENS,
    offset: Annotated[int, Query(ge=0, description="A cut reply's `next_offset`.")] = 0,
    expand: Annotated[bool, Query(description="Append the structs and enums it uses.")] = False,
    links: Annotated[bool, Query(description="False drops links whose text is a name.")] = True,
    format: Format = "json",
) -> Response:
    """Read one section, or some of its parts."""

    def read(name: str) -> SectionText:
        return library_of(request).read(
            name,
            parts=part,
            version=version,
            max_tokens=max_tokens,
            offset=offset,
            expand=expand,
            links=links,
        )

    if not id.endswith(".md"):
        return respond(read(id), format)
    try:
        return respond(read(id.removesuffix(".md")), "md")
    except NotFound as miss:
        try:  # A section of the user's own may have a name that ends in .md.
            return respond(read(id), format)
        except NotFound:
            raise miss from None


@router.get("/toc", response_model=TocNode)
def toc(
    request: Request,
    id: Annotated[str | None, Query(description="A source or a section.")] = None,
    version: Version = None,
    depth: Annotated[int, Query(ge=0, le=limits.MAX_DEPTH)] = 1,
    format: Format = "json",
) -> Response:
    """List the contents of a source or a section."""
    return respond(library_of(request).toc(id, version=version, depth=depth), format)


@router.get("/sources", response_model=contents.Sources)
def sources(request: Request, version: Version = None, format: Format = "json") -> Response:
    """List the installed sources and versions."""
    return respond(library_of(request).sources(version=version), format)


@router.get("/diff", response_model=ManualDiff | SectionDiff)
def diff(
    request: Request,
    source: str | None = None,
    from_version: Annotated[str | None, Query(alias="from")] = None,
    to_version: Annotated[str | None, Query(alias="to")] = None,
    id: Annotated[str | None, Query(description="Show this section's change.")] = None,
    format: Format = "json",
) -> Response:
    """Compare two installed versions."""
    library = library_of(request)
    reply = library.diff(source, from_version=from_version, to_version=to_version, name=id)
    return respond(reply, format)


@dataclass(frozen=True)
class Health:
    status: str
    generation: str
    semantic: bool

    def as_markdown(self) -> str:
        search = "by keyword and by meaning" if self.semantic else "by keyword"
        return f"{self.status}: generation {self.generation}, searching {search}"


@router.get("/health", response_model=Health)
def health(request: Request, format: Format = "json") -> Response:
    """Say which generation serves, and whether search by meaning is on."""
    reply = library_of(request).ask(lambda s: Health("ok", s.generation, s.engine.semantic))
    return respond(reply, format)
