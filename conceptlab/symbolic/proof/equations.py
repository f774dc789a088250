"""Using equations: as substitutions, and as multiples that add up to the goal."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import permutations, product

from conceptlab.symbolic.algebra.algebra import Algebra
from conceptlab.symbolic.algebra.factors import cleared
from conceptlab.symbolic.algebra.knowledge import IS_ZERO, NONZERO, Known
from conceptlab.symbolic.algebra.terms import Atom, Monomial, Poly, term, without

_ROUNDS, _MOST_ROWS, _MOST_OPENED = 5, 600, 2


def equations(algebra: Algebra) -> list[Known]:
    return [item for item in algebra.known if item.signs == IS_ZERO and item.poly]


def substituted(algebra: Algebra, poly: Poly, item: Known, subject: Atom) -> Poly:
    """Put an equation's solution for one of its atoms wherever a like atom occurs."""

    def solution(atom: Atom) -> Poly | None:
        if len({(a.kind, a.name, len(a.args)) for a in (atom, subject)}) == 1:
            for instance in algebra.instances(item, [atom.poly]):
                parts = instance.split(atom)
                if parts and algebra.sign(parts[0]) <= NONZERO:
                    return -parts[1] * algebra.power(parts[0], -1)
        return None

    return algebra.replace(poly, solution) if subject.poly.names & poly.names else poly


def transformed(algebra: Algebra, change: Callable[[Poly], Poly]) -> Algebra:
    """What is known, together with what a change that keeps values makes of it."""
    changed = (replace(item, poly=change(item.poly)) for item in algebra.known if not item.values)
    return algebra.assuming(*(item for item in changed if item.poly and item not in algebra.known))


def single_sums(
    algebra: Algebra, monomial: Monomial, wanted: Callable[[Atom], bool] = bool
) -> Iterator[tuple[Atom, Poly]]:
    """Each way to write a term as one sum: a new index, and the summand."""
    for atom, power in monomial:
        if atom.kind == "sum" and power == int(power) > 0 and wanted(atom):
            rest = term([*without(monomial, atom), (atom, power - 1)])
            indices, body = algebra.opened(atom)
            for index in indices:
                yield index, rest * algebra.sum_over(body, [i for i in indices if i != index])


def in_span(algebra: Algebra, goal: Poly) -> bool:
    """Whether the goal is a sum of multiples of equations, some of them summed over an index."""
    usable = [item for item in equations(algebra) if not is_hidden(item)]
    if not usable and not any(atom.kind == "inverse" for atom in goal.inside):
        return False
    # Dividing an equation by what is known not to be 0 gives many more multiples, so it comes last.
    atoms = (atom for item in usable for atom in item.poly.atoms)
    may_divide = any(algebra.sign(atom.poly) <= NONZERO for atom in atoms)
    return any(_spans(algebra, usable, goal, divide) for divide in sorted({False, may_divide}))


def _spans(algebra: Algebra, items: list[Known], goal: Poly, divide: bool) -> bool:
    """Only multiples that share a term with the goal, or with an earlier multiple, can help."""
    basis: dict[Monomial, Poly] = {}
    seen, waiting = set(goal.terms), sorted(goal.terms)
    for _ in range(_ROUNDS):
        found: set[Monomial] = set()
        for monomial in waiting:
            for row in dict.fromkeys(_multiples(algebra, items, monomial, divide)):
                found |= row.terms.keys()
                if rest := _reduced(row, basis):
                    basis[max(rest.terms)] = rest.scaled(1 / Fraction(rest.leading))
            if not (goal := _reduced(goal, basis)) or len(basis) > _MOST_ROWS:
                return not goal
        waiting = sorted(found - seen, key=lambda monomial: (len(str(monomial)), monomial))
        seen |= found
    return False


def cancelled(algebra: Algebra, poly: Poly) -> Poly:
    """Cancel matrices against their inverses, where that leaves fewer terms with an inverse."""

    def inverses(poly: Poly) -> int:
        return sum(a.kind == "inverse" for m in poly.terms for atom, _ in m for a in atom.inside)

    for monomial in sorted(poly.terms):
        for row in _multiples(algebra, [], monomial) if monomial in poly.terms else ():
            if monomial in row.terms and monomial in poly.terms:
                ratio = Fraction(poly.terms[monomial]) / row.terms[monomial]
                poly = min(poly, poly - row.scaled(ratio), key=inverses)
    return poly


def is_hidden(item: Known) -> bool:
    """Q = R^T R, which says that Q is semidefinite, is of use in inequalities only."""
    return any("#" in atom.name for atom in item.poly.inside if atom.kind == "var")


def _reduced(poly: Poly, basis: dict[Monomial, Poly]) -> Poly:
    while poly and (row := basis.get(max(poly.terms))):
        poly -= row.scaled(poly.leading)
    return poly


def _multiples(
    algebra: Algebra,
    items: list[Known],
    monomial: Monomial,
    divide: bool = False,
    depth: int = _MOST_OPENED,
) -> Iterator[Poly]:
    target = Poly({monomial: 1})
    relevant = [item for item in items if item.poly.names & target.names]
    found = [instance for item in relevant for instance in algebra.instances(item, [target])]
    found += [cleared(instance)[0] for instance in found]
    found += [equation for atom in target.atoms for equation in _of_inverses(algebra, atom)]
    for equation in dict.fromkeys(found):
        quotients = (_quotient(algebra, monomial, part, divide) for part in equation.terms)
        yield from (quotient * equation for quotient in quotients if quotient)
    names = frozenset().union(*(item.poly.names for item in relevant))

    def may_match(atom: Atom) -> bool:
        return bool(atom.poly.names & names) or _may_cancel(atom)

    for index, summand in single_sums(algebra, monomial, may_match) if depth else ():
        for inner in summand.terms:
            rows = dict.fromkeys(_multiples(algebra, items, inner, divide, depth - 1))
            yield from (algebra.sum(row, index) for row in rows if index in row.free)


def _quotient(algebra: Algebra, whole: Monomial, part: Monomial, divide: bool) -> Poly | None:
    powers = dict(whole)
    if not any(atom in powers for atom, _ in part):
        return None
    for atom, power in part:
        had = powers.get(atom, 0)
        if had >= 0 > had - power and not (divide and algebra.sign(atom.poly) <= NONZERO):
            return None
        powers[atom] = had - power
    return term(powers.items())


def _may_cancel(atom: Atom) -> bool:
    """Whether a sum holds an inverse and, beside it, something that the matrix is made of."""
    factors = atom.args[0].atoms if atom.kind == "sum" else []
    matrices = (factor.args[0] for factor in factors if factor.kind == "inverse")
    others = {factor.name for factor in factors if factor.kind == "var"}
    return any(matrix.names & others for matrix in matrices)


def _of_inverses(algebra: Algebra, atom: Atom) -> Iterator[Poly]:
    """M inv(M) = I = inv(M) M, at the entries that a sum may be a part of."""
    factors = atom.args[0].atoms if _may_cancel(atom) else [atom]
    for matrix in dict.fromkeys(f.args[0] for f in factors if f.kind == "inverse"):
        if not matrix.free <= atom.free:
            continue
        (row, column), entry = algebra.opened(matrix.atoms[0])
        ends = [index.poly for index in sorted(atom.free) if index.args == row.args]
        for first, last in product(ends, repeat=2) if len(ends) < 2 else permutations(ends, 2):
            sides = ((column, row, [column.poly, last]), (row, column, [last, row.poly]))
            for joined, kept, where in sides:
                summand = algebra.rename(entry, {kept: first})
                summand *= algebra.of_matrix("inverse", matrix, where)
                yield algebra.sum(summand, joined) - algebra.delta(first - last)
