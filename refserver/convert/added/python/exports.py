"""Which objects a package offers, and under which names."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import griffe

from refserver.convert.added.files import MAX_FILES
from refserver.convert.added.python.modules import Modules
from refserver.errors import BadInput

_NOT_API = ("test", "tests", "conftest")
_MACHINERY = ("TypeVar(", "ParamSpec(", "getLogger(")


@dataclass(frozen=True)
class Export:
    """An object under its shortest public path, with every other path that reaches it."""

    target: griffe.Object
    path: str
    other_paths: list[str] = field(default_factory=list)
    # Paths through a subclass
    inherited_paths: list[str] = field(default_factory=list)


def find_exports(modules: Modules, root: griffe.Module) -> dict[str, Export]:
    """By the path of the definition, in breadth-first order."""
    exports = {root.path: Export(root, root.path)}
    queue = list(exports.values())

    def offer(target: griffe.Object, path: str, inherited: bool = False) -> None:
        known = exports.get(target.path)
        if known is None:
            exports[target.path] = Export(target, path)
            queue.append(exports[target.path])
        elif path != known.path:
            (known.inherited_paths if inherited else known.other_paths).append(path)

    # A name that a module only borrows waits, in case the module that owns it offers it too.
    borrowed: deque[tuple[griffe.Object, str]] = deque()
    for export in queue:
        if isinstance(export.target, griffe.Module):
            for name, target in _of_module(modules, export.target, root):
                if _is_borrowed(target, name, export.target, root):
                    borrowed.append((target, f"{export.path}.{name}"))
                else:
                    offer(target, f"{export.path}.{name}")
        while borrowed and export is queue[-1]:
            offer(*borrowed.popleft())
        if len(exports) > MAX_FILES * 5:
            raise BadInput(f"{root.path} offers too many names; add one of its modules.")
    # A method belongs to the class that defines it, or else to the first public one to inherit it.
    for inherited in (False, True):
        for export in queue:
            if isinstance(export.target, griffe.Class):
                for name, target in _of_class(modules, export.target, inherited):
                    offer(target, f"{export.path}.{name}", inherited)
    return exports


def _of_module(
    modules: Modules, module: griffe.Module, root: griffe.Module
) -> Iterator[tuple[str, griffe.Object]]:
    listed, bound = modules.exports(module), modules.names(module)
    submodules = [name for name in modules.submodules(module.path) if name not in _NOT_API]
    is_package = bool(modules.places(module.path))
    for name in dict.fromkeys([*bound, *(listed or []), *submodules]):
        is_listed = name in (listed or [])
        if name.startswith("_") and not is_listed:
            continue
        imported = isinstance(bound.get(name), griffe.Alias)
        if imported and not (is_listed or is_package):
            continue
        target = modules.member(module, name)
        if target is None:
            continue
        if isinstance(target, griffe.Module):
            # Not every module that it happens to import, which would add the whole package
            if is_listed or (is_package and target.path.startswith(f"{root.path}.")):
                yield name, target
            continue
        own = target is bound.get(name)
        if is_listed or not (own and (listed is not None or _is_machinery(target))):
            yield name, target
    # `from .copy import copy` hides the module, whose other names can still be imported.
    for name in (name for name in submodules if name in bound and name[0] != "_"):
        hidden = modules.load(f"{module.path}.{name}")
        if hidden and hidden is not modules.member(module, name):
            for inner, found in _of_module(modules, hidden, root):
                yield f"{name}.{inner}", found


def _is_borrowed(
    target: griffe.Object, name: str, module: griffe.Module, root: griffe.Module
) -> bool:
    is_renamed = target.is_module and name != target.name
    return is_renamed or (module is not root and not target.path.startswith(f"{module.path}."))


def _is_machinery(target: griffe.Object) -> bool:
    value = str(getattr(target, "value", ""))
    return any(call in value for call in _MACHINERY)


def _of_class(
    modules: Modules, owner: griffe.Class, inherited: bool
) -> Iterator[tuple[str, griffe.Object]]:
    """Methods and nested classes. Fields and the constructor stay in the class's own section."""
    scopes = modules.lineage(owner) if inherited else [owner]
    for name in dict.fromkeys(name for scope in scopes for name in scope.members):
        if inherited and name in owner.members:
            continue
        is_special = name.startswith("__") and name.endswith("__") and name != "__init__"
        target = modules.member(owner, name) if is_special or name[0] != "_" else None
        is_noise = is_special and name != "__call__" and not (target and target.docstring)
        if target and (target.is_function or target.is_class) and not is_noise:
            yield name, target
