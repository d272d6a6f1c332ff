import sysconfig
import venv
from pathlib import Path

import pytest

from refserver.convert.added import convert
from refserver.convert.added.python import docstrings, rst
from refserver.errors import BadInput
from refserver.markdown.parts import split_parts

TRAP = "open(__file__ + '.ran', 'w').close()\n"
PACKAGE = {
    "__init__.py": TRAP,
    "_dsl.py": '''
class Base:
    @classmethod
    def kernel(cls, *args, **options):
        """Marks a kernel."""
class Dsl(Base): ...
class Compiler:
    """Compiles a function."""
    def __call__(self, function): ...
''',
    "grid/__init__.py": """
import os
from .. import _dsl
from .core import *
from .copy import copy
from ._native import launch
from .ping import loop
kernel = _dsl.Dsl.kernel
compile = _dsl.Compiler()
""",
    "grid/core.py": '''
import enum
__all__ = ["make_layout", "Layout", "Order", "total"]
def make_layout(shape: int, /, *, stride=(1, 2)) -> "Layout":
    """Makes a :class:`Layout`.

    :param shape: Its extent
    :return: The layout
    :rtype: Layout

    Used like this::

        make_layout((4, 4))
    """
def unlisted(): ...
class _Sized:
    def size(self):
        """Counts."""
class Layout(_Sized):
    def __init__(self, rank: int): ...
    @property
    def shape(self) -> tuple:
        """The extent."""
    def _private(self): ...
class Order(enum.Enum):
    ROW = 1
    """Rows first."""
def _reduction(f):
    f.__doc__ = f"Reduces by {f.__name__}, as {table[f]}." + f.__doc__
    return f
@_reduction
def total(x):
    """Never empty."""
''',
    "grid/copy.py": "def copy(a, b): ...\ndef prefetch(a): ...",
    "grid/runtime.py": "from .core import Layout\n"
    + "@deprecated('Use a view.')\ndef from_buffer(x): ...",
    "grid/_native.pyi": "from typing import overload\n"
    + "@overload\ndef launch(a: int): ...\n@overload\ndef launch(a: str): ...",
    "grid/broken.py": "def (",
    "grid/ping.py": "from .pong import *\nfrom .pong import loop",
    "grid/pong.py": "from .ping import *\nfrom .ping import loop",
}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """The package lies in a folder that only a .pth file's code adds to the path."""
    root = tmp_path_factory.mktemp("environment")
    venv.create(root)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(root)}))
    files = {f"holder/packages/tiles/{name}": code for name, code in PACKAGE.items()}
    files["tiles_wheel-4.9.1.dist-info/RECORD"] = "".join(f"{name},,\n" for name in files)
    files["tiles_wheel-4.9.1.dist-info/METADATA"] = "Name: tiles-wheel\nVersion: 4.9.1\n"
    files["holder/__init__.py"] = TRAP
    files["holder.pth"] = (
        "import sys, os, holder; sys.path.append(os.path.join(*holder.__path__, 'packages'))"
    )
    for name, text in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text, encoding="utf-8")
    return root


@pytest.fixture(scope="module")
def read(environment):
    notes = []
    manual = convert("python:tiles.grid", name=None, python=environment, notify=notes.append)
    return manual, {each.name.removeprefix("tiles.grid."): each for each in manual.sections}, notes


def parts(section):
    return {part.name: part.markdown.split("\n\n", 1)[-1] for part in split_parts(section.markdown)}


def test_the_package_is_read_and_never_run(environment, read):
    manual, _, notes = read
    assert (manual.source, manual.version, manual.url) == ("tiles.grid", "4.9", "python:tiles.grid")
    assert not list(environment.rglob("*.ran"))
    assert len(notes) == 1
    assert "broken.py" in notes[0]


def test_objects_go_by_their_shortest_public_names(read):
    expected = "tiles.grid make_layout Layout Layout.size Order total copy copy.prefetch launch"
    assert set(read[1]) == {*f"{expected} kernel compile runtime runtime.from_buffer".split()}
    layout = read[1]["make_layout"]
    assert {"grid.make_layout", "tiles.grid.core.make_layout"} < set(layout.symbols)
    assert "from_buffer" in read[1]["runtime.from_buffer"].aliases
    assert "size" not in read[1]["Layout.size"].aliases


def test_a_function_has_the_parts_of_an_api_section(read):
    assert parts(read[1]["make_layout"]) == {
        "summary": "Makes a [`Layout`](section:tiles.grid.Layout).",
        "signature": "```python\ndef make_layout(shape: int, /, *, stride=(1, 2)) -> 'Layout'\n```",
        "parameters": "- `shape`: Its extent",
        "returns": "The layout",
        "description": "Used like this:\n\n```python\nmake_layout((4, 4))\n```",
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("kernel", "Marks a kernel.\n\n## Signature\n\n```python\ndef kernel(*args, **options)"),
        ("compile", "Compiles a function."),
        ("launch", "def launch(a: int)\n@overload\ndef launch(a: str)"),
        ("Layout", "def __init__(self, rank: int)"),
        ("Layout", "- `shape: tuple`: The extent."),
        ("Order", "### `ROW` = `1`\n\nRows first."),
        ("total", "Reduces by total, as …."),
        ("total", "Never empty."),
        ("runtime.from_buffer", "**Deprecated.** Use a view."),
    ],
)
def test_what_a_section_says(read, name, text):
    assert text in read[1][name].markdown


def test_a_missing_package_or_interpreter_is_refused(environment):
    with pytest.raises(BadInput, match=r"no Python source or stubs for tiles\.absent"):
        convert("python:tiles.absent", name=None, python=environment, notify=print)
    with pytest.raises(BadInput, match="not a working Python"):
        convert("python:tiles", name=None, python=environment / "absent", notify=print)


@pytest.mark.parametrize(
    "fields",
    [
        ":param int n: How\n    many\n:returns: A sum\n\nNotes:\n\nExact.",
        "Args:\n    n (int): How\n        many\n\nReturns:\n    A sum\n\nNotes:\n    Exact.",
        "Parameters\n----------\nn : int\n    How\n    many\n\nReturns\n-------\nA sum\n\n"
        "Notes\n-----\nExact.",
    ],
    ids=["sphinx", "google", "numpy"],
)
def test_docstring_styles_agree(fields):
    found = docstrings.parse(f"Adds.\n\n{fields}", lambda name: "", set())
    assert [(each.detail, each.text) for each in found.parameters] == [("n: int", "How\nmany")]
    assert (found.brief, found.returns) == ("Adds.", "A sum")
    assert found.description.endswith("Exact.")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("``a*b`` a*b*c :math:`x^2` |tile space|", "`a*b` a\\*b\\*c $x^2$ tile space"),
        (".. code-block:: c\n    :linenos:\n\n    # x", "```c\n# x\n```"),
        (".. note:: Slow\n    at first.", "**Note:** Slow\nat first."),
        (">>> f(1)\n2", "```python\n>>> f(1)\n2\n```"),
        ("```py\n## x\n\n:a: b\n```\n## Title", "```py\n## x\n\n:a: b\n```\n\n\\## Title"),
        ("* a\n\n  * b\n* c", "- a\n\n  - b\n- c"),
        ("+---+\n| a |\n+---+", "```text\n+---+\n| a |\n+---+\n```"),
    ],
)
def test_markup(given, expected):
    assert rst.to_markdown(given, lambda name: "") == expected
