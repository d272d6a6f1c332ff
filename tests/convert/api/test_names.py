import pytest

from refserver.convert.api.definition import Definition, Member
from refserver.convert.api.names import fold_typedefs


def definition(signature, **more):
    kind, *_, name = signature.replace("*", " ").split()
    return Definition(name, kind, "", f"https://example.com/#{kind}-{name}", signature, **more)


@pytest.mark.parametrize(
    ("signatures", "expected"),
    [
        (["enum e", "typedef enum e e_t"], {"e": {"e_t"}}),
        (["enum e", "typedef enum e e"], {"e": set()}),
        (["enum e_enum", "typedef enum e_enum R"], {"R": {"e_enum"}}),
        (["typedef S_v1 S", "typedef struct S_st S_v1", "struct S_st"], {"S_v1": {"S", "S_st"}}),
        (["struct S_st", "typedef S_st Other", "typedef S_st S"], {"S": {"S_st", "Other"}}),
        (["struct S_v2", "struct S_v10"], {"S_v2": set(), "S_v10": {"S"}}),
        (["struct S_v1", "struct S_v2", "typedef S_v1 S"], {"S_v1": {"S"}, "S_v2": set()}),
        (["struct S", "struct S_v1"], {"S": set(), "S_v1": set()}),
        (["struct S_st"], {"S_st": {"S"}}),
        (["struct S", "typedef struct S *P"], {"S": set(), "P": set()}),
        (["typedef int D_v1", "typedef D_v1 D"], {"D_v1": set(), "D": set()}),
        (["typedef A B", "typedef B A"], {"A": set(), "B": set()}),
    ],
)
def test_names_and_aliases(signatures, expected):
    folded = fold_typedefs([definition(each) for each in signatures])
    assert {each.name: set(each.aliases) for each in folded} == expected


def test_tags_stay_where_the_input_already_uses_documented_names():
    both = [definition("struct U_st"), definition("typedef struct U_st U")]
    assert [each.name for each in fold_typedefs(both, rename_tags=False)] == ["U_st"]


def test_a_deprecated_spelling_does_not_deprecate_its_type():
    old = definition("typedef S Old", deprecation="Use S.", brief="Was S.")
    (folded,) = fold_typedefs([definition("struct S", brief="A thing."), old])
    assert folded.deprecation is None
    assert folded.description == "Was S.\n\n**`Old` is deprecated.** Use S."
    assert old.source_url in folded.anchors


def test_an_empty_struct_joins_the_tag_that_has_its_fields():
    tag = definition("struct S_st", fields=[Member("x")])
    (folded,) = fold_typedefs([definition("struct S", brief="A thing."), tag])
    assert (folded.name, folded.brief, folded.fields) == ("S", "A thing.", tag.fields)
