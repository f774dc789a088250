"""Stationarity, solved for the primal variables, and what is then left of the Lagrangian."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

from conceptlab.symbolic.algebra.factors import cleared, content
from conceptlab.symbolic.algebra.knowledge import NONZERO, new_index
from conceptlab.symbolic.algebra.terms import ZERO, Poly
from conceptlab.symbolic.lagrange.workspace import Row, Workspace
from conceptlab.symbolic.proof.equations import substituted
from conceptlab.symbolic.views.plain import plain


@dataclass
class Elimination:
    """Each gradient ends as a solution, a constraint on the multipliers, or unsolved."""

    space: Workspace
    gradients: list[Row]
    solutions: list[Row] = field(default_factory=list)  # each may use the later ones
    constraints: list[Row] = field(default_factory=list)
    unsolved: list[Row] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)

    def has_primal(self, poly: Poly) -> bool:
        return any(self.space.occurs(row, poly) for row in self.gradients)

    @property
    def linear(self) -> list[Row]:
        """The variables that the Lagrangian is linear in, with coefficients that must vanish."""
        return [row for row in self.gradients if not self.has_primal(row.poly)]

    def run(self) -> "Elimination":
        waiting = sorted(self.gradients, key=self._difficulty)
        while True:
            self.constraints += [r for r in waiting if r.poly and not self.has_primal(r.poly)]
            waiting = [row for row in waiting if self.has_primal(row.poly)]
            found = next(((row, s) for row in waiting if (s := self._solve_for_any(row))), None)
            if found is None:
                self.unsolved = waiting
                return self
            self.solutions.append(found[1])
            others = (row for row in waiting if row is not found[0])
            waiting = [replace(row, poly=self.space.put(row.poly, found[1])) for row in others]

    def _difficulty(self, row: Row) -> tuple[bool, int]:
        others = (other for other in self.gradients if other is not row)
        is_coupled = any(self.space.occurs(other, row.poly) for other in others)
        return is_coupled, is_coupled * self.space.problem.theory.document.rank(row.atom.name)

    def _solve_for_any(self, row: Row) -> Row | None:
        scalars = [other for other in self.gradients if not other.indices and not row.indices]
        for unknown in (row, *scalars):
            equation = replace(unknown, poly=row.poly)
            value = self._by_division(equation) or self._by_inverse(equation)
            if value is not None:
                return replace(unknown, poly=value[0])
        return None

    def _by_division(self, row: Row) -> tuple[Poly] | None:
        """Solve a v + b = 0, a/v + b = 0 or a log(v) + b = 0."""
        algebra = self.space.algebra
        logarithm = algebra.log(row.atom.poly).atoms[0]
        for poly, atom in (
            (row.poly, row.atom),
            (cleared(row.poly)[0], row.atom),
            (row.poly, logarithm),
        ):
            parts = poly.split(atom)
            if parts and not self.has_primal(parts[0]) and not self.space.occurs(row, parts[1]):
                slope = self._simplified(parts[0])
                if not slope:
                    return None
                if not algebra.sign(slope) <= NONZERO:
                    size = self.space.readback().scalar(slope.scaled(1 / content(slope)))
                    self.conditions.append(f"{plain(size)} != 0")
                value = -parts[1] * algebra.power(slope, -1)
                return (algebra.exp(value) if atom == logarithm else value,)
        return None

    def _simplified(self, poly: Poly) -> Poly:
        """Use a constraint such as sum(alpha) = 1, if that leaves fewer multipliers."""
        for row in self.constraints:
            for atom in (atom for atom in poly.atoms if atom in row.poly.atoms):
                simpler = substituted(self.space.algebra, poly, row.known(), atom)
                poly = simpler if len(simpler.inside) < len(poly.inside) else poly
        return poly

    def _by_inverse(self, row: Row) -> tuple[Poly] | None:
        """Solve M v + r = 0 for a vector v."""
        space, algebra = self.space, self.space.algebra
        if space.problem.theory.document.rank(row.atom.name) != 1 or row.variable.binders:
            return None
        parts = space.by_degree(row.poly, [row])
        if not parts or max(parts) != 1:
            return None
        own = row.indices[-1]
        other = new_index(*own.args)
        scale = 1 / abs(content(parts[1])) * (1 if max(parts[1].terms.values()) > 0 else -1)
        entry = space.put(parts[1], replace(row, poly=algebra.delta(own.poly - other.poly)))
        if self.has_primal(entry):
            return None
        matrix = algebra.binder("array", entry.scaled(scale), [own, other])
        self.conditions.append(f"{plain(space.readback().array(matrix))} is invertible")
        inverse = algebra.of_matrix("inverse", matrix, [own.poly, other.poly])
        rest = algebra.rename(parts.get(0, ZERO), {own: other.poly})
        return (algebra.sum(inverse * rest, other).scaled(-scale),)

    def value(self) -> Poly:
        """The Lagrangian at a stationary point, which no variable left unsolved can change."""
        space, lagrangian = self.space, self.space.lagrangian
        parts = space.by_degree(lagrangian, self.gradients)
        if parts and max(parts) == 2:
            # At a stationary point the quadratic part is minus half the linear part (Euler).
            lagrangian = parts.get(0, ZERO) + parts.get(1, ZERO).scaled(Fraction(1, 2))
        return space.without(space.put(lagrangian, *self.solutions), self.gradients)
