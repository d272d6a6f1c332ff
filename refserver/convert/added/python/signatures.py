"""Declarations as the package's source spells them."""

import ast
import copy

import griffe

from refserver.convert.added.python.modules import node_of

_WIDTH = 100
_MAX_VALUE = 300
# The decorators that change how a caller uses the object
_SHOWN = (
    "staticmethod",
    "classmethod",
    "dataclass",
    "contextmanager",
    "abstractmethod",
    "overload",
)


def function_signature(function: griffe.Function, name: str, *, bound: bool = False) -> str:
    """Each overload, or the one definition. `bound`: a method that is offered as a function."""
    nodes = (node_of(each) for each in function.overloads or [function])
    return "\n".join(
        _function(node, name, bound)
        for node in nodes
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    )


def _function(node: ast.FunctionDef | ast.AsyncFunctionDef, name: str, bound: bool) -> str:
    arguments = copy.copy(node.args)
    if bound and arguments.posonlyargs:
        arguments.posonlyargs = arguments.posonlyargs[1:]
    elif bound:
        arguments.args = arguments.args[1:]
    parameters = _parameters(arguments)
    opening = f"{'async ' if isinstance(node, ast.AsyncFunctionDef) else ''}def {name}("
    closing = f") -> {ast.unparse(node.returns)}" if node.returns else ")"
    line = opening + ", ".join(parameters) + closing
    if len(line) > _WIDTH:
        line = "\n".join([opening, *(f"    {each}," for each in parameters), closing])
    return "\n".join([*([] if bound else _decorators(node)), line])


def _parameters(arguments: ast.arguments) -> list[str]:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * len(positional), *arguments.defaults][len(arguments.defaults) :]
    written = list(map(_parameter, positional, defaults))
    if arguments.posonlyargs:
        written.insert(len(arguments.posonlyargs), "/")
    if arguments.vararg or arguments.kwonlyargs:
        written.append("*" + (ast.unparse(arguments.vararg) if arguments.vararg else ""))
    written += map(_parameter, arguments.kwonlyargs, arguments.kw_defaults)
    return [*written, f"**{ast.unparse(arguments.kwarg)}"] if arguments.kwarg else written


def _parameter(argument: ast.arg, default: ast.expr | None) -> str:
    equals = " = " if argument.annotation else "="
    return ast.unparse(argument) + (equals + ast.unparse(default) if default else "")


def _decorators(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> list[str]:
    written = map(ast.unparse, node.decorator_list)
    return [f"@{each}" for each in written if each.partition("(")[0].endswith(_SHOWN)]


def class_signature(found: griffe.Class, name: str, constructor: griffe.Object | None) -> str:
    node = node_of(found)
    if not isinstance(node, ast.ClassDef):
        return f"class {name}"
    bases = ", ".join(ast.unparse(each) for each in [*node.bases, *node.keywords])
    header = "\n".join([*_decorators(node), f"class {name}({bases})" if bases else f"class {name}"])
    if not isinstance(constructor, griffe.Function):
        return header
    lines = function_signature(constructor, constructor.name).split("\n")
    return "\n    ".join([f"{header}:", *lines])


def declaration(found: griffe.Object, name: str) -> str:
    """`name: type = value` of a variable, a field, a property or a type alias."""
    node = node_of(found)
    annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
    typed = f"{name}: {ast.unparse(annotation)}" if annotation else name
    # What a constructor assigns is not a default.
    is_assigned = "instance-attribute" in found.labels and "class-attribute" not in found.labels
    return f"{typed} = {value_of(found)}" if value_of(found) and not is_assigned else typed


def value_of(found: griffe.Object) -> str:
    value = getattr(node_of(found), "value", None)
    text = ast.unparse(value) if value else ""
    return text if len(text) <= _MAX_VALUE else f"{text[:_MAX_VALUE]} ..."
