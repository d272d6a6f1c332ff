import pytest

from refserver.markdown.blocks import fenced, split_blocks
from refserver.markdown.links import find_links, without_links
from refserver.markdown.parts import part_tokens, select_parts, split_parts


def test_blocks_keep_code_and_list_items_whole():
    code = "```c\na\n\nb\n```"
    item = "- one\n\n  ```\n  x\n\n  y\n  ```"
    assert split_blocks(f"Text.\n\n{code}\n\n{item}\n\nEnd.") == ["Text.", code, item, "End."]


def test_a_fence_outlasts_the_backticks_inside_it():
    block = fenced("```\n\n## inside", "text")
    assert split_blocks(block) == [block]
    assert [part.name for part in split_parts(block)] == ["summary"]


@pytest.mark.parametrize(
    ("markdown", "destinations"),
    [
        ("[a](x) and ![b](y.png)", ["x", "y.png"]),
        ("[`a[0]`](x) [a [b] c](f(1))", ["x", "f(1)"]),
        ("`[a](x)` ``b ` [c](y)``", []),
        ("\\[a](x)", []),
        ("> ```\n> [a](x)\n> ```\n\n[b](y)", ["y"]),
        ("[![inner](i.png)](outer)", ["i.png", "outer"]),
    ],
)
def test_links_are_found_only_outside_code(markdown, destinations):
    assert [link.destination for link in find_links(markdown)] == destinations


def test_without_links_keeps_the_text():
    assert without_links("See [`ld`](x), not `[a](b)`.") == "See `ld`, not `[a](b)`."


def test_a_part_includes_those_within_it_and_names_may_repeat():
    parts = split_parts(
        "Lead.\n\n## Values\n\n### `A_B` = 1\n\nOne.\n\n## Note\n\nx\n\n## Note\n\ny"
    )
    assert select_parts(parts, ["values"]) == "## Values\n\n### `A_B` = 1\n\nOne."
    assert select_parts(parts, ["note"]) == "## Note\n\nx\n\n## Note\n\ny"
    assert part_tokens(parts) == {"summary": 2, "values": 8, "A_B": 5, "note": 6}
    assert parts[2].fragment == "a_b--1"
