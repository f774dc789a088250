"""The conjunction of tests with the fewest errors, by branch and bound (OPUS: Webb, 1995)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import and_

from conceptlab.concepts.languages.cells.rows import Rows
from conceptlab.core.budget import Deadline

Chosen = tuple[int, ...]
Node = tuple[Chosen, int, list[int]]  # with the rows that they cover, and the tests still on offer
_CHECKED_EVERY = 64


def ever_better(
    rows: Rows,
    tests: Sequence[int],
    tolerate: int,
    deadline: Deadline,
    is_allowed: Callable[[Chosen], bool] = lambda _: True,
) -> Iterator[Chosen]:
    """Sets of tests with ever fewer errors. A test is the mask of the rows that pass it.

    Below a node, the errors are at least the positives lost and the negatives that pass every
    test still on offer. A test is withdrawn once it has been tried, loses too many positives,
    or shuts out no negative.
    """
    search = _Search(rows, tests, tolerate, deadline, is_allowed)
    required = rows.positives & rows.demands
    usable = [n for n, test in enumerate(tests) if test & required == required]
    stack: list[Iterator[Node]] = [iter([((), rows.every, usable)])]
    while stack and search.tolerate >= 0:
        if (node := next(stack[-1], None)) is None:
            stack.pop()
            continue
        chosen, covered, _ = node
        wrong = covered ^ rows.positives
        if wrong.bit_count() <= search.tolerate and not wrong & rows.demands:
            yield chosen
            search.tolerate = wrong.bit_count() - 1
        stack.append(search.children(*node))


@dataclass(eq=False)
class _Search:
    """`tolerate` falls as better sets are found."""

    rows: Rows
    tests: Sequence[int]
    tolerate: int
    deadline: Deadline
    is_allowed: Callable[[Chosen], bool]

    def _ranked(self, covered: int, offered: list[int]) -> list[tuple[int, int, int]]:
        """The useful tests, each after the errors that it leaves and the positives then lost."""
        kept, admitted = covered & self.rows.positives, covered & self.rows.negatives
        total, admits, ranked = self.rows.positives.bit_count(), admitted.bit_count(), []
        tests, needed = self.tests, total - self.tolerate
        for start in range(0, len(offered), _CHECKED_EVERY):
            self.deadline.check()
            ranked += [
                (total - keeps + left, total - keeps, test)
                for test in offered[start : start + _CHECKED_EVERY]
                if (keeps := (kept & tests[test]).bit_count()) >= needed
                and (left := (admitted & tests[test]).bit_count()) < admits
            ]
        return sorted(ranked)

    def children(self, chosen: Chosen, covered: int, offered: list[int]) -> Iterator[Node]:
        rows, ranked = self.rows, self._ranked(covered, offered)
        order, lost_so_far = (
            [test for _, _, test in ranked],
            (rows.positives & ~covered).bit_count(),
        )
        passing = map(self.tests.__getitem__, reversed(order))
        stuck = [*accumulate(passing, and_, initial=covered & rows.negatives)]
        for place, (_, lost, test) in enumerate(ranked):
            unavoidable = stuck.pop()
            if unavoidable & rows.demands or lost_so_far + unavoidable.bit_count() > self.tolerate:
                return
            if lost + unavoidable.bit_count() <= self.tolerate and self.is_allowed((*chosen, test)):
                yield (*chosen, test), covered & self.tests[test], order[place + 1 :]
