"""Gathering rows into a Sheet's columns, once the first of them have shown the layout."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import Any

import numpy as np

from conceptlab.core.reading.layout import Row, find_layout, is_filler
from conceptlab.core.reading.options import Format
from conceptlab.core.reading.sheet import Sheet, WordsBuilder, cells_of_values
from conceptlab.core.spelling import spell

HEAD_ROWS, _FEWEST_HEAD_ROWS, _HEAD_CELLS = 200, 30, 10_000
_BATCH_ROWS = 2000


def content_rows(rows: Iterable[Row], form: Format) -> Iterator[Row]:
    return (
        row
        for row in rows
        if row.line > form.skip and not is_filler(row.cells, form.keep_empty_rows)
    )


def head_of(content: Iterator[Row]) -> list[Row]:
    """The rows that the layout is judged by: fewer if they are long."""
    head = list(islice(content, min(_FEWEST_HEAD_ROWS, HEAD_ROWS)))
    width = max((len(row.cells) for row in head), default=0)
    return head + list(islice(content, min(HEAD_ROWS - len(head), _HEAD_CELLS // (width + 1))))


def sheet_of_values(rows: Sequence[Sequence[Any]], form: Format, in_memory: bool) -> Sheet:
    """Gather a table from rows of Python values. In memory, even a row of Nones is a row."""
    numbered = map(Row, count(1), rows)
    content = (
        [row for row in numbered if row.line > form.skip and row.cells]
        if in_memory
        else list(content_rows(numbered, form))
    )
    gap = "?" if in_memory else ""
    head = [Row(line, [spell(c) or gap for c in cells]) for line, cells in head_of(iter(content))]
    layout = find_layout(head, form)
    data = [row for row in content if row.line >= layout.first_line]
    columns = zip(*map(layout.fitted, data), strict=True) if data else [()] * layout.width
    return Sheet(
        layout.names and ["" if name == gap else name for name in layout.names],
        [cells_of_values(column, form.as_text) for column in columns],
        None if in_memory else np.array([row.line for row in data]),
        layout.notes,
    )


def sheet_of_rows(rows: Iterable[Row], form: Format) -> Sheet:
    """Gather the table in rows of text into columns."""
    content = content_rows(rows, form)
    head = head_of(content)
    layout = find_layout(head, form)
    data = (row for row in chain(head, content) if row.line >= layout.first_line)
    builders = [WordsBuilder() for _ in range(layout.width)]
    lines: list[int] = []
    while batch := list(islice(data, _BATCH_ROWS)):
        lines.extend(row.line for row in batch)
        columns = zip(*map(layout.fitted, batch), strict=True)
        for builder, cells in zip(builders, columns, strict=True):
            builder.extend(cells)
    return Sheet(layout.names, [b.build() for b in builders], np.array(lines), layout.notes)
