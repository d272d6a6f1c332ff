"""One small manual in both layouts. `sites/<layout>.md` is what each must give."""

from pathlib import Path

import pytest

from refserver.convert.api.pages import convert
from refserver.errors import ConversionError
from refserver.model import Page
from tests.convert.api.support import load, places, unresolved

SITES = Path(__file__).parent / "sites"
URL = "https://example.com/widget/"
LAYOUTS = ("dita", "breathe")


def pages_of(layout, old="", new=""):
    return [Page(page.url, page.html.replace(old, new)) for page in load(SITES / layout, URL)]


def by_name(pages):
    return {section.name: section for section in convert(pages)}


def dump(sections):
    texts = []
    for each in sections:
        facts = (each.kind, each.number, each.parent and f"in {each.parent}")
        facts += ("deprecated" * each.deprecated, *(f"alias {name}" for name in each.aliases))
        texts += [f"# {each.name}: {each.title} ({', '.join(filter(None, facts))})", each.markdown]
    return "\n\n".join(filter(None, texts)).replace(URL, "") + "\n"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_gives_the_expected_markdown(layout):
    assert dump(convert(pages_of(layout))) == (SITES / f"{layout}.md").read_text(encoding="utf-8")


def test_layouts_give_the_same_ids():
    dita, breathe = (
        {each.name: (each.kind, dict(each.symbols), each.deprecated) for each in convert(pages)}
        for pages in map(pages_of, LAYOUTS)
    )
    assert dita == breathe


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_order_of_pages_does_not_matter(layout):
    index, *rest = pages_of(layout)
    assert convert([index, *rest]) == convert([index, *reversed(rest)])


@pytest.mark.parametrize(
    ("layout", "address", "name", "part"),
    [
        (
            "dita",
            f"group__WG__TYPES.html#group__WG__TYPES_1gg{'1' * 32}{'2' * 32}",
            "WGresult",
            "WG_OK",
        ),
        ("dita", "group__WG__TYPES.html#t2", "WGresult", ""),
        ("dita", "threads.html#threads__rules", "threads", "rules"),
        ("dita", "threads.html#threads__reading", "threads", "reading"),
        ("dita", "structWGshape__v2.html#s2", "WGshape_v2", "fields"),
        ("dita", "index.html", "threads", ""),
        ("breathe", "widget_api/group__WG__TYPES.html#group__e2", "WGresult", "WG_OK"),
        ("breathe", "widget_api/group__WG__MAKE.html#functions", "WG_MAKE", ""),
        ("breathe", "widget_api/structWGshape__st.html", "WGshape_v2", ""),
        ("breathe", "threads.html#threads-rules", "threads", "rules"),
        ("breathe", "threads.html#reading", "threads", "reading"),
    ],
)
def test_addresses_lead_to_their_part(layout, address, name, part):
    sections = convert(pages_of(layout))
    section = places(sections)[URL + address]
    assert (section.name, section.anchors[URL + address]) == (name, part)
    assert not unresolved(sections, URL)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('<div itemprop="articleBody">', '<article class="bd-article"><div>'),
        ('<div itemprop="articleBody">', '<article id="contents"><div>'),
        ('class="cpp ', 'class="c '),
        ('<dl><dt class="sig sig-object cpp"><em>', '<dl class="cpp xrefsect"><dt><em>'),
        ("\n<dd>", "\n\n   <dd>\n"),
    ],
)
def test_breathe_variations_change_nothing(old, new):
    varied = pages_of("breathe", old, new)
    assert varied != pages_of("breathe")
    assert dump(convert(varied)) == dump(convert(pages_of("breathe")))


def test_the_c_function_leads_an_overload_from_an_earlier_cpp_module():
    make = next(page for page in pages_of("breathe") if page.url.endswith("MAKE.html"))
    html = make.html.replace("2.2. ", "2.0. ").replace("WGshape *shape", "Shape &amp;shape")
    cpp = Page(make.url.replace("WG__MAKE", "CUDART__HIGHLEVEL"), html)
    index, *rest = pages_of("breathe")
    section = by_name([index, cpp, *rest])["wgMake"]
    assert section.parent == "WG_MAKE"
    assert section.markdown.index("WGshape *shape") < section.markdown.index("Shape &shape")


def test_a_struct_on_two_pages_is_said_once():
    index, *rest = pages_of("breathe")
    struct = next(page for page in rest if "structWGshape" in page.url)
    module = Page(struct.url.replace("structWGshape__st", "group__WG__SHAPES"), struct.html)
    section = by_name([index, module, *rest])["WGshape_v2"]
    assert section.markdown == by_name([index, *rest])["WGshape_v2"].markdown
    assert f"{module.url}#group__s2" in section.anchors


def test_text_on_the_index_page_is_kept():
    sections = by_name(pages_of("breathe", "Widget API<", "Widget API</h1><p>Welcome.</p><h1><"))
    assert sections["overview"].markdown == "Welcome."


@pytest.mark.parametrize(
    "pages",
    [
        [],
        [Page(URL, "<html><body><main><h1>Widgets</h1></main></body></html>")],
        [*pages_of("dita"), Page(f"{URL}group__X.html", "<html><body><p>New</p></body></html>")],
        [page for page in pages_of("dita") if page.url.endswith(("index.html", "threads.html"))],
        pages_of("dita", '<div class="description">', '<div class="details">'),
        pages_of("breathe", "cpp function", "routine"),
    ],
)
def test_an_unknown_layout_is_refused(pages):
    with pytest.raises(ConversionError, match="--headers"):
        convert(pages)


def test_a_module_whose_names_are_misread_is_refused():
    def module(prefix):
        summary = "".join(f'<dt>int <a href="#group__{n}">wg{n}</a>()</dt><dd></dd>' for n in "ABC")
        entries = "".join(
            f'<dl class="cpp function"><dt>int {prefix}{n}()</dt></dl>' for n in "ABC"
        )
        body = f'<h1>More</h1><div class="dl-as-table"><dl>{summary}</dl></div>{entries}'
        return Page(f"{URL}group__MORE.html", f'<div itemprop="articleBody">{body}</div>')

    assert "wgB" in by_name([*pages_of("breathe"), module("wg")])
    with pytest.raises(ConversionError, match="group__MORE"):
        convert([*pages_of("breathe"), module("other")])
