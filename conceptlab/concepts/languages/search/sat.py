"""A SAT solver that stops at a deadline."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from conceptlab.core.budget import Deadline

Found = TypeVar("Found")
_CONFLICTS_BETWEEN_CHECKS = 1000


class Solver:
    """Variables are numbers from 1, and a negative number is a negation. `true` always holds."""

    def __init__(self, deadline: Deadline) -> None:
        from pysat.solvers import Cadical195

        self.deadline, self._solver, self._top = deadline, Cadical195(), 0
        self.true = self.new()
        self.add(self.true)

    def new(self) -> int:
        self._top += 1
        return self._top

    def add(self, *clause: int) -> None:
        self._solver.add_clause(clause or [-self.true])

    def any_of(self, literals: Iterable[int]) -> int:
        """A literal that is true just when one of these is."""
        literals = [literal for literal in literals if literal != -self.true]
        if len(literals) < 2:
            return literals[0] if literals else -self.true
        found = self.new()
        self.add(-found, *literals)
        for literal in literals:
            self.add(found, -literal)
        return found

    def all_of(self, literals: Iterable[int]) -> int:
        return -self.any_of(-literal for literal in literals)

    def counter(self, literals: Sequence[int], most: int) -> list[int]:
        """Literals of which the n-th, from 0, is forced once more than n of these are true."""
        from pysat.card import ITotalizer

        if not literals:
            return [-self.true] * (most + 1)
        with ITotalizer(list(literals), ubound=most, top_id=self._top) as totalizer:
            self._solver.append_formula(totalizer.cnf.clauses)
            self._top = max(self._top, totalizer.top_id)
            return [*totalizer.rhs, *[-self.true] * (most + 1)][: most + 1]

    def solve(self, assumed: Sequence[int] = ()) -> set[int] | None:
        """The true literals of a solution, or None if there is none."""
        from pysolvers import error as Interrupted

        is_solved = None
        while is_solved is None:
            self.deadline.check()
            self._solver.conf_budget(_CONFLICTS_BETWEEN_CHECKS)
            try:
                is_solved = self._solver.solve_limited(list(assumed))
            except Interrupted:  # the solver takes Ctrl-C for itself
                raise KeyboardInterrupt from None
        return set(self._solver.get_model()) if is_solved else None

    def ever_fewer(
        self,
        literals: Sequence[int],
        find: Callable[[list[int]], Found | None],
        count_of: Callable[[Found], int],
        than: int | None = None,
    ) -> Iterator[Found]:
        """What `find` gives when it must assume ever fewer of these true; the last is the least."""
        if than is None:
            if (found := find([])) is None:
                return
            yield found
            than = count_of(found)
        exceeds = self.counter(literals, than)
        while than and (found := find([-exceeds[than - 1]])) is not None:
            yield found
            than = count_of(found)


def smaller_covers(needs: Sequence[Sequence[int]], deadline: Deadline) -> Iterator[list[int]]:
    """Ever smaller sets that share an item with each need; the last is the smallest.

    >>> [*smaller_covers([[1, 2], [2, 3]], Deadline(1))][-1]
    [2]
    """
    solver = Solver(deadline)
    taken = {item: solver.new() for item in sorted({item for need in needs for item in need})}
    for need in needs:
        solver.add(*(taken[item] for item in need))

    def cover(assumed: list[int]) -> list[int] | None:
        solution = solver.solve(assumed)
        return None if solution is None else [item for item in taken if taken[item] in solution]

    yield from solver.ever_fewer(list(taken.values()), cover, len)
