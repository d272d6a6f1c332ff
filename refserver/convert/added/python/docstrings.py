"""Sort a docstring in Sphinx, Google or NumPy style into the parts of an API section.

griffe's parsers each know one style and drop or misfile the text that follows a field list, where
real packages keep their examples. Here every line lands somewhere.
"""

import re
from dataclasses import dataclass, field

from refserver.convert.added.python import rst
from refserver.convert.api.definition import Member

_FIELD = re.compile(r":(\w+)(?: +([^:`]+?))?:(?: +(.*)|$)")
_PARAMETERS = ("args", "arguments", "parameters", "params", "keyword args", "keyword arguments")
_HEADERS = dict.fromkeys((*_PARAMETERS, "other parameters"), "param")
_HEADERS |= {"returns": "return", "return": "return", "attributes": "ivar"}
_FIELDS = dict.fromkeys(("param", "parameter", "arg", "argument", "key", "keyword"), "param")
_FIELDS |= dict.fromkeys(("ivar", "var", "cvar"), "ivar")
_NAME = r"\\?\*{0,2}\w+"
_GOOGLE_ENTRY = re.compile(rf"({_NAME}(?:, *{_NAME})*) *(?:\((.*?)\))? *:(?: +(.*)|$)")
_NUMPY_ENTRY = re.compile(rf"({_NAME}(?:, *{_NAME})*)(?: *: *(.*))?()$")


@dataclass
class Docstring:
    """Each text is markdown."""

    brief: str = ""
    description: str = ""
    returns: str = ""
    parameters: list[Member] = field(default_factory=list)
    attributes: list[Member] = field(default_factory=list)


def parse(text: str, resolve: rst.Resolve, annotated: set[str]) -> Docstring:
    """A documented type is left out for the names in `annotated`, whose signature gives it."""
    entries, rest = _sort(text.expandtabs().split("\n"))
    types = {name: value for kind, name, value in entries if kind in ("type", "vartype", "rtype")}
    found = Docstring()
    raises = []
    for kind, name, value in entries:
        markdown = rst.to_markdown(value, resolve)
        if kind in ("param", "ivar"):
            bare = name.replace("\\", "")
            written = "" if bare.lstrip("*") in annotated else _type(types.get(name, ""))
            member = Member(bare, _below(markdown), f"{bare}: {written}" if written else "")
            (found.parameters if kind == "param" else found.attributes).append(member)
        elif kind == "return":
            found.returns = f"{found.returns}\n\n{markdown}".strip().removesuffix(":")
        elif kind == "raise":
            raises.append(f"- {f'`{_type(name)}`: ' if name else ''}{' '.join(markdown.split())}")
    if types.get("") and "return" not in annotated:
        found.returns = f"`{_type(types[''])}`: {found.returns}".removesuffix(": ")
    brief, _, description = rst.to_markdown("\n".join(rest), resolve).partition("\n\n")
    if brief.endswith(":") or brief.startswith(("```", "$$", "- ", "1. ")):
        brief, description = "", f"{brief}\n\n{description}"
    raised = "Raises:\n\n" + "\n".join(raises) if raises else ""
    found.brief, found.description = brief, f"{description.strip()}\n\n{raised}".strip()
    return found


def _below(markdown: str) -> str:
    """A block cannot start on the line of a parameter's name."""
    return f"\n{markdown}" if markdown.startswith(("- ", "1. ", "```", "$$")) else markdown


def _type(text: str) -> str:
    return " ".join(re.sub(r":\w+:(?=`)|[`~]|^optional$", "", text).split())


def _sort(lines: list[str]) -> tuple[list[tuple[str, str, str]], list[str]]:
    """(kind, name, text) for each field, and the lines that belong to none."""
    entries: list[tuple[str, str, str]] = []
    rest: list[str] = []
    at, in_fence = 0, False
    while at < len(lines):
        line = lines[at].rstrip()
        in_fence ^= line.startswith("```")
        end = rst.indented_end(lines, at + 1)
        kind = _HEADERS.get(line.lower().removesuffix(":"))
        found: list[tuple[str, str, str]] = []
        if in_fence:
            pass
        elif sphinx := _FIELD.match(line):
            found = _field(
                sphinx[1], sphinx[2] or "", rst.hanging(sphinx[3] or "", lines[at + 1 : end])
            )
        elif kind and _is_underlined(lines, at):
            end = next((n for n in range(at + 2, len(lines)) if _ends_numpy(lines, n)), len(lines))
            found = _section(kind, lines[at + 2 : end], _NUMPY_ENTRY)
        elif kind and line.endswith(":"):
            found = _section(kind, lines[at + 1 : end], _GOOGLE_ENTRY)
        entries += found
        rest.append("" if found else line)
        at = end if found else at + 1
    return entries, rest


def _is_underlined(lines: list[str], at: int) -> bool:
    return at + 1 < len(lines) and bool(re.fullmatch(r"-{3,}\s*", lines[at + 1]))


def _ends_numpy(lines: list[str], at: int) -> bool:
    return _is_underlined(lines, at) or lines[at].startswith(".. ")


def _field(kind: str, name: str, text: str) -> list[tuple[str, str, str]]:
    if kind in _FIELDS and name:
        written, _, name = name.rpartition(" ")
        return [(_FIELDS[kind], name, text), *([("type", name, written)] if written else [])]
    if kind in ("return", "returns", "raise", "raises"):
        return [(kind.removesuffix("s"), name, text)]
    return [(kind, name, text)] if kind in ("type", "vartype", "rtype") else []


def _section(kind: str, body: list[str], entry: re.Pattern[str]) -> list[tuple[str, str, str]]:
    """Nothing, where a line is no entry: the whole section then stays in the description."""
    text = rst.dedented(body)
    if kind == "return":
        return [(kind, "", text)] if text else []
    lines, at, found = text.split("\n"), 0, []
    while at < len(lines):
        head, end = entry.match(lines[at].rstrip()), rst.indented_end(lines, at + 1)
        if not head:
            return []
        found.append((kind, head[1], rst.hanging(head[3] or "", lines[at + 1 : end])))
        found += [("type", head[1], head[2])] if head[2] else []
        at = end
    return found
