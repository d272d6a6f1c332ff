"""The version switch, and what changed between two versions."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

from markupsafe import Markup, escape

from refserver.model import version_key
from refserver.reading.diff import counterpart, diff_manual, diff_section
from refserver.store.catalogue import Catalogue, Edition, Entry
from refserver.web.browser.urls import url_of

_MOST_WORDS = 1500
_STYLES = {"-": "removed", "+": "added", " ": "kept", "@": "place"}


@dataclass(frozen=True)
class Choice:
    """`url` is None where that version lacks the section."""

    edition: Edition
    url: str | None


@dataclass(frozen=True)
class Changes:
    old: str
    new: str
    notes: list[str]
    # A section's lines, each with its style
    lines: list[tuple[str, Markup]]
    # A manual's sections, under "Added", "Removed" and "Changed"
    groups: dict[str, list[Entry]]


def version_choices(catalogue: Catalogue, at: Entry | Edition) -> list[Choice]:
    """The same place in every installed version, each shown with what differs from this one."""
    here = at.edition if isinstance(at, Entry) else at
    found = []
    for edition in catalogue.editions:
        if edition.source == here.source:
            there = counterpart(catalogue, at, edition) if isinstance(at, Entry) else edition
            compare = None if edition == here else here.version
            found.append(Choice(edition, url_of(there, compare=compare) if there else None))
    return found


def changed_since(catalogue: Catalogue, entry: Entry) -> str | None:
    """The version before this one, if it has the section with another text."""
    here = entry.edition
    older = next((e for e in catalogue.editions[here.key + 1 :] if e.source == here.source), None)
    if older is None or counterpart(catalogue, entry, older) is None:
        return None
    differs = diff_section(catalogue, entry.id, older.version, here.version).diff
    return older.version if differs else None


def changes_between(catalogue: Catalogue, at: Entry | Edition, other_version: str) -> Changes:
    here = at.edition if isinstance(at, Entry) else at
    other = catalogue.scope([here.source], other_version)[0]
    old, new = sorted((here, other), key=lambda edition: version_key(edition.version))
    if isinstance(at, Entry):
        diff = diff_section(catalogue, at.id, old.version, new.version)
        return Changes(old.version, new.version, diff.notes, _marked_lines(diff.diff), {})
    ids = diff_manual(catalogue, here.source, old.version, new.version)
    lists = {
        "Added": (new, ids.added),
        "Changed": (new, ids.changed),
        "Removed": (old, ids.removed),
    }
    groups = {
        label: [entry for entry in catalogue.entries(edition) if entry.id in listed]
        for label, (edition, listed) in lists.items()
        if listed
    }
    return Changes(old.version, new.version, ids.notes, [], groups)


def _marked_lines(diff: str) -> list[tuple[str, Markup]]:
    """A paragraph is one line, so the words that differ are marked within it."""
    lines: list[tuple[str, Markup]] = []
    for changed, run in groupby(diff.split("\n") if diff else [], lambda line: line[0] in "-+"):
        texts = list(run)
        marked = _marked_run(texts) if changed else [escape(_label(text)) for text in texts]
        lines += [(_STYLES[text[0]], html) for text, html in zip(texts, marked, strict=True)]
    return lines


def _label(line: str) -> str:
    return line.split("@@", 2)[2].strip() or "Summary" if line[0] == "@" else line[1:]


def _marked_run(lines: list[str]) -> list[Markup]:
    marked = [escape(line[1:]) for line in lines]
    removed = [index for index, line in enumerate(lines) if line[0] == "-"]
    added = [index for index, line in enumerate(lines) if line[0] == "+"]
    for before, after in zip(removed, added, strict=False):
        old, new = (re.findall(r"\w+|\s+|.", lines[index][1:]) for index in (before, after))
        matcher = SequenceMatcher(None, old, new, autojunk=len(new) > _MOST_WORDS)
        if matcher.ratio() > 0.6:
            steps = matcher.get_opcodes()
            marked[before] = _joined([(tag, old[i:j]) for tag, i, j, _, _ in steps], "del")
            marked[after] = _joined([(tag, new[i:j]) for tag, _, _, i, j in steps], "ins")
    return marked


def _joined(steps: list[tuple[str, list[str]]], element: str) -> Markup:
    pieces = []
    for tag, words in steps:
        text = escape("".join(words))
        pieces.append(f"<{element}>{text}</{element}>" if text.strip() and tag != "equal" else text)
    return Markup("".join(pieces))
