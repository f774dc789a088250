"""Documents as HTML: a fragment for notebooks, and a page that stands alone."""

import html
from collections.abc import Iterable, Sequence

from conceptlab.show.document import Block, Bullets, Formula, Grid, Heading, Paragraph, visible

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; color: #1f2933; background: white;
       max-width: 60rem; margin: 2rem auto; padding: 0 1rem }}
svg {{ max-width: 100%; height: auto }}
h4 {{ margin: 1.6rem 0 .4rem }}
table {{ border-collapse: collapse; display: block; overflow-x: auto }}
th {{ border-bottom: 1px solid #9aa5b1 }}
</style>
{body}
</html>
"""


def escape(text: str) -> str:
    return html.escape(visible(text))


def as_html(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_block, blocks))


def as_page(title: str, body: str) -> str:
    return _PAGE.format(title=escape(title), body=body)


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h4>{escape(text)}</h4>"
        case Paragraph(text):
            return f"<p>{escape(text)}</p>"
        case Formula(text, _, mathml, note):
            shown = f'<math displaystyle="true">{mathml}</math>' if mathml else escape(text)
            beside = f" &emsp;({escape(note)})" if note else ""
            return f'<p style="overflow-x:auto;padding:.2em 0">{shown}{beside}</p>'
        case Bullets(items):
            return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>"
        case Grid(rows, header):
            return f"<table>{_row(header, 'th')}{''.join(_row(r, 'td') for r in rows)}</table>"


def _row(cells: Sequence[str], tag: str) -> str:
    style = "text-align:left;padding:.1em .6em"
    inner = "".join(f'<{tag} style="{style}">{escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{inner}</tr>" if cells else ""
