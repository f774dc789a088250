"""Conjunctions with one constraint on each column: values, sets, groups or intervals."""

from collections.abc import Iterable, Iterator
from math import prod

import numpy as np

from conceptlab.concepts.bits import mask_of
from conceptlab.concepts.languages.cells.concept import CONJUNCTION, Concept
from conceptlab.concepts.languages.cells.locating import codes_of
from conceptlab.concepts.languages.cells.rows import Rows, check_room
from conceptlab.concepts.languages.cells.scales import Hierarchy, Intervals, ValueSets
from conceptlab.concepts.languages.cells.universe import Box, Point, narrowed
from conceptlab.concepts.languages.engines.engine import BuiltIn
from conceptlab.concepts.languages.search.census import Census, Reach, gathered
from conceptlab.concepts.languages.search.diagram import Diagram, FreeChoices
from conceptlab.concepts.languages.search.frontier import Frontier
from conceptlab.concepts.languages.search.opus import Chosen, ever_better
from conceptlab.core.budget import Deadline
from conceptlab.core.errors import BudgetError
from conceptlab.core.table import ABSENT, Codes, Table

_BITS_OF_TESTS = 2**28
Edges = dict[int, list[int]]  # the cells to try; a column of sets or groups needs none


class Boxes(BuiltIn):
    def concept(self, *boxes: Box) -> Concept:
        return Concept(self.universe, boxes, form=CONJUNCTION)

    def locate(self, table: Table) -> Codes:
        return codes_of(self.universe, table, in_conjunction=True)

    def most_specific(self) -> Iterable[Concept]:
        return [self.concept()]

    def most_general(self) -> Iterable[Concept]:
        return [self.concept(self.universe.whole)]

    def generalise(self, h: Concept, x: Point) -> Iterable[Concept]:
        box = self.universe.box(x)
        return [self.concept(self.universe.closure(h.boxes[0], box) if h.boxes else box)]

    def specialise(self, h: Concept, x: Point) -> Iterable[Concept]:
        return [*map(self.concept, self.universe.without(h.boxes[0], x))] or [self.concept()]

    @property
    def most_concepts(self) -> int:
        return 1 + prod(scale.option_count for scale in self.universe.scales)

    @property
    def most_shattered(self) -> int:
        """To leave out just one shattered instance, a box needs an axis for that one alone.

        Only if all the instances use one column can they be one more than its axes.
        """
        breadths = [scale.breadth for scale in self.universe.scales]
        return min(self.universe.count, max(sum(breadths), max(breadths) + 1))

    def _inner(self, rows: Rows) -> Box | None:
        """The one least box around the positives; there is none if they show no value somewhere."""
        shown = tuple(self._shown(rows, column) for column in range(len(rows.codes)))
        return self.universe.closure(shown, shown) if all(shown) else None

    def _shown(self, rows: Rows, column: int) -> int:
        scale, cells = self.universe.scales[column], rows.codes[column]
        if (tallies := rows.positive_tallies[column]).sum() < rows.positives.bit_count():
            needs_any = (cells >= scale.size) | ((cells == ABSENT) & ~rows.filled)
            if (needs_any & rows.labels).any():
                return scale.full
        return mask_of(tallies > 0)

    def fit(self, rows: Rows, tolerate: int, deadline: Deadline) -> Concept | None:
        if not tolerate and (inner := self._inner(rows)):
            return self.concept(inner) if rows.within(inner) == rows.positives else None
        return next(self.improvements(rows, tolerate, deadline), None)

    def improvements(self, rows: Rows, tolerate: int, deadline: Deadline) -> Iterator[Concept]:
        tolerate = yield from self.improving(self._guesses(rows, deadline), rows, tolerate)
        scales = enumerate(self.universe.scales)
        edged = [n for n, scale in scales if not isinstance(scale, ValueSets | Hierarchy)]
        while tolerate >= 0:
            deadline.check()
            edges = {column: self._edges(rows, column, tolerate) for column in edged}
            allowed = tolerate
            for box in self._ever_better(rows, edges, tolerate, deadline):
                yield self.concept(box)
                tolerate = (rows.within(box) ^ rows.positives).bit_count() - 1
            if all({*self._likely_cells(rows, n, tolerate)} <= {*edges[n]} for n in edged):
                return
            # Some edges were passed over. With fewer errors to spare, a new round tries finer ones.
            if tolerate == allowed:
                raise BudgetError("The table has too many rows and values to try every constraint.")

    def _guesses(self, rows: Rows, deadline: Deadline) -> Iterator[Concept]:
        """Nothing, everything, and then one best plain value after another while errors fall."""
        box, covered = self.universe.whole, rows
        yield from (self.concept(), self.concept(box))
        columns = [n for n, scale in enumerate(self.universe.scales) if scale.is_plain]
        while columns and not rows.demands:
            leads = {}
            for n in columns:
                deadline.check()
                leads[n] = covered.tallies(n, covered.labels) - covered.tallies(n, ~covered.labels)
            column = max(columns, key=lambda n: leads[n].max())
            if leads[column].max() <= 2 * np.count_nonzero(covered.labels) - len(covered):
                return
            cell = int(leads[column].argmax())
            box, covered = (
                narrowed(box, column, 1 << cell),
                covered.take(covered.codes[column] == cell),
            )
            yield self.concept(box)

    def _ever_better(
        self, rows: Rows, edges: Edges, tolerate: int, deadline: Deadline
    ) -> Iterator[Box]:
        tests = list(self._tests(rows, edges, tolerate, deadline))

        def box_of(chosen: Chosen) -> Box:
            box = self.universe.whole
            for column, mask, _ in map(tests.__getitem__, chosen):
                box = narrowed(box, column, box[column] & mask)
            return box

        passing = [passed for *_, passed in tests]
        return map(box_of, ever_better(rows, passing, tolerate, deadline, lambda c: all(box_of(c))))

    def _tests(
        self, rows: Rows, edges: Edges, tolerate: int, deadline: Deadline
    ) -> Iterator[tuple[int, int, int]]:
        """Columns, masks and the rows that pass."""
        for column, scale in enumerate(self.universe.scales):
            for count, mask in enumerate(scale.tests(edges.get(column, ()))):
                deadline.check()
                check_room(count, len(rows))
                passing = rows.passing(column, mask)
                if (rows.positives & ~passing).bit_count() <= tolerate:
                    yield column, mask, passing

    def _edges(self, rows: Rows, column: int, tolerate: int) -> list[int]:
        """The likely cells. Of too many: an even spread if ordered, or else the commonest."""
        cells, scale = self._likely_cells(rows, column, tolerate), self.universe.scales[column]
        most = max(16, _BITS_OF_TESTS // (len(rows.codes) * (len(rows) + scale.size)))
        if len(cells) <= most:
            return cells
        if isinstance(scale, Intervals):
            return cells[:: -(-len(cells) // most)]
        return sorted(sorted(cells, key=(-rows.positive_tallies[column]).__getitem__)[:most])

    def _likely_cells(self, rows: Rows, column: int, tolerate: int) -> list[int]:
        """Where a best box may have its edge: at a positive, or anywhere for one with a gap."""
        tallies = rows.positive_tallies[column]
        has_gap = (rows.codes[column][rows.filled] == ABSENT).any()
        before, after = tallies.cumsum() - tallies, tallies.sum() - tallies.cumsum()
        is_ordered = isinstance(self.universe.scales[column], Intervals)
        lost = np.minimum(before, after) if is_ordered else before + after
        is_free = has_gap and tallies.sum() <= tolerate
        return list(np.flatnonzero(((tallies > 0) | is_free) & (lost <= tolerate)).tolist())

    def boundary(self, rows: Rows, rising: bool, deadline: Deadline) -> Iterator[Concept]:
        if (inner := self._inner(rows)) is None:
            yield from super().boundary(rows, rising, deadline)
        elif rows.within(inner) == rows.positives:
            boxes = [inner] if rising else Frontier(rows, inner).general(deadline)
            yield from map(self.concept, boxes)

    def census(self, rows: Rows, tolerate: int, deadline: Deadline) -> Census:
        if not self.universe.is_finite:
            return Census()
        if not tolerate and (inner := self._inner(rows)):
            frontier = Frontier(rows, inner)
            if (frontier.lengths == 1).all():
                return FreeChoices(rows, frontier, deadline)
        return Diagram(rows, tolerate, deadline)

    def reach(self, rows: Rows, codes: Codes, deadline: Deadline) -> Reach | None:
        inner = self._inner(rows)
        return None if inner is None else Frontier(rows, inner).reach(codes)

    def shortest(self, rows: Rows, deadline: Deadline) -> Iterator[Concept]:
        """Dropping a constraint shortens and generalises, so G holds a shortest."""
        return self.boundary(rows, False, deadline)


def best_box(rows: Rows, seconds: float) -> Box | None:
    """The conjunction with the fewest errors that is found in time; None if that is nothing."""
    found, _ = gathered(Boxes(rows.universe).improvements(rows, len(rows), Deadline(seconds)))
    return next(iter(found[-1].boxes), None)
