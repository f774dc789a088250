"""Listing the distinct unions of boxes in a small instance space.

A signature has a bit for each point and, above those, one for each row, so that a union is an
`or`, equal concepts are equal numbers, and errors are a count of bits.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import accumulate, islice, pairwise
from operator import or_
from typing import ClassVar

import numpy as np

from conceptlab.concepts.bits import bit_matrix, bits_of, irredundant
from conceptlab.concepts.languages.cells.concept import CLAUSES, Concept
from conceptlab.concepts.languages.cells.rows import Rows, check_room
from conceptlab.concepts.languages.cells.universe import Box, largest
from conceptlab.concepts.languages.search.census import Census, Tally
from conceptlab.core.budget import Bounds, Deadline
from conceptlab.core.errors import BudgetError
from conceptlab.core.table import ABSENT, Codes

_BLOCK = 50_000
_MOST_COMPARED = 5000


class Unions(Census, ABC):
    """The unions of some boxes that are members or, if `negated`, whose complements are."""

    size: Bounds
    negated: ClassVar[bool]

    def __init__(
        self, rows: Rows, boxes: Iterator[Box], tolerate: int, deadline: Deadline, most: int
    ) -> None:
        self.universe, self.tolerate, self.deadline = rows.universe, tolerate, deadline
        self.bits = self.universe.count + len(rows)
        self.wanted = (rows.negatives if self.negated else rows.positives) << self.universe.count
        self.judged = rows.every << self.universe.count
        self.unwanted = self.judged ^ self.wanted
        self._terms: dict[int, Box] = {}
        self.found: list[int] = []
        with suppress(BudgetError):
            self._terms = self._signatures(rows, boxes)
            self._list()
            most = len(self.found)
        self.size = Bounds(len(self.found), most)

    @abstractmethod
    def _list(self) -> None:
        """Add the members' signatures to `found`, until the deadline."""

    @abstractmethod
    def _concept(self, signature: int) -> Concept: ...

    def _terms_within(self, signature: int) -> list[int]:
        return [term for term in self._terms if not term & ~signature]

    def _signatures(self, rows: Rows, boxes: Iterator[Box]) -> dict[int, Box]:
        """Largest first."""
        passing, found = cache(rows.passing), list[tuple[int, Box]]()
        for box in boxes:
            self.deadline.check()
            check_room(len(found), self.bits)
            covered = rows.every
            for column, mask in enumerate(box):
                covered &= passing(column, mask)
            found.append((self.universe.extension(box) | covered << self.universe.count, box))
        return dict(sorted(found, key=lambda pair: -self.universe.extension(pair[1]).bit_count()))

    def _members_among(self, unions: Sequence[int] | set[int]) -> list[int]:
        judged, wanted, tolerate = self.judged, self.wanted, self.tolerate
        return [u for u in unions if ((u & judged) ^ wanted).bit_count() <= tolerate]

    def members(self, deadline: Deadline) -> Iterator[Concept]:
        return map(self._concept, self.found)

    @cached_property
    def extensions(self) -> list[int]:
        points = (1 << self.universe.count) - 1
        return [~u & points if self.negated else u & points for u in self.found]

    def boundary(self, rising: bool) -> list[Concept] | None:
        return None if len(self.found) > _MOST_COMPARED else list(self.extremes(rising))

    def extremes(self, rising: bool, deadline: Deadline | None = None) -> Iterator[Concept]:
        """The most specific members, or the most general, given that all were found."""
        flip = 0 if rising != self.negated else (1 << self.bits) - 1
        kept: list[int] = []
        for u in sorted((u ^ flip for u in self.found), key=int.bit_count):
            if deadline:
                deadline.check()
            if all(map((~u).__and__, kept)):
                kept.append(u)
                yield self._concept(u ^ flip)

    def tallies(self, codes: Codes) -> Sequence[Tally]:
        count = self.universe.count
        votes, step = np.zeros(count, np.int64), 2**24 // count
        for start in range(0, len(self.found), step):
            votes += bit_matrix(self.extensions[start : start + step], count).sum(0, np.int64)
        return [
            self._with_gaps(self.universe.extension(self.universe.box(point)))
            if ABSENT in point
            else (int(votes[self.universe.index(point)]),) * 2
            for point in map(tuple, codes.T.tolist())
        ]

    def _with_gaps(self, fillings: int) -> Tally:
        covered = [extension & fillings for extension in self.extensions]
        return covered.count(fillings), len(covered) - covered.count(0)


class TermUnions(Unions):
    """DNFs: up to k boxes, which should cover the positives."""

    negated = False

    def __init__(
        self, k: int, rows: Rows, boxes: Iterator[Box], tolerate: int, deadline: Deadline, most: int
    ) -> None:
        self.k, self._parents = k, {0: 0}
        super().__init__(rows, boxes, tolerate, deadline, most)

    def _list(self) -> None:
        """Breadth first. Of more missing rows than may be spared, some term must cover one."""
        wanted, unwanted, parents = self.wanted, self.unwanted, self._parents
        most_gained = max(((term & wanted).bit_count() for term in self._terms), default=0)
        terms_meeting = cache(lambda rows: [term for term in self._terms if term & rows])
        self.found += self._members_among(level := [0])
        for left in reversed(range(self.k)):
            earlier, level = level, []
            for u in earlier:
                self.deadline.check()
                check_room(len(parents), self.bits)
                missing, spare = wanted & ~u, self.tolerate - (u & unwanted).bit_count()
                if spare < 0 or missing.bit_count() > spare + (left + 1) * most_gained:
                    continue
                some = sum(1 << row for row in islice(bits_of(missing), spare + 1))
                terms = terms_meeting(some) if some.bit_count() > spare else self._terms
                grown = {u | term for term in terms}.difference(parents)
                members = self._members_among(grown)
                parents.update(dict.fromkeys(grown if left else members, u))
                self.found += members
                level += grown if left else ()

    def _concept(self, signature: int) -> Concept:
        within, terms = self._terms_within(signature), []
        while signature:
            added, signature = signature & ~self._parents[signature], self._parents[signature]
            terms.append(next(term for term in within if not added & ~term))
        return Concept(self.universe, largest(self._terms[term] for term in terms))


class ClauseUnions(Unions):
    """CNFs: what is left by any number of boxes, which should cover the negatives."""

    negated = True

    def _list(self) -> None:
        """Take each box or leave it, while the later ones can still cover enough."""
        terms = sorted(self._terms, key=lambda term: not term & self.wanted)
        later = [*accumulate(reversed(terms), or_, initial=0)]
        out_of_reach = (self.wanted & ~rest for rest in reversed(later))
        unions = {0}
        try:
            for term, (lost_before, lost) in zip(terms, pairwise(out_of_reach), strict=True):
                self._offer(term, unions)
                if lost != lost_before or term & self.unwanted:
                    judged, tolerate = lost | self.unwanted, self.tolerate
                    unions = {u for u in unions if ((u & judged) ^ lost).bit_count() <= tolerate}
        finally:
            self.found = self._members_among(unions)

    def _offer(self, term: int, unions: set[int]) -> None:
        earlier = list(unions)
        for start in range(0, len(earlier), _BLOCK):
            self.deadline.check()
            check_room(len(unions), self.bits)
            unions.update([u | term for u in earlier[start : start + _BLOCK]])

    def _concept(self, signature: int) -> Concept:
        within = self._terms_within(signature)
        boxes = tuple(self._terms[within[place]] for place in irredundant(within))
        return Concept(self.universe, boxes, True, CLAUSES)
