"""Vectors, matrices and steps, cut down to what a reader can take in."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from conceptlab.show.document import Block, Grid, abridged
from conceptlab.show.formulas import text, vector

MOST_LINES, MOST_COLUMNS = 30, 8


def short_vector(values: Any, most: int = MOST_COLUMNS) -> str:
    """The first few numbers.

    >>> short_vector([1, 2.5, 3], most=2)
    '(1, 2.5, …)'
    """
    shown = vector(values[:most])
    return shown if len(values) <= most else f"{shown[:-1]}, …)"


def matrix_blocks(matrix: Any, rows: Sequence[str], columns: Sequence[str]) -> Iterator[Block]:
    """The top left corner of a matrix, with its rows and columns named."""
    more = ["…"] if len(columns) > MOST_COLUMNS else []
    lines = [
        [name, *map(text, line[:MOST_COLUMNS]), *more]
        for name, line in zip(rows[:MOST_LINES], matrix, strict=False)
    ]
    return abridged(Grid(lines, ["", *columns[:MOST_COLUMNS], *more]), len(rows))


def step_grid(steps: Iterable[dict[Any, Any]], header: Sequence[str]) -> Grid:
    """A line for each step, so that the text and the JSON cannot differ."""
    return Grid([list(map(_cell, step.values())) for step in steps], header)


def thinned(count: int, first: int = 10) -> list[int]:
    """The first few places, then ever fewer, and the last.

    >>> thinned(20, first=3)
    [0, 1, 2, 4, 8, 16, 19]
    """
    doubling = (2**power for power in range(count.bit_length()))
    return sorted({n for n in (*range(first), *doubling, count - 1) if 0 <= n < count})


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return short_vector(value, 5)
    return str(value) if isinstance(value, str | int) else text(value)
