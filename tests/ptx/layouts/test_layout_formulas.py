import shutil
import subprocess
from itertools import product

import pytest

from refserver.ptx.layouts.expressions import evaluate
from refserver.ptx.layouts.forms import all_forms
from refserver.ptx.layouts.swizzles import SWIZZLES

FRAGMENTS = {fragment for form in all_forms() for fragment in form.fragments.values()}
LAYOUTS = {fragment.layout for fragment in FRAGMENTS}


def test_every_layout_covers_its_matrices_exactly():
    for layout in LAYOUTS:
        cells = sorted(place[2:] for place in layout.places())
        every = product(range(layout.matrices), range(layout.rows), range(layout.cols))
        assert cells == list(every), layout


def test_elements_fill_whole_registers_in_order():
    for fragment in FRAGMENTS:
        slots = [
            tuple(evaluate(text, element=element) for text in fragment.packing.values())
            for element in range(fragment.layout.elements)
        ]
        assert slots == list(product(range(fragment.registers), range(fragment.per_register)))


@pytest.mark.parametrize("swizzle", SWIZZLES, ids=lambda swizzle: swizzle.spelling)
def test_a_swizzle_is_its_own_inverse_and_repeats_with_its_period(swizzle):
    for offset in range(swizzle.period):
        physical = swizzle.physical(offset)
        assert swizzle.physical(physical) == offset
        assert (physical // 128, physical % 16) == (offset // 128, offset % 16)
        assert swizzle.physical(offset + swizzle.period) == physical + swizzle.period


@pytest.mark.parametrize("expression", ["thread / 2", "thread - 1", "f(thread)", "thread ** 2"])
def test_what_could_differ_in_c_is_not_evaluated(expression):
    with pytest.raises(ValueError, match="may not mean the same in C"):
        evaluate(expression, thread=1)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_c_compiler_reads_every_formula_as_we_do(tmp_path):
    texts = {text for layout in LAYOUTS for text in layout.formula.values()}
    texts |= {text for fragment in FRAGMENTS for text in fragment.packing.values()}
    texts |= {swizzle.offset for swizzle in SWIZZLES}
    checks = [
        f"{{ int thread = {t}, element = {e}, offset = {t * e};"
        f" if (({text}) != {evaluate(text, thread=t, element=e, offset=t * e)}) return 1; }}"
        for text, t, e in product(sorted(texts), [0, 13, 22, 127], [1, 6, 45, 127])
    ]
    source, program = tmp_path / "formulas.c", tmp_path / "formulas.exe"
    source.write_text("\n".join(["int main(void) {", *checks, "return 0; }"]), encoding="utf-8")
    subprocess.run(["cc", "-Werror=parentheses", source, "-o", program], check=True)
    assert subprocess.run([program]).returncode == 0
