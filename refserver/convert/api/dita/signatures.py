"""Declarations, which DITA spaces at random and sometimes runs together."""

import re

from lxml.html import HtmlElement

from refserver.convert.api.fields import UNNAMED
from refserver.convert.api.syntax import macro, one_line, tidy
from refserver.model import Kind

_LABELS = re.compile(
    r" ?\[(?:inline|inherited|static|explicit|virtual|friend|read|write)[a-z, ]*\]"
)
# "enumcudaError", where the keyword lost its space
_RUN_ON_KEYWORD = re.compile(r"\b(enum|struct|union)(?=cuda[A-Z]|CU|libraryProp)")
_ANONYMOUS_TYPE = re.compile(r"(?:\w*::)?@\d+(?:::@\d+)*")
_MISPLACED_BOUNDS = re.compile(r"(\w) ?((?:\[\w+\])+)( ?\* ?\w+)$")


def declaration(term: HtmlElement, kind: Kind, owner: str = "") -> str:
    """The C that a `dt` shows. `owner` is the struct whose name it puts before a member's."""
    if kind == "macro":
        return macro(re.sub(r"^(#define \w+) \( ([\w, .]*?) \)", r"\1(\2)", _text(term)))
    for link in term.iterfind(".//a[@href]"):
        # Nothing separates a keyword from the link after it.
        link.text = f" {link.text or ''}"
        # The star of a pointer to an enum stands twice: in the link and after it.
        if (link.tail or "").lstrip().startswith("*"):
            link.text = link.text.rstrip("* ")
    text = _RUN_ON_KEYWORD.sub(r"\1 ", _LABELS.sub("", _text(term))).replace(":: ", "::")
    text = _ANONYMOUS_TYPE.sub(UNNAMED, text)
    if owner:
        text = text.replace(f"{owner}::", "")
    text = tidy(_MISPLACED_BOUNDS.sub(r"\1\3\2", text))
    if kind == "typedef" and not text.startswith(("typedef ", "using ")):
        return f"typedef {text}"
    return re.sub(r"^(template <.*?>)(?=\w)", r"\1 ", text)


def _text(term: HtmlElement) -> str:
    return one_line(term.text_content())
