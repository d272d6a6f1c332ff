import lxml.html
import pytest

from refserver.convert.api.definition import Member
from refserver.convert.api.dita.signatures import declaration
from refserver.convert.api.syntax import declared_name, numbered, tidy


@pytest.mark.parametrize(
    ("kind", "raw", "expected", "name"),
    [
        ("function", "int f ( char* * p, void* )", "int f(char **p, void *)", "f"),
        ("function", "T* f ( const char* const* p )", "T *f(const char *const *p)", "f"),
        ("function", "int f ( A &&... a, int n = 1<<2 )", "int f(A &&... a, int n = 1<<2)", "f"),
        ("function", "int f ( void ( *g )( int ) )", "int f(void (*g)(int))", "f"),
        ("function", "size_t operator() ( int n )", "size_t operator()(int n)", "operator()"),
        ("typedef", "typedef void(CB* F )( void* p )", "typedef void (CB *F)(void *p)", "F"),
        ("typedef", "typedef int(*) F (int n)", "typedef int (*F)(int n)", "F"),
        ("variable", "void* p [2 * N]", "void *p[2 * N]", "p"),
        ("variable", "unsigned int on : 1", "unsigned int on : 1", "on"),
        ("enum", "enum class E : int", "enum class E : int", "E"),
    ],
)
def test_declarations(kind, raw, expected, name):
    assert tidy(raw) == tidy(expected) == expected
    assert declared_name(expected, kind) == name


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (["", ""], ["0", "1"]),
        (["0x10u", "", "-1", ""], ["0x10u", "17", "-1", "0"]),
        (["(1 << 4)", ""], ["16 (`(1 << 4)`)", "17"]),
        (["5", "E0", ""], ["5", "5 (`E0`)", "6"]),
        (["X | Y", "", "2", ""], ["X | Y", "", "2", "3"]),
        (["010", ""], ["010", ""]),
    ],
)
def test_an_enumerator_is_numbered_only_where_that_is_sure(shown, expected):
    members = [Member(f"E{index}", detail=value) for index, value in enumerate(shown)]
    assert [each.detail for each in numbered(members)] == expected


def test_ditas_repeated_star_is_not_a_second_pointer():
    html = '<dt>int f ( <a href="a">Mode *</a>* m, <a href="b">Tile</a>** t )</dt>'
    assert declaration(lxml.html.fromstring(html), "function") == "int f(Mode *m, Tile **t)"
