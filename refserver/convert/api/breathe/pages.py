"""One page of an API manual as served from CUDA 13.4: a module, a struct or an overview."""

import re
from dataclasses import replace

from lxml.html import HtmlElement

from refserver.convert.api.breathe.definitions import take_definitions
from refserver.convert.api.breathe.markup import is_hollow, normalise
from refserver.convert.api.breathe.signatures import COMPOUNDS, kind_of
from refserver.convert.api.topics import (
    STRUCTURES,
    PageContent,
    number_and_title,
    stem_of,
    topic,
    topic_name,
)
from refserver.convert.html.elements import text_of
from refserver.errors import ConversionError

_BODIES = (
    "//*[@itemprop='articleBody']",
    "//article[contains(@class, 'bd-article')]",
    "//article[@id='contents'][.//section]",
)
_LISTED = ".//*[contains(@class, 'dl-as-table')]//dt[.//a[starts-with(@href, '#')]]"
_COMPOUND_PAGE = re.compile(r"(?:struct|union|class)(?!s$|es$|ures$)\w+")


def body_of(root: HtmlElement) -> HtmlElement | None:
    """The page's content, if it is a Sphinx page."""
    return next((found[0] for path in _BODIES if (found := root.xpath(path))), None)


def read(body: HtmlElement, url: str) -> PageContent:
    heading = body.find(".//h1")
    number, title = ("", "") if heading is None else number_and_title(heading)
    name = topic_name(url)
    is_compound = bool(_COMPOUND_PAGE.fullmatch(stem_of(url)))
    listed = [set(re.findall(r"\w+", text_of(term))) for term in body.xpath(_LISTED)]

    def parent_of(entry: HtmlElement) -> str:
        return STRUCTURES if is_compound or kind_of(entry) in COMPOUNDS else name

    definitions = take_definitions(body, url, parent_of)
    _unwrap_groups(body)
    unread = body.xpath(".//dt[contains(@class, 'sig')][@id]")
    is_unknown = not definitions and unread and (is_compound or name != stem_of(url))
    # The summary tells what to expect. An anonymous enum or two may go by another name.
    names = {each.name.rpartition("::")[2] for each in definitions}
    lost = sum(names.isdisjoint(words) for words in listed)
    if is_unknown or lost > (max(2, len(listed) // 2) if definitions else 0):
        raise ConversionError(
            f"The definitions on {url} are in a layout that refserver does not know; "
            "build from an archived release with --cuda, or from headers with --headers."
        )
    for element in [*body.find_class("toctree-wrapper"), *body.find_class("section-number")]:
        element.drop_tree()
    # Links may lead to the headings that held the definitions.
    anchors = dict.fromkeys((f"{url}#{each}" for each in body.xpath(".//section/@id")), "")
    normalise(body)
    for section in reversed(body.findall(".//section")):
        if is_hollow(section):
            section.drop_tree()
    if heading is not None:
        heading.drop_tree()
    section = topic(body, url, number, title)
    section = replace(section, anchors={**anchors, **section.anchors})

    if is_compound and definitions:
        first, *rest = definitions
        whole = replace(
            first,
            number=number,
            description="\n\n".join(filter(None, (first.description, section.markdown))),
            anchors={url: "", **anchors, **first.anchors},
        )
        return PageContent(None, [whole, *rest])
    if stem_of(url) == "index" and not section.markdown and not definitions:
        return PageContent()
    return PageContent(section, definitions)


def _unwrap_groups(body: HtmlElement) -> None:
    """Breathe may frame a module's text as a definition of `group Title`."""
    for term in body.xpath(".//dl/dt[contains(@class, 'sig')][em]"):
        if text_of(term.find("em")) in ("group", "page", "namespace"):
            frame = term.getparent()
            frame.set("id", term.xpath("string(.//@id)"))
            term.drop_tree()
            for each in (frame, *frame.findall("dd")):
                each.tag = "div"
