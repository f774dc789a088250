"""List-then-eliminate: list every hypothesis, then strike out the wrong (Mitchell, 2.5.2)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from conceptlab.concepts import data
from conceptlab.concepts.hypothesis import Hypothesis
from conceptlab.concepts.listing import Listing
from conceptlab.concepts.space import VersionSpace
from conceptlab.concepts.training import Examples
from conceptlab.concepts.wording import (
    JSON_MEMBERS,
    LISTED_MEMBERS,
    WORKED_ROWS,
    hypotheses,
    legend,
    row_title,
    stopping_notice,
)
from conceptlab.core.budget import DEFAULT_BUDGET, Deadline
from conceptlab.core.errors import LimitError
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.table import ABSENT, Codes, code_type
from conceptlab.show.document import Block, Grid, Heading
from conceptlab.show.dot import Graph
from conceptlab.show.result import Result

MAX_LISTED = 1_000_000
_ANY, _NOTHING = -1, -2


def eliminate(examples: Examples) -> Iterator[Codes]:
    """Yield the list at the start and after each row, with one column of codes per hypothesis."""
    sizes = [len(values) + 1 for values in examples.attributes.values]
    every = np.indices(sizes, code_type(max(sizes))).reshape(len(sizes), -1) + _ANY
    left = np.insert(every, every.shape[1], _NOTHING, axis=1)
    yield left
    for row in range(len(examples)):
        instance, positive = examples.codes[:, [row]], examples.label(row)
        met = (left == _ANY) | (left == instance)
        if positive:
            left = left[:, (met | (instance == ABSENT) & (left != _NOTHING)).all(axis=0)]
        elif positive is not None:
            left = left[:, ~met.all(axis=0)]
        yield left
        if not left.size:
            return


@dataclass(frozen=True, eq=False, repr=False)
class Survivors(Result):
    """`sizes` holds the length of the list at the start and after each row, until it is empty."""

    examples: Examples
    codes: Codes
    sizes: tuple[int, ...]
    limit: int | None = None

    @property
    def size(self) -> int:
        return self.sizes[-1]

    @cached_property
    def hypotheses(self) -> frozenset[Hypothesis]:
        return frozenset(self.first(self.size))

    def first(self, number: int) -> list[Hypothesis]:
        names, domains = self.examples.attributes.names, self.examples.attributes.values
        return [
            Hypothesis(names, None)
            if _NOTHING in codes
            else Hypothesis(
                names,
                tuple(None if c == _ANY else d[c] for c, d in zip(codes, domains, strict=True)),
            )
            for codes in self.codes[:, :number].T.tolist()
        ]

    def answer(self) -> Iterator[Block]:
        limit = LISTED_MEMBERS if self.limit is None else self.limit
        yield Heading(f"List-then-eliminate on {self.examples.concept}")
        left = Listing(self.first(limit), self.size, self.size).rows("Left")
        yield Grid(
            [
                *legend(self.examples),
                *left,
                ["Size", f"{self.size:,} of {hypotheses(self.sizes[0])}"],
            ]
        )

    def working(self) -> Iterator[Block]:
        yield Heading(f"Start: a list of all {hypotheses(self.sizes[0])}")
        rows = [
            [
                row_title(row + 1, self.examples.instance(row), self.examples.label(row)),
                f"{self.sizes[row] - left:,}",
                f"{left:,}",
            ]
            for row, left in enumerate(self.sizes[1 : WORKED_ROWS + 1])
        ]
        yield Grid(rows, ["example", "struck out", "left"])
        yield from stopping_notice(len(rows), len(self.sizes) - 1)

    def picture(self) -> Graph:
        return VersionSpace(self.examples).picture()

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        limit = JSON_MEMBERS if self.limit is None else self.limit
        result = data.examples_data(self.examples)
        result |= {"hypotheses": data.hypotheses_data(self.first(limit)), "size": self.size}
        if steps:
            result["steps"] = [{"row": n, "size": size} for n, size in enumerate(self.sizes) if n]
        return result

    def __repr__(self) -> str:
        return f"<Survivors: {hypotheses(self.size)}>"


def list_then_eliminate(
    table: Any, *, budget: float = DEFAULT_BUDGET, **options: Unpack[TableOptions]
) -> Survivors:
    """Find the version space the slow and obvious way.

    >>> list_then_eliminate("enjoysport").sizes
    (973, 64, 32, 28, 6)
    """
    examples, sizes = Examples.read(table, **options), []
    if examples.attributes.hypothesis_count > MAX_LISTED or len(examples.attributes.names) > 60:
        raise LimitError(
            f"There are {hypotheses(examples.attributes.hypothesis_count)}, and at most "
            f"{MAX_LISTED:,} can be listed. Use candidate elimination, which lists none."
        )
    deadline = Deadline(budget)
    for left in eliminate(examples):
        deadline.check()
        sizes.append(left.shape[1])
    return Survivors(examples, left, tuple(sizes))
