"""Replace manuals' folders so that a kill at any moment loses none. The caller holds the lock."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from refserver.store.home import Home

_STAGING = ".staging"


def manual_folders(references: Path) -> list[Path]:
    """Each `<source>/<version>` folder."""
    return sorted(
        folder
        for folder in references.glob("*/*")
        if folder.is_dir() and not (folder.name.startswith(".") or folder.parent.name[0] == ".")
    )


def holds_manuals(home: Home) -> bool:
    roots = (home.references, home.references / _STAGING / "replaced")
    return any(manual_folders(root) for root in roots)


class Staging:
    """New folders wait in `new/`. The ones they replace pass through `replaced/`."""

    def __init__(self, references: Path) -> None:
        self._references = references
        self._root = references / _STAGING

    def folder(self, source: str, version: str) -> Path:
        return self._root / "new" / source / version

    def commit(self) -> None:
        for staged in manual_folders(self._root / "new"):
            final = self._references / staged.parent.name / staged.name
            if final.exists():
                _move(final, self._root / "replaced")
            _move(staged, self._references)

    def delete(self, folder: Path) -> None:
        _move(folder, self._root / "deleted")
        if not any(folder.parent.iterdir()):
            folder.parent.rmdir()

    def clear(self) -> None:
        """Put back any folder whose replacement never arrived, and drop the rest."""
        for folder in manual_folders(self._root / "replaced"):
            if not (self._references / folder.parent.name / folder.name).exists():
                _move(folder, self._references)
        shutil.rmtree(self._root, ignore_errors=True)


@contextmanager
def staging(home: Home) -> Iterator[Staging]:
    area = Staging(home.references)
    area.clear()
    try:
        yield area
    finally:
        area.clear()


def _move(folder: Path, root: Path) -> None:
    (root / folder.parent.name).mkdir(parents=True, exist_ok=True)
    folder.rename(root / folder.parent.name / folder.name)
