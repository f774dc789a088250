"""What is known of the members of a version space: how many, which, and how they vote."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from conceptlab.concepts.languages.cells.universe import Point
from conceptlab.core.budget import Bounds, Deadline
from conceptlab.core.errors import BudgetError
from conceptlab.core.table import ABSENT, Codes, Flags

Tally = tuple[int, int]  # the members that cover every filling of a point, and some filling
Reach = tuple[Flags, Flags]  # whether some member can cover each point, and can exclude it


class Census:
    """`size` is None if it is infinite, or too large to write; `size_words` then says which."""

    size: Bounds | None = None
    size_words = "infinitely many"
    is_power = False  # whether `size_words` gives even a known size, as a power of 2

    def members(self, deadline: Deadline) -> Iterator[Any]:
        """Every member if the size is exact, and otherwise some."""
        return iter(())

    def tallies(self, codes: Codes) -> Sequence[Tally] | None:
        """For each point, given an exact size; None if the budget does not allow it."""
        return None

    def boundary(self, rising: bool) -> list[Any] | None:
        """S or G, if it can be read off quickly."""
        return None

    @property
    def extensions(self) -> list[int] | None:
        """The mask of the points that each member covers, if these are at hand."""
        return None


class Uncounted(Census):
    """The members are not known until the instances are."""

    size_words = "an unknown number of"


@dataclass(eq=False)
class Listed(Census):
    """Members that were found one by one."""

    found: list[Any]
    covered: Callable[[Any, Codes], Any]
    labels: Callable[[Any, Point], set[bool]]
    size: Bounds | None

    def members(self, deadline: Deadline) -> Iterator[Any]:
        return iter(self.found)

    def tallies(self, codes: Codes) -> Sequence[Tally]:
        has_gap = (codes == ABSENT).any(axis=0)
        sure = np.zeros(codes.shape[1], np.int64)
        for h in self.found:
            sure[~has_gap] += self.covered(h, codes[:, ~has_gap])
        tallies = [(count, count) for count in sure.tolist()]
        for place in np.flatnonzero(has_gap):
            labels = [self.labels(h, tuple(codes[:, place].tolist())) for h in self.found]
            tallies[place] = labels.count({True}), len(labels) - labels.count({False})
        return tallies


def gathered(items: Iterator[Any]) -> tuple[list[Any], bool]:
    """What a search yields before its budget ends, and whether that is all."""
    found: list[Any] = []
    with suppress(BudgetError):
        found.extend(items)
        return found, True
    return found, False
