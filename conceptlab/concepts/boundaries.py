"""S and G: the most specific and the most general of the consistent hypotheses (Mitchell, 2.5)."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from math import prod
from random import Random

from conceptlab.concepts.bits import bits_of, irredundant, mask_with
from conceptlab.concepts.clauses import components
from conceptlab.concepts.counting import ONE
from conceptlab.concepts.sets import HypothesisSet, Mask
from conceptlab.concepts.transversals import Transversals, minimal_hitting_sets
from conceptlab.concepts.wording import LISTED_MEMBERS
from conceptlab.core.budget import Bounds, Deadline
from conceptlab.show.html import for_notebook


class _Boundary(HypothesisSet):
    def _repr_html_(self) -> str:
        return for_notebook(self.listing(LISTED_MEMBERS).blocks(self.title))


class SpecificBoundary(_Boundary):
    """∅ until the first positive; then one member, or more if the positives have gaps."""

    title = "S"

    def _count(self, deadline: Deadline) -> Bounds:
        return (
            ONE if self.constraints.includes_empty else Bounds.exactly(self.constraints.full_count)
        )

    def _masks(self, deadline: Deadline) -> Iterator[Mask]:
        return (
            iter([None])
            if self.constraints.includes_empty
            else self.constraints.full_conjunctions()
        )

    def _holds(self, mask: Mask) -> bool:
        if mask is None or self.constraints.includes_empty:
            return mask is None
        return mask.bit_count() == len(self.constraints.literals.groups)

    def _picks(self, random: Random) -> Iterator[Mask]:
        choices = [list(bits_of(group)) for group in self.constraints.literals.groups.values()]
        while True:
            mask = mask_with(map(random.choice, choices))
            if self.constraints.includes_empty:
                yield None
            elif self.constraints.accepts(mask):
                yield mask


class GeneralBoundary(_Boundary):
    """The minimal hitting sets of the clauses, or ∅ when nothing else is consistent."""

    title = "G"

    @cached_property
    def _parts(self) -> list[Transversals]:
        """A member of G is one choice from each part."""
        deadline, rivals = Deadline(self.budget), self.constraints.literals.rivals
        clauses = self.constraints.clauses
        # Rivals exclude each other, which ties together clauses that share no literal.
        families = [clauses] if rivals and clauses else components(clauses)
        return [Transversals(family, rivals, deadline) for family in sorted(families, key=len)]

    def _count(self, deadline: Deadline) -> Bounds:
        if not self.constraints.full_count:
            return ONE
        return prod((part.count for part in self._parts), start=ONE)

    def _masks(self, deadline: Deadline) -> Iterator[Mask]:
        if not self.constraints.full_count:
            return iter([None])
        clauses, literals = self.constraints.clauses, self.constraints.literals
        # The search can wander for long before its first find, so a quick one goes ahead of it.
        quick = self._trimmed(next(self.constraints.full_conjunctions()))
        hits = self.constraints.hits
        found = minimal_hitting_sets(clauses, hits, literals.all, literals.rivals, deadline)
        return chain([quick], (mask for mask in found if mask != quick))

    def _trimmed(self, mask: int) -> int:
        """Drop each literal, from the last, whose clauses the others hit."""
        literals, hits = list(bits_of(mask)), self.constraints.hits
        return mask_with(literals[n] for n in irredundant([hits[literal] for literal in literals]))

    def _holds(self, mask: Mask) -> bool:
        if mask is None:
            return not self.constraints.full_count
        return not any(self.constraints.accepts(mask ^ 1 << literal) for literal in bits_of(mask))

    def _picks(self, random: Random) -> Iterator[Mask]:
        while True:
            yield sum(p.pick(random) for p in self._parts) if self.constraints.full_count else None
