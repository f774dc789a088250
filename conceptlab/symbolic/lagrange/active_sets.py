"""The KKT points of a problem with numbers only, from each choice of active constraints."""

from collections.abc import Iterator
from itertools import combinations
from math import isfinite, nan
from typing import Any

import sympy

from conceptlab.symbolic.lagrange.concrete import KKTPoint
from conceptlab.symbolic.lagrange.guards import domain_of
from conceptlab.symbolic.lagrange.problem import Problem
from conceptlab.symbolic.sympy_output import to_sympy
from conceptlab.symbolic.tree import Node
from conceptlab.symbolic.views.plain import plain

_DIGITS = 60
_OBEYS = {">": lambda x: x > 0, ">=": lambda x: x >= 0, "!=": lambda x: abs(x) > 0}
Values = dict[Any, Any]


def real(number: Any) -> Any:
    """The value to many digits, however small; NaN, which fails every comparison, if not real.

    Rounding leaves something of a 0, but not the same thing at two precisions.
    """
    if number.is_Rational:
        return number
    sizes = (len(str(n.p * n.q)) for n in number.atoms(sympy.Rational))
    digits = _DIGITS + 4 * sum(sizes)
    rough, fine = (number.evalf(n).as_real_imag() for n in (digits, 2 * digits))
    if not all(part.is_Number and part.is_finite for part in (*rough, *fine)):
        return nan
    value, imaginary = (
        b if abs(a - b) < abs(b) / 1000 else 0 for a, b in zip(rough, fine, strict=True)
    )
    return nan if imaginary else value


class System:
    def __init__(self, problem: Problem) -> None:
        theory, members = problem.theory, [unknown.member for unknown in problem.unknowns]
        symbols = {to_sympy(m, theory): sympy.Symbol(plain(m), real=True) for m in members}

        def written(node: Node) -> Any:
            return to_sympy(node, theory).doit().xreplace(symbols)

        constraints = {written(c.multiplier.member): c for c in problem.constraints}
        self.variables = list(symbols.values())[: len(problem.variables)]
        self.gaps = {multiplier: written(c.gap) for multiplier, c in constraints.items()}
        self.signed = [multiplier for multiplier, c in constraints.items() if not c.is_equation]
        self.objective = written(problem.objective)
        self.gradient = [written(problem.lagrangian).diff(variable) for variable in self.variables]
        self.domain = [(written(gap), sign) for gap, sign in domain_of(problem)]
        self.is_complete = all(gap.free_symbols <= {*self.variables} for gap, _ in self.domain)
        self.is_isolated = True

    def kkt_points(self) -> Iterator[KKTPoint]:
        for count in range(len(self.signed) + 1):
            for active in combinations(self.signed, count):
                idle = {m: sympy.S.Zero for m in self.signed if m not in active}
                for values, is_isolated in self._solutions(idle):
                    if self._is_kkt(idle | values):
                        self.is_isolated &= is_isolated
                        yield self._point(idle | values)

    def _solutions(self, idle: Values) -> Iterator[tuple[Values, bool]]:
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
            for choice in map(sympy.Integer, (0, 1, -1) if loose else (0,)):
                at = dict.fromkeys(loose, choice)
                values = {x: solution.get(x, x).xreplace(at) for x in unknowns}
                yield values, set(loose).isdisjoint(self.variables)

    def _is_kkt(self, values: Values) -> bool:
        def at(formulas: list[Any]) -> list[Any]:
            return [real(formula.xreplace(values)) for formula in formulas]

        zeros = [*self.gradient, *(gap for m, gap in self.gaps.items() if m not in self.signed)]
        return (
            all(map(isfinite, at([self.objective, *values])))
            and all(x == 0 for x in at(zeros))
            and all(x >= 0 for x in at([*self.signed, *(self.gaps[m] for m in self.signed)]))
            and all(_OBEYS[sign](*at([gap])) for gap, sign in self.domain)
        )

    def _point(self, values: Values) -> KKTPoint:
        variables, multipliers = (
            {symbol.name: values[symbol].simplify() for symbol in group}
            for group in (self.variables, self.gaps)
        )
        return KKTPoint(variables, multipliers, self.objective.xreplace(values).simplify())
