"""The KKT points of a problem with numbers only, from each choice of active constraints."""

from collections.abc import Iterator
from itertools import combinations
from math import isfinite, nan
from typing import Any

import sympy

from conceptlab.symbolic.lagrange.concrete import KKTPoint
from conceptlab.symbolic.lagrange.problem import Problem
from conceptlab.symbolic.sympy_output import to_sympy
from conceptlab.symbolic.tree import Node, quantifiers
from conceptlab.symbolic.views.plain import plain

_DIGITS = 60
Values = dict[Any, Any]


def real(number: Any) -> float:
    """0 if it is 0 to many digits; NaN, which fails every comparison, if it is not real."""
    value = number.evalf(_DIGITS, chop=True)
    return float(value) if value.is_Number and value.is_finite and isfinite(value) else nan


class System:
    def __init__(self, problem: Problem) -> None:
        theory, members = problem.theory, [unknown.member for unknown in problem.unknowns]
        symbols = {to_sympy(m, theory): sympy.Symbol(plain(m), real=True) for m in members}

        def written(node: Node) -> Any:
            return to_sympy(node, theory).doit().xreplace(symbols)

        constraints = {written(c.multiplier.member): c for c in problem.constraints}
        assumed = (quantifiers(statement.node)[1] for statement in theory.document.of("assume"))
        self.is_complete = self.is_isolated = True
        self.variables = list(symbols.values())[: len(problem.variables)]
        self.gaps = {multiplier: written(c.gap) for multiplier, c in constraints.items()}
        self.signed = [multiplier for multiplier, c in constraints.items() if not c.is_equation]
        self.objective = written(problem.objective)
        self.gradient = [written(problem.lagrangian).diff(variable) for variable in self.variables]
        bounds = (written(node) for node in assumed if problem.has_variable(node))
        self.domain = [
            bound.gts - bound.lts for bound in bounds if bound.free_symbols <= {*self.variables}
        ]

    def kkt_points(self) -> Iterator[KKTPoint]:
        for count in range(len(self.signed) + 1):
            for active in combinations(self.signed, count):
                idle = {m: sympy.S.Zero for m in self.signed if m not in active}
                candidates = ({**idle, **values} for values in self._solutions(idle))
                yield from (self._point(values) for values in candidates if self._is_kkt(values))

    def _solutions(self, idle: Values) -> Iterator[Values]:
        active = [multiplier for multiplier in self.gaps if multiplier not in idle]
        unknowns = [*self.variables, *active]
        equations = [*(g.xreplace(idle) for g in self.gradient), *(self.gaps[m] for m in active)]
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

    def _is_kkt(self, values: Values) -> bool:
        def at(formulas: list[Any]) -> list[float]:
            return [real(formula.xreplace(values)) for formula in formulas]

        zeros = [*self.gradient, *(gap for m, gap in self.gaps.items() if m not in self.signed)]
        return (
            all(map(isfinite, at([self.objective, *values])))
            and all(x == 0 for x in at(zeros))
            and all(x >= 0 for x in at([*self.signed, *(self.gaps[m] for m in self.signed)]))
            and all(x > 0 for x in at(self.domain))
        )

    def _point(self, values: Values) -> KKTPoint:
        variables, multipliers = (
            {symbol.name: values[symbol].simplify() for symbol in group}
            for group in (self.variables, self.gaps)
        )
        return KKTPoint(variables, multipliers, self.objective.xreplace(values).simplify())
