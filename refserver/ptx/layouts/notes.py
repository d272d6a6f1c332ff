"""What a formula alone does not say."""

from collections.abc import Sequence

from refserver.ptx.layouts.forms import Form
from refserver.ptx.layouts.fragments import ROW_ADDRESS

STORED_ROWS = "`row` and `col` count in the matrix as it lies in memory, with or without .trans."
SWIZZLE_OFFSET = (
    "For a tile whose rows are as wide as the swizzle, `offset` is `row * width + byte`. "
    "The formula is its own inverse."
)


def row_addresses(lanes: str) -> str:
    return (
        f"Each lane below {lanes} supplies the address of the 16-byte row `{ROW_ADDRESS['row']}` "
        f"of matrix `{ROW_ADDRESS['matrix']}`."
    )


def fragment_notes(forms: Sequence[Form], operand: str | None) -> list[str]:
    """The first of `forms` is the one that answers."""
    form = forms[0]
    fragment = form.fragments[operand]
    if operand is None:
        return [STORED_ROWS, row_addresses(str(8 * fragment.layout.matrices))]
    notes = []
    if operand == "B":
        notes.append("`row` is k and `col` is n.")
    if (form.opcode, operand) == ("wgmma", "A"):
        notes.append("This is A in registers, for any N; no thread holds an A in shared memory.")
    for other in dict.fromkeys(other.fragments[operand] for other in forms):
        if other.packing != fragment.packing:
            notes.append(
                f"With a .{other.type} accumulator, rows and columns stay, but the register is "
                f"`{other.packing['register']}` and the position `{other.packing['position']}`."
            )
    return notes + errata(form, operand)


def errata(form: Form, operand: str | None) -> list[str]:
    if form.shape == (16, 8, 256) and operand == "A":
        return [
            "The column formula in PTX ISA 9.2 lacks `& 0x1F` for elements 32 to 63, "
            "and so does not cover the matrix."
        ]
    return []
