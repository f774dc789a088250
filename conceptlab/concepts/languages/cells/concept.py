"""The hypotheses of the built-in languages: unions of boxes, and their complements."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import starmap
from operator import ge
from typing import Any

import numpy as np

from conceptlab.concepts.bits import bits_of, union
from conceptlab.concepts.hypothesis import Instance
from conceptlab.concepts.languages.cells.aligning import carried, common
from conceptlab.concepts.languages.cells.locating import point_of
from conceptlab.concepts.languages.cells.scales import Scale
from conceptlab.concepts.languages.cells.universe import (
    Box,
    Point,
    Universe,
    corner,
    holds,
    outside,
    overlap,
)
from conceptlab.concepts.wording import Compound
from conceptlab.core.budget import Deadline
from conceptlab.core.table import ABSENT, Codes, Flags

CONJUNCTION, TERMS, CLAUSES, INSTANCES = "conjunction", "terms", "clauses", "instances"


@lru_cache(maxsize=4096)
def _phrase(scale: Scale, mask: int) -> str:
    return scale.phrase(mask)


@dataclass(frozen=True, eq=False, repr=False)
class Concept(Compound):
    """The points in some box or, if `negated`, in none. `form` says how to write it.

    `g >= h` says that g covers all that h does. `==` compares them as they are written.
    """

    universe: Universe
    boxes: tuple[Box, ...]
    negated: bool = False
    form: str = TERMS

    def covers(self, instance: Instance) -> bool:
        """Whether the instance is covered, however its gaps are filled."""
        return self.labels(point_of(self.universe, instance, self.form == CONJUNCTION)) == {True}

    def labels(self, point: Point) -> set[bool]:
        """The labels of the point's fillings."""
        if any(map(ge, point, self.universe.sizes)):
            cells = np.array([point]).T
            return {bool(self.covered(cells, gaps_meet)[0]) for gaps_meet in (False, True)}
        if ABSENT not in point:
            return {any(holds(box, point) for box in self.boxes) != self.negated}
        box = Concept(self.universe, (self.universe.box(point),))
        return {label for label, h in ((False, self), (True, ~self)) if box.beyond(h) is not None}

    def covered(self, codes: Codes, gaps: Flags | bool = False) -> Flags:
        inside = np.zeros(codes.shape[1], np.bool_)
        for box in self.boxes:
            inside |= self.universe.inside(box, codes, gaps)
        return inside ^ self.negated

    @cached_property
    def extension(self) -> int:
        inside = union(map(self.universe.extension, self.boxes))
        return inside ^ ((1 << self.universe.count) - 1) if self.negated else inside

    def __invert__(self) -> "Concept":
        return replace(self, negated=not self.negated)

    def beyond(self, other: "Concept", deadline: Deadline | None = None) -> Point | None:
        """A point that this covers and the other does not, if there is one."""
        return next(map(corner, self.minus(other, deadline)), None)

    def minus(self, other: "Concept", deadline: Deadline | None = None) -> Iterator[Box]:
        whole = (self.universe.whole,)
        avoided = (*(self.boxes if self.negated else ()), *(() if other.negated else other.boxes))
        for mine in whole if self.negated else self.boxes:
            for theirs in other.boxes if other.negated else whole:
                if box := overlap(mine, theirs):
                    yield from outside(box, avoided, deadline)

    def includes(self, other: "Concept", deadline: Deadline | None = None) -> bool:
        if self.universe.is_small:
            return not other.extension & ~self.extension
        return other.beyond(self, deadline) is None

    def __ge__(self, other: "Concept") -> bool:
        if not isinstance(other, Concept):
            return NotImplemented
        if other.universe is self.universe:
            return self.includes(other)
        universe = common(self.universe, other.universe)
        return self._over(universe).includes(other._over(universe))

    def _over(self, universe: Universe) -> "Concept":
        boxes = tuple(carried(box, self.universe, universe) for box in self.boxes)
        return replace(self, universe=universe, boxes=boxes)

    @cached_property
    def _wording(self) -> tuple[bool, tuple[tuple[str, ...], ...]]:
        """Masks will not do, as they mean other values in another table."""
        constraints = map(self.universe.constraints, self.boxes)
        return self.negated, tuple(tuple(starmap(_phrase, pairs)) for pairs in constraints)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Concept) and self._wording == other._wording

    def __hash__(self) -> int:
        return hash(self._wording)

    def __gt__(self, other: "Concept") -> bool:
        return self >= other and not other >= self

    def _tests(self, box: Box) -> list[tuple[Scale, int]]:
        """A term's constraints, or the alternatives of the clause that excludes the box."""
        pairs = self.universe.constraints(box)
        if self.form != CLAUSES:
            return pairs
        return [(scale, 1 << cell) for scale, mask in pairs for cell in bits_of(scale.full ^ mask)]

    @property
    def length(self) -> int:
        """How many tests it is written with."""
        return sum(len(self._tests(box)) for box in self.boxes)

    @property
    def constraints(self) -> Any:
        if self.form == CLAUSES:
            return [[{s.name: s.data(mask)} for s, mask in self._tests(b)] for b in self.boxes]
        terms = [{s.name: s.data(mask) for s, mask in self._tests(b)} for b in self.boxes]
        if self.form == INSTANCES or self.negated:
            return {"all_but" if self.negated else "only": terms}
        return terms if self.form == TERMS else next(iter(terms), None)

    def parts(self, most: int | None = None) -> list[str]:
        is_cnf = self.form == CLAUSES
        if not self.boxes or self.universe.whole in self.boxes:
            return ["everything" if bool(self.boxes) != self.negated else "nothing"]
        inner, outer = (" or ", "and ") if is_cnf else (" and ", "or ")
        outer, first = ("and not ", "not ") if self.negated and not is_cnf else (outer, "")
        parts: list[str] = []
        for box in self.boxes[:most]:
            tests = [scale.phrase(mask) for scale, mask in self._tests(box)]
            is_bracketed = first or (len(tests) > 1 and len(self.boxes) > 1)
            text = f"({inner.join(tests)})" if is_bracketed else inner.join(tests)
            parts.append((outer if parts else first) + text)
        more = len(self.boxes) - len(parts)
        return [*parts, f"{outer}... {more:,} more"] if more else parts

    def __repr__(self) -> str:
        return " ".join(self.parts())
