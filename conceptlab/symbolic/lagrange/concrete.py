"""Solving a small problem outright: the KKT equations for each choice of active constraints."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from conceptlab.core.errors import ConceptLabError
from conceptlab.symbolic import tree
from conceptlab.symbolic.checker import PROVED, REFUTED, decide
from conceptlab.symbolic.lagrange.problem import Problem
from conceptlab.symbolic.limits import OutOfTime, seconds_left, share_of_time, watching_time
from conceptlab.symbolic.tree import Node
from conceptlab.symbolic.views.plain import plain

MOST_VARIABLES, MOST_INEQUALITIES = 6, 8
_DIGITS, _TOLERANCE = 40, 1e-25
_NO_POINT = (
    "No point satisfies the KKT conditions: the problem is infeasible or has no optimum, or its "
    "constraints are degenerate at the optimum."
)


@dataclass(frozen=True)
class KKTPoint:
    """Exact sympy numbers, by name."""

    variables: dict[str, Any]
    multipliers: dict[str, Any]
    value: Any


@dataclass(frozen=True)
class Solution:
    """`points` are the best KKT points. `is_optimal` is None if that could not be told."""

    points: tuple[KKTPoint, ...]
    others: tuple[KKTPoint, ...]
    is_optimal: bool | None
    reason: str


def is_small(problem: Problem) -> bool:
    named = (*problem.variables, *(constraint.multiplier for constraint in problem.constraints))
    inequalities = sum(not constraint.is_equation for constraint in problem.constraints)
    is_few = len(problem.variables) <= MOST_VARIABLES and inequalities <= MOST_INEQUALITIES
    return problem.is_concrete and is_few and not any(variable.binders for variable in named)


def solve(problem: Problem, is_convex: bool) -> Solution:
    system = _System(problem)
    found: dict[tuple[Any, ...], KKTPoint] = {}
    try:
        with share_of_time(0.4), watching_time():
            for point in system.kkt_points():
                found.setdefault(tuple(point.variables.values()), point)
                if is_convex:
                    break
    except OutOfTime:
        system.is_complete = False
    if not found:
        return Solution(
            (),
            (),
            None,
            _NO_POINT if system.is_complete else "The KKT equations could not be solved.",
        )
    turn = 1 if problem.sense == "minimize" else -1
    ranked = sorted(
        found.values(), key=lambda p: [turn * _real(p.value), *map(_real, p.variables.values())]
    )
    best = tuple(p for p in ranked if abs(_real(p.value - ranked[0].value)) < _TOLERANCE)
    verdict = (
        (True, "The problem is convex, so this is a global optimum.")
        if is_convex
        else _is_global(problem, best[0])
    )
    reason = verdict[1] + " There may be infinitely many." * (not system.is_isolated)
    return Solution(best, tuple(ranked[len(best) :]), verdict[0], reason)


def as_node(number: Any) -> Node | None:
    """A sympy number as a formula, unless it is the root of a polynomial, say."""
    import sympy

    from conceptlab.symbolic.sympy_input import from_sympy

    with suppress(ConceptLabError):
        return from_sympy(sympy.Eq(number, 0, evaluate=False), ()).statements[0].node.args[0]
    return None


def _is_global(problem: Problem, point: KKTPoint) -> tuple[bool | None, str]:
    """Put it to the prover that no feasible point does better."""
    if value := as_node(point.value):
        claim = tree.relation(
            problem.objective, ">=" if problem.sense == "minimize" else "<=", value
        )
        question = problem.theory.question(claim)
        feasible = (problem.theory.question(c.relation).claim for c in problem.constraints)
        question = replace(question, hypotheses=(*question.hypotheses, *feasible))
        outcome = decide(question, min(3.0, seconds_left() / 2))
        if outcome.verdict == PROVED:
            return (
                True,
                "This is a global optimum: it is proved that no feasible point does better.",
            )
        if outcome.verdict == REFUTED:
            return (
                False,
                f"This is not the optimum: {outcome.counterexample} is feasible and does better.",
            )
    return (
        None,
        "This is the best KKT point found; whether it is a global optimum could not be told.",
    )


def _real(number: Any) -> Any:
    """The value to many digits; NaN, which fails every comparison, if it is not a real number."""
    value = number.evalf(_DIGITS, chop=_TOLERANCE)
    return float(value) if value.is_Number and value.is_finite else float("nan")


class _System:
    def __init__(self, problem: Problem) -> None:
        import sympy

        from conceptlab.symbolic.sympy_output import to_sympy

        members = [
            v.member for v in (*problem.variables, *(c.multiplier for c in problem.constraints))
        ]
        symbols = {to_sympy(m, problem.theory): sympy.Symbol(plain(m), real=True) for m in members}

        def written(node: Node) -> Any:
            return to_sympy(node, problem.theory).doit().xreplace(symbols)

        self.is_complete = self.is_isolated = True
        self.variables = list(symbols.values())[: len(problem.variables)]
        self.gaps = {written(c.multiplier.member): written(c.gap) for c in problem.constraints}
        self.signed = [
            written(c.multiplier.member) for c in problem.constraints if not c.is_equation
        ]
        self.objective = written(problem.objective)
        self.gradient = [written(problem.lagrangian).diff(variable) for variable in self.variables]
        self.domain = [
            written(tree.quantifiers(s.node)[1])
            for s in problem.theory.document.of("assume")
            if tree.quantifiers(s.node)[1].name in "<>"
        ]

    def kkt_points(self) -> Iterator[KKTPoint]:
        for count in range(len(self.signed) + 1):
            for active in combinations(self.signed, count):
                idle = {m: 0 * m for m in self.signed if m not in active}
                for values in self._solutions(idle):
                    if point := self._point({**idle, **values}):
                        yield point

    def _solutions(self, idle: dict[Any, Any]) -> Iterator[dict[Any, Any]]:
        import sympy

        unknowns = [*self.variables, *(m for m in self.gaps if m not in idle)]
        equations = [g.xreplace(idle) for g in self.gradient] + [
            self.gaps[m] for m in self.gaps if m not in idle
        ]
        try:
            solutions = sympy.solve(equations, unknowns, dict=True) if any(equations) else [{}]
        except Exception:  # sympy gives up in many ways
            solutions, self.is_complete = [], False
        for solution in solutions:
            loose = [unknown for unknown in unknowns if unknown not in solution]
            self.is_complete &= not loose
            self.is_isolated &= not set(loose) & set(self.variables)
            for choice in map(sympy.Integer, (0, 1, -1) if loose else (0,)):
                at = dict.fromkeys(loose, choice)
                yield {unknown: solution.get(unknown, unknown).xreplace(at) for unknown in unknowns}

    def _point(self, values: dict[Any, Any]) -> KKTPoint | None:
        value = self.objective.xreplace(values)
        zeros = [*self.gradient, *(gap for m, gap in self.gaps.items() if m not in self.signed)]
        positives = [*self.signed, *(self.gaps[m] for m in self.signed)]
        if not (
            all(abs(_real(x)) >= 0 for x in (value, *values.values()))
            and all(abs(_real(x.xreplace(values))) < _TOLERANCE for x in zeros)
            and all(_real(x.xreplace(values)) > -_TOLERANCE for x in positives)
            and all(_real((bound.gts - bound.lts).xreplace(values)) > 0 for bound in self.domain)
        ):
            return None
        named = [
            {s.name: values[s].simplify() for s in group} for group in (self.variables, self.gaps)
        ]
        return KKTPoint(named[0], named[1], value.simplify())
