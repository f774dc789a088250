"""Polynomials in atoms as real arithmetic: each atom is a variable, held by true statements."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations

from conceptlab.symbolic.algebra.algebra import Algebra
from conceptlab.symbolic.algebra.knowledge import NONZERO, Known, Signs
from conceptlab.symbolic.algebra.terms import Atom, Poly, Rational
from conceptlab.symbolic.counter import reals
from conceptlab.symbolic.errors import Undefined, Unsupported
from conceptlab.symbolic.limits import check_time
from conceptlab.symbolic.proof.solver import Answer, has_sign, numeral, solve

_MOST_DEGREE = 40


class Encoding:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.names: dict[tuple[Atom, Rational], str] = {}
        self.assertions: list[str] = []
        self.polys: list[Poly] = []

    @property
    def atoms(self) -> list[Atom]:
        return [atom for atom, power in self.names if power == 1]

    def require(self, poly: Poly, signs: Signs) -> None:
        self.polys.append(poly)
        self.assertions.append(has_sign(self.value(poly), signs))

    def assume_known(self) -> None:
        """Assert all that is known, at the subscripts that have come up."""
        done: set[Known] = set()
        for _ in range(2):
            for item in sorted(self.algebra.known, key=lambda item: len(item.universals)):
                for poly in self.algebra.instances(item, self.polys):
                    if not item.values and Known(poly, item.signs) not in done:
                        done.add(Known(poly, item.signs))
                        self.require(poly, item.signs)

    def solve(self, seconds: float, extra: Iterable[str] = ()) -> Answer:
        assertions = [*self.assertions, *self._congruences(), *extra]
        return solve(list(self.names.values()), assertions, seconds)

    def value(self, poly: Poly) -> str:
        check_time()
        terms = (
            f"(* {numeral(c)} {' '.join(self._power(atom, power) for atom, power in monomial)})"
            for monomial, c in poly
        )
        return f"(+ 0.0 {' '.join(terms)})"

    def _power(self, atom: Atom, power: Rational) -> str:
        if max(abs(power.numerator), power.denominator) > _MOST_DEGREE:
            raise Unsupported("a power is too high for the solver")
        unit = Fraction(1 if power > 0 else -1, power.denominator)
        return " ".join([self._variable(atom, unit)] * abs(power.numerator))

    def _variable(self, atom: Atom, unit: Fraction) -> str:
        """The variable for an atom, a root of it, or the reciprocal of either."""
        if (atom, unit) not in self.names:
            name = self.names[atom, unit] = f"v{len(self.names)}"
            if unit < 0:
                self.assertions.append(f"(= (* {name} {self._variable(atom, -unit)}) 1.0)")
            elif unit < 1:
                whole = f"(* {' '.join([name] * unit.denominator)})"
                self.assertions += [f"(>= {name} 0.0)", f"(= {whole} {self._power(atom, 1)})"]
            else:
                self._describe(atom, name)
        return self.names[atom, unit]

    def _describe(self, atom: Atom, name: str) -> None:
        self.assertions.append(has_sign(name, self.algebra.sign(atom.poly)))
        for item in self.algebra.bounds_of(atom):
            self.require(item.poly, item.signs)
        if atom.values:
            cases = " ".join(f"(= {name} {numeral(value)})" for value in atom.values)
            self.assertions.append(f"(or {cases})")
        if atom.kind in _DEFINITIONS:
            meaning = _DEFINITIONS[atom.kind].format(self.value(atom.args[0]))
            self.assertions.append(f"(= {name} {meaning})")
        if atom.kind == "log":
            self.require(atom.args[0], NONZERO)
        if atom.kind in ("sin", "cos"):
            sine, cosine = (self._power(Atom(kind, *atom.args), 2) for kind in ("sin", "cos"))
            self.assertions.append(f"(= (+ (* {sine}) (* {cosine})) 1.0)")
        if atom.kind in ("exp", "log", "sin", "cos") and not atom.poly.names:
            low, high = map(numeral, reals.bounds(_numerical(atom.poly)))
            self.assertions.append(f"(<= {low} {name} {high})")

    def _congruences(self) -> list[str]:
        """A function has equal values at equal arguments."""
        found = []
        for pair in combinations([atom for atom in self.atoms if atom.kind == "apply"], 2):
            first, second = pair
            differing = [(a, b) for a, b in zip(first.args, second.args, strict=False) if a != b]
            is_scalar = not any(x.atom and x.atom.kind == "array" for ab in differing for x in ab)
            if first.name == second.name and first.args[0] == second.args[0] and is_scalar:
                same = " ".join(f"(= {self.value(a)} {self.value(b)})" for a, b in differing)
                values = " ".join(self._power(atom, 1) for atom in pair)
                found.append(f"(=> (and {same}) (= {values}))")
        return found


_DEFINITIONS = {
    "group": "{0}",
    "abs": "(ite (< {0} 0.0) (- {0}) {0})",
    "sign": "(ite (< {0} 0.0) (- 1.0) (ite (> {0} 0.0) 1.0 0.0))",
    "delta": "(ite (= {0} 0.0) 1.0 0.0)",
}


def _numerical(poly: Poly) -> reals.Real:
    """Rigorous bounds on a polynomial without variables."""
    result: reals.Real = Fraction(0)
    for monomial, c in poly:
        value: reals.Real = Fraction(c)
        for atom, power in monomial:
            if atom.kind not in ("group", "abs", "exp", "log", "sin", "cos"):
                raise Unsupported("a constant could not be bounded")
            inside = _numerical(atom.args[0])
            try:
                inside = reals.function("abs", inside) if atom.kind == "log" else inside
                inside = inside if atom.kind == "group" else reals.function(atom.kind, inside)
                value *= reals.power(inside, Fraction(power))
            except Undefined:
                raise Unsupported("a constant could not be bounded") from None
        result += value
    return result
