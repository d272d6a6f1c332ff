"""Anchors that pages link to but never define, as DITA does with every enumerator's."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urljoin

from refserver.markdown.links import Link, rewrite_links
from refserver.model import Page, Section

# Doxygen's id for an enumerator is its enum's id with a second `g` and a second hash.
_ENUMERATOR = re.compile(r"(.*_1g)g(a?[0-9a-f]{32})a?[0-9a-f]{32}")
_ENUMERATOR_LINK = re.compile(r'href="([^"#]*#\w+_1gg\w+)"[^>]*>(\w+)<')


def settle_links(sections: Sequence[Section], pages: Sequence[Page]) -> list[Section]:
    """Add an anchor for each address inside the manual that a link names and no section has."""
    places = {url: (each.name, part) for each in sections for url, part in each.anchors.items()}
    places |= {each.source_url: (each.name, "") for each in sections}
    symbols = {name: (each.name, part) for each in sections for name, part in each.symbols.items()}
    added: dict[str, dict[str, str]] = {each.name: {} for each in sections}

    def add(url: str, place: tuple[str, str] | None) -> None:
        if place and url not in places:
            places[url] = place
            added[place[0]][url] = place[1]

    # The pages that were left out, such as the list of deprecations, name enumerators too.
    for page in pages:
        for href, name in dict.fromkeys(_ENUMERATOR_LINK.findall(page.html)):
            url = urljoin(page.url, href)
            enum = _enum_of(url, places)
            if enum and symbols.get(name) == (enum[0], name):
                add(url, symbols[name])

    def settle(link: Link) -> str:
        url = link.destination
        page = url.partition("#")[0]
        name = link.text.replace("\\", "").strip("`").removesuffix("()")
        if url in places or link.is_image:
            return link.to(url)
        if page in places:
            add(url, _enum_of(url, places) or symbols.get(name) or places[page])
        elif _ENUMERATOR.fullmatch(url) and name.isidentifier():
            # The other manual knows this address only if it happens to link to it itself.
            return link.to(f"symbol:{name}")
        return link.to(url)

    texts = [rewrite_links(each.markdown, settle) for each in sections]
    return [
        replace(each, markdown=text, anchors={**each.anchors, **added[each.name]})
        for each, text in zip(sections, texts, strict=True)
    ]


def _enum_of(url: str, places: dict[str, tuple[str, str]]) -> tuple[str, str] | None:
    found = _ENUMERATOR.fullmatch(url)
    return places.get(found[1] + found[2]) if found else None
