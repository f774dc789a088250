"""The working of a version space in any language, a row at a time."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

from conceptlab.concepts.hypothesis import Values
from conceptlab.concepts.languages.answers.solutions import Solutions
from conceptlab.concepts.languages.search.candidates import eliminate
from conceptlab.concepts.listing import Listing
from conceptlab.concepts.wording import LISTED_MEMBERS, hypotheses, row_title
from conceptlab.core.budget import Deadline
from conceptlab.core.errors import BudgetError
from conceptlab.show.document import Grid, Heading
from conceptlab.show.html import for_notebook

_SHARE_OF_ONE_COUNT = 20


@dataclass(frozen=True)
class Step:
    """After a row, counted from 1; row 0 is the start. With tolerance there is no S or G.

    `size` is None where it is infinite, or would take long to count.
    """

    row: int
    instance: Values
    positive: bool | None
    specific: tuple[Any, ...] | None
    general: tuple[Any, ...] | None
    size: int | None

    def grid(self) -> Grid:
        rows = []
        for name, side in (("S", self.specific), ("G", self.general)):
            if side is not None:
                rows += Listing(side[:LISTED_MEMBERS], len(side), len(side)).rows(
                    f"{name}{self.row}"
                )
        return Grid(rows if self.size is None else [*rows, ["Left", hypotheses(self.size)]])

    def _repr_html_(self) -> str:
        return for_notebook(
            [Heading(row_title(self.row, self.instance, self.positive)), self.grid()]
        )


def steps_of(space: Solutions) -> Iterator[Step]:
    """Until the rows or the hypotheses run out. The budget limits the whole run."""
    engine, rows, deadline = space.engine, space.rows, Deadline(space.budget)
    examples, counting = space.problem.examples, Deadline(space.budget / 3)
    boundaries = (
        repeat(None) if space.tolerate else eliminate(engine, engine.filled(rows), deadline)
    )
    for done, (row, pair) in enumerate(zip([0, *rows.numbers.tolist()], boundaries, strict=False)):
        deadline.check()
        size = _size(space, done) if space.tolerate or not counting.passed else None
        step = Step(row, (), None, None, None, size)
        if row:
            step = replace(
                step, instance=examples.instance(row - 1), positive=examples.label(row - 1)
            )
        if pair is not None:
            S, G = (
                tuple(sorted(engine.shown(side, rising, deadline), key=engine.rank))
                for side, rising in zip(pair, (True, False), strict=True)
            )
            step = replace(step, specific=S, general=G, size=size if S else 0)
        yield step
        if step.size == 0:
            return


def _size(space: Solutions, rows: int) -> int | None:
    deadline = Deadline(space.budget / _SHARE_OF_ONE_COUNT)
    with suppress(BudgetError):
        prefix = space.rows.take(slice(rows))
        size = space.engine.census(prefix, min(space.tolerate, rows), deadline).size
        return None if size is None else size.exact
    return None
