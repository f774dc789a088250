"""Counting the sets of literals that hit every clause.

This is #P-hard, so the count comes as Bounds, which differ only if the deadline passed.
"""

from collections.abc import Iterable, Sequence
from math import prod

import numpy as np

from conceptlab.concepts import batches
from conceptlab.concepts.bits import bit_matrix, union
from conceptlab.concepts.buckets import cheap_order, count_in_order
from conceptlab.concepts.clauses import components, simplified
from conceptlab.concepts.truth_table import MAX_LITERALS, TruthTable
from conceptlab.core.budget import Bounds, Deadline

NONE, ONE = Bounds.exactly(0), Bounds.exactly(1)
_MAX_DEPTH = 200
_INSTANT_TABLE = 12
_MAX_ORDERED = 500
_FEW_CLAUSES, _MANY_CLAUSES = 4, 2048
_DENSE = 30  # the summed length of the clauses that a literal is in, on average
_NEAR_A_TABLE, _SOME_CLAUSES = 30, 400


class SetCounter:
    """Counts under one deadline, remembering every family of clauses that it has settled.

    >>> SetCounter(Deadline(1)).count(0b1111, [0b0011, 0b1100]).exact
    9
    """

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self._settled: dict[frozenset[int], Bounds] = {}

    def count(self, literals: int, clauses: Iterable[int], depth: int = 0) -> Bounds:
        """How many subsets of the literals hit every clause."""
        open_clauses = simplified(clause & literals for clause in clauses)
        if open_clauses[:1] == [0]:
            return NONE
        unmentioned = Bounds.exactly(1 << (literals & ~union(open_clauses)).bit_count())
        parts = (self._connected(part, depth + 1) for part in components(open_clauses))
        return prod(parts, start=unmentioned)

    def _connected(self, clauses: list[int], depth: int) -> Bounds:
        literals = union(clauses)
        width = literals.bit_count()
        if len(clauses) == 1:
            return Bounds.exactly((1 << width) - 1)
        key = frozenset(clauses)
        if key in self._settled:
            return self._settled[key]
        if width > _INSTANT_TABLE and (depth > _MAX_DEPTH or self.deadline.passed):
            return estimate(width, clauses)
        if _suits_a_table(width, clauses):
            found = Bounds.exactly(TruthTable(literals, clauses).count())
        elif _are_sparse(width, clauses) and (order := cheap_order(clauses)):
            found = Bounds.exactly(count_in_order(clauses, order))
        elif _suit_batches(width, clauses):
            count = batches.count_in_batches(clauses, self.deadline)
            found = Bounds(0, 1 << width) if count is None else Bounds.exactly(count)
        elif _are_few_or_long(clauses):
            found = self._by_first_clause_missed(literals, clauses, depth)
        else:
            found = self._by_busiest_literal(literals, clauses, depth)
        if found.exact is None:
            return found.within(estimate(width, clauses))
        self._settled[key] = found
        return found

    def _by_first_clause_missed(self, literals: int, clauses: list[int], depth: int) -> Bounds:
        """Take away the sets that miss a clause but hit all earlier ones; good for long clauses."""
        left = Bounds.exactly(1 << literals.bit_count())
        for position, clause in enumerate(clauses):
            others = literals & ~clause
            if self.deadline.passed and len(clauses) > _FEW_CLAUSES:
                left -= Bounds(0, 1 << others.bit_count())
            else:
                left -= self.count(others, clauses[:position], depth)
        return left

    def _by_busiest_literal(self, literals: int, clauses: list[int], depth: int) -> Bounds:
        """Count the sets with one literal and those without it; good for short clauses."""
        uses = bit_matrix(clauses, literals.bit_length()).sum(axis=0)
        busiest = np.flatnonzero(uses == uses.max())
        literal = 1 << int(busiest[len(busiest) // 2])  # the middle one halves a chain
        unhit = (clause for clause in clauses if not clause & literal)
        others = literals ^ literal
        return self.count(others, unhit, depth) + self.count(others, clauses, depth)


def _suits_a_table(width: int, clauses: Sequence[int]) -> bool:
    """Branching costs more with each clause, so more clauses justify a larger table."""
    return len(clauses) > _FEW_CLAUSES and width <= min(
        MAX_LITERALS, 16 + len(clauses).bit_length()
    )


def _are_few_or_long(clauses: Sequence[int]) -> bool:
    """Whether fixing a whole clause shrinks the problem more than trying each one multiplies it."""
    count = len(clauses)
    return count <= _FEW_CLAUSES or count < min(_MANY_CLAUSES, 1 << clauses[0].bit_count())


def _are_sparse(width: int, clauses: Sequence[int]) -> bool:
    """Whether an order of elimination is worth looking for."""
    return width <= _MAX_ORDERED and len(clauses) < 8 * width and not _are_few_or_long(clauses)


def _suit_batches(width: int, clauses: Sequence[int]) -> bool:
    """Batches neither split a family nor use tables, so they suit those too dense and wide."""
    if width > batches.MAX_LITERALS or len(clauses) <= _FEW_CLAUSES:
        return False
    if len(clauses) > _SOME_CLAUSES:
        return _are_few_or_long(clauses)
    return width > _NEAR_A_TABLE and sum(c.bit_count() ** 2 for c in clauses) > _DENSE * width


def estimate(width: int, clauses: Sequence[int]) -> Bounds:
    """Bounds from clause lengths alone.

    Hitting one clause never makes hitting another less likely (Harris's inequality), which gives
    the lower bound. Clauses that share no literal are independent, which gives the upper.
    """
    low = high = 1 << width
    used = 0
    for clause in clauses:
        low += -low >> clause.bit_count()
        if not clause & used:
            used |= clause
            high -= high >> clause.bit_count()
    return Bounds(max(low, 1), high)
