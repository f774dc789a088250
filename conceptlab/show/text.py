"""Documents as plain text for a terminal."""

import unicodedata
from collections.abc import Iterable, Iterator

from conceptlab.show.document import Block, Bullets, Formula, Grid, Heading, Paragraph, visible


def as_text(blocks: Iterable[Block]) -> str:
    lines = [line.rstrip() for block in blocks for line in _lines(block)]
    return "\n".join(lines).lstrip("\n")


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield from ("", visible(text))
        case Paragraph(text):
            yield f"  {visible(text)}"
        case Formula(text, note=note):
            yield f"  {visible(text)}" + (f"   [{visible(note)}]" if note else "")
        case Bullets(items):
            yield from (f"  - {visible(item)}" for item in items)
        case Grid():
            yield from _grid_lines(block)


def _grid_lines(grid: Grid) -> Iterator[str]:
    rows = [[visible(cell) for cell in row] for row in (grid.header, *grid.rows) if row]
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    if grid.header:
        rows.insert(1, ["-" * width for width in widths])
    for row in rows:
        cells = zip(row, widths, strict=True)
        yield "".join(f"  {cell}{' ' * (width - display_width(cell))}" for cell, width in cells)


def display_width(text: str) -> int:
    """Columns taken in a terminal, where a Chinese character takes two."""
    if text.isascii():
        return len(text)
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)
