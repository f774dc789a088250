"""k-term DNF: unions of at most k boxes. Even consistency is NP-hard (Pitt and Valiant, 1988)."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice
from math import comb

from conceptlab.concepts.languages.cells.concept import Concept
from conceptlab.concepts.languages.cells.rows import Rows
from conceptlab.concepts.languages.cells.universe import Box, Point, holds, is_within, largest
from conceptlab.concepts.languages.engines.boxes import Boxes, best_box
from conceptlab.concepts.languages.engines.engine import BuiltIn, Finder
from conceptlab.concepts.languages.search.census import Census, Listed, gathered
from conceptlab.concepts.languages.search.diagram import affordable, boxes_within
from conceptlab.concepts.languages.search.dnf_sat import TermSolver
from conceptlab.concepts.languages.search.unions import TermUnions
from conceptlab.core.budget import Bounds, Deadline
from conceptlab.core.errors import BudgetError

_QUICKLY_LISTED_TERMS, _FEW_MEMBERS = 20_000, 20


@dataclass(frozen=True, eq=False)
class TermDNF(BuiltIn):
    """Candidate elimination orders these term by term; S and G are then sifted by meaning."""

    k: int
    reads_gaps, sifts_members = False, True

    def concept(self, boxes: Iterable[Box]) -> Concept:
        return Concept(self.universe, largest(boxes))

    def most_specific(self) -> Iterable[Concept]:
        return [self.concept(())]

    def most_general(self) -> Iterable[Concept]:
        return [self.concept([self.universe.whole])]

    def is_more_general(self, g: Concept, h: Concept) -> bool:
        return all(any(is_within(inner, outer) for outer in g.boxes) for inner in h.boxes)

    def generalise(self, h: Concept, x: Point) -> Iterator[Concept]:
        """Add x as a term, and if that is one too many, merge any two."""
        terms = [*h.boxes, self.universe.box(x)]
        if len(terms) <= self.k:
            yield self.concept(terms)
            return
        for pair in combinations(terms, 2):
            yield self.concept([self.universe.closure(*pair), *(t for t in terms if t not in pair)])

    def specialise(self, h: Concept, x: Point) -> Iterator[Concept]:
        """Cut x out of each term in every way, and keep any k of the pieces."""
        pieces = largest(
            piece
            for box in h.boxes
            for piece in (self.universe.without(box, x) if holds(box, x) else [box])
        )
        for terms in combinations(pieces, min(self.k, len(pieces))):
            yield Concept(self.universe, terms)

    @property
    def most_concepts(self) -> int:
        terms = Boxes(self.universe).most_concepts - 1
        written = sum(comb(terms, count) for count in range(self.k + 1))
        return min(written, 1 << self.universe.count) if self.universe.is_small else written

    def fit(self, rows: Rows, tolerate: int, deadline: Deadline) -> Concept | None:
        if tolerate:
            return next(self.improvements(rows, tolerate, deadline), None)
        return TermSolver(rows, self.k, 0, deadline).find()

    def improvements(self, rows: Rows, tolerate: int, deadline: Deadline) -> Iterator[Concept]:
        """The solver is slow to count errors, so an exact fit and a greedy one come first."""
        fewest = 0
        with suppress(BudgetError):
            if (h := self.fit(rows, 0, Deadline(deadline.seconds / 3))) is not None:
                yield h
                return
            fewest = 1
        tolerate = yield from self.improving(self._guesses(rows, deadline), rows, tolerate)
        while tolerate >= fewest and (h := TermSolver(rows, self.k, tolerate, deadline).find()):
            yield h
            tolerate = int(self.wrong(h, rows).sum()) - 1

    def _guesses(self, rows: Rows, deadline: Deadline) -> Iterator[Concept]:
        """The best conjunction, and then the best for the rows that are not yet covered."""
        terms: list[Box] = []
        yield self.concept(terms)
        while len(terms) < self.k and (box := best_box(rows, deadline.seconds / 3)):
            terms.append(box)
            yield self.concept(terms)
            deadline.check()
            rows = rows.take(~self.universe.inside(box, rows.codes))

    def finder(self, rows: Rows, tolerate: int, deadline: Deadline) -> Finder:
        return TermSolver(rows, self.k, tolerate, deadline).find

    def members(self, rows: Rows, tolerate: int, deadline: Deadline) -> Iterator[Concept]:
        yield from TermSolver(rows, self.k, tolerate, deadline).members()

    def census(self, rows: Rows, tolerate: int, deadline: Deadline) -> Census:
        """The solver finds a few members in any space; listing finds many in a small one."""
        if not self.universe.is_finite:
            return Census()
        if not self.universe.is_small and not len(rows):
            least = Bounds(Boxes(self.universe).most_concepts, self.most_concepts)
            return Listed([], self.covered, self.labels, least)
        if not self.universe.is_small:
            return super().census(rows, tolerate, deadline)
        if Boxes(self.universe).most_concepts > _QUICKLY_LISTED_TERMS:
            few, ended = gathered(islice(self.members(rows, tolerate, deadline), _FEW_MEMBERS))
            if len(few) < _FEW_MEMBERS:
                return self.listed(few, ended)
        terms = self._terms(rows.take(~rows.labels), tolerate, deadline)
        return TermUnions(self.k, rows, terms, tolerate, deadline, self.most_concepts)

    def boundary(self, rows: Rows, rising: bool, deadline: Deadline) -> Iterator[Concept]:
        """A member of G is made of boxes that cannot grow, and there are far fewer of those."""
        if rising or not self.universe.is_small:
            yield from super().boundary(rows, rising, deadline)
            return
        widest = Boxes(self.universe).boundary(rows.take(~rows.labels), False, deadline)
        terms = (box for h in widest for box in h.boxes)
        unions = TermUnions(self.k, rows, terms, 0, deadline, self.most_concepts + 1)
        unions.size.require("G")
        yield from unions.extremes(False, deadline)

    def _terms(self, negatives: Rows, tolerate: int, deadline: Deadline) -> Iterator[Box]:
        options = affordable(negatives, tolerate, deadline)
        yield from boxes_within(negatives, options, tolerate, deadline)

    def shortest(self, rows: Rows, deadline: Deadline) -> Iterator[Concept]:
        """For each number of terms, while so many could still be shorter."""
        least = None
        for k in range(self.k + 1):
            if least is not None and k >= least:
                return
            for h in TermSolver(rows, k, 0, deadline).ever_shorter(least):
                least = h.length
                yield h
