"""k-CNF: any number of clauses, each a choice of at most k tests `attribute = value`.

A clause is held as the box that it rules out. The clauses that all positives meet are S, so
consistency takes polynomial time (Valiant, 1984).
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import combinations, count
from math import comb
from operator import and_, xor

import numpy as np

from conceptlab.concepts.bits import bit_matrix, bits_of, flags_of, irredundant, union
from conceptlab.concepts.languages.cells.concept import CLAUSES, Concept
from conceptlab.concepts.languages.cells.rows import Rows, check_room
from conceptlab.concepts.languages.cells.universe import Box, Point, holds, narrowed
from conceptlab.concepts.languages.engines.boxes import best_box
from conceptlab.concepts.languages.engines.engine import BuiltIn
from conceptlab.concepts.languages.search.census import Census, Reach
from conceptlab.concepts.languages.search.opus import ever_better
from conceptlab.concepts.languages.search.sat import smaller_covers
from conceptlab.concepts.languages.search.unions import ClauseUnions
from conceptlab.core.budget import Deadline
from conceptlab.core.errors import BudgetError, LimitError
from conceptlab.core.table import ABSENT, Codes

Clause = tuple[tuple[int, int], ...]  # columns and cells
MOST_CLAUSES = 2_000_000
_MOST_WRITTEN_OUT = 20_000


@dataclass(frozen=True, eq=False)
class ClauseCNF(BuiltIn):
    k: int
    reads_gaps, sifts_members = False, True

    def __post_init__(self) -> None:
        if self.clause_count > MOST_CLAUSES:
            raise LimitError(
                f"These columns have {self.clause_count:,} clauses of up to {self.k} tests; the "
                f"limit is {MOST_CLAUSES:,}. Lower k, or leave columns out with --ignore."
            )

    @property
    def clause_count(self) -> int:
        return sum(comb(sum(self.universe.sizes), length) for length in range(self.k + 1))

    @cached_property
    def _tests(self) -> list[tuple[int, int]]:
        return [(n, cell) for n, size in enumerate(self.universe.sizes) for cell in range(size)]

    def _box(self, clause: Clause) -> Box:
        box = list(self.universe.whole)
        for column, cell in clause:
            box[column] ^= 1 << cell
        return tuple(box)

    def concept(self, boxes: Iterable[Box]) -> Concept:
        return Concept(self.universe, tuple(boxes), True, CLAUSES)

    def _clauses(self, tests: list[tuple[int, int]]) -> Iterator[Box]:
        clauses = (c for length in range(self.k + 1) for c in combinations(tests, length))
        return filter(all, map(self._box, clauses))

    def most_specific(self) -> Iterable[Concept]:
        """Every clause. Keeping even those that others imply makes generalising a mere drop."""
        if self.clause_count > _MOST_WRITTEN_OUT:
            raise BudgetError("There are too many clauses to follow one by one.")
        return [self.concept(self._clauses(self._tests))]

    def most_general(self) -> Iterable[Concept]:
        return [self.concept(())]

    def generalise(self, h: Concept, x: Point) -> Iterable[Concept]:
        return [self.concept(box for box in h.boxes if not holds(box, x))]

    def specialise(self, h: Concept, x: Point) -> Iterator[Concept]:
        for box in self._clauses([test for test in self._tests if x[test[0]] != test[1]]):
            yield self.concept(sorted((*h.boxes, box)))

    def tidied(self, h: Concept) -> Concept:
        if not self.universe.is_small:
            return h
        if not h.extension:
            return self.concept([self.universe.whole])
        return self._needed({self.universe.extension(box): box for box in h.boxes})

    def _needed(self, clauses: dict[int, Box]) -> Concept:
        """Without the narrower clauses, by the masks of what they rule out, that others cover."""
        masks = sorted(clauses, key=int.bit_count, reverse=True)
        return self.concept(clauses[masks[place]] for place in irredundant(masks))

    @property
    def most_concepts(self) -> int:
        return 1 << min(self.clause_count, self.universe.count)

    def _primes(self, rows: Rows, tolerate: int, deadline: Deadline) -> dict[Box, int]:
        """The clauses that lose few enough positives, with the rows that fail them.

        A clause that loses none is not lengthened, as it implies all longer ones.
        """
        failing = [rows.every ^ rows.passing(column, 1 << cell) for column, cell in self._tests]
        found: dict[Box, int] = {}
        level: dict[tuple[int, ...], int] = {(): rows.every}
        for length in range(self.k + 1):
            losing = {}
            for clause, fails in (
                self._longer(level, failing, deadline) if length else level.items()
            ):
                lost = (fails & rows.positives).bit_count()
                if lost and length < self.k:
                    losing[clause] = fails
                if lost <= tolerate and all(
                    box := self._box(tuple(self._tests[n] for n in clause))
                ):
                    found[box] = fails
                    check_room(len(found) + len(losing), len(rows) + 64 * len(box))
            level = losing
        return found

    def _longer(
        self, level: dict[tuple[int, ...], int], failing: list[int], deadline: Deadline
    ) -> Iterator[tuple[tuple[int, ...], int]]:
        for clause, fails in level.items():
            deadline.check()
            for test in range(clause[-1] + 1 if clause else 0, len(failing)):
                longer = (*clause, test)
                if all(part in level for part in combinations(longer, len(clause))):
                    yield longer, fails & failing[test]

    def fit(self, rows: Rows, tolerate: int, deadline: Deadline) -> Concept | None:
        if tolerate:
            return next(self.improvements(rows, tolerate, deadline), None)
        primes = {fails: box for box, fails in reversed(self._primes(rows, 0, deadline).items())}
        return self._needed(primes) if union(primes) == rows.negatives else None

    def improvements(self, rows: Rows, tolerate: int, deadline: Deadline) -> Iterator[Concept]:
        with suppress(BudgetError):
            if (h := self.fit(rows, 0, Deadline(deadline.seconds / 2))) is not None:
                yield h
                return
        if not rows.demands:
            tolerate = yield from self.improving([self._guess(rows, deadline)], rows, tolerate)
        if tolerate >= 0:
            primes = reversed(self._primes(rows, tolerate, deadline).items())
            clauses = {rows.every ^ fails: box for box, fails in primes}
            boxes = list(clauses.values())
            for chosen in ever_better(rows, list(clauses), tolerate, deadline):
                yield self.concept(boxes[n] for n in chosen)

    def _guess(self, rows: Rows, deadline: Deadline) -> Concept:
        """The best conjunction, with each of its tests as a clause."""
        whole = self.universe.whole
        if (box := best_box(rows, deadline.seconds / 3)) is None:
            return self.concept([whole])
        others = enumerate(map(xor, whole, box))
        return self.concept(narrowed(whole, column, mask) for column, mask in others if mask)

    def boundary(self, rows: Rows, rising: bool, deadline: Deadline) -> Iterator[Concept]:
        if not rising:
            yield from super().boundary(rows, rising, deadline)
        elif union((primes := self._primes(rows, 0, deadline)).values()) == rows.negatives:
            yield self.tidied(self.concept(primes))

    def census(self, rows: Rows, tolerate: int, deadline: Deadline) -> Census:
        if not self.universe.is_small:
            return self.listed([], False)
        positives = rows.take(rows.labels)

        def affordable() -> Iterator[Box]:
            for box in self._clauses(self._tests):
                deadline.check()
                if positives.within(box).bit_count() <= tolerate:
                    yield box

        return ClauseUnions(rows, affordable(), tolerate, deadline, self.most_concepts)

    def reach(self, rows: Rows, codes: Codes, deadline: Deadline) -> Reach | None:
        """A point can be covered if each negative fails some clause that it and the positives meet.

        A clause with room for another test can always be lengthened to suit the point.
        """
        if (codes == ABSENT).any():
            return None
        asked = Rows.none(self.universe).demanding([(tuple(x), True) for x in codes.T.tolist()])
        passing, hard = cache(asked.passing), rows.negatives
        can_exclude, full_length = 0, dict[int, int]()
        for box, fails in self._primes(rows, 0, deadline).items():
            failing = reduce(and_, map(passing, count(), box))
            can_exclude |= failing
            if self.concept([box]).length < self.k:
                hard &= ~fails
            elif fails:
                full_length[fails] = full_length.get(fails, asked.every) & failing
        stuck = [asked.every] * len(rows)
        for fails, failing in full_length.items():
            deadline.check()
            for negative in np.flatnonzero(flags_of(fails & hard, len(rows))).tolist():
                stuck[negative] &= failing
        is_negative = [rows.errors_by_point.get(x, (0, 0))[0] > 0 for x, _ in asked]
        lost = flags_of(union(stuck[negative] for negative in bits_of(hard)), len(asked))
        return ~(lost | np.array(is_negative, np.bool_)), flags_of(can_exclude, len(asked))

    def length(self, h: Concept) -> int:
        return len(h.boxes)

    def shortest(self, rows: Rows, deadline: Deadline) -> Iterator[Concept]:
        primes = self._primes(rows, 0, deadline)
        check_room(len(primes), 8 * len(rows))
        fails, boxes = bit_matrix(list(primes.values()), len(rows)), list(primes)
        needs = [np.flatnonzero(column).tolist() for column in fails.T[~rows.labels]]
        for chosen in smaller_covers(needs, deadline):
            yield self.concept(boxes[n] for n in chosen)
