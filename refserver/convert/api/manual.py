"""Put an API manual's pages together: one name for each thing, a tree, and links that arrive."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from refserver.convert.api.definition import Definition, to_sections
from refserver.convert.api.fields import with_anonymous_pages, with_paths
from refserver.convert.api.names import fold_typedefs
from refserver.convert.api.topics import MODULES, STRUCTURES, PageContent
from refserver.convert.order import depth_first
from refserver.model import Section, version_key

Layout = Literal["dita", "breathe", "headers"]

_CPP_MODULE = "CUDART_HIGHLEVEL"


def assemble(contents: Sequence[PageContent], layout: Layout) -> list[Section]:
    topics = {each.topic.name: each.topic for each in contents if each.topic}
    definitions = _once([each for content in contents for each in content.definitions])
    if any(each.parent == STRUCTURES for each in definitions) and STRUCTURES not in topics:
        topics[STRUCTURES] = Section(STRUCTURES, "Data Structures", "module", "")
    definitions = [_deprecated_with(topics.get(each.parent), each) for each in definitions]
    # Only Breathe shows a type by its tag, and only headers show how a struct's members nest.
    definitions = fold_typedefs(with_anonymous_pages(definitions), rename_tags=layout == "breathe")
    if layout != "headers":
        definitions = with_paths(definitions)
    # The C function leads its C++ overloads, wherever the manual puts their module.
    definitions.sort(key=lambda each: each.parent == _CPP_MODULE)
    defined = to_sections(definitions)

    # The symbol keeps its name: CUDA_VERSION is both a macro and a module.
    names = {each.name: each.name for each in topics.values()}
    names |= {each.name: f"{each.name}-module" for each in defined if each.name in topics}
    by_number = {each.number: each.name for each in topics.values() if each.number}
    sections = [replace(each, parent=names.get(each.parent, each.parent)) for each in defined]
    for each in topics.values():
        parent = by_number.get(each.number.rpartition(".")[0], each.parent)
        sections.append(replace(each, name=names[each.name], parent=names.get(parent, "")))
    known = {each.name for each in sections}
    placed = (each if each.parent in known else replace(each, parent="") for each in sections)
    return depth_first(sorted(placed, key=_place))


def _once(definitions: Sequence[Definition]) -> list[Definition]:
    """A struct may stand both on its own page and on its module's."""
    found: dict[tuple[str, str], Definition] = {}
    for each in definitions:
        key = (each.name, each.kind if each.kind in ("struct", "union") else each.signature)
        other = found.setdefault(key, each)
        if other is not each and each.kind != "function":
            best, rest = sorted((other, each), key=lambda one: (-len(one.fields), not one.number))
            anchors = {field.anchor: "fields" for field in rest.fields if field.anchor}
            anchors |= {rest.source_url: "", **rest.anchors, **best.anchors}
            found[key] = replace(best, anchors=anchors)
        elif other is not each:
            found[each.name, each.source_url] = each
    return list(found.values())


def _deprecated_with(module: Section | None, definition: Definition) -> Definition:
    if module and module.deprecated and definition.deprecation is None:
        return replace(definition, deprecation="")
    return definition


def _place(section: Section) -> tuple[bool, bool, tuple[int, ...]]:
    """What has no number comes first, in the order found, except for the notices."""
    is_notice = not section.parent and bool(re.match(r"(?i)notices?\b|copyright", section.title))
    is_list = section.name in (MODULES, STRUCTURES) and not section.number
    return is_notice, is_list, version_key(section.number) if section.number else ()
