"""The longer names that an instruction's Syntax block spells out, such as `bar.sync`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from refserver.markdown.parts import select_parts, split_parts
from refserver.model import Section

# How many qualifiers a spelling may add to the name in the heading
_MAX_ADDED = 3
# The optional qualifiers that people write as part of a name: ld.global, fence.sc
_NAMING = ("ss", "space", "sem")

_COMMENT = re.compile(r"//.*")
_OPCODE = re.compile(r"(?m)^[ \t]*([a-z]\w*)((?:\.[\w:]+|\{(?:[^{}\s]|\{[^{}\s]*\})*\})+)")
_QUALIFIER = re.compile(r"\.([\w:]+)|\{\.?((?:[^{}]|\{[^{}]*\})*)\}")
_CHOICE = re.compile(r"((?:\.[\w:]+\s*=\s*)+)\{((?:[^{}=]|\{[^{}]*\})*)\}")
_VALUE = re.compile(r"\.([\w:.]*\w)(?=::\{|[\s,{}]|$)")
# A name ends where the types, shapes and counts begin.
_DETAIL = re.compile(r"\d\w*|(?:[subfvxm]|bf|tf|u?e)\d\w*|pred|\w*(?:type|shape|layout)\d?")

_Choices = Mapping[str, Sequence[str]]


def with_spellings(sections: Sequence[Section]) -> list[Section]:
    """A spelling goes to the sections that define the longest name within it."""
    defined = {name for each in sections if each.kind == "instruction" for name in each.symbols}
    result = []
    for each in sections:
        if each.kind == "instruction":
            syntax = select_parts(split_parts(each.markdown), ["syntax"])
            spellings = _spellings(_COMMENT.sub("", syntax), list(each.symbols))
            own = [name for name in spellings if _belongs(name, each, defined)]
            each = replace(each, aliases={**dict.fromkeys(own, ""), **each.aliases})
        result.append(each)
    return result


def _belongs(spelling: str, section: Section, defined: set[str]) -> bool:
    if spelling in defined:
        return False
    words = spelling.split(".")
    within = [
        name
        for name in defined
        if name.partition(".")[0] == words[0] and set(name.split(".")) <= set(words)
    ]
    if not within:
        return not any(name.startswith(f"{spelling}.") for name in defined)
    longest = max(name.count(".") for name in within)
    is_own = any(name in section.symbols for name in within if name.count(".") == longest)
    return is_own and spelling.count(".") <= longest + _MAX_ADDED


def _spellings(syntax: str, names: Sequence[str]) -> list[str]:
    choices: dict[str, list[str]] = {}
    for placeholders, values in _CHOICE.findall(syntax):
        for placeholder in re.findall(r"\.([\w:]+)", placeholders):
            choices.setdefault(placeholder, []).extend(_VALUE.findall(values))
    # `.dst = .shared::cta`, and any other form that is no list of values
    for placeholder in re.findall(r"\.([\w:]+)\s*=", syntax):
        choices.setdefault(placeholder, [])
    roots = {name.partition(".")[0] for name in names}
    found = (
        spelling
        for root, rest in _OPCODE.findall(syntax)
        if root in roots
        for spelling in _extend(root, _QUALIFIER.findall(rest), choices, names)
    )
    return list(dict.fromkeys(found))


def _extend(
    stem: str, qualifiers: Sequence[tuple[str, str]], choices: _Choices, names: Sequence[str]
) -> Iterator[str]:
    """Fixed qualifiers lengthen the name, and the values of a placeholder end it."""
    for index, (required, optional) in enumerate(qualifiers):
        values = choices.get(required or optional, [optional])
        if required in choices or (optional in choices and optional in _NAMING):
            yield from (f"{stem}.{each}" for each in values if not _DETAIL.fullmatch(each))
        # The heading's own names may take either kind: bar.cta, mma.sp
        for name in (f"{stem}.{each}" for each in values):
            if name in names:
                yield from _extend(name, qualifiers[index + 1 :], choices, names)
        if required in choices or _DETAIL.fullmatch(required):
            return
        if required:
            stem = f"{stem}.{required}"
            yield stem
