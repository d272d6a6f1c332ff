"""One DITA page: a module, a struct or an overview."""

import re
from dataclasses import replace

from lxml.html import HtmlElement

from refserver.convert.api.definition import Definition
from refserver.convert.api.dita.definitions import describe, take_definitions
from refserver.convert.api.dita.markup import normalise, promote_subtitles
from refserver.convert.api.text import as_field
from refserver.convert.api.topics import (
    STRUCTURES,
    PageContent,
    number_and_title,
    stem_of,
    topic,
    topic_name,
)
from refserver.convert.html.elements import classes
from refserver.errors import ConversionError
from refserver.model import Kind

_COMPOUNDS: dict[str, Kind] = {"Struct": "struct", "Union": "union", "Class": "class"}
_COMPOUND_TITLE = re.compile(r"([\w:]+).*? (Struct|Union|Class)(?: Template)? Reference")
_FIELDS_NOTE = (
    "The manual lists fields by name, not in memory order, and may omit the member that holds one."
)
# The summaries, the link up to the module, and the stubs of submodules
_REPEATS = (
    "dl[@class='members'] | h3[contains(@class, 'member_header')]"
    " | h2[a[contains(@class, 'apiRelation')]] | div[contains(@class, 'cppModule')]"
)


def body_of(root: HtmlElement) -> HtmlElement | None:
    """The page's topic, if it is a DITA page."""
    found = root.xpath("//*[@id='contents']/div[starts-with(@class, 'topic ')]")
    return found[0] if found else None


def read(body: HtmlElement, url: str) -> PageContent:
    if stem_of(url) == "index":
        return PageContent()
    normalise(body)
    heading = next(body.iter("h1", "h2"), None)
    number, title = ("", "") if heading is None else number_and_title(heading)
    listed = len(body.xpath("dl[@class='members']/dt[.//a[starts-with(@href, '#')]]"))
    for element in [*body.xpath(_REPEATS), *([] if heading is None else [heading])]:
        element.drop_tree()

    compound = _COMPOUND_TITLE.fullmatch(title) if "apiClassifier" in classes(body) else None
    owner = compound[1] if compound else ""
    definitions = take_definitions(body, url, owner or topic_name(url), owner)
    if len(definitions) < listed or not all(each.name for each in definitions):
        raise ConversionError(
            f"Not every definition that {url} lists could be read; "
            "download it again with --refresh, or build from headers with --headers."
        )
    if compound is None:
        promote_subtitles(body)
        return PageContent(topic(body, url, number, title), definitions)

    kind = _COMPOUNDS[compound[2]]
    fields = [as_field(each) for each in definitions if each.kind == "variable"]
    bare = Definition(
        owner,
        kind,
        STRUCTURES,
        url,
        f"{kind} {owner}",
        fields=fields,
        anchors={f"{url}#{body.get('id', stem_of(url))}": ""},
        number=number,
        fields_note=_FIELDS_NOTE if len(fields) > 1 else "",
    )
    members = [
        replace(each, name=f"{owner}::{each.name}")
        for each in definitions
        if each.kind != "variable"
    ]
    return PageContent(None, [describe(bare, body, url), *members])
