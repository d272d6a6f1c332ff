"""`/llms.txt`: the index that the llms.txt convention describes, linking to the `.md` routes."""

from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from refserver.markdown.links import link_text
from refserver.store.addresses import section_url
from refserver.store.catalogue import Catalogue, Entry
from refserver.web.common import RESPONSES, Version, library_of

router = APIRouter(responses={**RESPONSES, 200: {"content": {"text/plain": {}}}})

_CHAPTERS = 60
_LEAD = """# refserver

> NVIDIA's PTX ISA and CUDA manuals as markdown, one section at a time.

Search with `{root}/search?q=QUERY&format=md`, then read `{root}/sections/ID.md`. Add `?part=NAME` \
for one part. A known symbol can stand for the id. Each section lists its subsections, and \
`{root}/openapi.json` describes every route.
"""


@router.get("/llms.txt", response_class=Response)
def llms(request: Request, version: Version = None) -> Response:
    """List each manual's chapters for a language model."""
    root = str(request.base_url).rstrip("/")
    lines = library_of(request).ask(
        lambda snapshot: list(_lines(snapshot.catalogue, root, version))
    )
    return PlainTextResponse("\n".join([_LEAD.format(root=root), *lines]))


def _lines(catalogue: Catalogue, root: str, version: str | None) -> Iterator[str]:
    for edition in catalogue.scope((), version):
        yield f"## {edition.title} {edition.version}\n"
        chapters = catalogue.children(edition)
        if len(chapters) == 1:
            chapters += catalogue.children(chapters[0])
        yield from (_line(catalogue, chapter, root) for chapter in chapters[:_CHAPTERS])
        if len(chapters) > _CHAPTERS:
            toc = f"{root}/toc?id={edition.source}&version={edition.version}&format=md"
            yield f"- [All {len(chapters)} chapters]({toc})"
        yield ""


def _line(catalogue: Catalogue, entry: Entry, root: str) -> str:
    below = len(catalogue.children(entry))
    url = section_url(f"{entry.id}.md", None, entry.edition.url_version)
    link = f"- [{link_text(entry.heading)}]({root}{url})"
    return f"{link}: {below} subsections" if below > 1 else link
