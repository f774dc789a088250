"""Documents as HTML, in which users' text stays text."""

import html
from collections.abc import Iterable, Sequence

from conceptlab.show.document import Block, Bullets, Formula, Grid, Heading, Paragraph, visible

# A notebook's own style centres and stripes tables, and would drop a tree's indentation.
_NOTEBOOK_STYLE = """<style>
.conceptlab :is(td, th) { text-align: left !important; padding: .1em .6em; white-space: pre-wrap }
.conceptlab .picture svg { max-width: 100%; height: auto }
.conceptlab .formula { overflow-x: auto; padding: .2em 0 }
.conceptlab .formula small { margin-left: 1.5em }
</style>"""


def escape(text: str) -> str:
    return html.escape(visible(text))


def tag(name: str, *inside: str, **attributes: object) -> str:
    """An element around markup. An attribute that is None or False is left out.

    >>> tag("p", escape("a<b"), class_="note", data_row=3, hidden=False)
    '<p class="note" data-row="3">a&lt;b</p>'
    """
    settings = "".join(
        f' {key.strip("_").replace("_", "-")}="{"" if value is True else escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    return f"<{name}{settings}>{''.join(inside)}" + ("" if name == "input" else f"</{name}>")


def as_html(blocks: Iterable[Block], heading: str = "h2") -> str:
    return "\n".join(_block(block, heading) for block in blocks)


def for_notebook(blocks: Iterable[Block], svg: str = "") -> str:
    """The last two classes keep MathJax from reading a user's dollar signs as formulas."""
    body = (_NOTEBOOK_STYLE, svg and tag("div", svg, class_="picture"), as_html(blocks, "h4"))
    return tag("div", *body, class_="conceptlab tex2jax_ignore mathjax_ignore")


def _block(block: Block, heading: str) -> str:
    match block:
        case Heading(text):
            return tag(heading, escape(text))
        case Paragraph(text):
            return tag("p", escape(text))
        case Formula(text, _, mathml, note):
            shown = tag("math", mathml, displaystyle="true") if mathml else escape(text)
            return tag("p", shown, note and tag("small", escape(f"({note})")), class_="formula")
        case Bullets(items):
            return tag("ul", *(tag("li", escape(item)) for item in items))
        case Grid(rows, header):
            lines = (table_row(header, "th"), *map(table_row, rows))
            return tag("div", tag("table", *lines), class_="grid")


def table_row(cells: Sequence[str], kind: str = "td", **attributes: object) -> str:
    inside = (f"<{kind}>{escape(cell)}</{kind}>" for cell in cells)
    return tag("tr", *inside, **attributes) if cells else ""
