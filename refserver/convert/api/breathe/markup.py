"""What Breathe pages repeat or leave lying about."""

import re

from lxml.html import HtmlElement

from refserver.convert.api.text import link_names, rewrite_text, tidy_prose
from refserver.convert.html.elements import HEADING_TAGS, classes, text_of

_SUMMARY_TITLE = re.compile(
    r"[\d. ]*(?:Macros|Defines|Enum(?:eration)?s|Functions|Typedefs|Variables|Modules|Groups|Topics"
    r"|Data Structures|Struct(?:ure)?s|Unions|Classes)\W?"
)
_SUMMARIES = (
    ".//*[contains(@class, 'dl-as-table')] | .//div[contains(@class, 'container')][dl[not(dt/@id)]]"
    " | .//p/following-sibling::*[1][self::ul]"
)
# Markers in the headers' comments that are meant for NVIDIA's other tools
_STRAY = re.compile(r"(?:\\?\w*impl_private ?)+|_*MANBRIEF.*ENDMANBRIEF_*")
_API_NAME = r"(?:cu(?:da)?[A-Z]|CU[a-z_]|CUDA_)"
_BARE_NAME = re.compile(rf"(?<![\w:.])(?={_API_NAME})")
# "See::CUresult", where Doxygen took a word for a namespace
_RUN_ON = re.compile(rf"\b(?!cuda::|std::)([A-Za-z][a-z]*)(?=::{_API_NAME})")
_QUALIFIERS = ("global", "device", "host", "constant", "shared", "managed", "grid_constant")
_DOXYGEN_TARGET = re.compile(r"(?:^|[#/])(?:group__|struct|union|class|_CPPv)")


def normalise(container: HtmlElement) -> None:
    for paragraph in container.xpath(
        ".//p[contains(., 'impl_private') or contains(., 'MANBRIEF')]"
    ):
        if _STRAY.fullmatch(text_of(paragraph)):
            paragraph.drop_tree()
        elif paragraph.text:
            paragraph.text = _STRAY.sub("", paragraph.text)
    # Doxygen's code blocks name no language.
    for pre in container.xpath(".//div[contains(@class, 'highlight-default')]//pre"):
        pre.set("data-language", "cpp")
    # Doxygen reads the underscores of `__global__` as markdown for bold.
    for bold in container.iter("strong"):
        if bold.text in _QUALIFIERS and len(bold) == 0 and not _is_term(bold):
            bold.tag, bold.text = "code", f"__{bold.text}__"
    for text in container.xpath(".//p/text()[contains(., '::')]"):
        rewrite_text(text, _RUN_ON.sub(r"\1 ", text))
    # Doxygen drops the marker from some names that it cannot link.
    for text in container.xpath(".//div[contains(@class, 'seealso')]/p/text()"):
        rewrite_text(text, _BARE_NAME.sub("::", text))
    tidy_prose(container)
    link_names(container)


def _is_term(bold: HtmlElement) -> bool:
    """A parameter may be called `device` too, and a list may define the word."""
    opens_line = bold.getprevious() is None and not (bold.getparent().text or "").strip()
    return opens_line and (bold.tail or "").strip()[:1] in ("", "–", "-", ":")


def drop_summaries(container: HtmlElement) -> None:
    """Remove the tables and lists that repeat each definition's first line, with their titles."""
    for summary in container.xpath(_SUMMARIES):
        label = summary.getprevious()
        titled = label is not None and bool(_SUMMARY_TITLE.fullmatch(text_of(label)))
        entries = summary.xpath("li" if summary.tag == "ul" else "descendant-or-self::dl[1]/dt")
        links = [entry.xpath("string(.//a/@href)") for entry in entries]
        signs = (titled, "dl-as-table" in classes(summary), any(map(_DOXYGEN_TARGET.search, links)))
        if sum(signs) < 2:
            continue
        section = summary.getparent()
        summary.drop_tree()
        if label is not None and label.tag == "p" and (titled or "rubric" in classes(label)):
            label.drop_tree()
        elif section is not container and is_hollow(section):
            section.drop_tree()


def is_hollow(section: HtmlElement) -> bool:
    """A subsection with nothing left but its heading."""
    content = [each for each in section if each.tag not in HEADING_TAGS]
    return (
        section.tag == "section"
        and section.find("h1") is None
        and not any(text_of(each) or each.xpath("descendant-or-self::img") for each in content)
    )
