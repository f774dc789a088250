"""Minimal sets of literals that hit every clause: the members of G."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import comb, prod
from random import Random

from conceptlab.concepts.bits import bits_of, transposed, union
from conceptlab.concepts.counting import estimate
from conceptlab.concepts.truth_table import MAX_LITERALS, TruthTable
from conceptlab.core.budget import Bounds, Deadline
from conceptlab.core.errors import BudgetError

_FEW_CLAUSES = 6


def minimal_hitting_sets(
    clauses: Sequence[int],
    hits: Sequence[int],
    usable: int,
    rivals: Sequence[int],
    deadline: Deadline,
    edges: Sequence[int] = (),
) -> Iterator[int]:
    """List each minimal hitting set once, lazily (MMCS: Murakami and Uno, 2014).

    `private` holds, for each chosen literal, the clauses that only it hits. A branch in which
    one of these runs out can no longer be minimal. Where a literal has a weaker form, only its
    `edges` count: the clauses that the weaker form would miss.

    >>> clauses = [0b011, 0b110]
    >>> list(minimal_hitting_sets(clauses, transposed(clauses, 3), 0b111, [], Deadline(1)))
    [5, 2]
    """
    rivals_of = {literal: group for group in rivals for literal in bits_of(group)}
    edges = edges or hits
    State = tuple[int, int, int, list[int]]

    def branches(chosen: int, unhit: int, usable: int, private: list[int]) -> Iterator[State]:
        options = clauses[(unhit & -unhit).bit_length() - 1] & usable
        usable ^= options
        for literal in bits_of(options):
            others = ~hits[literal]
            still_private = [mine & others for mine in private]
            if all(still_private) and (own := unhit & edges[literal]):
                still_private.append(own)
                left = usable & ~rivals_of.get(literal, 0)
                yield chosen | 1 << literal, unhit & others, left, still_private
            usable |= 1 << literal

    stack: list[Iterator[State]] = [iter([(0, (1 << len(clauses)) - 1, usable, [])])]
    while stack:
        state = next(stack[-1], None)
        if state is None:
            stack.pop()
        elif state[1]:
            deadline.check()
            stack.append(branches(*state))
        else:
            yield state[0]


class Transversals:
    """The minimal hitting sets of one connected family of clauses, counted and ready to sample."""

    def __init__(self, clauses: Sequence[int], rivals: Sequence[int], deadline: Deadline) -> None:
        literals = union(clauses)
        rivals = [group for group in rivals if (group & literals).bit_count() > 1]
        self._table = None
        suits_table = len(clauses) > _FEW_CLAUSES and literals.bit_count() <= MAX_LITERALS
        if suits_table and not rivals and not deadline.passed:
            self._table = TruthTable(literals, clauses)
            self.count = Bounds.exactly(self._table.minimal_count())
        else:
            self.count = self._list(clauses, literals, rivals, deadline)

    def _list(
        self, clauses: Sequence[int], literals: int, rivals: Sequence[int], deadline: Deadline
    ) -> Bounds:
        """Literals in the very same clauses are twins, so one of them can stand for all."""
        hits = transposed(clauses, literals.bit_length())
        twins = defaultdict(list)
        group_of = {literal: n for n, group in enumerate(rivals) for literal in bits_of(group)}
        for literal in bits_of(literals):
            twins[hits[literal], group_of.get(literal)].append(literal)
        self._twins = {group[0]: group for group in twins.values()}
        usable = sum(1 << literal for literal in self._twins)
        self._found: list[int] = []
        weights, finished = [], True
        try:
            for mask in minimal_hitting_sets(clauses, hits, usable, rivals, deadline):
                self._found.append(mask)
                weights.append(prod(len(self._twins[literal]) for literal in bits_of(mask)))
        except BudgetError:
            finished = False
        self._running = list(accumulate(weights))
        if finished:
            return Bounds.exactly(sum(weights))
        # No member contains another (Sperner), and none is larger than the family.
        width = literals.bit_count()
        antichain = Bounds(max(1, sum(weights)), comb(width, min(len(clauses), width // 2)))
        return antichain.within(Bounds(1, estimate(width, clauses).high))

    def pick(self, random: Random) -> int:
        rank = random.randrange(self.count.require("The size of G"))
        if self._table is not None:
            return self._table.minimal_at(rank)
        mask = self._found[bisect_right(self._running, rank)]
        return sum(1 << random.choice(self._twins[literal]) for literal in bits_of(mask))
