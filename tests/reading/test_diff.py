import pytest

from refserver import NotFound


def test_renumbering_is_no_change(small_library):
    diff = small_library.diff()
    assert (diff.from_version, diff.to_version) == ("9.9", "9.10")
    assert diff.added == ["ptx-isa/instructions-tile-fold"]
    assert diff.removed == ["ptx-isa/retired"]
    assert diff.changed == ["ptx-isa/instructions-tile-copy"]
    assert small_library.diff(name="sizes").diff == ""


def test_one_sections_change_is_a_unified_diff(small_library):
    lines = small_library.diff(name="tile.copy").diff.split("\n")
    assert lines[0].endswith("@@ Syntax")
    assert [line for line in lines if line[0] in "+-"] == [
        "-tile.copy [dst];",
        "+tile.copy [dst], [src];",
    ]
    assert small_library.diff(name="retired").notes == ["It is not in 9.10."]


def test_a_source_with_one_version_says_how_to_add_another(small_library):
    with pytest.raises(NotFound, match="--cuda"):
        small_library.diff("cuda-driver-docs")


def test_ignore_oob_arrives_in_ptx_9_2(real_library):
    change = real_library.diff(name="cp.async.bulk", from_version="9.1", to_version="9.2")
    lines = [line for line in change.diff.split("\n") if ".ignore_oob" in line]
    assert lines and all(line.startswith("+") for line in lines)
    whole = real_library.diff(from_version="9.1", to_version="9.2")
    assert change.id in whole.changed
    assert len(whole.changed) < 70
