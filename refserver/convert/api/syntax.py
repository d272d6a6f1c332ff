"""The little C that API pages need: tidy declarations, and the numbers of enumerators."""

import re
from collections.abc import Sequence
from dataclasses import replace

from refserver.convert.api.definition import Member
from refserver.model import Kind

NO_VALUE = "/* value not shown */"

_INVISIBLE = re.compile("[\u200b\u200e\u200f\ufeff]")
_NUMBER = re.compile(r"(-?(?:0[xX][0-9a-fA-F]+|[1-9]\d*|0))[uUlL]*(?: ?<< ?(\d\d?))?")
_NAME = re.compile(r"\([\w ]*\* ?(\w+)\)\(|(\w+)(?:\[[^\]]*\]| ?: ?\d+)*(?: =.*)?$")
_SPACING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=[(\[]) | (?=[)\],\[])", ""),
        (r",(?! )", ", "),
        (r"(?<=[\w)]) \(", "("),
        (r"(?<!<) ?<(?!<) ?", "<"),
        (r"^template<", "template <"),
        (r" >(?!>)", ">"),
        # Outside an array's bounds, stars and ampersands go with the name, as in NVIDIA's headers.
        (r"(?<=[\w>]) ?([*&](?: ?[*&])*) ?(?=[A-Za-z_(),.]|$)(?![^\[]*\])", r" \1"),
        (r"(?<=[*&(]) (?=[*&])|(?<=\(\*) ", ""),
        # Doxygen may put a function pointer's name after its brackets.
        (r"\(((?:\w+ )?\*)\) ?(\w+)\(", r"(\1\2)("),
        (r"(?<=\w)\((?=(?:\w+ )?\*\w*\)\()", " ("),
    )
]


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def tidy(declaration: str) -> str:
    """A declaration spaced as C is written: `int f ( char* * p )` is `int f(char **p)`."""
    declaration = one_line(declaration)
    for pattern, replacement in _SPACING:
        declaration = pattern.sub(replacement, declaration)
    return declaration


def declared_name(signature: str, kind: Kind) -> str:
    """The name in a tidy declaration, or "" if there is none."""
    if kind == "macro":
        found = re.match(r"#define (\w+)", signature)
    elif kind == "function":
        found = re.search(r"(?!__\w+__\()(?<![\w~])(operator ?(?:\(\)|[^(]+)|~?\w+)\(", signature)
    elif kind in ("enum", "struct", "union", "class"):
        found = re.search(r"\b(?:enum class|enum|struct|union|class) (\w+)(?: ?:.*)?$", signature)
    else:
        found = _NAME.search(signature)
    return found[found.lastindex or 0] if found else ""


def numbered(enumerators: Sequence[Member]) -> list[Member]:
    """Give each enumerator that shows no plain number the one that C gives it, where that is sure.

    The list must be in declaration order, with every initializer that the source has.
    """
    values: dict[str, int | None] = {}
    following: int | None = 0
    result = []
    for member in enumerators:
        value = _evaluate(member.detail, values) if member.detail else following
        values[member.name] = value
        following = None if value is None else value + 1
        if value is None or re.fullmatch(r"-?\d\w*", member.detail):
            result.append(member)
        else:
            shown = f" (`{member.detail}`)" if member.detail else ""
            result.append(replace(member, detail=f"{value}{shown}"))
    return result


def _evaluate(initializer: str, earlier: dict[str, int | None]) -> int | None:
    initializer = initializer.strip("() ")
    found = _NUMBER.fullmatch(initializer)
    return int(found[1], 0) << int(found[2] or 0) if found else earlier.get(initializer)


def macro(text: str) -> str:
    """A `#define` line. Manuals leave long values out, which must not read as an empty macro."""
    line = f"#define {one_line(text).removeprefix('#define ')}"
    has_value = not re.fullmatch(r"#define \w+(?:\([^()]*\))?", line)
    return line if has_value else f"{line} {NO_VALUE}"
