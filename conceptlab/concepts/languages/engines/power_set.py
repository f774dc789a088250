"""The unbiased language: every set of instances (Mitchell, 2.7.2)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property
from itertools import product

import numpy as np

from conceptlab.concepts.languages.cells.concept import INSTANCES, Concept
from conceptlab.concepts.languages.cells.rows import Counts, Rows, check_room
from conceptlab.concepts.languages.cells.universe import Point, Universe, corner
from conceptlab.concepts.languages.engines.engine import BuiltIn
from conceptlab.concepts.languages.search.census import Census, Reach, Tally
from conceptlab.core.budget import Bounds, Deadline
from conceptlab.core.table import ABSENT, Codes, Flags
from conceptlab.show.document import count_text

_CHECKED_EVERY, _LONGEST_EXPONENT = 256, 10**15


def _set_of(universe: Universe, points: Iterable[Point], negated: bool = False) -> Concept:
    return Concept(universe, tuple(map(universe.box, points)), negated, INSTANCES)


def _in_time(points: Iterable[Point], universe: Universe, deadline: Deadline) -> Iterator[Point]:
    bits = sum(universe.sizes) // 2
    for count, point in enumerate(points):
        if not count % _CHECKED_EVERY:
            deadline.check()
            check_room(count, bits)
        yield point


class PowerSet(BuiltIn):
    reads_gaps, is_unbiased = False, True

    def most_specific(self) -> Iterable[Concept]:
        return [_set_of(self.universe, ())]

    def most_general(self) -> Iterable[Concept]:
        return [_set_of(self.universe, (), negated=True)]

    def generalise(self, h: Concept, x: Point) -> Iterable[Concept]:
        return [_set_of(self.universe, [*map(corner, h.boxes), x], h.negated)]

    specialise = generalise  # S lists the points that it covers, and G those that it does not

    def covered(self, h: Concept, codes: Codes) -> Flags:
        if h.form != INSTANCES:
            return h.covered(codes)
        points = set(map(corner, h.boxes))
        return np.array([(tuple(x) in points) != h.negated for x in codes.T.tolist()], np.bool_)

    def wrong(self, h: Concept, rows: Rows) -> Flags:
        return np.asarray(self.covered(h, rows.codes) != rows.labels)

    def fit(self, rows: Rows, tolerate: int, deadline: Deadline) -> Concept | None:
        errors = rows.errors_by_point
        if sum(map(min, errors.values())) > tolerate:
            return None
        points = (point for point, (p, n) in errors.items() if p < n)
        return _set_of(self.universe, _in_time(points, self.universe, deadline))

    def boundary(self, rows: Rows, rising: bool, deadline: Deadline) -> Iterator[Concept]:
        errors = rows.errors_by_point
        if not any(map(min, errors.values())):
            points = (point for point, counts in errors.items() if counts[rising])
            yield _set_of(self.universe, _in_time(points, self.universe, deadline), not rising)

    def census(self, rows: Rows, tolerate: int, deadline: Deadline) -> Census:
        return Subsets(rows, tolerate)

    def reach(self, rows: Rows, codes: Codes, deadline: Deadline) -> Reach | None:
        if (codes == ABSENT).any():
            return None
        errors = rows.errors_by_point
        costs = np.array([errors.get(tuple(x), (0, 0)) for x in codes.T.tolist()]).reshape(-1, 2)
        return costs[:, 0] == 0, costs[:, 1] == 0

    def shortest(self, rows: Rows, deadline: Deadline) -> Iterator[Concept]:
        for rising in (True, False):
            yield from self.boundary(rows, rising, deadline)


class Subsets(Census):
    """Each point is labelled freely, so the count is a coefficient sum of a product."""

    is_power = True

    def __init__(self, rows: Rows, tolerate: int) -> None:
        self.universe, self.tolerate = rows.universe, min(tolerate, len(rows))
        self.errors = rows.errors_by_point
        self.unseen = self.universe.count - len(self.errors)
        ways = self._ways(())
        if self.universe.is_small or not ways:
            self.size = Bounds.exactly(ways and ways << self.unseen)
        is_short = self.unseen < _LONGEST_EXPONENT
        power = f"2^{self.unseen:,}" if is_short else f"2^(about {Decimal(self.unseen):.5e})"
        self.size_words = f"{count_text(ways)} × {power}" if ways > 1 else power

    @cached_property
    def _kinds(self) -> Counter[Counts]:
        return Counter(self.errors.values())

    def _ways(self, fixed: Sequence[Counts], positive: bool = True) -> int:
        """Labellings of the seen points, when some of them have their label already."""
        free = self._kinds - Counter(fixed)
        spare = self.tolerate - sum(counts[not positive] for counts in fixed)
        spare -= sum(min(counts) * times for counts, times in free.items())
        if spare < 0:
            return 0
        ways = np.zeros(spare + 1, object)
        ways[0] = 1
        for (a, b), times in free.items():
            for _ in range(times if (extra := abs(a - b)) <= spare else 0):
                ways[extra:] = ways[extra:] + ways[: spare + 1 - extra]
        return int(ways.sum())

    def tallies(self, codes: Codes) -> Sequence[Tally]:
        ways, size = cache(self._ways), self._ways(()) << self.unseen

        def all_labelled(points: list[Point], positive: bool) -> int:
            seen = tuple(sorted(self.errors[point] for point in points if point in self.errors))
            return ways(seen, positive) << self.unseen - (len(points) - len(seen))

        fillings = (list(self.universe.fillings(tuple(x))) for x in codes.T.tolist())
        return [(all_labelled(f, True), size - all_labelled(f, False)) for f in fillings]

    def members(self, deadline: Deadline) -> Iterator[Concept]:
        if self.size is None:
            return
        points = map(tuple, self.universe.codes.T.tolist())
        unseen = [point for point in points if point not in self.errors]
        for chosen in self._labellings():
            for flags in product((False, True), repeat=len(unseen)):
                extra = (point for point, flag in zip(unseen, flags, strict=True) if flag)
                yield _set_of(self.universe, [*chosen, *extra])

    def _labellings(self) -> Iterator[list[Point]]:
        """The seen points to call positive: the best choice, and then its affordable flips."""
        best = {point for point, (p, n) in self.errors.items() if p < n}
        flips = [(point, abs(p - n)) for point, (p, n) in self.errors.items()]
        stack = [(0, frozenset[Point](), self.tolerate - sum(map(min, self.errors.values())))]
        while stack and stack[-1][2] >= 0:
            start, flipped, spare = stack.pop()
            yield sorted(best ^ flipped)
            later = enumerate(flips[start:], start + 1)
            stack += [(n, flipped | {p}, spare - cost) for n, (p, cost) in later if cost <= spare]
