"""Small questions about an element."""

import re
from functools import lru_cache
from urllib.parse import quote, urljoin, urlsplit

from lxml.html import HtmlElement

# NVIDIA's PTX page goes on past h6.
HEADING_TAGS = frozenset(f"h{level}" for level in range(1, 10))
BLOCK_TAGS = HEADING_TAGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"),
    *("li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "tbody", "td"),
    *("tfoot", "th", "thead", "tr", "ul"),
}

_SCHEMES = ("http", "https", "file", "ftp", "mailto", "")
_UNSAFE_IN_DESTINATION = re.compile(r'[\s()<>\\|`"]')


def classes(element: HtmlElement) -> list[str]:
    return str(element.get("class") or "").split()


def text_of(element: HtmlElement) -> str:
    """Its plain text on one line."""
    return " ".join(element.text_content().split())


@lru_cache(maxsize=4096)
def destination(reference: str, base_url: str) -> str:
    """An href or src as a markdown destination, or "" where it leads nowhere we would follow."""
    url = reference.strip()
    if not url.startswith(("symbol:", "section:")):
        try:
            url = urljoin(base_url, url)
            if urlsplit(url).scheme not in _SCHEMES:
                return ""
        except ValueError:
            return ""
    return _UNSAFE_IN_DESTINATION.sub(lambda found: quote(found[0]), url)
