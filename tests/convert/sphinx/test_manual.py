"""Small pages of our own in Sphinx's markup."""

import re

import pytest

from refserver.convert.sphinx import convert
from refserver.errors import ConversionError
from refserver.model import Page

ROOT = "https://example.org/tiles/"
INDEX = ROOT + "index.html"
CONTAINERS = {
    "nvidia": '<div itemprop="articleBody">{}</div>',
    "pydata": '<main role="main"><p>Chrome</p><article class="bd-article">{}</article></main>',
    "furo": '<article role="main">{}</article>',
    "alabaster": '<div class="body" role="main">{}</div>',
}


def section(anchor, title, text="", level=1):
    link = f'<a class="headerlink" href="#{anchor}">\uf0c1</a>'
    return f'<section id="{anchor}"><h{level}>{title}{link}</h{level}>{text}</section>'


def page(content, path="index.html", sidebar="", theme="nvidia"):
    body = f"<nav><ul>{sidebar}</ul>Menu</nav>{CONTAINERS[theme].format(content)}<footer>F</footer>"
    return Page(ROOT + path, f"<html><head><title>T</title></head><body>{body}</body></html>")


def entry(href, *inside):
    return f'<li class="toctree-l1"><a href="{href}">x</a><ul>{"".join(inside)}</ul></li>'


def only(text, title="Title"):
    [found] = convert([page(section("s", title, text))])
    return found


def rubric(text):
    return f'<p class="rubric">{text}</p>'


def ptx(title, text=""):
    return only(f"{text}{rubric('Syntax')}<pre>x</pre>{rubric('PTX ISA Notes')}<p>New.</p>", title)


@pytest.mark.parametrize("theme", CONTAINERS)
def test_each_section_has_its_own_text_number_and_parent(theme):
    inner = section("b", '<span class="section-number">1.2. </span>Two', "<p>Inner.</p>", 7)
    content = f"<p>Front.</p>{section('a', 'One', f'<p>Outer.</p>{inner}')}<p>Back.</p>"
    one, two = convert([page(content, theme=theme)])
    assert (one.name, one.title, one.markdown) == ("a", "One", "Front.\n\nOuter.\n\nBack.")
    assert (two.number, two.title, two.parent, two.markdown) == ("1.2", "Two", "a", "Inner.")
    assert (two.source_url, one.anchors) == (INDEX + "#b", {INDEX: ""})


def test_older_sphinx_writes_sections_as_divs():
    [found] = convert([page('<div class="section" id="a"><h1>One</h1><p>Text.</p></div>')])
    assert (found.name, found.markdown) == ("a", "Text.")


def test_positional_anchors_give_way_to_slugs_that_take_no_real_anchor():
    inner = section("id1", "Use") + section("id2", "Use") + section("use", "Use")
    sections = convert([page(section("a/b c", "Top", inner))])
    assert [each.name for each in sections] == ["a-b-c", "top-use", "use-2", "use"]
    assert sections[1].source_url == INDEX + "#id1"


def test_rubrics_are_parts_and_every_id_leads_to_its_part():
    found = only(
        f'<span id="old"></span>{rubric("First")}<p id="p">A.</p><span id="next"></span>'
        "<p><strong>Second</strong></p><p><strong>A whole sentence.</strong></p><p>B.</p>"
    )
    assert found.markdown == "## First\n\nA.\n\n## Second\n\n**A whole sentence.**\n\nB."
    parts = {url.partition("#")[2]: part for url, part in found.anchors.items()}
    assert parts == {"": "", "old": "", "p": "first", "next": "second"}


def test_footnote_marks_are_no_powers():
    found = only(
        "<p>96<sup>1</sup>, 2<sup>2</sup>, n<sup>3</sup>, 8<sup>2</sup> and 4"
        '<a class="footnote-reference" href="#f">7</a></p><p><sup>2</sup>Rounded.</p>'
        '<dl class="footnote"><dt id="f"><span>7</span><span class="fn-backref">(1,2)</span></dt>'
        "<dd><p>Or so.</p></dd></dl>"
    )
    assert found.markdown == "96 [1], 2^2, n^3, 8 [2] and 4 [7]\n\n[2] Rounded.\n\n[7] Or so."


def test_an_instructions_brief_is_its_summary():
    found = ptx("Tile Instructions: flip / flop", f"{rubric('flip, flop')}<p>Turn a tile.</p>")
    assert found.markdown.startswith("Turn a tile.\n\n## Syntax\n\n```ptx\n")
    assert (found.kind, list(found.symbols)) == ("instruction", ["flip", "flop"])


@pytest.mark.parametrize(
    ("title", "kind", "symbols"),
    [
        ("Registers: %t0_64..%t2_64", "register", ["%t0_64", "%t1_64", "%t2_64"]),
        ("Registers: %bank&lt;2&gt;", "register", ["%bank0", "%bank1"]),
        ("Directives: .tile (deprecated)", "directive", [".tile"]),
        ('Pragma Strings: "tiled"', "directive", ["tiled"]),
        ("Tiles: an overview", "section", []),
        ("Changes in PTX ISA Version 1.0", "release-note", []),
    ],
)
def test_kinds_and_symbols(title, kind, symbols):
    found = ptx(title)
    assert (found.kind, list(found.symbols)) == (kind, symbols)
    assert found.deprecated == ("deprecated" in title)


def test_an_option_table_becomes_a_part_for_each_option():
    found = only(
        "<table><thead><tr><th>Option</th><th>Default</th><th>Description</th></tr></thead>"
        "<tbody><tr><td>o,out</td><td><p>a.txt</p></td><td>Where.</td></tr></tbody></table>"
        "<p>Afterwards.</p>"
    )
    assert found.markdown == (
        "### `--out` (`-o`)\n\nWhere.\n\nDefault: a.txt\n\n## (continued)\n\nAfterwards."
    )
    assert found.symbols == {"--out": "--out", "-o": "--out"}


def test_options_and_variables_in_titles_and_directives():
    assert list(only("", "--size {a|b},... (-s)").symbols) == ["--size", "-s"]
    found = only('<dl class="std envvar"><dt id="v">TILE_HOME</dt><dd><p>Here.</p></dd></dl>')
    assert found.symbols == {"TILE_HOME": "TILE_HOME"}
    assert found.anchors[INDEX + "#v"] == "TILE_HOME"


def test_python_definitions_are_sections():
    inner = (
        '<dl class="py attribute"><dt id="t.Tile.size">size</dt><dd><p>Width.</p></dd></dl>'
        '<dl class="py method"><dt id="t.Tile.flip">flip()</dt><dd><p>Turn.</p></dd></dl>'
    )
    outer = f'<dl class="py class"><dt id="t.Tile">class Tile</dt><dd><p>One.</p>{inner}</dd></dl>'
    _, tile, flip = convert([page(section("api", "API", outer))])
    assert (tile.kind, tile.symbols) == ("class", {"t.Tile": "", "t.Tile.size": "size"})
    assert (flip.name, flip.parent, "Tile.flip" in flip.aliases) == ("t.Tile.flip", "t.Tile", True)
    assert flip.markdown == "Turn.\n\n## Signature\n\n```python\nflip()\n```"


def test_pages_follow_the_toctree_whatever_order_they_come_in():
    sidebar = entry("z.html", entry("deep/index.html")) + entry("a.html")
    notices = '<p class="rubric-h1 rubric">Notices</p><p>Ours.</p>'
    pages = [
        page(section("top", "Top"), sidebar=sidebar),
        page(section("use", "A", f"<p>Own.</p>{notices}"), "a.html"),
        page(section("use", "Deep", section("bit", "Bit", "<p>Shared.</p>")), "deep/index.html"),
        page(section("bit", "Bit", "<p>Shared.</p>"), "topics/bit.html"),
        page(section("index", "Index"), "genindex.html"),
        page(section("use", "Z", notices), "z.html"),
    ]
    sections = convert(pages)
    assert [(each.name, each.parent) for each in sections] == [
        ("index.top", ""),
        ("z.use", ""),
        ("deep.use", "z.use"),
        ("deep.bit", "deep.use"),
        ("a.use", ""),
        ("z.notices", ""),
    ]
    assert convert([pages[0], *pages[:0:-1]]) == sections


def test_a_stray_page_does_not_rename_a_one_page_manual():
    pages = [
        page(section("a", "One"), sidebar=entry("#a")),
        page(section("contents", "Contents"), "contents.html"),
        page(section("b", "Other", "<p>More.</p>"), "other.html"),
    ]
    assert [each.name for each in convert(pages)] == ["a", "other.b"]


def test_a_page_saved_by_a_browser_converts_as_the_clean_one():
    text = (
        '<p><a href="#s">Up</a> <span class="math">\\(x^2\\)</span></p>\n'
        '<img src="_images/t.png" alt="Tile"><div class="highlight"><pre>a\nb\n</pre></div>'
    )
    clean = page(section("s", "Title", text), sidebar=entry("#s"))
    saved = re.sub('href="#', 'href="https://mirror.example/old/#', clean.html)
    saved = saved.replace("_images/", "./Tiles 1.0 documentation_files/")
    saved = saved.replace("\\(x^2\\)", '<i id="MJ">x2</i><script type="math/tex">x^2</script>')
    saved = saved.replace("<pre>", '<pre id="codecell0">')
    saved = saved.replace("</pre>", '</pre><button class="copybtn">Copy</button>')
    assert convert([Page(INDEX, saved.replace("\n", "\r\n"))]) == convert([clean])


def test_a_page_cut_anywhere_before_its_footer_is_refused():
    html = page(section("a", "One", "<p>Text.</p><pre>code</pre>")).html
    first = page(section("top", "Top"))
    for length in range(html.index("<footer>")):
        with pytest.raises(ConversionError):
            convert([first, Page(ROOT + "a.html", html[:length])])


def test_the_syntax_block_gives_longer_names_to_the_section_that_owns_them():
    def instruction(names, syntax):
        text = f"{rubric('Syntax')}<pre>{syntax}</pre>{rubric('PTX ISA Notes')}<p>New.</p>"
        return section(names.split(",")[0], f"Instructions: {names}", text)

    flip = """
        flip{.all}.now{.fast}.type a; // flip.not
        flip{.ss}.side.b32 a;
        flip.slow.twice a;
        .side = { .left, .right }; .ss = { .global }; .type = { .u32, .f16 };
    """
    content = instruction("flip, flip.all", flip) + instruction("flip.slow", "flip.global.slow a;")
    first, second = convert([page(content)])
    expected = {"flip.now", "flip.all.now", "flip.global", "flip.left", "flip.right"}
    assert (set(first.aliases), set(second.aliases)) == (expected, {"flip.global.slow"})


def test_a_metric_that_heads_a_row_leads_to_its_section():
    found = only("<table><tr><td><code>tile__count</code></td><td>tile__other</td></tr></table>")
    assert found.aliases == {"tile__count": ""}


def test_cpp_names_keep_their_namespace():
    def define(kind, mangled, before, name, after="", body=""):
        term = f'{before} <span class="sig-name descname">{name}</span>{after}'
        return f'<dl class="cpp {kind}"><dt id="_CPPv4{mangled}">{term}</dt><dd>{body}</dd></dl>'

    get = define("function", "NK4tile4Grid3getEv", "int", "get", "() const")
    fast = define("enumerator", "N4tile4Mode4FastE", "enumerator", "Fast")
    inside = define("class", "I0EN4tile4GridE", "class", "Grid", body=get)
    inside += define("enum-class", "N4tile4ModeE", "enum class", "Mode", body=fast)
    content = define("type", "4tile", '<span class="k">namespace</span>', "tile", body=inside)
    content += define("function", "N4tile5countEi", "int", "count", "(int n)")
    content += define("function", "4freeN4tile4GridE", "void", "free", "(tile::Grid g)")
    _, *found = convert([page(section("s", "API", content))])
    assert [(each.name, each.kind, each.parent, list(each.aliases)) for each in found] == [
        ("tile", "module", "s", []),
        ("tile::Grid", "class", "tile", ["Grid"]),
        ("tile::Grid::get", "function", "tile::Grid", ["Grid::get"]),
        ("tile::Mode", "enum", "tile", ["Mode", "tile::Mode::Fast", "Mode::Fast"]),
        ("tile::count", "function", "s", ["count"]),
        ("free", "function", "s", []),
    ]
