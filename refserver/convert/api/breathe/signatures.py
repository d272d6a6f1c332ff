"""What a Breathe `dl` declares."""

import re
from dataclasses import dataclass

from lxml.html import HtmlElement

from refserver.convert.api.fields import UNNAMED
from refserver.convert.api.syntax import declared_name, macro, one_line, tidy
from refserver.convert.html.elements import classes
from refserver.model import Kind

COMPOUNDS = ("struct", "union", "class")

_KINDS: dict[str, Kind] = {
    "function": "function",
    "struct": "struct",
    "union": "union",
    "class": "class",
    "enum": "enum",
    "enum-class": "enum",
    "enum-struct": "enum",
    "type": "typedef",
    "macro": "macro",
    "var": "variable",
    "member": "variable",
    "enumerator": "variable",
}
_ANONYMOUS = r"(?:\[anonymous\]|@\w+|\[(?:struct|union)\][.\w]*)"
_ANONYMOUS_TYPE = re.compile(rf"(?:\w+::)*{_ANONYMOUS}(?:::{_ANONYMOUS})*")
_ANONYMOUS_NAME = re.compile(rf"(?:(\w+)::)*{_ANONYMOUS}")


@dataclass(frozen=True)
class Declared:
    """An anonymous type's name is its path, if any. The first id is the heading's own."""

    name: str
    signature: str
    ids: tuple[str, ...]


def kind_of(element: HtmlElement) -> Kind | None:
    """The kind of C or C++ definition that this element is, if it is one."""
    names = classes(element)
    if element.tag != "dl" or not {"c", "cpp"}.intersection(names):
        return None
    if element.xpath("dt/span[@class='k'][. = 'namespace']"):
        return "module"
    return next((_KINDS[name] for name in names if name in _KINDS), None)


def take_declarations(entry: HtmlElement, kind: Kind) -> list[Declared]:
    """Read and remove all but the `dd`.

    A long parameter list is a `dl` inside the `dt`, which the parser moves out behind it.
    """
    boxes: list[HtmlElement] = []
    for child in [each for each in entry if each.tag != "dd"]:
        if child.tag == "dt" or not boxes:
            boxes.append(entry.makeelement("div"))
        boxes[-1].append(child)
    return [_declared(box, kind) for box in boxes]


def _declared(box: HtmlElement, kind: Kind) -> Declared:
    for link in box.find_class("headerlink"):
        link.drop_tree()
    for gap in box.iter("br", "dd"):
        gap.tail = f" {gap.tail or ''}"
    text = one_line(box.text_content())
    ids = tuple(box.xpath("dt/@id | .//span[@class='target']/@id"))
    # A template's parameters have names too, before the one that is declared.
    name = one_line(box.xpath("string((.//*[contains(@class, 'descname')])[last()])"))
    if kind in ("struct", "union", "enum") and (found := _ANONYMOUS_NAME.fullmatch(name)):
        path = ".".join(each for each in name.split(".")[1:] if not each.startswith("__unnamed"))
        return Declared(f"{found[1]}.{path}" if found[1] else path, f"{kind} {UNNAMED}", ids)
    if kind == "macro":
        text = macro(text)
    else:
        text = tidy(re.sub(r",\s*\)", ")", _ANONYMOUS_TYPE.sub(UNNAMED, text)))
        text = text.replace(f"{UNNAMED} {UNNAMED}", UNNAMED)
    if kind == "typedef":
        text = re.sub(r"^(?:type )?(?!typedef |using |template )", "typedef ", text)
    # Where Sphinx cannot parse a declaration, as with CUDA_CB in it, it marks it all as the name.
    if not re.fullmatch(r"~?[\w:]+|operator\b.{1,8}", name):
        name = declared_name(text, kind)
    return Declared(name, text, ids)
