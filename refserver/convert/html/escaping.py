"""Backslashes, only where CommonMark would misread text, so that grep finds names as written."""

import re
import unicodedata
from collections.abc import Sequence

_SUSPECT = re.compile(r"\*+|_+|~~+|[\\`<&$\[\]!]")
_ENTITY = re.compile(r"&#?\w{1,32};")
_TAG = re.compile(r"<(?:[!?]|/?[A-Za-z][\w+.-]*[\s/>:]|[^\s<>@]{1,64}@)")
_OPENS_BLOCK = re.compile(
    r"(?:#{1,6}|[-+*:])(?: |$)|>|<[A-Za-z/!?]|\[[^\]]*\]:"
    # A rule, a heading's underline, or a table's delimiter row
    r"|([*_])(?: *\1){2,}+$|=++$|[|: ]*+-[-|: ]*+$"
)
_OPENS_NUMBERED = re.compile(r"\d{1,9}(?=[.)](?: |$))")


def is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def flanks(inner: str, outer: str) -> bool:
    """Whether a delimiter between these two characters may open or close towards `inner`."""
    if inner.isspace():
        return False
    return not is_punctuation(inner) or outer.isspace() or is_punctuation(outer)


def escape_line(pieces: Sequence[tuple[str, bool]], *, whole: bool, in_link: bool = False) -> str:
    """Join (text, is_markup) pieces, escaping the text. `whole`: nothing else joins the line."""
    line = "".join(text for text, _ in pieces)
    if not any(_SUSPECT.search(text) for text, is_markup in pieces if not is_markup):
        return line
    padded = f" {line} "
    is_text = [False, *(not is_markup for text, is_markup in pieces for _ in text), False]
    escaped: list[int] = []
    # The delimiters that a later one could pair with
    opened = set() if whole else {"*", "_"}
    emphasised = any(is_markup and text.startswith("*") for text, is_markup in pieces)
    last = {mark: padded.rfind(mark) if whole else len(padded) for mark in "$>"}
    for found in _SUSPECT.finditer(padded):
        run = [at for at in range(*found.span()) if is_text[at]]
        if not run:
            continue
        at, mark = run[0], padded[run[0]]
        before, after = padded[at - 1], padded[run[-1] + 1]
        if mark in "*_":
            opens, closes = _roles(mark, before, after)
            misread = closes and mark in opened
            misread |= mark == "*" and (emphasised or not whole) and (opens or closes)
            if opens and not misread:
                opened.add(mark)
        elif mark == "\\":
            misread = is_punctuation(after) or after == "\n" or at == len(line)
        elif mark == "<":
            misread = at < last[">"] and bool(_TAG.match(padded, at))
        elif mark == "&":
            misread = bool(_ENTITY.match(padded, at))
        elif mark == "$":
            misread = at < last["$"] or not whole
        elif mark == "!":
            misread = after == "[" and not is_text[at + 1]
        elif mark in "[]":
            misread = in_link or (mark == "]" and after == "(")
        else:
            misread = True
        if misread:
            escaped += run
    cuts = zip([1, *escaped], [*escaped, len(padded) - 1], strict=True)
    return "\\".join(padded[start:end] for start, end in cuts)


def _roles(mark: str, before: str, after: str) -> tuple[bool, bool]:
    """Whether a run of `*` or `_` can open emphasis, and whether it can close it."""
    left, right = flanks(after, before), flanks(before, after)
    if mark == "*":
        return left, right
    opens = left and (not right or is_punctuation(before))
    return opens, right and (not left or is_punctuation(after))


def escape_line_start(line: str) -> str:
    """Keep text that begins a line from opening a heading, list, quote, rule or definition."""
    number = _OPENS_NUMBERED.match(line)
    if number:
        return f"{number[0]}\\{line[number.end() :]}"
    return f"\\{line}" if _OPENS_BLOCK.match(line) else line
