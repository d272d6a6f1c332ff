"""Answers /layout."""

from collections.abc import Sequence

from refserver.errors import BadInput
from refserver.ptx.layouts import notes, swizzles
from refserver.ptx.layouts.expressions import evaluate
from refserver.ptx.layouts.forms import Form
from refserver.ptx.layouts.fragments import ROW_ADDRESS, Fragment
from refserver.ptx.layouts.matching import match_forms, match_swizzle
from refserver.ptx.layouts.proof import verified_on
from refserver.ptx.layouts.replies import Cell, FragmentReply, RowAddress, SwizzleReply
from refserver.ptx.layouts.spelling import read_spelling
from refserver.ptx.layouts.swizzles import CHUNK, LINE, Swizzle


def layout(
    instruction: str,
    operand: str | None = None,
    *,
    thread: int | None = None,
    row: int | None = None,
    col: int | None = None,
    cells: bool = False,
) -> FragmentReply | SwizzleReply:
    """An operand's layout or a swizzle. The filters `thread`, `row` and `col` combine."""
    spelling = read_spelling(instruction)
    if spelling.opcode != "swizzle":
        return _fragment_reply(*match_forms(spelling, operand), thread, row, col, cells)
    swizzle = match_swizzle(spelling)
    if operand or thread is not None:
        raise BadInput(
            "A swizzle has no operands or threads; leave them out, or give a row "
            "(a 128-byte line) and a col (a 16-byte chunk)."
        )
    return _swizzle_reply(swizzle, row, col)


def _fragment_reply(
    forms: Sequence[Form],
    operand: str | None,
    thread: int | None,
    row: int | None,
    col: int | None,
    all_cells: bool,
) -> FragmentReply:
    form = forms[0]
    fragment = form.fragments[operand]
    shape = fragment.layout
    _check_range("thread", thread, shape.threads)
    _check_range("row", row, shape.rows)
    _check_range("col", col, shape.cols)
    remarks = notes.fragment_notes(forms, operand)
    cells = addresses = None
    if all_cells or (thread, row, col) != (None, None, None):
        cells = _cells(fragment, thread, row, col)
        if not cells:
            remarks.append(
                f"Thread {thread} holds no such element; leave it out to see which does."
            )
    if operand is None:
        addresses = _addresses(shape.matrices, thread, row)
    return FragmentReply(
        instruction=form.spelling,
        operand=operand,
        matrices=shape.matrices,
        rows=shape.rows,
        cols=shape.cols,
        formula=shape.formula,
        verified_on=verified_on(forms),
        section=f"ptx-isa/{form.section}",
        notes=remarks,
        type=fragment.type,
        bits=fragment.bits,
        threads=shape.threads,
        elements=shape.elements,
        registers=fragment.registers,
        packing=fragment.packing,
        address_formula=dict(ROW_ADDRESS) if operand is None else None,
        addresses=addresses,
        cells=cells,
    )


def _cells(fragment: Fragment, thread: int | None, row: int | None, col: int | None) -> list[Cell]:
    register, position = fragment.packing["register"], fragment.packing["position"]
    return [
        Cell(t, e, matrix, r, c, evaluate(register, element=e), evaluate(position, element=e))
        for t, e, matrix, r, c in fragment.layout.places(thread)
        if row in (None, r) and col in (None, c)
    ]


def _addresses(matrices: int, thread: int | None, row: int | None) -> list[RowAddress]:
    every = (
        RowAddress(
            lane, **{name: evaluate(text, thread=lane) for name, text in ROW_ADDRESS.items()}
        )
        for lane in range(8 * matrices)
    )
    return [own for own in every if thread in (None, own.thread) and row in (None, own.row)]


def _swizzle_reply(swizzle: Swizzle, row: int | None, col: int | None) -> SwizzleReply:
    chunks = swizzle.chunks()
    _check_range("row", row, len(chunks))
    _check_range("col", col, len(chunks[0]))
    remarks = [
        f"Offsets count from a {swizzle.period}-byte boundary of shared memory.",
        notes.SWIZZLE_OFFSET,
    ]
    if (row, col) != (None, None):
        remarks += [
            f"Line {r}, chunk {c} (offset {r * LINE + c * CHUNK}) goes to chunk {target} "
            f"(offset {r * LINE + target * CHUNK})."
            for r, line in enumerate(chunks)
            for c, target in enumerate(line)
            if row in (None, r) and col in (None, c)
        ]
    return SwizzleReply(
        instruction=swizzle.spelling,
        operand=None,
        matrices=1,
        rows=len(chunks),
        cols=len(chunks[0]),
        formula={"offset": swizzle.offset},
        verified_on=verified_on([swizzle]),
        section=f"ptx-isa/{swizzles.SECTION}",
        notes=remarks,
        alignment=swizzle.period,
        chunks=chunks,
    )


def _check_range(name: str, value: int | None, limit: int) -> None:
    if value is not None and not 0 <= value < limit:
        raise BadInput(
            f"This layout has no {name} {value}; give one from 0 to {limit - 1}.",
            [f"{name} 0 to {limit - 1}"],
        )
