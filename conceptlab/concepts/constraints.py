"""What the examples demand of a hypothesis, in a form that can be counted and searched.

The positives decide which literals exist. Each negative row becomes a clause: the literals that
it does not meet. A hypothesis is consistent when it takes a literal from every clause.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.bits import bits_of, mask_with, transposed, union
from conceptlab.concepts.clauses import simplified
from conceptlab.concepts.counting import SetCounter
from conceptlab.concepts.literals import Literals, as_masks
from conceptlab.concepts.training import NEGATIVE, POSITIVE, Examples
from conceptlab.core.budget import Bounds
from conceptlab.core.table import ABSENT


class Constraints:
    """Masks here are conjunctions of literals. The hypothesis ∅ is apart: see `includes_empty`."""

    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self.literals = Literals(examples)
        self.includes_empty = not (examples.labels == POSITIVE).any()

    @cached_property
    def clauses(self) -> list[int]:
        met = self.literals.met_by(self.examples.codes)[self.examples.labels == NEGATIVE]
        everything = self.literals.all
        return simplified(everything ^ mask for mask in as_masks(np.unique(met)))

    @cached_property
    def hits(self) -> list[int]:
        """For each literal, the mask of the clauses that have it."""
        return transposed(self.clauses, len(self.literals.pairs))

    @property
    def every_clause(self) -> int:
        return (1 << len(self.clauses)) - 1

    def accepts(self, mask: int) -> bool:
        return union(self.hits[literal] for literal in bits_of(mask)) == self.every_clause

    @cached_property
    def blockers(self) -> NDArray[np.intp]:
        """For each full conjunction that covers a negative, the first such row.

        A full conjunction constrains every attribute that the positives let it.
        """
        codes, free = self.examples.codes, self.literals.free
        blocking = self.examples.labels == NEGATIVE
        for attribute, code in self.literals.fixed.items():
            blocking &= codes[attribute] == code
        rows = np.flatnonzero(blocking & (codes[free] != ABSENT).all(axis=0))
        if not free:
            return rows[:1]
        return rows[np.sort(np.unique(codes[free][:, rows], axis=1, return_index=True)[1])]

    @cached_property
    def full_count(self) -> int:
        """How many full conjunctions are consistent. Every consistent one generalises these."""
        domains = self.examples.attributes.values
        return prod(len(domains[a]) for a in self.literals.free) - len(self.blockers)

    @property
    def is_empty(self) -> bool:
        return not self.includes_empty and not self.full_count

    def full_conjunctions(self) -> Iterator[int]:
        blocked = set(as_masks(self.literals.met_by(self.examples.codes[:, self.blockers])))
        masks = map(mask_with, product(*map(bits_of, self.literals.groups.values())))
        return (mask for mask in masks if mask not in blocked)

    def count(self, counter: SetCounter, allowed: int, chosen: int = 0) -> Bounds:
        """How many consistent conjunctions add only allowed literals to the chosen ones."""
        unhit = [clause for clause in self.clauses if not clause & chosen]
        hitting = counter.count(allowed, unhit)
        rivals = [(group & allowed).bit_count() for group in self.literals.rivals]
        # A set that misses a clause lies within one row, so it holds no two rivals.
        missing = Bounds.exactly(1 << allowed.bit_count()) - hitting
        conjunctions = prod(count + 1 for count in rivals) << (allowed.bit_count() - sum(rivals))
        return Bounds.exactly(conjunctions) - missing
