"""The few keys of a markdown file's front matter that a reader needs."""

import re

import yaml

_BLOCK = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE
)
_KEY = re.compile(r"^([\w-]+)[ \t]*[:=](?:[ \t]+(.*))?$", re.MULTILINE)
_MAX_LENGTH = 65536


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The keys with text values, and the rest of the file. Prose between two rules stays."""
    block = _BLOCK.match(text, 0, _MAX_LENGTH)
    if not block:
        return {}, text
    source = block[2].replace("\xa0", " ")
    first = next((line for line in source.split("\n") if line.strip() and line[0] != "#"), "")
    if source.strip() and not _KEY.match(first):
        return {}, text
    try:
        keys = yaml.load(source, yaml.BaseLoader)  # builds only strings, lists and mappings
    except (yaml.YAMLError, RecursionError, ValueError):
        keys = None
    if not isinstance(keys, dict):
        # TOML, or the unquoted colon that skills' descriptions often hold
        keys = {key: value.strip().strip("\"'") for key, value in _KEY.findall(source)}
    texts = {key: value for key, value in keys.items() if isinstance(value, str)}
    return texts, text[block.end() :]
