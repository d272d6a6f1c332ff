"""Rubrics, and bold paragraphs that act as rubrics, become the headings of parts."""

from lxml.html import HtmlElement

from refserver.convert.html.elements import HEADING_TAGS, classes, text_of

_MAX_HEADING = 80
_RUBRICS = ("p", *HEADING_TAGS)


def mark_parts(section: HtmlElement) -> None:
    """Turn the section's rubrics into `h2` children."""
    _hoist(section)
    for element in section.iterchildren(*_RUBRICS):
        if "rubric-h1" in classes(element):
            continue  # The manual's own title
        if "rubric" in classes(element) or element.tag in HEADING_TAGS:
            is_minor = element.tag in HEADING_TAGS and "rubric" not in classes(element)
            element.tag = "h3" if is_minor and element.tag > "h2" else "h2"
            element.set("class", "")
        elif _is_bold_label(element):
            element.tag = "h2"
            element[0].tag = "span"


def _hoist(section: HtmlElement) -> None:
    """Plain wrappers give way, so that every heading is a child of the section."""
    for element in section.xpath('div//*[contains(@class, "rubric") or self::h2 or self::h3]'):
        wrappers = list(element.iterancestors())
        wrappers = wrappers[: wrappers.index(section)]
        if all(_is_plain(wrapper) for wrapper in wrappers):
            for wrapper in wrappers:
                wrapper.addprevious(section.makeelement("span", id=wrapper.get("id", "")))
                wrapper.drop_tag()


def _is_plain(element: HtmlElement) -> bool:
    return element.tag == "div" and "admonition" not in classes(element)


def _is_bold_label(paragraph: HtmlElement) -> bool:
    if len(paragraph) != 1 or paragraph[0].tag not in ("strong", "b") or classes(paragraph):
        return False
    text = text_of(paragraph)
    is_label = 0 < len(text) <= _MAX_HEADING and not text.endswith((".", "!"))
    return is_label and text == text_of(paragraph[0]) and paragraph.getnext() is not None
