"""The formulas that stand for the figures of a section of the PTX manual."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from refserver.ptx.layouts import notes, swizzles
from refserver.ptx.layouts.forms import Form, all_forms
from refserver.ptx.layouts.fragments import Layout
from refserver.ptx.layouts.proof import verified_on
from refserver.ptx.layouts.replies import c_block, declarations, proof_sentence, thread_range
from refserver.ptx.layouts.swizzles import SWIZZLES

_SWIZZLE_SECTIONS = (swizzles.SECTION, swizzles.WGMMA_SECTION)
_FRAGMENT_SECTIONS = ("warp-level-matrix-", "asynchronous-warpgroup-level-matrix-")
# wgmma's figures are for any N. This one is wide enough for its formula to hold for all.
_SHOWN_N = 32


@dataclass(frozen=True)
class _Figure:
    """One layout, with the forms in which the operand has it."""

    operand: str | None
    layout: Layout
    forms: Sequence[Form]


def forms_in(section_name: str) -> list[tuple[str, str | None]]:
    """An (instruction, operand) for `layout` to answer, for each layout that the section draws."""
    if section_name in _SWIZZLE_SECTIONS:
        return [(swizzle.spelling, None) for swizzle in SWIZZLES]
    return [(own.forms[0].short, own.operand) for own in _figures(_forms(section_name))]


def formulas_markdown(section_name: str) -> str:
    """Those layouts as markdown without headings, or "" where the section draws none."""
    if section_name in _SWIZZLE_SECTIONS:
        return _swizzle_markdown()
    forms = _forms(section_name)
    if not forms:
        return ""
    figures = _figures(forms)
    if None in forms[0].fragments:
        # The formulas of .x4 hold for .x1 and .x2, whose elements end sooner.
        figures = [figure for figure in figures if figure.layout.matrices == 4]
        remarks = [notes.STORED_ROWS, notes.row_addresses("8 (.x1), 16 (.x2) or 32 (.x4)")]
    else:
        remarks = [note for own in figures for note in notes.errata(own.forms[0], own.operand)]
    lines = [line for own in figures for line in [_label(own), *declarations(own.layout.formula)]]
    return "\n\n".join(
        [
            f"Which lane holds which row and column ({thread_range(figures[0].layout.threads)}). "
            "Elements fill a thread's registers in order, from the low bits up.",
            c_block(*lines),
            " ".join([*remarks, proof_sentence(verified_on(forms))]),
        ]
    )


def _forms(section_name: str) -> list[Form]:
    if not section_name.startswith(_FRAGMENT_SECTIONS):
        return []
    return [form for form in all_forms() if form.section == section_name]


def _figures(forms: Iterable[Form]) -> list[_Figure]:
    groups: dict[tuple[str | None, Layout], list[Form]] = {}
    for form in forms:
        if form.opcode == "wgmma" and form.shape[1] != _SHOWN_N:
            continue
        for operand, fragment in form.fragments.items():
            # Every layout of mma's D is also one of its C.
            if (form.opcode, operand) != ("mma", "D"):
                groups.setdefault((operand, fragment.layout), []).append(form)
    figures = [_Figure(operand, layout, own) for (operand, layout), own in groups.items()]
    return sorted(figures, key=lambda figure: figure.operand or "")


def _label(figure: _Figure) -> str:
    form, layout, operand = figure.forms[0], figure.layout, figure.operand
    if operand is None:
        trans = "with" if "trans" in form.options else "without"
        return f"// .m8n8 {trans} .trans, two elements and one register for each matrix"
    types = " ".join(dict.fromkeys(f".{own.fragments[operand].type}" for own in figure.forms))
    if operand == "D":
        return f"// accumulator D ({types}), 64xN, element 0..N/2-1"
    name = "accumulator C/D" if operand == "C" else operand
    if form.has_four_products and operand != "C":
        name += f" .{form.majors['AB'.index(operand)]}"
    return f"// {name} ({types}), {layout.rows}x{layout.cols}, element 0..{layout.elements - 1}"


def _swizzle_markdown() -> str:
    lines = [
        f"physical = {own.offset};  // {own.span}B, from a {own.period}-byte boundary"
        for own in SWIZZLES
    ]
    return "\n\n".join(
        [
            "From a logical byte offset in shared memory to the physical one, for the swizzles "
            "that move 16-byte chunks:",
            c_block(*lines),
            f"{notes.SWIZZLE_OFFSET} {proof_sentence(verified_on(SWIZZLES))}",
        ]
    )
