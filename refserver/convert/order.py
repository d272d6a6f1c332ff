"""Sections in reading order."""

from collections import defaultdict
from collections.abc import Iterable

from refserver.model import Section


def depth_first(sections: Iterable[Section]) -> list[Section]:
    """Each section before its children, and siblings in the order given."""
    children = defaultdict(list)
    for section in sections:
        children[section.parent].append(section)
    ordered = []
    stack = children.pop("", [])[::-1]
    while stack:
        ordered.append(stack.pop())
        stack += reversed(children.pop(ordered[-1].name, []))
    return ordered
