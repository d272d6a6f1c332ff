"""Footnotes read `[1]`, both the mark and the note, so that no mark passes for a power."""

import re

from lxml.html import HtmlElement

from refserver.convert.html.elements import text_of
from refserver.convert.sphinx.tree import label_next, make, replace

_LABELS = (
    './/dl[contains(@class, "footnote") or contains(@class, "citation")]/dt'
    ' | .//*[contains(@class, "footnote") or contains(@class, "citation")]/span[@class="label"]'
)
_POWER_BASE = re.compile(r"(?<![\w.])(?:2|10)$")


def mark_footnotes(section: HtmlElement) -> None:
    for label in section.xpath(_LABELS):
        _write_label(label)
    # The PTX manual writes its footnotes as plain superscripts.
    marks = {sup: _text_before(sup) for sup in section.iter("sup") if text_of(sup).isdecimal()}
    # Nobody raises anything to the first power.
    labels = {"1"} | {text_of(sup) for sup, before in marks.items() if not before.strip()}
    for sup, before in marks.items():
        if text_of(sup) in labels and not _POWER_BASE.search(before) and len(sup) == 0:
            sup.tag, sup.text = "span", f" [{text_of(sup)}] "
            if re.match(r"[^\w\s]", sup.tail or ""):
                sup.text = sup.text.rstrip()


def _write_label(label: HtmlElement) -> None:
    for backlinks in label.xpath('span[@class="fn-backref"]'):
        replace(backlinks)
    mark = make("p", f"[{text_of(label).strip('[]')}]")
    holder, note = label.getparent(), label.getnext()
    holder.tag = "div"
    replace(label, [mark])
    while note is not None and note.tag == "span":
        note = note.getnext()
    if note is not None and note.tag == "dd":
        note = next(iter(note), None)
    if note is not None and note.tag == "p":
        label_next(mark, note, " ")


def _text_before(element: HtmlElement) -> str:
    """The text just before it in its line; a stand-in where that is another element."""
    previous = element.getprevious()
    if previous is None:
        return str(element.getparent().text or "")
    return str(previous.tail or ("" if previous.tag == "br" else previous.text_content()))
