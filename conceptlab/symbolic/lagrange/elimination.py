"""Stationarity, solved for the primal variables, and what is then left of the Lagrangian."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import starmap

from conceptlab.symbolic import tree
from conceptlab.symbolic.algebra.factors import cleared, content, divided, factorise, ungrouped
from conceptlab.symbolic.algebra.knowledge import NONZERO, Signs, new_index
from conceptlab.symbolic.algebra.terms import ZERO, Poly, term, total
from conceptlab.symbolic.lagrange.domain import Restriction, restrictions
from conceptlab.symbolic.lagrange.workspace import Row, Workspace
from conceptlab.symbolic.proof.equations import substituted
from conceptlab.symbolic.tree import Node


@dataclass
class Elimination:
    """Each gradient ends as a solution, a constraint on the multipliers, or unsolved."""

    space: Workspace
    gradients: list[Row]
    solutions: list[Row] = field(default_factory=list)  # each may use the later ones
    constraints: list[Row] = field(default_factory=list)
    unsolved: list[Row] = field(default_factory=list)
    restricted: list[Restriction] = field(default_factory=list)
    invertible: list[Node] = field(default_factory=list)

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

    def _difficulty(self, row: Row) -> tuple[int, ...]:
        """Of variables that depend on each other, the books solve first for a simple scalar."""
        if not any(
            self.space.occurs(other, row.poly) for other in self.gradients if other is not row
        ):
            return ()
        return self.space.problem.theory.document.rank(row.atom.name), len(row.poly.key)

    def _solve_for_any(self, row: Row) -> Row | None:
        scalars = [other for other in self.gradients if not other.indices and not row.indices]
        for unknown in (row, *scalars):
            equation = replace(unknown, poly=row.poly)
            if solution := self._by_division(equation) or self._by_inverse(equation):
                return solution
        return None

    def _by_division(self, row: Row) -> Row | None:
        """Solve a v + b = 0, a/v + b = 0 or a log(v) + b = 0."""
        algebra, own = self.space.algebra, row.atom
        logarithm = algebra.log(own.poly).atoms[0]
        for poly, atom in ((row.poly, own), (cleared(row.poly)[0], own), (row.poly, logarithm)):
            parts = poly.split(atom)
            if parts and not self.has_primal(parts[0]) and not self.space.occurs(row, parts[1]):
                slope = self._simplified(parts[0])
                if not slope or self._is_eigenproblem(slope, parts[1]):
                    return None
                for factor, _ in (f for f in factorise(slope)[1] if f[1] > 0):
                    self._require(replace(row, poly=ungrouped(factor)), NONZERO)
                whole, rest = divided(-parts[1], slope)
                value = whole + rest * algebra.power(slope, -1)
                return replace(row, poly=algebra.exp(value) if atom == logarithm else value)
        return None

    def _is_eigenproblem(self, slope: Poly, rest: Poly) -> bool:
        """In (S - lambda I) v = 0, the solution v = 0 is the one that nobody is after."""
        return not rest and bool(slope.names & self.space.problem.multiplier_names)

    def stay_in_domain(self) -> None:
        """Restrict the multipliers so that the solutions are points of the problem's domain."""
        for row, signs in restrictions(self.space, self.gradients, self.solutions):
            self.restricted = [
                (r, s) for r, s in self.restricted if (r.poly, s) != (row.poly, NONZERO)
            ]
            self._require(row, signs)

    def _require(self, row: Row, signs: Signs) -> None:
        if not self.space.algebra.sign(row.poly) <= signs:
            self.restricted.append((row, signs))

    @property
    def conditions(self) -> list[Node]:
        """What the solutions take for granted, of the data or of the multipliers."""
        return list(
            dict.fromkeys([*self.invertible, *starmap(self.space.condition, self.restricted)])
        )

    def _simplified(self, poly: Poly) -> Poly:
        """Use a constraint such as sum(alpha) = 1, if that leaves fewer multipliers."""
        for row in self.constraints:
            for atom in (atom for atom in poly.atoms if atom in row.poly.atoms):
                simpler = substituted(self.space.algebra, poly, row.known(), atom)
                poly = simpler if len(simpler.inside) < len(poly.inside) else poly
        return poly

    def _by_inverse(self, row: Row) -> Row | None:
        """Solve M v + r = 0 for a vector v."""
        space, algebra = self.space, self.space.algebra
        is_vector = space.problem.theory.document.rank(row.atom.name) == 1
        parts = space.by_degree(row.poly, [row]) if is_vector and not row.variable.binders else None
        if not parts or max(parts) != 1:
            return None
        own, rest = row.indices[-1], parts.get(0, ZERO)
        other = new_index(*own.args)
        entry = space.put(parts[1], replace(row, poly=algebra.delta(own.poly - other.poly)))
        if self.has_primal(entry) or self._is_eigenproblem(entry, rest):
            return None
        scale = 1 / abs(content(entry)) * (1 if max(entry.terms.values()) > 0 else -1)
        matrix = algebra.binder("array", entry.scaled(scale), [own, other])
        shown = space.readback().array(matrix)
        if not space.problem.theory.document.is_(shown.name, "definite"):
            self.invertible.append(tree.relation(tree.call("det", shown), "!=", tree.ZERO))
        inverse = algebra.of_matrix("inverse", matrix, [own.poly, other.poly])
        value = algebra.sum(inverse * algebra.rename(rest, {own: other.poly}), other)
        return replace(row, poly=value.scaled(-scale))

    @cached_property
    def without_squares(self) -> Poly:
        """At a stationary point, a quadratic's second-degree part is minus half its linear part."""
        lagrangian = self.space.without(self.space.lagrangian, self.linear)
        parts = self.space.by_degree(lagrangian, self.gradients)
        if parts and max(parts) == 2:
            return parts.get(0, ZERO) + parts.get(1, ZERO).scaled(Fraction(1, 2))
        return lagrangian

    def value(self) -> Poly:
        """The Lagrangian at a stationary point, which no variable left unsolved can change."""
        space, forms = self.space, [self.without_squares]
        if any(atom.kind == "log" for atom in space.lagrangian.inside):
            forms.append(self.without_squares - total(map(self._linear_part, self.gradients)))
        values = (space.without(space.put(f, *self.solutions), self.gradients) for f in forms)
        return min(values, key=lambda value: len(value.terms))

    def _linear_part(self, row: Row) -> Poly:
        """If n/(v + a) + b = 0, taking away n + b (v + a), which is 0, leaves v only in the log."""
        algebra, (top, below) = self.space.algebra, cleared(row.poly)
        line = term(below).split(row.atom)
        if not line or self.has_primal(line[0]) or not algebra.sign(line[0]) <= NONZERO:
            return ZERO
        return algebra.sum_over(top * algebra.power(line[0], -1), row.indices)
