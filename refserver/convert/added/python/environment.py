"""Where an environment keeps its packages, found without running their start-up hooks."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path

from refserver.convert.added.names import DEFAULT_VERSION
from refserver.errors import BadInput
from refserver.text import decode

# A .pth file may import its package at start-up, as nvidia-cutlass-dsl's does. So the interpreter
# starts without `site`, which then only lists the folders.
_ASK = """
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import site
site.addpackage = site.execsitecustomize = site.execusercustomize = lambda *args: None
site.main()
import json
print(json.dumps(sys.path))
"""
_EDITABLE = re.compile(r"""['"]([\w.]+)['"]: *['"]([^'"]+)['"]""")


def search_path(python: Path | None) -> list[Path]:
    """By default, the activated environment and then our own."""
    if python:
        entries = _ask(python)
    else:
        active = os.environ.get("VIRTUAL_ENV", "")
        is_other = active and Path(active) != Path(sys.prefix) and _interpreter(Path(active))
        entries = (_ask(Path(active)) if is_other else []) + sys.path
    folders = [Path(entry) for entry in entries if entry and os.path.isdir(entry)]  # noqa: PTH112
    return list(dict.fromkeys(each for folder in folders for each in (folder, *_added_by(folder))))


def wheel_version(file: Path, package: str, folders: list[Path]) -> str:
    """The major.minor of the distribution that installed a file or a folder."""
    found = list(distributions(path=[str(folder) for folder in folders]))
    owner = next((each for each in found if _lists(each, file)), None)
    # An editable install lists none of its files.
    owner = owner or next((each for each in found if _is_named(each, file, package)), None)
    version = re.match(r"(?:\d+!)?v?(\d+)(?:\.(\d+))?", owner.version or "") if owner else None
    return f"{version[1]}.{version[2] or 0}" if version else DEFAULT_VERSION


def _lists(distribution: Distribution, file: Path) -> bool:
    root = Path(str(distribution.locate_file("")))
    if not file.is_relative_to(root):
        return False
    return f"\n{file.relative_to(root).as_posix()}" in f"\n{distribution.read_text('RECORD')}"


def _is_named(distribution: Distribution, file: Path, package: str) -> bool:
    origin = re.search(r'"(file:[^"]+)"', distribution.read_text("direct_url.json") or "")
    if origin and file.as_uri().startswith(origin[1].rstrip("/") + "/"):
        return True
    name = re.sub(r"[-_.]+", "_", distribution.name or "").lower()
    return name in (package.lower().replace(".", "_"), package.lower().partition(".")[0])


def _interpreter(python: Path) -> str | None:
    """`python` is an interpreter, a command on the PATH, or an environment's folder."""
    python = python.expanduser()
    places = (python, python / "bin/python", python / "Scripts/python.exe", python / "python.exe")
    return next(filter(None, (shutil.which(str(place)) for place in places)), None)


def _ask(python: Path) -> list[str]:
    try:
        command = [_interpreter(python) or str(python.absolute()), "-S", "-c", _ASK]
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, check=True
        )
        return [str(entry) for entry in json.loads(done.stdout.splitlines()[-1])]
    except (OSError, subprocess.SubprocessError, ValueError, IndexError, TypeError):
        raise BadInput(
            f"{python} is not a working Python; give --python an environment or its interpreter."
        ) from None


def _added_by(folder: Path) -> Iterator[Path]:
    """The folders that the .pth files name, whether as a line, inside code or through a finder."""
    for line in (line for file in sorted(folder.glob("*.pth")) for line in _lines(file)):
        if not line.startswith(("import ", "import\t")):
            candidates = [folder / line] if line and line[0] != "#" else []
        else:
            names = re.findall(r"\w+", line.partition(";")[0])[1:]
            strings = re.findall(r"""['"]([^'"]+)['"]""", line)
            candidates = [folder / name / string for name in ("", *names) for string in strings]
            for finder in (folder / f"{name}.py" for name in names if "__editable__" in name):
                mapping = " ".join(each for each in _lines(finder) if each.startswith("MAPPING"))
                for package, place in _EDITABLE.findall(mapping):
                    candidates.append(Path(place, *[".."] * (package.count(".") + 1)))
        for candidate in map(os.path.normpath, candidates):
            if os.path.isdir(candidate):  # noqa: PTH112
                yield Path(candidate)


def _lines(file: Path) -> list[str]:
    try:
        return [line.strip() for line in decode(file.read_bytes()).split("\n")]
    except OSError:
        return []
