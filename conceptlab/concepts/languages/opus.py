"""The conjunction of tests with the fewest errors, by branch and bound (OPUS: Webb, 1995)."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from operator import and_

from conceptlab.concepts.languages.rows import Rows
from conceptlab.core.budget import Deadline

Chosen = tuple[int, ...]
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
    positives, negatives = rows.positives, rows.negatives
    barred, total = negatives & rows.demands, positives.bit_count()
    Node = tuple[Chosen, int, list[int]]

    def children(chosen: Chosen, covered: int, offered: list[int]) -> Iterator[Node]:
        kept, admitted = covered & positives, covered & negatives
        keeps, admits, ranked = kept.bit_count(), admitted.bit_count(), []
        for place, test in enumerate(offered):
            if not place % _CHECKED_EVERY:
                deadline.check()
            lost = total - (kept & tests[test]).bit_count()
            if lost <= tolerate:
                left = (admitted & tests[test]).bit_count()
                if left < admits:
                    ranked.append((lost + left, lost, test))
        ranked.sort()
        order = [test for *_, test in ranked]
        stuck = [*accumulate((tests[test] for test in reversed(order)), and_, initial=admitted)]
        for place, (_, lost, test) in enumerate(ranked):
            unavoidable = stuck.pop()
            if unavoidable & barred or total - keeps + unavoidable.bit_count() > tolerate:
                return
            if lost + unavoidable.bit_count() <= tolerate and is_allowed((*chosen, test)):
                yield (*chosen, test), covered & tests[test], order[place + 1 :]

    required = positives & rows.demands
    usable = [n for n, test in enumerate(tests) if test & required == required]
    stack: list[Iterator[Node]] = [iter([((), rows.every, usable)])]
    while stack and tolerate >= 0:
        if (node := next(stack[-1], None)) is None:
            stack.pop()
            continue
        chosen, covered, _ = node
        if (errors := (covered ^ positives).bit_count()) <= tolerate and not covered & barred:
            yield chosen
            tolerate = errors - 1
        stack.append(children(*node))
