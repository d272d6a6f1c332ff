"""A folder that refserver writes and updates, and in which it can tell what the user edited."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath

from refserver.errors import BadInput

_RECORD = ".refserver.json"


class ManagedFolder:
    """Its record holds the digests of the files that were written, by their relative paths."""

    def __init__(self, path: Path, purpose: str) -> None:
        if path.exists() and not path.is_dir():
            raise BadInput(f"{path} is a file, not a folder; choose another place.")
        self.path = path
        self._purpose = purpose
        self._written = self._read_record()

    @property
    def is_foreign(self) -> bool:
        """Whether something else made this folder."""
        return not self._written and self.path.is_dir() and any(self.path.iterdir())

    def edited(self, files: Mapping[str, bytes]) -> list[str]:
        """The files in the way of an update that refserver did not write as they now are."""
        return [
            name
            for name in sorted({*files, *self._written})
            if (found := self._digest_on_disk(name)) is not None
            and found not in self._written.get(name, ())
            and not (name in files and found == _digest(files[name]))
        ]

    def update(self, files: Mapping[str, bytes], keep: Iterable[str] = ()) -> None:
        """Write the files, and delete those of the last update that are gone, but for `keep`."""
        kept = set(keep)
        fresh = {name: [_digest(data)] for name, data in files.items() if name not in kept}
        self.path.mkdir(parents=True, exist_ok=True)
        # Both versions count as ours meanwhile, so an update that is cut short can be run again.
        both = {name: [*self._written.get(name, ()), *digest] for name, digest in fresh.items()}
        self._write_record(self._written | both)
        for name in self._written.keys() - files.keys() - kept:
            if self._digest_on_disk(name) is not None:
                (self.path / name).unlink()
                with suppress(OSError):
                    (self.path / name).parent.rmdir()
        for name, (digest,) in fresh.items():
            if self._digest_on_disk(name) != digest:
                _write(self.path / name, files[name])
        self._written = {name: self._written[name] for name in kept & self._written.keys()} | fresh
        self._write_record(self._written)

    def _digest_on_disk(self, name: str) -> str | None:
        path = self.path / name
        if any((self.path / up).is_symlink() for up in PurePosixPath(name).parents[:-1]):
            raise BadInput(f"{path} lies behind a symbolic link; remove the link and try again.")
        if path.is_symlink() or path.is_dir():
            return "not a plain file"
        return _digest(path.read_bytes()) if path.exists() else None

    def _read_record(self) -> dict[str, list[str]]:
        try:
            record = json.loads((self.path / _RECORD).read_bytes())
            files = record["files"] if record["purpose"] == self._purpose else {}
            # The record may come from someone else's repository, so its paths must stay inside.
            return {name: list(digests) for name, digests in files.items() if _is_inside(name)}
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return {}

    def _write_record(self, files: Mapping[str, list[str]]) -> None:
        record = {"purpose": self._purpose, "files": dict(sorted(files.items()))}
        _write(self.path / _RECORD, json.dumps(record).encode())


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
    partial.write_bytes(data)
    partial.replace(path)


def _is_inside(name: str) -> bool:
    path = PureWindowsPath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]
