"""Append the structs and enums that a definition's fields or parameters use."""

import re
from collections.abc import Callable

from refserver.markdown.parts import select_parts, split_parts
from refserver.model import count_tokens
from refserver.store.catalogue import Catalogue, Entry

_TYPES = ("struct", "union", "enum")


def expand_types(
    catalogue: Catalogue, entry: Entry, budget: int, present: Callable[[str], str]
) -> tuple[str, list[str]]:
    """Their markdown, nearest first and each whole, and the names of those that did not fit."""
    markdown = ""
    unread = []
    reached = [entry]
    for user in reached:
        for used in _types_used_by(catalogue, user):
            if used in reached or used.name in unread:
                continue
            text = f"\n\n# {used.kind} {used.name}\n\n{present(catalogue.text(used))}"
            if count_tokens(markdown + text) <= budget:
                markdown += text
                reached.append(used)
            else:
                unread.append(used.name)
    return markdown, unread


def _types_used_by(catalogue: Catalogue, entry: Entry) -> list[Entry]:
    parts = split_parts(catalogue.text(entry))
    declarations = select_parts(parts, ["signature"])
    if entry.kind == "function":
        # Only the parameters: nobody wants CUresult under every function.
        declarations = " ".join(re.findall(r"\((.*?)\n```", declarations, re.DOTALL))
    fields = re.findall(r"^ *- `([^`]+)`", select_parts(parts, ["fields"]), re.MULTILINE)
    names = dict.fromkeys(re.findall(r"[A-Za-z_]\w+", " ".join([declarations, *fields])))
    places = (place for name in names for place in catalogue.definitions(name, [entry.edition]))
    return [place.entry for place in places if place.entry.kind in _TYPES and not place.part]
