"""All the hypotheses that are consistent with the examples."""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, product
from math import prod
from operator import or_
from random import Random

from conceptlab.concepts.bits import bits_of, mask_with, union
from conceptlab.concepts.boundaries import GeneralBoundary, SpecificBoundary
from conceptlab.concepts.counting import SetCounter
from conceptlab.concepts.sets import HypothesisSet, Mask
from conceptlab.core.budget import Bounds, Deadline

_BLIND_TRIES = 50


class Consistent(HypothesisSet):
    """Everything between S and G."""

    title = "the version space"

    @cached_property
    def specific(self) -> HypothesisSet:
        """S, the members that no other member is more specific than."""
        return SpecificBoundary(self.constraints, self.budget)

    @cached_property
    def general(self) -> HypothesisSet:
        """G, the members that no other member is more general than."""
        return GeneralBoundary(self.constraints, self.budget)

    @property
    def converged(self) -> bool:
        """Whether exactly one hypothesis is left."""
        return self.specific.size == 1 and self.specific.first(1)[0] in self.general

    @cached_property
    def _choices(self) -> list[list[int | None]]:
        """For each attribute that can be constrained: no literal, or any one of its own."""
        groups = self.constraints.literals.groups.values()
        return [[None, *bits_of(group)] for group in groups]

    def _count(self, deadline: Deadline) -> Bounds:
        found = self.constraints.count(SetCounter(deadline), self.constraints.literals.all)
        found = found.within(Bounds(self.constraints.full_count, found.high))
        return found + Bounds.exactly(self.constraints.includes_empty)

    def _holds(self, mask: Mask) -> bool:
        return True

    def _masks(self, deadline: Deadline) -> Iterator[Mask]:
        """Decide one attribute at a time, while the later ones can still hit every clause."""
        hits, choices = self.constraints.hits, self._choices
        groups = self.constraints.literals.groups.values()
        by_attribute = [union(hits[literal] for literal in bits_of(group)) for group in groups]
        within_reach = [*accumulate(reversed(by_attribute), or_, initial=0)][::-1]
        stack: list[tuple[tuple[int | None, ...], int]] = [((), self.constraints.every_clause)]
        while stack:
            chosen, unhit = stack.pop()
            depth = len(chosen)
            if not unhit:
                yield from (mask_with(chosen + rest) for rest in product(*choices[depth:]))
            elif not unhit & ~within_reach[depth]:
                deadline.check()
                for choice in reversed(choices[depth]):
                    left = unhit if choice is None else unhit & ~hits[choice]
                    stack.append(((*chosen, choice), left))
        if self.constraints.includes_empty:
            yield None

    def _picks(self, random: Random) -> Iterator[Mask]:
        """Guess blindly, which is uniform and mostly enough; failing that, count the way down."""
        counter = SetCounter(Deadline(self.budget))
        conjunctions = prod(map(len, self._choices))
        while True:
            for _ in range(_BLIND_TRIES):
                if self.constraints.includes_empty and not random.randrange(conjunctions + 1):
                    yield None
                    break
                mask = mask_with(map(random.choice, self._choices))
                if self.constraints.accepts(mask):
                    yield mask
                    break
            else:
                counter.deadline.restart()
                yield self._at(random.randrange(self.size), counter)

    def _at(self, rank: int, counter: SetCounter) -> Mask:
        """The member at this place in the order of iteration."""
        if self.constraints.includes_empty and rank == self.size - 1:
            return None
        chosen, later = 0, self.constraints.literals.all
        for group in self.constraints.literals.groups.values():
            later &= ~group
            *earlier, last = None, *bits_of(group)
            for choice in (mask_with([literal]) for literal in earlier):
                below = self.constraints.count(counter, later, chosen | choice).require("A count")
                if rank < below:
                    break
                rank -= below
            else:
                choice = mask_with([last])
            chosen |= choice
        return chosen
