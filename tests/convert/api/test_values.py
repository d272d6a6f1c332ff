from refserver.convert.api.definition import Definition, Member, to_sections
from refserver.convert.api.syntax import macro
from refserver.convert.api.values import with_header_values
from refserver.model import Manual


def manual(version, first, second, size, last="B"):
    members = [Member("A", "One.", first), Member(last, "Two.", second)]
    definitions = [
        Definition("E", "enum", "", "", enumerators=members),
        Definition("SIZE", "macro", "", "", macro(f"SIZE {size}")),
    ]
    return Manual("widgets", "Widgets", version, "html", to_sections(definitions))


def test_only_missing_values_are_filled_in():
    filled = with_header_values(manual("1.2", "0x1", "", ""), manual("1.2", "1", "700", "64"))
    assert filled == manual("1.2", "0x1", "700", "64")


def test_another_major_release_is_not_asked():
    bare = manual("1.2", "", "", "")
    assert with_header_values(bare, manual("2.2", "1", "700", "64")) == bare


def test_another_minor_release_gives_only_the_numbers_that_cannot_move():
    bare, newer = manual("1.2", "", "", "", "E_MAX"), manual("1.3", "1", "2", "64", "E_MAX")
    assert with_header_values(bare, newer) == manual("1.2", "1", "", "", "E_MAX")
