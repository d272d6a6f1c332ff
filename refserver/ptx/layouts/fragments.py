"""The formulas: how the threads of a warp or warpgroup share out a matrix."""

from collections.abc import Iterator
from dataclasses import dataclass

from refserver.ptx.layouts.expressions import evaluate

WARP = 32
WARPGROUP = 128

TYPE_BITS = {
    "f64": 64,
    **dict.fromkeys(["f32", "s32", "tf32"], 32),
    **dict.fromkeys(["f16", "bf16", "b16"], 16),
    **dict.fromkeys(["e4m3", "e5m2", "s8", "u8"], 8),
    **dict.fromkeys(["s4", "u4"], 4),
    "b1": 1,
}


@dataclass(frozen=True)
class Layout:
    """`row`, `col` and `matrix` are C expressions over `thread` and `element`."""

    rows: int
    cols: int
    row: str
    col: str
    matrices: int = 1
    matrix: str = "0"
    threads: int = WARP

    @property
    def elements(self) -> int:
        """How many elements each thread holds."""
        return self.matrices * self.rows * self.cols // self.threads

    @property
    def formula(self) -> dict[str, str]:
        return {"row": self.row, "col": self.col, "matrix": self.matrix}

    def places(self, only_thread: int | None = None) -> Iterator[tuple[int, int, int, int, int]]:
        """Every (thread, element, matrix, row, col), thread by thread."""
        for thread in range(self.threads) if only_thread is None else [only_thread]:
            for element in range(self.elements):
                matrix, row, col = (
                    evaluate(expression, thread=thread, element=element)
                    for expression in (self.matrix, self.row, self.col)
                )
                yield thread, element, matrix, row, col


@dataclass(frozen=True)
class Fragment:
    """One register operand: its layout, and the type that says how elements fill registers."""

    layout: Layout
    type: str

    @property
    def bits(self) -> int:
        return TYPE_BITS[self.type]

    @property
    def per_register(self) -> int:
        return max(1, 32 // self.bits)

    @property
    def registers(self) -> int:
        return self.layout.elements // self.per_register

    @property
    def packing(self) -> dict[str, str]:
        """An element's register in the operand's vector, and its position from the low bits up."""
        if self.per_register == 1:
            return {"register": "element", "position": "0"}
        return {
            "register": f"element >> {self.per_register.bit_length() - 1}",
            "position": f"element & {self.per_register - 1}",
        }


# Which row's address a lane of ldmatrix or stmatrix supplies; only lanes below 8 * matrices do.
ROW_ADDRESS = {"matrix": "thread >> 3", "row": "thread & 7"}


def _digit(variable: str, limit: int, step: int, base: int | None = None, weight: int = 1) -> str:
    """`weight * (variable / step % base)` for a variable below `limit`, without idle operations."""
    if step >= limit or base == 1:
        return ""
    text = variable if step == 1 else f"({variable} >> {step.bit_length() - 1})"
    if base is not None and step * base < limit:
        text = f"({text} & {base - 1})"
    return text if weight == 1 else f"{weight} * {text}"


def _sum(*terms: str) -> str:
    kept = [term for term in terms if term]
    if len(kept) == 1 and kept[0].startswith("("):
        return kept[0][1:-1]
    return " + ".join(kept) or "0"


def tiled(rows: int, cols: int, run: int) -> Layout:
    """The layout of nearly every A, C and D: tiles of 8 rows, four threads to a row.

    A thread holds `run` neighbours in each tile. Tiles go down a warp's 8 or 16 rows, then right.
    """
    threads = WARPGROUP if rows == 64 else WARP
    tiles_down = min(rows, 16) // 8
    elements = rows * cols // threads
    row = _sum(
        _digit("thread", threads, WARP, weight=16),
        _digit("thread", threads, 4, 8),
        _digit("element", elements, run, tiles_down, weight=8),
    )
    col = _sum(
        _digit("thread", threads, 1, 4, weight=run),
        _digit("element", elements, 1, run),
        _digit("element", elements, run * tiles_down, weight=4 * run),
    )
    return Layout(rows, cols, row, col, threads=threads)


def transposed(layout: Layout) -> Layout:
    return Layout(layout.cols, layout.rows, layout.col, layout.row, layout.matrices, layout.matrix)


def stored_8x8(matrices: int) -> Layout:
    """ldmatrix and stmatrix: one register for each matrix."""
    col = _sum("2 * (thread & 3)", _digit("element", 2 * matrices, 1, 2))
    return Layout(8, 8, "thread >> 2", col, matrices, _sum(_digit("element", 2 * matrices, 2)))


def _four_products(rows: int, cols: int, row: str, col: str) -> Layout:
    return Layout(rows, cols, row, col, matrices=4, matrix="(thread >> 2) & 3")


# mma.m8n8k4 on .f16 computes four products, each on lanes 4i to 4i+3 and the four lanes 16 above.
_LANE_OF_EIGHT = "(thread & 3) + 4 * (thread >> 4)"
M8N8K4_A = {
    "row": _four_products(8, 4, _LANE_OF_EIGHT, "element"),
    "col": _four_products(8, 4, "element + 4 * (thread >> 4)", "thread & 3"),
}
M8N8K4_B = {"row": transposed(M8N8K4_A["col"]), "col": transposed(M8N8K4_A["row"])}
M8N8K4_ACCUMULATOR = {
    "f16": _four_products(8, 8, _LANE_OF_EIGHT, "element"),
    "f32": _four_products(
        8, 8, "(thread & 1) + (element & 2) + 4 * (thread >> 4)", "(thread & 2) + (element & 5)"
    ),
}
