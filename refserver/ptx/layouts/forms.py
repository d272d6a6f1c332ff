"""The table of covered instructions: every dense form that runs on Hopper, spelled in full."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product

from refserver.ptx.layouts import fragments
from refserver.ptx.layouts.fragments import TYPE_BITS, Fragment, tiled, transposed

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Form:
    """One instruction. `types` are in the order of its spelling: D, A, B and, for mma, C."""

    opcode: str
    shape: Shape
    types: tuple[str, ...]
    # By operand. The only fragment of ldmatrix and stmatrix goes by None.
    fragments: Mapping[str | None, Fragment]
    section: str
    majors: tuple[str, ...] = ()
    options: tuple[str, ...] = ()

    @property
    def has_four_products(self) -> bool:
        """True of mma.m8n8k4 on .f16, whose layouts depend on all of its qualifiers."""
        return self.opcode == "mma" and self.fragments["A"].layout.matrices == 4

    @property
    def shape_name(self) -> str:
        return "".join(f"{axis}{size}" for axis, size in zip("mnk", self.shape, strict=False))

    @property
    def spelling(self) -> str:
        opcode = "wgmma.mma_async" if self.opcode == "wgmma" else self.opcode
        if None in self.fragments:
            rest = [*self.options, "shared", *self.types]
        elif self.options == ("satfinite",):
            rest = [*self.majors, *self.options, *self.types]
        else:
            rest = [*self.majors, *self.types, *self.options]
        return ".".join([opcode, "sync.aligned", self.shape_name, *rest])

    @property
    def short(self) -> str:
        """The shortest spelling that settles the layout of every operand."""
        if None in self.fragments:
            rest = self.options
        elif self.has_four_products:
            rest = self.majors + self.types
        else:
            rest = self.types[1:2]
        return ".".join([self.opcode, self.shape_name, *rest])


@dataclass(frozen=True)
class _Family:
    """Input types that mix freely, with what they accumulate in and the shapes that they take."""

    inputs: tuple[str, ...]
    accumulators: tuple[str, ...]
    mma_shapes: tuple[Shape, ...]
    wgmma_n: tuple[int, ...] = ()
    options: tuple[tuple[str, ...], ...] = ((),)


_EVERY_N = tuple(range(8, 257, 8))
_INTEGER_N = (8, 16, 24, *range(32, 257, 16))
_SATURATION = ((), ("satfinite",))
_ROUNDING = ((), ("rn",), ("rz",), ("rm",), ("rp",))
_BIT_OPERATIONS = (("and", "popc"), ("xor", "popc"))

# Where a short spelling fits several forms of one layout, the first in this order answers.
_FAMILIES = (
    _Family(("f16",), ("f32", "f16"), ((16, 8, 8), (16, 8, 16)), _EVERY_N),
    _Family(("bf16",), ("f32",), ((16, 8, 8), (16, 8, 16)), _EVERY_N),
    _Family(("tf32",), ("f32",), ((16, 8, 4), (16, 8, 8)), _EVERY_N),
    _Family(
        ("s8", "u8"), ("s32",), ((8, 8, 16), (16, 8, 16), (16, 8, 32)), _INTEGER_N, _SATURATION
    ),
    _Family(("e4m3", "e5m2"), ("f32", "f16"), ((16, 8, 16), (16, 8, 32)), _EVERY_N),
    _Family(("s4", "u4"), ("s32",), ((8, 8, 32), (16, 8, 32), (16, 8, 64)), (), _SATURATION),
    _Family(
        ("b1",), ("s32",), ((8, 8, 128), (16, 8, 128), (16, 8, 256)), _INTEGER_N, _BIT_OPERATIONS
    ),
    _Family(("f64",), ("f64",), ((8, 8, 4), (16, 8, 4), (16, 8, 8), (16, 8, 16)), (), _ROUNDING),
)

_tiled = cache(tiled)


@cache
def forms_of(opcode: str) -> tuple[Form, ...]:
    if opcode == "mma":
        return (*_mma(), *_mma_of_four_products())
    return tuple(_wgmma() if opcode == "wgmma" else _matrix_moves(opcode))


OPCODES = ("mma", "wgmma", "ldmatrix", "stmatrix")


def all_forms() -> list[Form]:
    return [form for opcode in OPCODES for form in forms_of(opcode)]


def _multiplicand(rows: int, k: int, type_: str) -> fragments.Layout:
    return _tiled(rows, k, max(1, 32 // TYPE_BITS[type_]))


def _mma_section(shape: Shape, input_type: str) -> str:
    name = "warp-level-matrix-fragment-mma-" + "".join(map(str, shape))
    if shape == (8, 8, 4):
        return f"{name}-{input_type}"
    if shape == (16, 8, 16):
        return f"{name}-i8-f8" if TYPE_BITS[input_type] == 8 else f"{name}-float"
    return name


def _mma() -> Iterator[Form]:
    for family in _FAMILIES:
        for shape, d, a, b, options in product(
            family.mma_shapes, family.accumulators, family.inputs, family.inputs, family.options
        ):
            m, n, k = shape
            accumulator = Fragment(_tiled(m, n, 2), d)
            operands: dict[str | None, Fragment] = {
                "A": Fragment(_multiplicand(m, k, a), a),
                "B": Fragment(transposed(_multiplicand(n, k, b)), b),
                "C": accumulator,
                "D": accumulator,
            }
            section = _mma_section(shape, a)
            yield Form("mma", shape, (d, a, b, d), operands, section, ("row", "col"), options)


def _mma_of_four_products() -> Iterator[Form]:
    shape = (8, 8, 4)
    for (d, c), a_major, b_major in product(
        [("f32", "f32"), ("f16", "f16"), ("f32", "f16")], ["row", "col"], ["col", "row"]
    ):
        operands: dict[str | None, Fragment] = {
            "A": Fragment(fragments.M8N8K4_A[a_major], "f16"),
            "B": Fragment(fragments.M8N8K4_B[b_major], "f16"),
            "C": Fragment(fragments.M8N8K4_ACCUMULATOR[c], c),
            "D": Fragment(fragments.M8N8K4_ACCUMULATOR[d], d),
        }
        section = _mma_section(shape, "f16")
        yield Form("mma", shape, (d, "f16", "f16", c), operands, section, (a_major, b_major))


def _wgmma() -> Iterator[Form]:
    for family in _FAMILIES:
        k = 256 // TYPE_BITS[family.inputs[0]]
        section = f"asynchronous-warpgroup-level-matrix-register-fragment-wgmma-64n{k}"
        choices = [options for options in family.options if "xor" not in options]
        for n, d, a, b, options in product(
            family.wgmma_n, family.accumulators, family.inputs, family.inputs, choices
        ):
            operands: dict[str | None, Fragment] = {
                "A": Fragment(_multiplicand(64, k, a), a),
                "D": Fragment(_tiled(64, n, 2), d),
            }
            yield Form("wgmma", (64, n, k), (d, a, b), operands, section, options=options)


def _matrix_moves(opcode: str) -> Iterator[Form]:
    section = f"warp-level-matrix-instructions-{opcode}"
    for count in (1, 2, 4):
        plain = fragments.stored_8x8(count)
        for layout, trans in [(plain, ()), (transposed(plain), ("trans",))]:
            operands: dict[str | None, Fragment] = {None: Fragment(layout, "b16")}
            yield Form(opcode, (8, 8), ("b16",), operands, section, options=(f"x{count}", *trans))
