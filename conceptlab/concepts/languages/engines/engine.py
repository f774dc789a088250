"""A language over one instance space, with every search that a version space asks of it.

Each search has a default that uses only the six methods of the protocol. The built-in languages
replace some with faster ones, which the tests hold to the same answers.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from conceptlab.concepts.bits import mask_of
from conceptlab.concepts.conflict import Places, least_enough
from conceptlab.concepts.languages.cells.concept import Concept
from conceptlab.concepts.languages.cells.locating import codes_of
from conceptlab.concepts.languages.cells.rows import Example, Rows
from conceptlab.concepts.languages.cells.universe import MOST_LISTED, Point, Universe
from conceptlab.concepts.languages.search.candidates import Row, extremes, one_boundary
from conceptlab.concepts.languages.search.census import Census, Listed, Reach, gathered
from conceptlab.core.budget import Bounds, Deadline
from conceptlab.core.table import ABSENT, Codes, Flags, Table

Finder = Callable[[Sequence[Example]], Any]


@dataclass(frozen=True, eq=False)
class Engine(ABC):
    """Instances are points. A search raises BudgetError when its deadline passes."""

    universe: Universe
    reads_gaps: ClassVar[bool] = True  # or else a gap in a training row is a value of its own
    sifts_members: ClassVar[bool] = False  # whether to look for S and G among few members first
    is_unbiased: ClassVar[bool] = False  # whether every set of instances is a hypothesis

    @abstractmethod
    def most_specific(self) -> Iterable[Any]: ...

    @abstractmethod
    def most_general(self) -> Iterable[Any]: ...

    @abstractmethod
    def covers(self, h: Any, x: Point) -> bool: ...

    @abstractmethod
    def is_more_general(self, g: Any, h: Any) -> bool: ...

    @abstractmethod
    def generalise(self, h: Any, x: Point) -> Iterable[Any]: ...

    @abstractmethod
    def specialise(self, h: Any, x: Point) -> Iterable[Any]: ...

    def includes(self, g: Any, h: Any, deadline: Deadline | None = None) -> bool:
        """Generality by meaning, where `is_more_general` may go by how they are written."""
        return self.is_more_general(g, h)

    def tidied(self, h: Any) -> Any:
        """The same concept, written as it is best shown."""
        return h

    def locate(self, table: Table) -> Codes:
        return codes_of(self.universe, table)

    def labels(self, h: Any, point: Point) -> set[bool]:
        return {self.covers(h, x) for x in self.universe.fillings(point)}

    def covered(self, h: Any, codes: Codes) -> Flags:
        """Which of some points without gaps are covered."""
        return np.array([self.covers(h, tuple(x)) for x in codes.T.tolist()], np.bool_)

    def surely_covered(self, h: Any, codes: Codes) -> Flags:
        """Which points are covered however their gaps are filled: what h predicts."""
        has_gap, covered = (codes == ABSENT).any(axis=0), np.zeros(codes.shape[1], np.bool_)
        covered[~has_gap] = self.covered(h, codes[:, ~has_gap])
        covered[has_gap] = [self.labels(h, tuple(x)) == {True} for x in codes.T[has_gap].tolist()]
        return covered

    def extension(self, h: Any) -> int:
        self.universe.require(MOST_LISTED, "Listing what a hypothesis covers")
        return mask_of(self.covered(h, self.universe.codes))

    def wrong(self, h: Any, rows: Rows) -> Flags:
        judged = (self.labels(h, point) for point, _ in rows)
        said = [
            True in labels if is_filled else False not in labels
            for labels, is_filled in zip(judged, rows.filled.tolist(), strict=True)
        ]
        return np.asarray(np.array(said, np.bool_) != rows.labels)

    def length(self, h: Any) -> int:
        """How long it is to write, for Occam's razor."""
        return len(str(h))

    def rank(self, h: Any) -> Any:
        """What hypotheses are sorted by to be shown."""
        return self.length(h)

    @property
    def most_concepts(self) -> int:
        """An upper bound on |H|."""
        self.universe.require(MOST_LISTED, "Counting in this language")
        return 1 << self.universe.count

    @property
    def most_shattered(self) -> int:
        """An upper bound on the VC dimension."""
        return self.universe.count

    def filled(self, rows: Rows) -> Iterator[Row]:
        """A positive whose gaps may not be filled to suit it is one row for each filling."""
        for (point, label), is_filled in zip(rows, rows.filled.tolist(), strict=True):
            fillings = list(self.universe.fillings(point))
            if label and not is_filled:
                yield from (([x], label) for x in fillings)
            else:
                yield fillings, label

    def boundary(self, rows: Rows, rising: bool, deadline: Deadline) -> Iterator[Any]:
        """The members of S if rising, or else of G."""
        others = rows.take(rows.labels != rising)
        moving = self.filled(rows.take(rows.labels == rising))
        found = one_boundary(self, moving, rising, lambda h: self.fits(h, others, 0), deadline)
        yield from self.shown(found, rising, deadline)

    def shown(self, boundary: Iterable[Any], rising: bool, deadline: Deadline) -> list[Any]:
        found = extremes(boundary, lambda g, h: self.includes(g, h, deadline), rising, deadline)
        return [self.tidied(h) for h in found]

    def fits(self, h: Any, rows: Rows, tolerate: int) -> bool:
        wrong = self.wrong(h, rows)
        return bool(wrong.sum() <= tolerate and rows.numbers[wrong].all())

    def members(self, rows: Rows, tolerate: int, deadline: Deadline) -> Iterator[Any]:
        self.universe.require(MOST_LISTED, "Listing the hypotheses")
        return self._climb(
            rows, list(map(tuple, self.universe.codes.T.tolist())), tolerate, deadline
        )

    def _climb(
        self, rows: Rows, points: Sequence[Point], tolerate: int, deadline: Deadline
    ) -> Iterator[Any]:
        """From the bottom, by one of these points at a time, until too many negatives are in."""
        negatives = rows.take(~rows.labels)
        queue = list(dict.fromkeys(self.most_specific()))
        seen = set(queue)
        for h in queue:
            if not self.fits(h, negatives, tolerate):
                continue
            if self.fits(h, rows, tolerate):
                yield h
            for x in points:
                deadline.check()
                for new in () if self.covers(h, x) else self.generalise(h, x):
                    if new not in seen:
                        seen.add(new)
                        queue.append(new)

    def census(self, rows: Rows, tolerate: int, deadline: Deadline) -> Census:
        return self.listed(*gathered(self.members(rows, tolerate, deadline)))

    def listed(self, found: list[Any], is_all: bool) -> Listed:
        size = Bounds(len(found), len(found) if is_all else self.most_concepts)
        return Listed(found, self.covered, self.labels, size)

    def fit(self, rows: Rows, tolerate: int, deadline: Deadline) -> Any:
        """A hypothesis with at most so many errors, or None."""
        if tolerate:
            points = {x: None for ways, _ in self.filled(rows.take(rows.labels)) for x in ways}
            return next(self._climb(rows, list(points), tolerate, deadline), None)
        return next(self.boundary(rows, True, deadline), None)

    def improvements(self, rows: Rows, tolerate: int, deadline: Deadline) -> Iterator[Any]:
        """Hypotheses with ever fewer errors. If the search ends by itself, the last is the best."""
        while tolerate >= 0 and (h := self.fit(rows, tolerate, deadline)) is not None:
            yield h
            tolerate = int(self.wrong(h, rows).sum()) - 1

    def conflicting(self, rows: Rows, deadline: Deadline) -> Rows:
        """Of rows that no hypothesis fits, some that none fits either and have none to spare."""

        def is_unfit(some: Places) -> bool:
            deadline.check()
            return self.fit(rows.take(some), 0, deadline) is None

        return rows.take(least_enough(len(rows), is_unfit))

    def improving(
        self, candidates: Iterable[Any], rows: Rows, tolerate: int
    ) -> Generator[Any, None, int]:
        """Those with ever fewer errors. It returns the errors that a better one could make."""
        for h in candidates:
            if self.fits(h, rows, tolerate):
                yield h
                tolerate = int(self.wrong(h, rows).sum()) - 1
        return tolerate

    def finder(self, rows: Rows, tolerate: int, deadline: Deadline) -> Finder:
        """A function from further demands to a member that meets them, or to None."""
        return lambda demands: self.fit(rows.demanding(demands), tolerate, deadline)

    def reach(self, rows: Rows, codes: Codes, deadline: Deadline) -> Reach | None:
        """What the consistent hypotheses can make of each point, if no search is needed."""
        return None

    def shortest(self, rows: Rows, deadline: Deadline) -> Iterator[Any]:
        """Consistent hypotheses, among which is a shortest if the search ends by itself."""
        return self.members(rows, 0, deadline)


class BuiltIn(Engine):
    """A language whose hypotheses are Concepts."""

    def covers(self, h: Concept, x: Point) -> bool:
        return True in h.labels(x)

    def is_more_general(self, g: Concept, h: Concept) -> bool:
        return g.includes(h)

    def includes(self, g: Concept, h: Concept, deadline: Deadline | None = None) -> bool:
        return g.includes(h, deadline)

    def labels(self, h: Concept, point: Point) -> set[bool]:
        return h.labels(point)

    def covered(self, h: Concept, codes: Codes) -> Flags:
        return h.covered(codes)

    def extension(self, h: Concept) -> int:
        return h.extension

    def wrong(self, h: Concept, rows: Rows) -> Flags:
        return np.asarray(h.covered(rows.codes, self.reads_gaps and rows.filled) != rows.labels)

    def length(self, h: Concept) -> int:
        return h.length

    def rank(self, h: Concept) -> Any:
        """Shorter first, and then those that test earlier columns."""
        whole = self.universe.whole
        return self.length(h), [
            [(m == n, m) for m, n in zip(b, whole, strict=True)] for b in h.boxes
        ]
