"""What a search's page shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup, escape

from refserver.errors import NotFound
from refserver.explain.recognise import is_explainable
from refserver.explain.reply import Explanation
from refserver.library import Library
from refserver.markdown.blocks import lines_with_code_flag
from refserver.reading.replies import Hit
from refserver.store.addresses import section_url
from refserver.web.browser.rendering import render
from refserver.web.browser.titles import short_title
from refserver.web.browser.urls import page_for

PAGE_SIZE = 15
_FILLER = re.compile(
    r"a[nst]|and|are|b[ey]|can|do(es)?|for|from|how|i[nst]|my|o[fnr]|the|this|to|with"
    r"|wh(at|en|ich|y)"
)
_LABEL = re.compile(r"^([A-Z][^`]{,40}):$")
_ENDING = re.compile(r"(?<=\w{4})(ing|ed|es|s|e)$")


@dataclass(frozen=True)
class ShownHit:
    hit: Hit
    url: str
    title: Markup
    part: Markup
    snippet: Markup


@dataclass(frozen=True)
class Found:
    hits: list[ShownHit]
    notes: list[str]
    next_offset: int | None
    explanation: Markup | None


def search(
    library: Library, query: str, sources: Sequence[str], version: str | None, offset: int
) -> Found:
    found = library.search(query, sources=sources, version=version, limit=PAGE_SIZE, offset=offset)
    explanation, cited = (None, []) if offset else _explain(library, query, version)
    first = [hit for hit in cited if not sources or hit.source in sources]
    results = [*first, *(hit for hit in found.results if hit.id not in {own.id for own in first})]
    pattern = match_pattern(query)
    hits = [
        ShownHit(
            hit,
            page_for(hit.url) or "/",
            *(marked(text, pattern) for text in (short_title(hit), hit.part or "", hit.snippet)),
        )
        for hit in results
    ]
    return Found(hits, found.notes, found.next_offset, explanation)


def _explain(library: Library, query: str, version: str | None) -> tuple[Markup | None, list[Hit]]:
    """A pasted statement's or error's explanation, and the sections that it rests on."""
    if not is_explainable(query):
        return None, []
    try:
        reply = library.explain(query, version=version)
    except NotFound:  # The manual that would explain it is not installed; the search still stands.
        return None, []
    if reply.kind == "search":
        return None, []
    return render(_for_people(reply, version)), reply.results


def _for_people(reply: Explanation, version: str | None) -> str:
    """The agents' markdown with headings for its labels and links for its ids, less its hits."""
    lines = lines_with_code_flag(replace(reply, results=[]).as_markdown())
    text = "\n".join(line if in_code else _LABEL.sub(r"## \1", line) for line, in_code in lines)
    meanings = [*reply.statement.qualifiers, *reply.statement.operands] if reply.statement else []
    for section in {meaning.section for meaning in meanings if meaning.section}:
        text = text.replace(f"({section})", f"([source]({section_url(section, None, version)}))")
    return text


def match_pattern(query: str) -> re.Pattern[str]:
    """The query's words in any inflection, at the start of a word or of a hump in camelCase."""
    words = {word for word in re.findall(r"[^\W_]+", query.lower()) if len(word) > 1}
    words = {word for word in words if not _FILLER.fullmatch(word)} or words
    stems = sorted({_ENDING.sub("", word) for word in words}, key=len, reverse=True)
    # Two letters start too many words, so they match only whole.
    forms = [f"(?i:{stem})" + ("[a-z]*" if len(stem) > 2 else "(?![a-z])") for stem in stems]
    word = rf"(?:(?<![^\W_])|(?<=[a-z])(?=[A-Z]))(?:{'|'.join(forms) or '(?!)'})"
    return re.compile(f"({word}(?:[._: ]{{0,2}}{word})*)")


def marked(text: str, pattern: re.Pattern[str]) -> Markup:
    pieces = [escape(piece) for piece in pattern.split(text)]
    pieces[1::2] = [Markup("<mark>{}</mark>").format(piece) for piece in pieces[1::2]]
    return Markup("").join(pieces)
