"""The first members of S or G in any language, and what is known of their number."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from conceptlab.concepts.hypothesis import Hypothesis
from conceptlab.concepts.wording import WIDE, at_least, written_rows
from conceptlab.core.budget import Bounds
from conceptlab.core.errors import OptionError
from conceptlab.show.document import Block, Grid, Paragraph, count_text


def how_many(number: object) -> int:
    """A number of members that a user asked for, as slices take it."""
    if not isinstance(number, Integral):
        raise OptionError(f"Ask for a whole number of hypotheses, not {number!r}.")
    return min(max(0, int(number)), sys.maxsize)


@dataclass(frozen=True)
class Listing:
    """Some members of a set that has from `low` to `high` of them; None if no bound is known."""

    members: Sequence[Any]
    low: int
    high: int | None

    @classmethod
    def of(cls, members: Sequence[Any], count: Bounds) -> "Listing":
        return cls(members, count.low, count.high)

    @property
    def count(self) -> int | None:
        return self.low if self.low == self.high else None

    @property
    def count_text(self) -> str:
        return at_least(self.low) if self.high is None else count_text(Bounds(self.low, self.high))

    def rows(self, name: str) -> list[list[str]]:
        """They say how many members there are, if these are not all."""
        lines = [line for h in self.members for _, line in written_rows("", h)]
        if self.high is None and not self.low:
            lines.append("(not found within the budget)")
        elif self.count != len(self.members):
            lines.append(f"... the first {len(self.members):,} of {self.count_text}")
        first, *others = lines or ["(none)"]
        return [[name, first], *(["", line] for line in others)]

    def blocks(self, name: str) -> Iterator[Block]:
        """Conjunctions over few attributes get a column for each."""
        first = next(iter(self.members), None)
        if not isinstance(first, Hypothesis) or len(first.attributes) > WIDE:
            yield Grid(self.rows(name))
            return
        nothing = ("∅",) * len(first.attributes)
        yield Grid(
            [[v or "?" for v in h.values or nothing] for h in self.members], first.attributes
        )
        yield Paragraph(f"{name}: {len(self.members):,} of {self.count_text}")
