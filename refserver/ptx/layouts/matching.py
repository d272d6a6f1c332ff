"""Finds the forms that a spelling may mean, and refuses where their layouts differ."""

from collections.abc import Iterable, Sequence

from refserver.errors import BadInput, NotFound
from refserver.ptx.layouts.forms import Form, forms_of
from refserver.ptx.layouts.spelling import Spelling
from refserver.ptx.layouts.swizzles import SWIZZLES, Swizzle

_COVERED = {
    "mma": "the dense mma forms that run on Hopper",
    "wgmma": "dense wgmma.mma_async, with N a multiple of 8 up to 256 (of 16 for integers past 32)",
    "ldmatrix": "the .m8n8 forms of ldmatrix",
    "stmatrix": "the .m8n8 forms of stmatrix",
}
# What a partial list of types may stand for, as indexes into D, A, B, C. The first that fits wins.
_TYPE_READINGS: dict[int, list[tuple[int, ...]]] = {
    0: [()],
    1: [(1,)],
    2: [(1, 2), (0, 1), (1, 0)],
    3: [(0, 1, 2), (1, 2, 3)],
    4: [(0, 1, 2, 3)],
}
# A lone type is A's (mma.m16n8k32.f16 is a sparse form, not an fp8 one), unless no A can have it.
_NEVER_INPUTS = [("f32",), ("s32",), ("b16",)]
_ACCUMULATOR_NAMES = {"C/D", "CD", "ACC", "ACCUMULATOR"}


def match_swizzle(spelling: Spelling) -> Swizzle:
    covered = [swizzle.spelling for swizzle in SWIZZLES]
    if spelling.text == "swizzle":
        raise BadInput("`swizzle` is ambiguous; add its width, as in swizzle.128B.", covered)
    for swizzle in SWIZZLES:
        if spelling.options in [(f"{swizzle.span}b",), (str(swizzle.span),)] and not spelling.shape:
            return swizzle
    raise NotFound(
        f"`{spelling.text}` is not covered; ask for the plain 32B, 64B or 128B swizzle.",
        covered,
    )


def match_forms(spelling: Spelling, operand: str | None) -> tuple[list[Form], str | None]:
    """The forms meant, which share one layout for the operand, and the operand's own name."""
    forms = _candidates(spelling)
    names = _operand_names(forms[0], operand)
    by_layout = {form.fragments[name].layout: form for form in reversed(forms) for name in names}
    if len(by_layout) > 1:
        if len(forms) == 1:
            raise BadInput(f"C and D of `{spelling.text}` differ; ask for one of them.", ["C", "D"])
        raise BadInput(
            f"`{spelling.text}` is ambiguous, as it fits {len(by_layout)} different layouts; "
            f"add {_missing(forms)}.",
            _short_names(forms),
        )
    return forms, names[0]


def _candidates(spelling: Spelling) -> list[Form]:
    every = forms_of(spelling.opcode)
    shaped = [form for form in every if _has_shape(form, spelling.shape)]
    qualified = [form for form in shaped if _has_qualifiers(form, spelling)]
    readings = _TYPE_READINGS.get(len(spelling.types), [])
    for reading in [(0,)] if spelling.types in _NEVER_INPUTS else readings:
        if forms := [form for form in qualified if _types_at(form, reading) == spelling.types]:
            return forms
    known = {option for form in every for option in form.options}
    unknown = [option for option in spelling.options if option not in known]
    cause = f" because of `.{unknown[0][:40]}`" if unknown else ""
    typed = [form for form in every if set(form.types[1:2]) & set(spelling.types)]
    near = _short_names(shaped) + _short_names(typed)
    raise NotFound(
        f"`{spelling.text}` is not covered{cause}; layouts are known only for "
        f"{_COVERED[spelling.opcode]}.",
        dict.fromkeys(near or _short_names(every)),
    )


def _has_shape(form: Form, shape: Sequence[int | None]) -> bool:
    return not shape or (
        len(shape) == len(form.shape)
        and all(size in (None, own) for size, own in zip(shape, form.shape, strict=True))
    )


def _has_qualifiers(form: Form, spelling: Spelling) -> bool:
    return (
        form.majors[: len(spelling.majors)] == spelling.majors
        and set(spelling.options) <= set(form.options)
        and ("trans" in form.options) == ("trans" in spelling.options)
    )


def _types_at(form: Form, indexes: Iterable[int]) -> tuple[str, ...]:
    return tuple(form.types[index] for index in indexes if index < len(form.types))


def _operand_names(form: Form, operand: str | None) -> list[str | None]:
    name = (operand or "").strip().upper()
    if None in form.fragments:
        if name in ("", "R", "D"):
            return [None]
        raise BadInput(f"{form.opcode} has only one register operand; leave the operand out.")
    if name in form.fragments:
        return [name]
    if name == "C" or name in _ACCUMULATOR_NAMES:
        return [own for own in form.fragments if own in ("C", "D")]
    if name == "B":
        raise NotFound(
            "wgmma reads B from shared memory, so no thread holds it; ask for its swizzle, "
            "or for operand A or D.",
            [swizzle.spelling for swizzle in SWIZZLES],
        )
    operands = [own for own in form.fragments if own]
    cause = f"has no operand {name[:20]!r}" if name else "has a layout for each operand"
    choices = f"{', '.join(operands[:-1])} or {operands[-1]}"
    raise BadInput(f"{form.opcode} {cause}; ask for operand {choices}.", operands)


def _missing(forms: Sequence[Form]) -> str:
    if None in forms[0].fragments:
        return ".x1, .x2 or .x4"
    if len({form.shape for form in forms}) > 1:
        return "the shape"
    if len({form.types[1] for form in forms}) > 1:
        return "the type of A and B"
    return "the .row or .col of A and B, and all four types"


def _short_names(forms: Sequence[Form]) -> list[str]:
    """In a list of several shapes, one N stands for wgmma's and one form for mma.m8n8k4.f16."""
    if len({form.shape[1] for form in forms}) > 1:
        forms = [form for form in forms if form.shape[1] == 64]
    if len({form.shape for form in forms}) > 1:
        variants = [form for form in forms if form.has_four_products][1:]
        forms = [form for form in forms if form not in variants]
    return list(dict.fromkeys(form.short for form in forms))
