"""Find links in every spelling that authors use, to write them in the one that our format has."""

import re
from collections.abc import Callable, Mapping
from html import unescape
from itertools import groupby

from markdown_it.common.utils import normalizeReference, unescapeAll

from refserver.markdown.blocks import lines_with_code_flag
from refserver.markdown.links import Link

_CODE = r"(?<!`)(?P<ticks>`++)(?:[^`]++|(?!(?P=ticks)(?!`))`++)*+(?P=ticks)"
_TEXT = r"(?:\\.|`[^`\n]*`|\[(?:\\.|[^\[\]\\])*+\]|[^\[\]\\])*+"
_TITLE = r"""(?:"(?:\\.|[^"\\])*+"|'[^']*+'|\([^()]*+\))"""
_DESTINATION = r"<(?P<angled>[^<>\n]*+)>|(?P<bare>(?:\\.|[^\s()\\]|\([^\s()]*+\))*+)"
_TOKEN = re.compile(
    rf"\\.|{_CODE}"
    rf"|(?P<image>!?)\[(?P<text>{_TEXT})\]"
    rf"(?:\(\s*+(?:{_DESTINATION})(?:\s++{_TITLE})?\s*+\)|\[(?P<label>[^\[\]]*+)\])?"
    r"|(?P<img><img\s[^<>]*+>)"
    r"|(?P<a><a\s[^<>]*+>)(?P<inside>(?:[^<]++|<(?!/?a\b))*+)</a>",
    re.DOTALL,
)


def normalise_links(
    markdown: str, references: Mapping[str, str], rewrite: Callable[[Link], str]
) -> str:
    """Replace each inline, reference-style or HTML link and image with what `rewrite` gives."""

    def link(text: str, destination: str, is_image: bool) -> str:
        inner = _TOKEN.sub(replace, text)
        return rewrite(Link(" ".join(re.split(r"\n[\s>]*", inner)), destination, is_image))

    def replace(found: re.Match[str]) -> str:
        if found["img"]:
            alt = re.sub(r"[\[\]]", "", _attribute(found["img"], "alt"))
            return link(alt, _attribute(found["img"], "src"), True)
        if found["a"]:
            href = _attribute(found["a"], "href")
            return link(found["inside"].strip(), href, False) if href else found["inside"]
        text, is_image = found["text"], bool(found["image"])
        if text is None:
            return found[0]
        if found["angled"] is not None or found["bare"] is not None:
            return link(text, unescapeAll(found["angled"] or found["bare"] or ""), is_image)
        label = normalizeReference(found["label"] or text)
        if label in references and not label.startswith("^"):
            return link(text, references[label], is_image)
        rest = found.string[found.end("text") : found.end()]
        return f"{found['image']}[{_TOKEN.sub(replace, text)}{rest}"

    runs = []
    flagged = lines_with_code_flag(markdown)
    for skip, lines in groupby(flagged, key=lambda pair: pair[1] or not pair[0].strip()):
        text = "\n".join(line for line, _ in lines)
        runs.append(text if skip else _TOKEN.sub(replace, text))
    return "\n".join(runs)


def _attribute(tag: str, name: str) -> str:
    found = re.search(rf"""\s{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", tag)
    return unescape("".join(found.groups(""))) if found else ""
