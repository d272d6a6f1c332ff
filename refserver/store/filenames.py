"""File names that are safe on Windows and on file systems that ignore case."""

import re
import unicodedata
import zlib
from collections.abc import Iterable

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_MAX_BYTES = 120


def safe_stems(names: Iterable[str], reserved: Iterable[str] = ("index",)) -> dict[str, str]:
    """A distinct stem for each name: the name itself wherever that is safe."""
    taken = set(reserved)
    stems = {}
    for name in names:
        stem = re.sub(r"[^\w.-]+", "_", unicodedata.normalize("NFC", name)).strip(".-")
        stem = stem.encode()[:_MAX_BYTES].decode(errors="ignore")
        if not stem or _DEVICE.match(stem):
            stem = f"_{stem}"
        while stem.casefold() in taken:
            stem = f"{stem}-{zlib.crc32(name.encode()) & 0xFFFF:04x}"
        taken.add(stem.casefold())
        stems[name] = stem
    return stems
