"""Sets of hypotheses that are counted, searched and sampled without being listed."""

import sys
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from functools import cached_property
from itertools import islice
from random import Random
from typing import Any

from conceptlab.concepts.bits import bits_of
from conceptlab.concepts.constraints import Constraints
from conceptlab.concepts.hypothesis import Hypothesis
from conceptlab.concepts.listing import Listing, how_many
from conceptlab.core.budget import Bounds, Deadline
from conceptlab.core.errors import BudgetError, ConceptLabError, LimitError
from conceptlab.core.seeds import seeded
from conceptlab.show.document import count_text

Mask = int | None  # None is the hypothesis ∅
_SHOWN_IN_REPR = 10


class HypothesisSet(Set[Hypothesis]):
    """A read-only set. `in` also takes a hypothesis as text, or as a dict of constraints."""

    title = "the set"

    def __init__(self, constraints: Constraints, budget: float) -> None:
        self.constraints = constraints
        self.budget = Deadline(budget).seconds

    @abstractmethod
    def _count(self, deadline: Deadline) -> Bounds: ...

    @abstractmethod
    def _masks(self, deadline: Deadline) -> Iterator[Mask]: ...

    @abstractmethod
    def _holds(self, mask: Mask) -> bool: ...

    @abstractmethod
    def _picks(self, random: Random) -> Iterator[Mask]:
        """Members without end, each drawn uniformly."""

    @cached_property
    def size_bounds(self) -> Bounds:
        """What is known of the size after at most one budget of work."""
        return Bounds(0, 0) if self.constraints.is_empty else self._count(Deadline(self.budget))

    @property
    def size(self) -> int:
        """The exact number of members, however large."""
        return self.size_bounds.require(f"The size of {self.title}")

    def __len__(self) -> int:
        if self.size > sys.maxsize:
            raise LimitError(f"len() cannot give {count_text(self.size)}. Use .size instead.")
        return self.size

    def __bool__(self) -> bool:
        return not self.constraints.is_empty

    def __iter__(self) -> Iterator[Hypothesis]:
        """Every member in a fixed order; the budget limits the wait for each."""
        deadline = Deadline(self.budget)
        for mask in self._masks(deadline) if self else ():
            yield self.constraints.literals.hypothesis(mask)
            deadline.restart()

    def first(self, number: int) -> list[Hypothesis]:
        """The first members to be listed, or as many as one budget finds, tidily sorted."""
        masks: list[Mask] = []
        with suppress(BudgetError):
            masks.extend(islice(self._masks(Deadline(self.budget)), how_many(number) * bool(self)))
        masks.sort(key=lambda m: (sys.maxsize, []) if m is None else (m.bit_count(), [*bits_of(m)]))
        return [self.constraints.literals.hypothesis(mask) for mask in masks]

    def listing(self, number: int) -> Listing:
        return Listing.of(self.first(number), self.size_bounds)

    def sample(self, number: int = 1, seed: int | None = None) -> list[Hypothesis]:
        """Draw members uniformly and independently, so one may come twice."""
        if not self:
            raise ConceptLabError(f"There is nothing to sample: {self.title} is empty.")
        masks = islice(self._picks(seeded(seed)), how_many(number))
        return [self.constraints.literals.hypothesis(mask) for mask in masks]

    def hypothesis(self, given: Hypothesis | str | Mapping[str, object] | None) -> Hypothesis:
        """Read `<Sunny, ?>` or `{"Sky": "Sunny"}` as a hypothesis over these attributes."""
        names = self.constraints.examples.attributes.names
        if isinstance(given, Hypothesis):
            return given if given.attributes == names else Hypothesis.of(given.constraints, names)
        return (
            Hypothesis.parse(given, names)
            if isinstance(given, str)
            else Hypothesis.of(given, names)
        )

    def __contains__(self, item: object) -> bool:
        if not isinstance(item, Hypothesis | str | Mapping):
            return False
        values = self.hypothesis(item).values
        if values is None:
            return self.constraints.includes_empty and self._holds(None)
        mask = self.constraints.literals.mask(values)
        return mask is not None and self.constraints.accepts(mask) and self._holds(mask)

    @classmethod
    def _from_iterable(cls, members: Iterable[Any]) -> frozenset[Any]:
        return frozenset(members)

    def __repr__(self) -> str:
        members = self.first(_SHOWN_IN_REPR + 1)
        shown = [repr(member) for member in members[:_SHOWN_IN_REPR]]
        if self.size_bounds.exact != len(shown):
            shown.append(f"... {count_text(self.size_bounds)} in all")
        return "{" + ", ".join(shown) + "}"
