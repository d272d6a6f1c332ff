"""Paths for the members of nested structs and unions.

A struct's page lists them flat. Only a code block that spells the struct out, usually beside the
function that takes it, tells `res.array.hArray` from `hArray`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from refserver.convert.api.definition import Definition, Member
from refserver.markdown.blocks import lines_with_code_flag

# How a member's type is written where it is a struct or union without a name
UNNAMED = "{ ... }"

_COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
_STATEMENT = re.compile(r"([^{};]*)([{};])")
_OPENING = re.compile(r"\b(struct|union)\s*(\w*)\s*$")
_DECLARATOR = re.compile(r"(.*?)(\w+)((?:\s*\[[^\]]*\])*(?:\s*:\s*\d+)?)\s*", re.DOTALL)


@dataclass(frozen=True)
class _Slot:
    path: str
    type: str


def with_anonymous_pages(definitions: Sequence[Definition]) -> list[Definition]:
    """Newer Doxygen gives a nested anonymous struct a page, named as `Outer.res.array`."""
    owners = {each.name: each for each in definitions if each.kind in ("struct", "union")}
    kept = []
    for each in definitions:
        name, _, path = each.name.partition(".")
        if name == each.name or name not in owners:
            kept.append(each)
            continue
        owner = owners[name]
        known = {field.name for field in owner.fields}
        fields = [nested(field, path) for field in each.fields]
        addresses = [each.source_url, *each.anchors, *(field.anchor for field in fields)]
        owners[name] = replace(
            owner,
            fields=[*owner.fields, *(field for field in fields if field.name not in known)],
            anchors={**dict.fromkeys(addresses, "fields"), **owner.anchors},
        )
    return [owners[each.name] if each.kind in ("struct", "union") else each for each in kept]


def with_paths(definitions: Sequence[Definition]) -> list[Definition]:
    outlines: dict[str, list[_Slot]] = {}
    for definition in definitions:
        if definition.description.count("{") > 1:
            for name, slots in _outlines(definition.description):
                outlines.setdefault(name, slots)
    result = []
    for each in definitions:
        known = (outlines[name] for name in (each.name, *each.aliases) if name in outlines)
        slots = next(known, [])
        fields = [placed for field in each.fields for placed in _placed(field, slots)]
        names = [field.name.lower() for field in each.fields]
        if names == sorted(names):
            fields.sort(key=lambda field: field.name.lower())
        else:
            fields = _in_outline_order(fields, slots)
        result.append(replace(each, fields=fields) if slots else each)
    return result


def nested(field: Member, holder: str) -> Member:
    """The field as a member of `holder`, which is a path. It may carry that path already."""
    if not holder or field.name.startswith(f"{holder}."):
        return field
    path = f"{holder}.{field.name}"
    declared = _DECLARATOR.fullmatch(field.detail)
    return replace(field, name=path, detail=declared[1] + path + declared[3] if declared else path)


def _placed(field: Member, slots: Iterable[_Slot]) -> list[Member]:
    """Doxygen lists a name once, though several nested structs may each have such a member."""
    declared = _DECLARATOR.fullmatch(field.detail)
    kind = _plain(declared[1]) if declared else None
    paths = [slot.path.rpartition(".") for slot in slots if slot.type == kind]
    return [nested(field, holder) for holder, _, name in paths if name == field.name] or [field]


def _in_outline_order(fields: Sequence[Member], slots: Sequence[_Slot]) -> list[Member]:
    """A field that the outline lacks stays behind the one that it followed."""
    known = {slot.path: index for index, slot in enumerate(slots)}
    places, place = [], -1
    for field in fields:
        place = known.get(field.name, place)
        places.append(place)
    return [fields[at] for at in sorted(range(len(fields)), key=places.__getitem__)]


def _plain(type_name: str) -> str:
    return re.sub(r"\b(?:struct|union|enum)\b|\s", "", type_name)


def _outlines(markdown: str) -> Iterator[tuple[str, list[_Slot]]]:
    """Each struct in the code blocks that has nested members, under its tag and its typedef."""
    code = "\n".join(
        "" if "```" in line else line for line, in_code in lines_with_code_flag(markdown) if in_code
    )
    stack: list[tuple[str, list[_Slot]]] = []
    closed: tuple[str, list[_Slot]] | None = None
    for text, mark in _STATEMENT.findall(_COMMENT.sub("", code)):
        declared = _DECLARATOR.fullmatch(text) if mark == ";" else None
        if closed is not None:
            (tag, slots), name, closed = closed, declared[2] if declared else "", None
            if stack and name:
                stack[-1][1].extend(_Slot(f"{name}.{slot.path}", slot.type) for slot in slots)
                stack[-1][1].append(_Slot(name, _plain(UNNAMED)))
            elif stack:
                stack[-1][1].extend(slots)
            elif any("." in slot.path for slot in slots):
                yield from ((each, slots) for each in (tag, name) if each)
        elif declared and stack:
            stack[-1][1].append(_Slot(declared[2], _plain(declared[1])))
        if mark == "{":
            opening = _OPENING.search(text)
            stack.append((opening[2] if opening else "", []))
        elif mark == "}" and stack:
            closed = stack.pop()
