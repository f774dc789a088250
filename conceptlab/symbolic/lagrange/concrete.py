"""Solving a small problem outright, and saying whether the best KKT point is the optimum."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from conceptlab.core.errors import ConceptLabError
from conceptlab.symbolic import tree
from conceptlab.symbolic.checker import PROVED, REFUTED, decide
from conceptlab.symbolic.lagrange.problem import Problem
from conceptlab.symbolic.limits import OutOfTime, seconds_left, share_of_time, watching_time
from conceptlab.symbolic.tree import Node

MOST_VARIABLES, MOST_INEQUALITIES = 6, 8
_MOST_SECONDS = 3.0
_CONVEX = "The problem is convex, so this is a global optimum."
_GLOBAL = "This is a global optimum: it is proved that no feasible point does better."
_UNKNOWN = "This is the best KKT point found; whether it is a global optimum could not be told."
_UNSOLVED = "The KKT equations could not be solved."
_NO_POINT = (
    "No point satisfies the KKT conditions: the problem is infeasible or has no optimum, or its "
    "optimum is at the edge of its domain or where the constraints are degenerate."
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
    inequalities = sum(not constraint.is_equation for constraint in problem.constraints)
    is_few = len(problem.variables) <= MOST_VARIABLES and inequalities <= MOST_INEQUALITIES
    return problem.is_concrete and is_few and not any(u.binders for u in problem.unknowns)


def solve(problem: Problem, is_convex: bool) -> Solution:
    from conceptlab.symbolic.lagrange.active_sets import System, real

    found: dict[tuple[Any, ...], KKTPoint] = {}
    is_complete, is_isolated = False, True
    with suppress(OutOfTime), share_of_time(0.4), watching_time():
        system = System(problem)
        for point in islice(system.kkt_points(), 1 if is_convex else None):
            found.setdefault(tuple(point.variables.values()), point)
        is_complete, is_isolated = system.is_complete, system.is_isolated
    if not found:
        return Solution((), (), None, _NO_POINT if is_complete else _UNSOLVED)
    turn = 1 if problem.sense == "minimize" else -1
    ranked = sorted(
        found.values(), key=lambda p: [turn * real(p.value), *map(real, p.variables.values())]
    )
    best = tuple(point for point in ranked if real(point.value - ranked[0].value) == 0)
    is_optimal, reason = (True, _CONVEX) if is_convex else _is_global(problem, best[0])
    reason += "" if is_isolated else " There may be infinitely many."
    return Solution(best, tuple(ranked[len(best) :]), is_optimal, reason)


def as_node(number: Any) -> Node | None:
    """A sympy number as a formula, unless it is the root of a polynomial, say."""
    from conceptlab.symbolic.sympy_input import Reader

    with suppress(ConceptLabError):
        return Reader().read(number)
    return None


def _is_global(problem: Problem, point: KKTPoint) -> tuple[bool | None, str]:
    """Put it to the prover that no feasible point does better."""
    value, theory = as_node(point.value), problem.theory
    if value is None:
        return None, _UNKNOWN
    sign = ">=" if problem.sense == "minimize" else "<="
    question = theory.question(tree.relation(problem.objective, sign, value))
    feasible = (theory.question(c.relation).claim for c in problem.constraints)
    question = replace(question, hypotheses=(*question.hypotheses, *feasible))
    outcome = decide(question, min(_MOST_SECONDS, seconds_left() / 2))
    if outcome.verdict == REFUTED:
        return False, f"This is not the optimum: {outcome.counterexample} does better."
    return (True, _GLOBAL) if outcome.verdict == PROVED else (None, _UNKNOWN)
