"""Immutable index folders, and the pointer that says which one serves."""

import json
import os
import time
import zlib
from functools import cache
from pathlib import Path

from refserver import __version__
from refserver.store.home import Home

# Raise this when a change to the code alters what a generation holds.
INDEX_FORMAT = 7

_POINTER = "CURRENT"
_MANIFEST = "manifest.json"
_PACKAGE = Path(__file__).parents[1]


def current(home: Home) -> str | None:
    """The name of the generation that serves."""
    try:
        name = (home.generations / _POINTER).read_bytes().decode("ascii").strip()
    except (OSError, ValueError):
        return None
    return name if name.replace("-", "").isalnum() else None


def is_sound(folder: Path) -> bool:
    """Whether this release wrote the generation, and every file is still there at its size."""
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        return manifest["fingerprint"] == _fingerprint() and all(
            (folder / file).stat().st_size == size for file, size in manifest["files"].items()
        )
    except (OSError, ValueError, KeyError, TypeError):
        return False


def create(home: Home) -> Path:
    folder = home.generations / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
    folder.mkdir(parents=True)
    return folder


def seal(folder: Path) -> None:
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
    manifest = {"fingerprint": _fingerprint(), "files": sizes}
    (folder / _MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")
    # Written ahead, so that switching needs no room on the disk.
    with (folder / _POINTER).open("w", encoding="ascii") as pointer:
        pointer.write(folder.name)
        pointer.flush()
        os.fsync(pointer.fileno())


def switch(home: Home, folder: Path) -> None:
    """Make a sealed generation serve. The one before stays, for requests that are under way."""
    import shutil

    keep = {folder.name, current(home)}
    (folder / _POINTER).replace(home.generations / _POINTER)
    for other in home.generations.iterdir():
        if other.is_dir() and other.name not in keep:
            shutil.rmtree(other, ignore_errors=True)


@cache
def _fingerprint() -> str:
    """Changes with the release, and with the shipped data that a generation is built from."""
    checksum = 0
    for path in sorted((_PACKAGE / "search" / "data").rglob("*.tsv")):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"{__version__}/{INDEX_FORMAT}/{checksum:08x}"
