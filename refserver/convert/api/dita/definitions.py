"""One entry of a DITA page's detailed list: a function, a type, a macro or a field."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from lxml.html import HtmlElement

from refserver.convert.api.definition import Definition, Member
from refserver.convert.api.dita.signatures import declaration
from refserver.convert.api.syntax import declared_name, numbered, one_line
from refserver.convert.api.text import gather, prose, split_brief, with_deprecation, without_dash
from refserver.convert.html.elements import text_of
from refserver.model import Kind

_KINDS: dict[str, Kind] = {
    "Defines": "macro",
    "Macros": "macro",
    "Typedefs": "typedef",
    "Enumerations": "enum",
    "Functions": "function",
}


def take_definitions(body: HtmlElement, url: str, parent: str, owner: str = "") -> list[Definition]:
    """Read and remove the detailed lists. A struct's fields come as variables."""
    definitions = []
    for group in body.xpath("div[@class='description']"):
        for entries in group.iterfind("dl"):
            heading = next(entries.itersiblings("h3", preceding=True), group)
            kind = _KINDS.get(text_of(heading).rpartition(" ")[2], "variable")
            for term, details in _entries(entries):
                signature = declaration(term, kind, owner)
                anchor = term.xpath("string(.//a/@name | .//a/@id | @id)")
                name = declared_name(signature, kind)
                address = f"{url}#{anchor}" if anchor else url
                bare = Definition(name, kind, parent, address, signature)
                definitions.append(describe(bare, details, url))
        group.drop_tree()
    return definitions


def describe(definition: Definition, details: HtmlElement, url: str) -> Definition:
    """Fill a definition in from its text, taking out each labelled piece in turn."""
    enumerators = [
        _enumerator(term, text, url)
        for values in _take_labelled(details, "enumerator_header").iterfind("dl")
        for term, text in _entries(values)
    ]
    parameters = [
        _parameter(term, text, url)
        for table in _take_labelled(details, "parameter_header").iterfind("dl")
        for term, text in _entries(table)
    ]
    returns = prose(_take_labelled(details, "return_header"), url)
    deprecation = _take_deprecation(details, url)
    see_also = _take_see_also(details, url)
    labels = details.find_class("description_header")
    # A function's brief is what stands before the block labelled Description.
    before = list(labels[0].getparent().itersiblings(preceding=True)) if labels else []
    brief = prose(gather(reversed(before), details), url)
    for label in labels:
        label.drop_tree()
    description = prose(details, url)
    if not brief:
        brief, description = split_brief(description)
    return replace(
        definition,
        name=definition.name or (enumerators[0].name if enumerators else ""),
        brief=brief,
        deprecation=deprecation,
        parameters=parameters,
        returns=returns,
        description="" if description == brief else description,
        enumerators=numbered(enumerators),
        see_also=see_also,
    )


def _entries(entries: HtmlElement) -> Iterator[tuple[HtmlElement, HtmlElement]]:
    """Each `dt` with its `dd`. A callback's parameters stand after the `dd`, so they move in."""
    for term in entries.findall("dt"):
        rest = list(takewhile(lambda each: each.tag != "dt", term.itersiblings()))
        details = rest.pop(0) if rest and rest[0].tag == "dd" else term.makeelement("dd")
        details.extend(rest)
        yield term, details


def _take_labelled(details: HtmlElement, label_class: str) -> HtmlElement:
    """Remove everything from such a label to the next label or the end of its block."""
    box = details.makeelement("div")
    for label in details.xpath(f".//h6[@class='{label_class}']"):
        content = list(takewhile(lambda each: each.tag != "h6", label.itersiblings()))
        box.append(label)
        box.extend(content)
        label.drop_tree()
    return box


def _take_deprecation(details: HtmlElement, url: str) -> str | None:
    label = details.find(".//h6[@class='deprecated_header']")
    if label is None:
        return None
    if next(label.itersiblings("h6"), None) is not None:
        return prose(_take_labelled(details, "deprecated_header"), url)
    # With no label after it, only the first paragraph is the notice.
    notice = label.xpath("following-sibling::*[1][self::p]")
    label.drop_tree()
    return prose(gather(notice, details), url)


def _take_see_also(details: HtmlElement, url: str) -> str:
    lists = details.xpath(".//p[contains(@class, 'see_subsection')]")
    for each in lists:
        label = each.getprevious()
        if label is not None and text_of(label).lower() == "see also:":
            label.drop_tree()
    return prose(gather(lists, details), url) if lists else ""


def _parameter(term: HtmlElement, text: HtmlElement, url: str) -> Member:
    text.text = without_dash(text.text)
    return Member(one_line(term.text_content()), prose(text, url))


def _enumerator(term: HtmlElement, text: HtmlElement, url: str) -> Member:
    name, _, value = one_line(term.text_content()).partition("=")
    anchor = term.xpath("string(.//@id)")
    deprecation = _take_deprecation(text, url)
    for label in text.find_class("description_header"):
        label.drop_tree()
    markdown = with_deprecation(prose(text, url), deprecation)
    return Member(name.strip(), markdown, value.strip(), anchor and f"{url}#{anchor}")
