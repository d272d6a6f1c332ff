import re

import pytest

from refserver.ptx.layouts import swizzles
from refserver.ptx.layouts.answer import layout
from refserver.ptx.layouts.expressions import evaluate
from refserver.ptx.layouts.figures import forms_in, formulas_markdown
from refserver.ptx.layouts.forms import all_forms

FRAGMENT_SECTIONS = sorted({form.section for form in all_forms()})
SECTIONS = [*FRAGMENT_SECTIONS, swizzles.SECTION, swizzles.WGMMA_SECTION]


@pytest.mark.parametrize("section", FRAGMENT_SECTIONS)
def test_a_section_lists_forms_that_lead_back_to_it(section):
    replies = [layout(*pair) for pair in forms_in(section)]
    assert {reply.section for reply in replies} == {f"ptx-isa/{section}"}
    markdown = formulas_markdown(section)
    assert not re.search(r"^#", markdown, re.MULTILINE)
    for reply in replies:
        if reply.operand or reply.matrices == 4:
            assert all(
                f"{name} = {text};" in markdown
                for name, text in reply.formula.items()
                if text != "0"
            )


def test_a_section_lists_each_different_layout_once():
    pairs = forms_in("warp-level-matrix-fragment-mma-16832")
    assert [operand for _, operand in pairs] == ["A", "A", "B", "B", "C"]


def test_the_accumulator_shown_for_wgmma_holds_for_every_n():
    shown = layout(*forms_in(FRAGMENT_SECTIONS[0])[-1])
    for n in (8, 24, 256):
        own = layout(f"wgmma.m64n{n}k16.f16", "D", thread=77)
        for cell in own.cells:
            variables = {"thread": cell.thread, "element": cell.element}
            assert [evaluate(shown.formula[axis], **variables) for axis in ("row", "col")] == [
                cell.row,
                cell.col,
            ]


@pytest.mark.parametrize("section", [swizzles.SECTION, swizzles.WGMMA_SECTION])
def test_the_swizzle_sections_offer_all_three(section):
    formulas = {layout(*pair).formula["offset"] for pair in forms_in(section)}
    assert len(formulas) == 3
    assert all(formula in formulas_markdown(section) for formula in formulas)


@pytest.mark.parametrize("section", ["", "warp-level-matrix-fragment-sparse-mma-16816-tf32"])
def test_other_sections_get_nothing(section):
    assert (forms_in(section), formulas_markdown(section)) == ([], "")


@pytest.mark.parametrize("folder", ["cuda", "cuda/archive/13.1.1"])
def test_each_section_is_in_the_real_manual_and_holds_a_figure(mirror, folder):
    page = (mirror / folder / "parallel-thread-execution/index.html").read_text(encoding="utf-8")
    own_text = {piece.partition('"')[0]: piece for piece in page.split('<section id="')}
    assert [name for name in SECTIONS if "<img" not in own_text.get(name, "")] == []
