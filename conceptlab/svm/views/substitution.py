"""Putting a machine's numbers into a formula of the dual that `derive` states."""

from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from conceptlab.core.errors import LimitError, OptionError
from conceptlab.core.phrases import listed
from conceptlab.learning.rational import fraction
from conceptlab.svm.exact import exact_gram
from conceptlab.svm.views.quantities import Quantities

MOST_ROWS = 50
_ROUNDING = 1e-8


def evaluate(numbers: Quantities, formula: Any) -> Any:
    """A number; or for a relation, whether it holds at every row."""
    import sympy

    formula = formula.sympy() if hasattr(formula, "sympy") else formula
    if not isinstance(formula, sympy.Basic):
        raise OptionError("evaluate takes a formula from dual(..., kernel=True), or from sympy.")
    scalars, families, gram = _values(numbers)
    named = {s: sympy.S(scalars[s.name]) for s in formula.atoms(sympy.Symbol) if s.name in scalars}

    def value(expression: Any, at: dict[Any, int]) -> Any:
        written = expression.xreplace(named).subs(at).doit()
        found = {
            call: sympy.S(gram(*(int(point.indices[0]) - 1 for point in call.args)))
            for call in written.atoms(sympy.Function)
            if str(call.func) == "K"
        }
        for member in (written := written.xreplace(found)).atoms(sympy.Indexed):
            if (name := str(member.base)) in families:
                found[member] = sympy.S(families[name][int(member.indices[0]) - 1])
        if not (number := written.xreplace(found)).is_number:
            raise OptionError(
                f"Only {listed([*scalars, *families])} and K(x[i], x[j]) have values. "
                "Derive the dual with kernel=True."
            )
        return (
            Fraction(number.p, number.q)
            if numbers.is_exact and number.is_Rational
            else float(number)
        )

    if not formula.is_Relational:
        return value(formula, {})
    indices = {i for m in formula.atoms(sympy.Indexed) for i in m.indices} & formula.free_symbols
    places = product(range(1, scalars["N"] + 1), repeat=len(indices))
    gaps = (value(formula.lhs - formula.rhs, dict(zip(indices, at, strict=True))) for at in places)
    doubt = 0 if numbers.is_exact else _ROUNDING
    return all(formula.func(gap if abs(gap) > doubt else 0, 0) for gap in gaps)


def _values(numbers: Quantities) -> tuple[dict[str, Any], dict[str, Any], Any]:
    solution, history, model = numbers.solution, numbers.model.history, numbers.model
    if solution is None or history is None:
        raise OptionError("This model keeps no training rows. Learn it afresh.")
    if len(y := solution.problem.y) > MOST_ROWS:
        raise LimitError(f"evaluate takes up to {MOST_ROWS} rows, not {len(y):,}.")
    space, rows, beta = history.space, solution.problem.rows, solution.box.beta
    points = (space.given if numbers.is_linear else space.points)[rows]
    gram = (exact_gram if numbers.is_exact else lambda k, x: k.block(x, x))(space.kernel, points)
    number: Any = fraction if numbers.is_exact else float
    scalars = {"N": len(y), "C": number(model.C), "epsilon": number(model.epsilon or 0)}
    families = {"y": list(map(number, y)), "alpha": np.abs(beta)}
    if not model.classes:
        families |= {"alpha": np.maximum(-beta, 0), "alpha_hat": np.maximum(beta, 0)}

    def entry(i: int, j: int) -> Any:
        return Fraction(int(gram[i, j].p), int(gram[i, j].q)) if numbers.is_exact else gram[i, j]

    return scalars, families, entry
