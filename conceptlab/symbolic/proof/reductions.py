"""Each reduction turns a goal into simpler ones that together imply it."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import permutations

from conceptlab.symbolic.algebra.algebra import Algebra
from conceptlab.symbolic.algebra.factors import cleared
from conceptlab.symbolic.algebra.knowledge import (
    IS_ZERO,
    NEGATIVE,
    NONZERO,
    POSITIVE,
    Known,
    Signs,
    new_index,
)
from conceptlab.symbolic.algebra.terms import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    number,
    product,
    term,
    total,
)
from conceptlab.symbolic.proof.equations import (
    cancelled,
    equations,
    is_hidden,
    single_sums,
    substituted,
    transformed,
)

Case = tuple[Algebra, Poly]
Reduction = Iterator[tuple[str, list[Case]]]


def by_subjects(algebra: Algebra, goal: Poly, allowed: Signs) -> Reduction:
    """Substitute each equation that is written as `name = expression`."""
    new = goal
    items = [item for item in equations(algebra) if item.subject and item.subject.kind != "sum"]
    items = [item for item in items if allowed != IS_ZERO or not is_hidden(item)]
    for item in items * min(len(items), 3):
        if item.subject and item.subject.name not in _other_names(item, item.subject):
            change = partial(substituted, algebra, item=item, subject=item.subject)
            if (changed := change(new)) != new:
                algebra, new = transformed(algebra, change), changed
    if new != goal:  # an equation whose subject is gone could only bring it back
        spent = [item for item in items if item.subject and item.subject.name not in new.names]
        yield "substitution", [(algebra.forgetting(*spent), new)]


def _other_names(item: Known, subject: Atom) -> frozenset[str]:
    """Substituting a recurrence would never end."""
    rest = item.poly.select(lambda monomial: monomial != ((subject, 1),))
    return rest.names if item.universals else frozenset()


def by_solving(algebra: Algebra, goal: Poly, allowed: Signs) -> Reduction:
    """Solve an equation for an atom, where multiples of it cannot reach: inside a function."""
    nested = {
        inner.name or inner
        for a in goal.inside
        if a.kind not in ("sum", "var")
        for inner in a.inside
    }
    for item in equations(algebra):
        for atom in item.poly.atoms:
            is_wanted = allowed != IS_ZERO or (atom.name or atom) in nested or atom.kind == "sum"
            is_wanted &= not atom.values and not is_hidden(item)
            if atom.kind in ("var", "sum", "apply") and is_wanted:
                new = substituted(algebra, goal, item, atom)
                if new != goal:
                    rest = algebra.forgetting(item)
                    change = partial(substituted, algebra, item=item, subject=atom)
                    yield "substitution", [(transformed(rest, change), new)]


def by_logs(algebra: Algebra, goal: Poly, allowed: Signs) -> Reduction:
    """Two positive terms compare as their logarithms do."""
    if len(goal.terms) == 2 and any(atom.kind == "exp" for atom in goal.atoms):
        for first, second in permutations([Poly({m: c}) for m, c in goal]):
            if algebra.sign(first) == POSITIVE and algebra.sign(second) == NEGATIVE:
                yield "logarithms", [(algebra, algebra.log(first) - algebra.log(second))]


def by_powers(algebra: Algebra, goal: Poly, _: Signs) -> Reduction:
    """a^m a^n = a^(m+n), and a^(n+k) = a^n a^k, for powers that are all defined."""
    merged = total(_merged_powers(algebra, monomial).scaled(c) for monomial, c in goal)
    powers = [atom for atom in merged.atoms if atom.kind == "pow"]

    def lowest(atom: Atom) -> Poly | None:
        for other in powers if atom in powers else ():
            gap = (atom.args[1] - other.args[1]).constant
            if other.args[0] == atom.args[0] and gap and gap == int(gap) > 0:
                return other.poly * algebra.power(atom.args[0], gap)
        return None

    if (new := algebra.replace(merged, lowest) if powers else merged) != goal:
        yield "laws of powers", [(algebra, new)]


def _merged_powers(algebra: Algebra, monomial: Monomial) -> Poly:
    exponents: dict[Poly, Poly] = {}
    others = []
    for atom, power in monomial:
        if atom.kind == "pow" and power.denominator == 1:
            base, exponent = atom.args
            exponents[base] = exponents.get(base, ZERO) + exponent.scaled(power)
        else:
            others.append((atom, power))
    return term(others) * product(algebra.general_power(*pair) for pair in exponents.items())


def by_cases(algebra: Algebra, goal: Poly, _: Signs) -> Reduction:
    """Split on the first thing that has few values, or whose sign would simplify the goal."""
    free = [atom for atom in sorted(goal.inside) if atom.free <= goal.free]
    if few := next((atom for atom in free if atom.values), None):
        cases = [Known(few.poly - number(value), IS_ZERO) for value in few.values]
    else:
        edges = (a.args[0] for a in free if a.kind in ("delta", "sign", "abs", "pow"))
        edge = next((edge for edge in edges if len(algebra.sign(edge)) > 1), None)
        if edge is None:
            return
        is_equality = not any(a.kind in ("sign", "abs", "pow") and a.args[0] == edge for a in free)
        parts = (IS_ZERO, NONZERO) if is_equality else (NEGATIVE, IS_ZERO, POSITIVE)
        cases = [Known(edge, signs) for signs in parts if signs & algebra.sign(edge)]
    yield "cases", [_in_case(algebra, goal, case) for case in cases]


def _in_case(algebra: Algebra, goal: Poly, case: Known) -> Case:
    inner = algebra.assuming(case)
    change: Callable[[Poly], Poly] = partial(inner.replace, change=lambda _: None)
    for atom in reversed(case.poly.atoms) if case.signs == IS_ZERO else ():
        parts = case.poly.split(atom)
        if parts and parts[0].constant and atom.kind in ("var", "index"):
            value = parts[1].scaled(-1 / parts[0].constant)
            change = partial(inner.replace, change={atom: value}.get)
            if atom.kind == "index":
                change = partial(inner.rename, values={atom: value})
            break
    return transformed(inner, change), change(goal)


def by_terms(algebra: Algebra, goal: Poly, allowed: Signs) -> Reduction:
    """Write the whole goal as one sum, and prove it term by term."""
    sums = [atom for atom in goal.atoms if atom.kind == "sum"]
    for limits in dict.fromkeys(index.args for atom in sums for index in atom.bound):
        index = new_index(*limits)
        if 0 in allowed or (allowed != NONZERO and algebra.is_inhabited(index)):
            summands = [_summand(algebra, goal, index, choosy) for choosy in (True, False)]
            for summand in dict.fromkeys(s for s in summands if s is not None):
                yield "term by term", [(algebra, summand)]


def _summand(algebra: Algebra, goal: Poly, index: Atom, choosy: bool) -> Poly | None:
    """Average the ways to see each term as a sum; if choosy, prefer indices inside functions."""
    parts = []
    for monomial, c in goal:
        ways = [
            algebra.rename(summand, {own: index.poly})
            for own, summand in single_sums(algebra, monomial)
            if own.args == index.args
        ]
        if not ways and not algebra.is_inhabited(index):
            return None
        inside = [way for way in ways if choosy and _is_inside_function(way, index)]
        signed = [way for way in ways if choosy and len(algebra.sign(way)) < 3]
        ways = (
            inside or signed or ways or [term(monomial) * algebra.power(algebra.count(index), -1)]
        )
        parts.append(total(ways).scaled(Fraction(c, len(ways))))
    summand = total(parts)
    return summand if index in summand.free or not summand else None


def _is_inside_function(poly: Poly, index: Atom) -> bool:
    return any(a.kind not in ("var", "sum", "index") and index in a.free for a in poly.inside)


def by_scaling(algebra: Algebra, goal: Poly, allowed: Signs) -> Reduction:
    """Make a weighted mean one sum: clear a positive total, or multiply by a total that is 1."""
    if allowed == IS_ZERO or not any(atom.kind == "sum" for atom in goal.atoms):
        return
    top, below = cleared(goal)
    if any(atom.kind == "sum" for atom, _ in below) and algebra.sign(term(below)) == POSITIVE:
        yield "clearing a denominator", [(algebra, top)]
    outside = goal.select(lambda monomial: all(atom.kind != "sum" for atom, _ in monomial))
    for item in equations(algebra) if outside else ():
        if item.subject and item.poly == item.subject.poly - ONE and not item.universals:
            new = goal + outside * item.poly
            yield "multiples of the equations", [(algebra.forgetting(item), new)]


def by_factors(algebra: Algebra, goal: Poly, allowed: Signs) -> Reduction:
    """The equations may give only a multiple of the goal, such as (p - q) times it."""
    factors = (k.poly for k in algebra.known if k.signs == NONZERO and not k.universals)
    for factor in factors if allowed == IS_ZERO and equations(algebra) else ():
        if len(factor.terms) > 1 and not factor.names & goal.names:
            yield "cancelling a factor", [(algebra, factor * goal)]


def by_matrices(algebra: Algebra, goal: Poly, allowed: Signs) -> Reduction:
    """v = 0 if M v = 0 for an invertible M; this needs every entry of v to be in question."""
    special = frozenset().union(*(item.poly.free - set(item.universals) for item in algebra.known))
    for atom in sorted(goal.inside) if allowed == IS_ZERO else ():
        matrix = atom.args[0] if atom.kind == "inverse" else ZERO
        for side, end in enumerate(subscript.atom for subscript in atom.args[1:] if matrix):
            if end and end in goal.free - special and not matrix.free:
                indices, entry = algebra.opened(matrix.atoms[0])
                inner = indices[1 - side]
                if end.args == inner.args and all(
                    end not in index.free for index in goal.free - {end}
                ):
                    new = algebra.sum(entry * algebra.rename(goal, {end: inner.poly}), inner)
                    yield "multiplying by a matrix", [(algebra, cancelled(algebra, new))]
                    return


# In the order in which they are tried.
REDUCTIONS = (
    by_subjects,
    by_powers,
    by_logs,
    by_matrices,
    by_factors,
    by_scaling,
    by_cases,
    by_terms,
    by_solving,
)
