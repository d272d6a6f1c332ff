"""Doxygen's prose, as both layouts of the API manuals carry it."""

import re
from collections.abc import Iterable
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from refserver.convert.api.definition import Definition, Member
from refserver.convert.html.blocks import to_markdown
from refserver.convert.html.elements import HEADING_TAGS, text_of
from refserver.markdown.blocks import split_blocks

# Doxygen leaves its `::` marker on a name that it could not link.
_UNLINKED = re.compile(r"(?<![\w:>\]])::(([A-Za-z_]\w*)(?:::\w+)*)")
_LEADING_DASHES = re.compile(r"\A\s*(?:[-–](?:\s+|\Z))+")
_NOT_PROSE = re.compile(r"[>|#]|```|[-*+] |\d+[.)] ")


def tidy_prose(container: HtmlElement) -> None:
    """Mend the slips that NVIDIA's comments carry into every layout."""
    for table in container.iter("table"):
        _mark_bold_header(table)
    # From `\\note: text`
    for note in container.find_class("admonition"):
        for text in note.xpath(".//text()[starts-with(normalize-space(), ':')]"):
            holder = text.getparent()
            opens_block = not text.is_tail or "admonition-title" in holder.get("class", "")
            if opens_block and holder.tag in ("p", "li", "div"):
                rewrite_text(text, re.sub(r"^\s*:\s+", "", text))


def rewrite_text(node: Any, text: str) -> None:
    """Change a text node that XPath found."""
    setattr(node.getparent(), "tail" if node.is_tail else "text", text)


def _mark_bold_header(table: HtmlElement) -> None:
    cells = table.xpath("(.//tr)[1]/td")
    bold = [" ".join(map(text_of, cell.iter("strong", "b"))) for cell in cells]
    if cells and bold == [text_of(cell) for cell in cells]:
        for cell in cells:
            cell.tag = "th"
            etree.strip_tags(cell, "strong", "b")


def link_names(container: HtmlElement) -> None:
    """Turn `::cuInit` into a link to that symbol. Code blocks and signatures stay as they are."""
    for text in container.xpath(".//text()[contains(., '::')]"):
        holder = text.getparent()
        parent = holder.getparent() if text.is_tail else holder
        around = {each.tag for each in (parent, *parent.iterancestors())}
        # In `<a>Type</a>::field` the colons are C++.
        start = int(text.is_tail and holder.tag in ("a", "span", "code", "tt"))
        found = list(_UNLINKED.finditer(text, start))
        if not found or around & {"pre", "dt"}:
            continue
        first = text[: found[0].start()]
        links = []
        for name, following in zip(found, [*found[1:], None], strict=True):
            link = parent.makeelement("span" if "a" in around else "a", href=f"symbol:{name[2]}")
            link.text = name[1]
            link.tail = text[name.end() : following.start() if following else None]
            links.append(link)
        position = parent.index(holder) + 1 if text.is_tail else 0
        rewrite_text(text, first)
        parent[position:position] = links


def gather(elements: Iterable[HtmlElement], like: HtmlElement) -> HtmlElement:
    """Move elements out of the tree into a new `div`, leaving the text between them behind."""
    box = like.makeelement("div")
    for element in list(elements):
        element.drop_tree()
        element.tail = None
        box.append(element)
    return box


def prose(element: HtmlElement, url: str) -> str:
    """Markdown for a piece of a definition, where a heading would start a part of its own."""
    for heading in list(element.iterdescendants(*HEADING_TAGS)):
        heading.tag = "p"
        heading.set("class", "rubric")
    return to_markdown(element, url)


def without_dash(text: str | None) -> str:
    """A parameter's text, less the dashes that set it off from its name."""
    return _LEADING_DASHES.sub("", text or "")


def split_brief(markdown: str) -> tuple[str, str]:
    """The opening paragraph and the rest, which Doxygen often starts with the same words again."""
    first = next(iter(split_blocks(markdown)), "")
    if _NOT_PROSE.match(first) or first.endswith(":"):
        return "", markdown
    rest = markdown.removeprefix(first).lstrip("\n")
    if first.endswith(".") and re.match(rf"{re.escape(first)}(?:\s+(?=[A-Z\[])|\n\n|\Z)", rest):
        rest = rest.removeprefix(first).lstrip()
    return first, rest


def with_deprecation(text: str, deprecation: str | None) -> str:
    """A field's or an enumerator's text."""
    if deprecation is None:
        return text
    return f"{text}\n\n**Deprecated.** {deprecation}".strip()


def as_field(variable: Definition) -> Member:
    """A struct's member, which both layouts write just as they write a variable."""
    see_also = variable.see_also and f"See also: {variable.see_also}"
    parameters = "\n".join(f"- `{each.name}`: {each.text}" for each in variable.parameters)
    pieces = (variable.brief, variable.description, parameters, variable.returns, see_also)
    text = with_deprecation("\n\n".join(filter(None, pieces)), variable.deprecation)
    return Member(variable.name, text, variable.signature, variable.source_url)
