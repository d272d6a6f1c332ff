"""The browser's pages, and the pieces that they load later."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from refserver.errors import NotFound, RefserverError
from refserver.limits import checked_text
from refserver.reading.names import find_manual_or_place, find_places
from refserver.snapshot import Snapshot
from refserver.store.catalogue import Catalogue, Edition, Entry, Place
from refserver.web.browser import api_docs, layouts, searching, sections, tree
from refserver.web.browser.pages import asset_response, page, text_response
from refserver.web.browser.urls import url_of
from refserver.web.common import library_of

router = APIRouter(include_in_schema=False)


@router.get("/")
def home(
    request: Request,
    source: Annotated[list[str], Query(default_factory=list)],
    q: str = "",
    version: str | None = None,
    offset: int = 0,
) -> Response:
    library = library_of(request)
    editions = library.ask(lambda snapshot: snapshot.catalogue.editions)
    sources = list(filter(None, source))
    found, failure = None, None
    try:
        found = searching.search(library, q, sources, version, offset) if q.strip() else None
    except RefserverError as error:  # Shown in place of the hits, so that the query is not lost.
        failure = error
    return page(
        request,
        "home",
        failure.status if failure else 200,
        editions=editions,
        origin=str(request.base_url),
        query=q,
        sources=sources,
        version=version,
        offset=offset,
        page_size=searching.PAGE_SIZE,
        found=found,
        failure=failure,
    )


@router.get("/read/{name:path}")
def read(
    request: Request, name: str, version: str | None = None, compare: str | None = None
) -> Response:
    def answer(snapshot: Snapshot) -> Response:
        at = find_manual_or_place(snapshot.catalogue, checked_text("name", name), version)
        if isinstance(at, Edition):
            return page(request, "manual", it=sections.manual_page(snapshot.catalogue, at, compare))
        if at.entry.id != name:
            return RedirectResponse(url_of(at.entry, at.part, compare=compare))
        return page(request, "section", it=sections.section_page(snapshot, at.entry, compare))

    return library_of(request).ask(answer)


@router.get("/docs")
def docs(request: Request) -> Response:
    document = request.app.openapi()
    operations, records = api_docs.operations(document), api_docs.records(document)
    return page(request, "api", operations=operations, records=records, origin=request.base_url)


@router.get("/browser/tree/{name:path}")
def branch(request: Request, name: str, version: str | None = None) -> Response:
    def answer(snapshot: Snapshot) -> tree.Branch:
        at = find_manual_or_place(snapshot.catalogue, checked_text("name", name), version)
        return tree.branch(snapshot.catalogue, at if isinstance(at, Edition) else at.entry)

    return page(request, "branch", branch=library_of(request).ask(answer))


@router.get("/browser/preview/{name:path}")
def preview(
    request: Request, name: str, version: str | None = None, part: str | None = None
) -> Response:
    def answer(snapshot: Snapshot) -> sections.Preview:
        entry = _entry(snapshot.catalogue, name, version)
        place = Place(entry, part if part in entry.part_tokens else None)
        return sections.preview(snapshot.catalogue, place)

    return page(request, "preview", it=library_of(request).ask(answer))


@router.get("/browser/backlinks/{name:path}")
def backlinks(request: Request, name: str, version: str | None = None) -> Response:
    def answer(snapshot: Snapshot) -> Response:
        entry = _entry(snapshot.catalogue, name, version)
        origins = sections.backlinks(snapshot.catalogue, entry)
        return page(request, "backlinks", entry=entry, origins=origins)

    return library_of(request).ask(answer)


@router.get("/browser/markdown/{name:path}")
def markdown(request: Request, name: str, version: str | None = None) -> Response:
    """The whole section, which the API would cut at its budget."""

    def answer(snapshot: Snapshot) -> str:
        entry = _entry(snapshot.catalogue, name, version)
        origin = f"{entry.edition.title} {entry.edition.version} {entry.source_url}".strip()
        return f"# {entry.heading}\n\n{origin}\n\n{snapshot.catalogue.served_text(entry)}\n"

    return text_response(request, library_of(request).ask(answer), "text/plain")


@router.get("/browser/layout")
def layout(request: Request, instruction: str, operand: str | None = None) -> Response:
    reply = library_of(request).layout(instruction, operand, cells=True)
    return page(request, "layout", reply=reply, grids=layouts.grids(reply))


@router.get("/browser/static/{name}")
def static(request: Request, name: str) -> Response:
    return asset_response(request, name)


def failure_page(request: Request, status: int, error: RefserverError) -> Response:
    path = request.scope["path"]
    near: list[Place] = []
    manuals: list[Edition] = []
    if status == NotFound.status:
        with suppress(RefserverError):
            near, manuals = library_of(request).ask(
                lambda s: (sections.near_places(s.catalogue, path), s.catalogue.scope())
            )
    wanted = path.rstrip("/").rpartition("/")[2][:200]
    return page(
        request,
        "failure",
        status,
        code=status,
        error=error,
        near=near,
        manuals=manuals,
        wanted=wanted,
    )


def _entry(catalogue: Catalogue, name: str, version: str | None) -> Entry:
    return find_places(catalogue, checked_text("name", name), version)[0].entry
