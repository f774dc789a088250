"""The search for a proof: settle a goal directly, or else try each way to reduce it."""

from contextlib import suppress
from dataclasses import dataclass, field

from conceptlab.symbolic.algebra.algebra import Algebra
from conceptlab.symbolic.algebra.factors import cleared
from conceptlab.symbolic.algebra.knowledge import IS_ZERO, Signs
from conceptlab.symbolic.algebra.terms import Poly
from conceptlab.symbolic.errors import Undefined, Unsupported
from conceptlab.symbolic.proof.equations import in_span
from conceptlab.symbolic.proof.inequalities import follows
from conceptlab.symbolic.proof.reductions import REDUCTIONS, Case, by_subjects

_DEPTH = 6


def prove(algebra: Algebra, goal: Poly, allowed: Signs, with_solver: bool) -> list[str] | None:
    """The methods of a proof that the goal has an allowed sign, if one is found."""
    methods = _Search(allowed, with_solver).prove(algebra, goal, _DEPTH)
    return list(dict.fromkeys(methods)) if methods else None


@dataclass
class _Search:
    allowed: Signs
    with_solver: bool
    tried: set[tuple[Poly, int]] = field(default_factory=set)

    def prove(self, algebra: Algebra, goal: Poly, depth: int) -> list[str] | None:
        if method := self._directly(algebra, goal):
            return [method]
        for reduction in REDUCTIONS if depth else ():
            with suppress(Unsupported, Undefined):
                for method, cases in reduction(algebra, goal, self.allowed):
                    if (methods := self._each(cases, depth - 1)) is not None:
                        return [method, *methods]
        return None

    def _each(self, cases: list[Case], depth: int) -> list[str] | None:
        methods = []
        for algebra, goal in cases:
            key = (goal, hash(tuple(algebra.known)))
            if key in self.tried:
                return None
            self.tried.add(key)
            if (found := self.prove(algebra, goal, depth)) is None:
                return None
            self.tried.remove(key)
            methods += found
        return methods

    def _directly(self, algebra: Algebra, goal: Poly) -> str:
        with suppress(Unsupported, Undefined):
            top = cleared(goal)[0]
            if not top:
                return "normal form" if 0 in self.allowed else ""
            if (signs := algebra.sign(goal)) <= self.allowed:
                return "multiples of the equations" if signs == IS_ZERO else "signs of the terms"
            if self.with_solver and follows(algebra, goal, self.allowed):
                return "real arithmetic"
            # Combining equations is slow: substitute first, and ask the solver about an inequality.
            is_due = 0 in self.allowed and self.with_solver == (self.allowed != IS_ZERO)
            if is_due and not any(by_subjects(algebra, goal, IS_ZERO)) and in_span(algebra, top):
                return "multiples of the equations"
        return ""
