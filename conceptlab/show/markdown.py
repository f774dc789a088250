"""Documents as Markdown, with formulas as LaTeX between dollar signs."""

import re
from collections.abc import Iterable, Sequence

from conceptlab.show.document import (
    Block,
    Bullets,
    Formula,
    Grid,
    Heading,
    Math,
    Paragraph,
    visible,
)


def escape(text: str) -> str:
    r"""Keep text from being read as markup.

    >>> print(escape("a*b <i> $1"))
    a\*b \<i\> \$1
    >>> print(escape("1. Row 2."))
    1\. Row 2.
    """
    if isinstance(text, Math):
        return f"${text.latex()}$"
    return re.sub(r"[][\\`*_<>#|$&~]|^[-+=]|(?<=\d)[.)](?= |$)", _escaped, visible(text).strip())


def _escaped(found: re.Match[str]) -> str:
    """A full stop or bracket is markup only after a line's opening number."""
    is_plain = found[0] in ".)" and not found.string[: found.start()].isdigit()
    return found[0] if is_plain else f"\\{found[0]}"


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"### {escape(text)}"
        case Paragraph(text):
            return escape(text)
        case Formula(_, latex, _, note):
            return f"${latex}$" + (f" ({escape(note)})" if note else "")
        case Bullets(items):
            return "\n".join(f"- {escape(item)}" for item in items)
        case Grid(rows, header):
            width = len(header or (rows[0] if rows else ()))
            lines = [_row(header or [""] * width), "|" + "---|" * width, *map(_row, rows)]
            return "\n".join(lines) if width else ""


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(escape, cells))} |"
