"""What a fit leaves for its model to show. None of it is saved."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.table import Floats
from conceptlab.learning import plots
from conceptlab.learning.intake import Intake
from conceptlab.show.document import Block, Grid, abridged
from conceptlab.show.formulas import text, vector
from conceptlab.show.numbers import amount

MOST_LINES, MOST_COLUMNS = 30, 8
Facts = list[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Account:
    """`facts` are for the answer and `figures` for JSON. `steps` are the working, as JSON."""

    facts: Facts = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)
    working: Sequence[Block] = ()
    steps: Sequence[dict[str, Any]] = ()
    sample: tuple[Floats, Floats] | None = None

    def scored(self, taken: Intake, answers: NDArray[Any]) -> "Account":
        """Add how the model does on the training rows, and some of them to draw."""
        targets, shown = taken.rows.targets, plots.drawn_rows(len(answers))
        if taken.rows.classes:
            right = int(np.count_nonzero(answers == targets))
            line = f"{right:,} of {len(targets):,} right ({right / len(targets):.1%})"
            figures: dict[str, Any] = {"training_correct": right}
        else:
            weights = taken.rows.weights
            error = float(np.sqrt(weights @ (answers - targets) ** 2 / weights.sum()))
            line, figures = f"root mean square error {amount(error)}", {"training_rmse": error}
        facts, sample = [*self.facts, ("Training", line)], (taken.points[shown], targets[shown])
        return Account(facts, self.figures | figures, self.working, self.steps, sample)

    def to_json(self, steps: bool) -> dict[str, Any]:
        return self.figures | ({"steps": list(self.steps)} if steps else {})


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
