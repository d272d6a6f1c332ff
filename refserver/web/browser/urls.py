"""The addresses of the browser's pages."""

from urllib.parse import quote, urlencode

from refserver.store.addresses import parse_section_url
from refserver.store.catalogue import Edition, Entry


def address(path: str, fragment: str | None = None, **query: object) -> str:
    given = urlencode({key: value for key, value in query.items() if value}, doseq=True)
    anchor = f"#{quote(fragment, safe=':')}" if fragment else ""
    return quote(path, safe="/:") + (f"?{given}" if given else "") + anchor


def url_of(
    at: Entry | Edition, part: str | None = None, *, route: str = "read", **query: object
) -> str:
    """A section's or a manual's page, or with `route` another view of it."""
    name, edition = (at.id, at.edition) if isinstance(at, Entry) else (at.source, at)
    return address(f"/{route}/{name}", part, version=edition.url_version, **query)


def page_for(section_url: str) -> str | None:
    """The page that shows what a `/sections/...` route serves."""
    route = parse_section_url(section_url)
    if route is None:
        return None
    section_id, part, version = route
    return address(f"/read/{section_id}", part, version=version)
