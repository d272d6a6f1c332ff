"""Small edits of a page's tree."""

from collections.abc import Iterable

from lxml.html import Element, HtmlElement


def make(tag: str, *content: str | HtmlElement, **attributes: str) -> HtmlElement:
    """A new element. Elements among the content move into it with their tails."""
    element = Element(tag, attributes)
    for piece in content:
        if not isinstance(piece, str):
            element.append(piece)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + piece
        else:
            element.text = (element.text or "") + piece
    return element


def contents(element: HtmlElement) -> list[str | HtmlElement]:
    return [element.text or "", *element]


def ids_in(element: HtmlElement) -> list[str]:
    return [str(each) for each in element.xpath("descendant-or-self::*/@id | .//a/@name") if each]


def replace(old: HtmlElement, new: Iterable[HtmlElement] = ()) -> None:
    """Put `new` in place of `old`, keeping every id that is left in it, as links may lead there."""
    for element in (*(make("span", id=each) for each in ids_in(old)), *new):
        old.addprevious(element)
    old.drop_tree()


def label_next(label: HtmlElement, paragraph: HtmlElement, separator: str) -> None:
    """Run the label into the start of the paragraph."""
    label.tag, label.tail = "span", separator + (paragraph.text or "")
    paragraph.text = None
    paragraph.insert(0, label)
