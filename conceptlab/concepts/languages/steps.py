"""The working of a version space in any language, a row at a time."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from conceptlab.concepts.languages.candidates import eliminate
from conceptlab.concepts.languages.solutions import Solutions
from conceptlab.core.budget import Deadline
from conceptlab.core.errors import BudgetError

_SHARE_OF_ONE_COUNT = 20


@dataclass(frozen=True)
class Step:
    """After a row, counted from 1; row 0 is the start. With tolerance there is no S or G.

    `size` is None where it is infinite, or would take long to count.
    """

    row: int
    specific: tuple[Any, ...] | None
    general: tuple[Any, ...] | None
    size: int | None


def steps_of(space: Solutions) -> Iterator[Step]:
    """Until the rows or the hypotheses run out. The budget limits the whole run."""
    engine, rows, deadline = space.engine, space.rows, Deadline(space.budget)
    counting = Deadline(space.budget / 3)
    boundaries = (
        repeat(None) if space.tolerate else eliminate(engine, engine.filled(rows), deadline)
    )
    for done, (row, pair) in enumerate(zip([0, *rows.numbers.tolist()], boundaries, strict=False)):
        deadline.check()
        size = _size(space, done) if space.tolerate or not counting.passed else None
        if pair is None:
            yield Step(row, None, None, size)
        else:
            S, G = engine.shown(pair[0], True, deadline), engine.shown(pair[1], False, deadline)
            size = size if S else 0
            yield Step(
                row, tuple(sorted(S, key=engine.rank)), tuple(sorted(G, key=engine.rank)), size
            )
        if size == 0:
            return


def _size(space: Solutions, rows: int) -> int | None:
    deadline = Deadline(space.budget / _SHARE_OF_ONE_COUNT)
    with suppress(BudgetError):
        prefix = space.rows.take(slice(rows))
        size = space.engine.census(prefix, min(space.tolerate, rows), deadline).size
        return None if size is None else size.exact
    return None
