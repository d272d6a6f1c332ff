"""The text of a Breathe definition, sorted into brief, parameters, returns and the rest."""

import re
from dataclasses import replace

from lxml.html import HtmlElement

from refserver.convert.api.definition import Definition, Member
from refserver.convert.api.text import gather, prose, rewrite_text, split_brief, without_dash
from refserver.convert.html.elements import classes, text_of

_ONE_PARAMETER = re.compile(r"(?i)param(?:eter)? (\S+)")
_DIRECTION = re.compile(r"\[(?:in|out|in,? ?out)\]")


def describe(definition: Definition, details: HtmlElement, url: str) -> Definition:
    """Fill a definition in from its `dd`, from which nested definitions are already gone."""
    for line in details.xpath("div[em[starts-with(., '#include')]][count(*) = 1]"):
        # The path is that of NVIDIA's build machine.
        line[0].text = re.sub(r"<.*/", "<", text_of(line))
        line[0].tag = "code"
        details.append(line)
    parameters: list[Member] = []
    returns = []
    for label, text in _fields(details):
        title = text_of(label).rstrip(": ")
        if title.lower() == "parameters":
            parameters += [_parameter(item, url) for item in text.findall("ul/li") or [text]]
        elif found := _ONE_PARAMETER.fullmatch(title):
            opening = text[0] if len(text) and not (text.text or "").strip() else text
            opening.text = without_dash(opening.text)
            parameters.append(Member(found[1], prose(text, url)))
        elif title.lower().startswith(("return", "retval")):
            returns.append(prose(text, url))
        else:
            continue
        label.drop_tree()
        text.drop_tree()
    deprecation = take_deprecation(details, url)
    see_also = _take_see_also(details, url)
    brief, description = split_brief(prose(details, url))
    return replace(
        definition,
        brief=brief,
        deprecation=deprecation,
        parameters=parameters,
        returns="\n\n".join(filter(None, returns)),
        description=description,
        see_also=see_also,
    )


def take_deprecation(details: HtmlElement, url: str) -> str | None:
    """The notice, be it Doxygen's cross-reference, an admonition or Sphinx's own directive."""
    notices = []
    for block in details.xpath(".//dl[dt] | .//div[p]"):
        title = block[0]
        is_titled = title.tag == "dt" or "admonition-title" in classes(title)
        if is_titled and text_of(title).rstrip(": ").lower() == "deprecated":
            title.drop_tree()
        elif "deprecated" not in classes(block):
            continue
        for each in (block, *block.findall("dd")):
            each.tag = "div"
        block.attrib.clear()
        notices.append(block)
    return prose(gather(notices, details), url) if notices else None


def _fields(details: HtmlElement) -> list[tuple[HtmlElement, HtmlElement]]:
    labels = details.xpath(".//dl[contains(@class, 'field-list')]/dt[following-sibling::dd]")
    return [(label, label.getnext()) for label in labels]


def _parameter(item: HtmlElement, url: str) -> Member:
    """From `<strong>name</strong> – <strong>[in]</strong> - text`."""
    name = item.find(".//strong")
    if name is None:
        return Member("...", prose(item, url))
    name.tail = without_dash(name.tail)
    direction = name.getnext()
    if direction is not None and not name.tail and _DIRECTION.fullmatch(text_of(direction)):
        direction.tail = f" {without_dash(direction.tail)}"
        direction.drop_tag()
    name.drop_tree()
    # Breathe joins a parameter's paragraphs without a space.
    for text in item.xpath(".//code/preceding-sibling::node()[1][self::text()]"):
        if re.search(r"[a-z]{2}\.$", text):
            rewrite_text(text, f"{text} ")
    return Member(text_of(name), prose(item, url))


def _take_see_also(details: HtmlElement, url: str) -> str:
    boxes = details.find_class("seealso")
    for box in boxes:
        box.attrib.clear()
        for title in box.find_class("admonition-title")[:1]:
            title.drop_tree()
    return prose(gather(boxes, details), url) if boxes else ""
