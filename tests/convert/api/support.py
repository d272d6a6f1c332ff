"""Reading a folder of API pages, and looking at the sections that come of it."""

import re
from collections import Counter

from refserver.markdown.links import find_links, without_links
from refserver.model import Page


def load(folder, url):
    files = sorted(folder.rglob("*.html"), key=lambda path: (path.name != "index.html", path.name))
    return [
        Page(url + path.relative_to(folder).as_posix(), path.read_text(encoding="utf-8"))
        for path in files
    ]


def places(sections):
    """The section that each address leads to."""
    return {url: each for each in sections for url in (each.source_url, *each.anchors)}


def unresolved(sections, url):
    known = places(sections)
    links = (link.destination for each in sections for link in find_links(each.markdown))
    return {link for link in links if link.startswith(url) and link not in known}


def words(text):
    return Counter(re.findall(r"[^\W_]+", text))


def words_of(section):
    return words(without_links(section.markdown))
