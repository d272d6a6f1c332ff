"""LaTeX, from a page as published or as a browser saved it after typesetting."""

import re

from lxml.html import HtmlElement

from refserver.convert.html.elements import classes

_DELIMITED = re.compile(r"\\[(\[](.*)\\[)\]]", re.DOTALL)
_MATHML = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "mover": r"\overset{{{1}}}{{{0}}}",
    "munder": "{}_{{{}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
    "msub": "{}_{{{}}}",
    "msup": "{}^{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
}
_MATHML_SEPARATORS = {"mtable": r" \\ ", "mtr": " & "}


def latex_of(element: HtmlElement) -> str:
    """The formula on one line, or "" where the element is no LaTeX formula."""
    if "math" not in classes(element):
        return ""
    source = element.text_content()
    found = _DELIMITED.search(source)
    if not found and not source.lstrip().startswith(r"\begin"):
        return ""
    without_comments = re.sub(r"(?<!\\)%.*\n", "\n", found[1] if found else source)
    return " ".join(without_comments.split())


def restore_latex(root: HtmlElement) -> None:
    """Put each formula's source back in place of what MathJax or KaTeX made of it."""
    for node in list(root.iter("script", "math", "mjx-container")):
        if node.tag == "script" and not node.get("type", "").startswith("math/tex"):
            continue
        holder = next((each for each in node.iterancestors() if "math" in classes(each)), None)
        if holder is not None:
            source = _source_in(holder)
            holder[:] = holder.find_class("eqno")
            holder.text = (
                rf"\({source}\)" if source else "(a formula that the browser did not save)"
            )


def _source_in(holder: HtmlElement) -> str:
    path = './/script/text() | .//annotation[@encoding="application/x-tex"]/text()'
    source = str(holder.xpath(f"string({path} | (.//math | .//mjx-math)/@data-latex)"))
    return source or "".join(map(_from_mathml, holder.iter("math")))


def _from_mathml(node: HtmlElement) -> str:
    """MathJax 3 keeps no source in the page, only MathML for screen readers."""
    children = [_from_mathml(child) for child in node]
    if node.tag in _MATHML:
        return _MATHML[node.tag].format(*children, "", "", "")
    text = node.text or ""
    inner = text.strip() + _MATHML_SEPARATORS.get(node.tag, " ").join(children)
    if node.tag == "mtable":
        return rf"\begin{{matrix}}{inner}\end{{matrix}}"
    if node.tag == "mtext":
        return rf"\text{{{text}}}"
    return rf"\sqrt{{{inner}}}" if node.tag == "msqrt" else inner
