"""The shared-memory swizzles that TMA writes and wgmma reads."""

from dataclasses import dataclass

from refserver.ptx.layouts.expressions import evaluate

CHUNK = 16
LINE = 128
SECTION = "tensor-swizzling-modes"
WGMMA_SECTION = "asynchronous-warpgroup-level-matrix-shared-memory-layout"


@dataclass(frozen=True)
class Swizzle:
    """`offset` is a C expression from a logical byte offset, `offset`, to the physical one."""

    span: int
    offset: str

    @property
    def spelling(self) -> str:
        return f"swizzle.{self.span}B"

    @property
    def period(self) -> int:
        """The bytes after which the pattern repeats, and so the alignment of its start."""
        return 8 * self.span

    def physical(self, offset: int) -> int:
        return evaluate(self.offset, offset=offset)

    def chunks(self) -> list[list[int]]:
        """For each 128-byte line of one period, where in the line each 16-byte chunk goes."""
        return [
            [(self.physical(offset) - line) // CHUNK for offset in range(line, line + LINE, CHUNK)]
            for line in range(0, self.period, LINE)
        ]


SWIZZLES = tuple(
    Swizzle(span, f"offset ^ (((offset >> 7) & {span // CHUNK - 1}) << 4)")
    for span in (32, 64, 128)
)
