"""Unions of k boxes as a satisfiability problem (after Kamath and others, 1992).

`accepts[t][c][v]` says that term t accepts cell v of column c. A term that accepts no cell of
some column is unused.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from conceptlab.concepts.bits import bits_of
from conceptlab.concepts.languages.cells.concept import Concept
from conceptlab.concepts.languages.cells.rows import Example, Rows, check_room
from conceptlab.concepts.languages.cells.scales import Hierarchy, Intervals, Scale, ValueSets
from conceptlab.concepts.languages.cells.universe import Box, Point, largest
from conceptlab.concepts.languages.search.sat import Solver
from conceptlab.core.budget import Deadline

_ROWS_ADDED_AT_ONCE = 12


class TermSolver:
    """Without tolerance, a row is encoded only once some solution has got it wrong."""

    def __init__(self, rows: Rows, k: int, tolerate: int, deadline: Deadline) -> None:
        self.rows, self.universe, self.sat = rows, rows.universe, Solver(deadline)
        check_room(k * sum(self.universe.sizes), 10_000)
        self.accepts = [[self._mask(scale) for scale in self.universe.scales] for _ in range(k)]
        self._covering: dict[Point, list[int]] = {}
        self._covered: dict[Point, int] = {}
        self._is_lazy, self._anchors = not tolerate, list[Point]()
        if tolerate:
            errors = [-self._right(example) for example in rows]
            for demand in bits_of(rows.demands):
                self.sat.add(-errors[demand])
            self.sat.add(-self.sat.counter(errors, tolerate)[tolerate])

    def _mask(self, scale: Scale) -> list[int]:
        """Variables for a column's cells, bound to form an allowed mask or none."""
        sat = self.sat
        cells = [sat.new() for _ in range(scale.size)]
        if isinstance(scale, Intervals):
            ended = -sat.true
            for earlier, cell in pairwise(cells):
                sat.deadline.check()
                before, ended = ended, sat.new()
                sat.add(-before, ended)
                sat.add(-earlier, cell, ended)
                sat.add(-ended, -cell)
        elif not isinstance(scale, ValueSets):
            groups = scale.groups.values() if isinstance(scale, Hierarchy) else ()
            for node in {scale.full, *groups}:
                self._one_child_or_all(scale, node, cells)
        return cells

    def _one_child_or_all(self, scale: Scale, node: int, cells: list[int]) -> None:
        groups = scale.groups.values() if isinstance(scale, Hierarchy) else ()
        children, left = [], node
        for group in sorted(groups, key=int.bit_count, reverse=True):
            if group != node and not group & ~left:
                children.append(self.sat.any_of(cells[cell] for cell in bits_of(group)))
                left ^= group
        children += [cells[cell] for cell in bits_of(left)]
        several = self.sat.counter(children, 1)[1]
        for cell in bits_of(node):
            self.sat.add(-several, cells[cell])

    def _right(self, example: Example) -> int:
        point, label = example
        if point not in self._covered:
            self.sat.deadline.check()
            self._covering[point] = [
                self.sat.all_of(cells[cell] for cells, cell in zip(term, point, strict=True))
                for term in self.accepts
            ]
            self._covered[point] = self.sat.any_of(self._covering[point])
        return self._covered[point] if label else -self._covered[point]

    def _require(self, example: Example) -> None:
        """Terms may be renumbered, so positives that no term could share each get their own."""
        self.sat.add(self._right(example))
        point, label = example
        if label and len(self._anchors) < len(self.accepts):
            boxes = (
                self.universe.closure(*map(self.universe.box, (point, a))) for a in self._anchors
            )
            if all(self.rows.within(box) & self.rows.negatives for box in boxes):
                self.sat.add(self._covering[point][len(self._anchors)])
                self._anchors.append(point)

    def find(self, demands: Sequence[Example] = (), assumed: Sequence[int] = ()) -> Concept | None:
        assumed = [*assumed, *map(self._right, demands)]
        while (solution := self.sat.solve(assumed)) is not None:
            h = self._concept(solution)
            if not self._is_lazy or not self._learn_from(h):
                return h
        return None

    def _learn_from(self, h: Concept) -> bool:
        """Encode some of the rows that h gets wrong, and say whether there were any."""
        (wrong,) = (h.covered(self.rows.codes) != self.rows.labels).nonzero()
        for example in self.rows.take(wrong[:: len(wrong) // _ROWS_ADDED_AT_ONCE + 1]):
            self._require(example)
        return bool(len(wrong))

    def _concept(self, solution: set[int]) -> Concept:
        boxes: list[Box] = [
            tuple(sum(1 << n for n, v in enumerate(cells) if v in solution) for cells in term)
            for term in self.accepts
        ]
        return Concept(self.universe, largest(filter(all, boxes)))

    def members(self) -> Iterator[Concept]:
        """Each concept once: the next must differ from every earlier one at some point."""
        while (h := self.find()) is not None:
            yield h
            self._differ_from(h)

    def _differ_from(self, h: Concept) -> None:
        sat = self.sat
        point = [[sat.new() for _ in range(size)] for size in self.universe.sizes]
        for cells in point:
            sat.add(*cells)
            sat.add(-sat.counter(cells, 1)[1])

        def accepted(own: list[int], cells: list[int]) -> int:
            found = sat.new()
            for accepts, cell in zip(own, cells, strict=True):
                sat.add(-cell, -accepts, found)
                sat.add(-cell, accepts, -found)
            return found

        def within(mask: int, cells: list[int]) -> int:
            return sat.any_of(cells[cell] for cell in bits_of(mask))

        new = sat.any_of([sat.all_of(map(accepted, term, point)) for term in self.accepts])
        old = sat.any_of([sat.all_of(map(within, box, point)) for box in h.boxes])
        sat.add(new, old)
        sat.add(-new, -old)

    def ever_shorter(self, than: int | None) -> Iterator[Concept]:
        """Members with ever fewer tests; none is missed that needs all its terms."""
        tests = [-self.sat.all_of(cells) for term in self.accepts for cells in term]
        return self.sat.ever_fewer(tests, partial(self.find, ()), lambda h: h.length, than)
