"""Give each type one name, whether the input shows its tag, its typedef or a versioned name."""

import re
from collections.abc import Sequence
from dataclasses import replace

from refserver.convert.api.definition import Definition
from refserver.markdown.links import without_links

_TYPES = ("struct", "union", "class", "enum")
_RENAMING = re.compile(
    r"typedef (?:__device_builtin__ )?(?:(?:struct|union|class|enum) )?(\w+) \w+;?"
)
_TAG = re.compile(r"(\w+)_(?:st|struct|enum|union)")
_SUFFIXED = re.compile(r"(\w+)_(?:v(\d+)|st|enum|union)")


def fold_typedefs(definitions: Sequence[Definition], rename_tags: bool = True) -> list[Definition]:
    """Merge each typedef that only renames a struct or enum into that type, as an alias.

    With `rename_tags`, a type shown by its tag (`cudaError_enum`) takes its typedef's name
    (`CUresult`). A name without its `_vN` or `_st` that nothing defines leads to the newest.
    """
    definitions = _without_stand_ins(definitions)
    types = {each.name for each in definitions if each.kind in _TYPES}
    renames = {each.name: _renamed(each) for each in definitions if each.name not in types}
    typedefs: dict[str, list[Definition]] = {name: [] for name in types}
    kept = []
    for each in definitions:
        target = _renamed(each)
        for _ in range(8):  # Typedefs of typedefs; the bound stops a cycle.
            target = renames.get(target) or target
        if target in types:
            typedefs[target].append(each)
        else:
            kept.append(each)
    folded = [
        _merged(each, typedefs[each.name], rename_tags) if each.kind in _TYPES else each
        for each in kept
    ]
    return _with_short_names(folded)


def _without_stand_ins(definitions: Sequence[Definition]) -> list[Definition]:
    """A `\\struct Name` comment above `typedef struct Name_st` makes an empty struct of Name."""
    filled = {each.name for each in definitions if each.fields}
    return [
        replace(each, kind="typedef", signature=f"typedef struct {each.name}_st {each.name}")
        if each.kind == "struct" and each.name not in filled and f"{each.name}_st" in filled
        else each
        for each in definitions
    ]


def _renamed(definition: Definition) -> str:
    """The type to which a plain `typedef A B` gives another name."""
    found = _RENAMING.fullmatch(definition.signature) if definition.kind == "typedef" else None
    return found[1] if found else ""


def _merged(target: Definition, typedefs: Sequence[Definition], rename_tags: bool) -> Definition:
    if not typedefs:
        return target
    name = target.name
    tag = _TAG.fullmatch(name) if rename_tags else None
    if tag:
        direct = [each.name for each in typedefs if _renamed(each) == name]
        name = min(direct, key=lambda each: not each.startswith(tag[1]), default=name)
    # Each typedef comes after the one that it builds on.
    everything = [target, *sorted(typedefs, key=lambda each: _renamed(each) != target.name)]
    texts = _distinct([text for each in everything for text in (each.brief, each.description)])
    brief = next((each.brief for each in everything if each.brief), "")
    description = [text for text in texts if text != brief]
    # A deprecated spelling does not make the type deprecated.
    deprecation = target.deprecation
    for each in typedefs:
        if each.name == name and deprecation is None:
            deprecation = each.deprecation
        elif each.deprecation is not None and deprecation is None:
            description.append(f"**`{each.name}` is deprecated.** {each.deprecation}".strip())
    aliases = {each.name: "" for each in everything}
    anchors = {each.source_url: "" for each in typedefs if each.source_url}
    for each in everything:
        aliases |= each.aliases
        anchors |= each.anchors
    del aliases[name]
    return replace(
        target,
        name=name,
        signature="\n".join(dict.fromkeys(each.signature for each in everything if each.signature)),
        brief=brief,
        deprecation=deprecation,
        description="\n\n".join(description),
        see_also="\n\n".join(_distinct([each.see_also for each in everything])),
        aliases=aliases,
        anchors=anchors,
    )


def _distinct(texts: Sequence[str]) -> list[str]:
    """Doxygen gives a type and its typedef the same comment, but not always the same links."""
    by_words: dict[str, str] = {}
    for text in filter(None, texts):
        by_words.setdefault(" ".join(re.findall(r"\w+", without_links(text).lower())), text)
    return list(by_words.values())


def _with_short_names(definitions: Sequence[Definition]) -> list[Definition]:
    taken = {name for each in definitions for name in (each.name, *each.aliases)}
    newest: dict[str, tuple[int, str]] = {}
    for each in definitions:
        found = _SUFFIXED.fullmatch(each.name) if each.kind in (*_TYPES, "typedef") else None
        if found and found[1] not in taken:
            newest[found[1]] = max(newest.get(found[1], (0, "")), (int(found[2] or 0), each.name))
    short = {name: stem for stem, (_, name) in newest.items()}
    return [
        replace(each, aliases={**each.aliases, short[each.name]: ""})
        if each.name in short
        else each
        for each in definitions
    ]
