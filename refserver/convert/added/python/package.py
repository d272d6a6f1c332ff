"""A package's public objects as sections, under the names that its users write."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from refserver.convert.added.names import Names
from refserver.convert.added.python.definitions import Describer
from refserver.convert.added.python.environment import search_path, wheel_version
from refserver.convert.added.python.exports import Export, find_exports
from refserver.convert.added.python.modules import Modules
from refserver.convert.api.definition import to_sections
from refserver.errors import BadInput
from refserver.model import Manual, Notify, Section

# Import names that a package's own documentation uses throughout
_NICKNAMES = {"cuda.tile": "ct", "triton.language": "tl", "numpy": "np", "cupy": "cp", "warp": "wp"}


def read_package(package: str, python: Path | None, notify: Notify) -> Manual:
    if len(package) > 200 or not all(piece.isidentifier() for piece in package.split(".")):
        raise BadInput(
            f"{package[:100]!r} is not a module's name; give the name that you import, "
            "as in python:cutlass.cute."
        )
    folders = search_path(python)
    modules = Modules(folders, notify)
    root = modules.load(package)
    if root is None:
        raise BadInput(
            f"Found no Python source or stubs for {package} in {python or 'this environment'}; "
            "install it, or give --python the environment that has it."
        )
    sections = _Writer(modules, package, find_exports(modules, root)).sections()
    version = wheel_version(modules.file(package) or modules.places(package)[0], package, folders)
    return Manual(package, package, version, "added", sections, f"python:{package}")


class _Writer:
    def __init__(self, modules: Modules, package: str, exports: dict[str, Export]) -> None:
        self._package, self._exports = package, exports
        unique = Names()
        names = {key: unique.claim(export.path) for key, export in exports.items()}
        self._classes = {export.path for export in exports.values() if export.target.is_class}
        spellings: dict[str, str] = {}
        for key, export in exports.items():
            for path in (export.path, *export.other_paths):
                for spelling in (*self._symbols(path), *self._aliases(path)):
                    spellings.setdefault(spelling, names[key])
        self._describer = Describer(modules, names, spellings)

    def sections(self) -> list[Section]:
        """Depth first, leaving out the modules that offer nothing of their own."""
        known = {export.path for export in self._exports.values()}
        children: dict[str, list[Export]] = {}
        for export in self._exports.values():
            parent = export.path.rpartition(".")[0]
            while parent and parent not in known:
                parent = parent.rpartition(".")[0]
            children.setdefault(parent, []).append(export)

        def below(parent: str) -> Iterator[Section]:
            for export in sorted(children.pop(parent, []), key=lambda each: each.target.is_module):
                own, rest = self._section(export, parent), list(below(export.path))
                if own.markdown or rest:
                    yield from (own, *rest)

        return list(below(""))

    def _symbols(self, path: str) -> list[str]:
        """`cutlass.cute.kernel` and `cute.kernel`"""
        inside = path.removeprefix(self._package)
        short = (self._package.rpartition(".")[2], _NICKNAMES.get(self._package))
        return [path, *(name + inside for name in short if name)]

    def _aliases(self, path: str, shortest: int = 1) -> list[str]:
        """`runtime.from_dlpack` and `from_dlpack`"""
        pieces = path.removeprefix(self._package).split(".")[1:]
        return [".".join(pieces[at:]) for at in range(len(pieces) - shortest + 1)]

    def _section(self, export: Export, parent: str) -> Section:
        is_method = parent in self._classes
        name = export.path.rpartition(".")[2]
        definition = self._describer.definition(export.target, name, is_method=is_method)
        (section,) = to_sections([definition])
        paths = dict.fromkeys((export.path, *export.other_paths), "")
        # A member goes by its class's name, never by its own alone.
        members = {f"{p}.{each.name}": "fields" for p in paths for each in definition.fields}
        members |= {f"{p}.{each.name}": each.name for p in paths for each in definition.enumerators}
        aliases = {a: "" for path in paths for a in self._aliases(path, 2 if is_method else 1)}
        for path, part in (members | dict.fromkeys(export.inherited_paths, "")).items():
            aliases |= dict.fromkeys([*self._symbols(path), *self._aliases(path, 2)], part)
        symbols = {symbol: "" for path in paths for symbol in self._symbols(path)}
        return replace(
            section,
            parent=parent,
            symbols=symbols,
            aliases={name: part for name, part in aliases.items() if name not in symbols},
        )
