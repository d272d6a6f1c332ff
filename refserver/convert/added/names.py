"""Names for a source and for its sections."""

import re
import unicodedata
import zlib

from refserver.errors import BadInput
from refserver.markdown.parts import slugify

DEFAULT_VERSION = "1.0"
_MAX_LENGTH = 64
_SOURCE = re.compile(
    r"(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[a-z0-9](?:[a-z0-9._-]*[a-z0-9])?"
)


def checked_source(name: str) -> str:
    if len(name) > _MAX_LENGTH or not _SOURCE.fullmatch(name):
        raise BadInput(
            f"{name[:100]!r} cannot name a source; use up to {_MAX_LENGTH} lower case letters, "
            f"digits, '.', '_' and '-', as in --name {source_from(name)}."
        )
    return name


def source_from(text: str) -> str:
    """A name that is a safe folder everywhere. A checksum keeps `手册 A` and `指南 A` apart."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    slug = re.sub(r"[^a-z0-9._]+", "-", plain.lower())[: _MAX_LENGTH - 12].strip("._-")
    slug = re.sub(r"\.\.+", ".", slug)
    if _SOURCE.fullmatch(slug) and not any(c.isalnum() and not c.isascii() for c in plain):
        return slug
    checksum = zlib.crc32(plain.encode("utf-8", "replace")) & 0xFFFFFF
    return f"{slug.replace('.', '-') or 'source'}-{checksum:06x}"


def slug(title: str) -> str:
    return slugify(unicodedata.normalize("NFC", title))[:80].strip("-") or "section"


class Names:
    """Hands out each name once: a repeat becomes `name-2`."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        name = wanted
        while name in self._uses:
            self._uses[wanted] += 1
            name = f"{wanted}-{self._uses[wanted]}"
        self._uses[name] = 1
        return name
