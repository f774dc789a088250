"""The search for a proof. Each reduction turns a goal into simpler ones that together imply it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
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
    ZERO,
    Atom,
    Monomial,
    Poly,
    number,
    product,
    term,
    total,
)
from conceptlab.symbolic.errors import Undefined, Unsupported
from conceptlab.symbolic.proof.equations import (
    equations,
    in_span,
    single_sums,
    substituted,
    transformed,
)
from conceptlab.symbolic.proof.inequalities import follows

_DEPTH = 6
Case = tuple[Algebra, Poly]
Reduction = Iterator[tuple[str, list[Case]]]


def prove(algebra: Algebra, goal: Poly, allowed: Signs, with_solver: bool) -> list[str] | None:
    """The methods of a proof that the goal has an allowed sign, if one is found."""
    methods = _Search(allowed, with_solver).prove(algebra, goal, _DEPTH)
    return list(dict.fromkeys(methods)) if methods else None


@dataclass
class _Search:
    allowed: Signs
    with_solver: bool
    tried: set[tuple[Poly, int]] = field(default_factory=set)

    def prove(self, algebra: Algebra, goal: Poly, depth: int) -> list[str] | None:
        if method := self._directly(algebra, goal):
            return [method]
        reductions = (_by_subjects, _by_powers, _by_logs, _by_cases, _by_terms, _by_solving)
        for reduction in reductions if depth else ():
            with suppress(Unsupported, Undefined):
                for method, cases in reduction(algebra, goal, self.allowed):
                    if (methods := self._each(cases, depth - 1)) is not None:
                        return [method, *methods]
        return None

    def _each(self, cases: list[Case], depth: int) -> list[str] | None:
        methods = []
        for algebra, goal in cases:
            key = (goal, hash(tuple(algebra.known)))
            if key in self.tried:
                return None
            self.tried.add(key)
            if (found := self.prove(algebra, goal, depth)) is None:
                return None
            self.tried.remove(key)
            methods += found
        return methods

    def _directly(self, algebra: Algebra, goal: Poly) -> str:
        with suppress(Unsupported, Undefined):
            top = cleared(goal)[0]
            if not top:
                return "normal form" if 0 in self.allowed else ""
            if (signs := algebra.sign(goal)) <= self.allowed:
                return "multiples of the equations" if signs == IS_ZERO else "signs of the terms"
            if self.with_solver:
                return "real arithmetic" if follows(algebra, goal, self.allowed) else ""
            if (
                0 in self.allowed
                and not _by_substitution_alone(algebra, goal)
                and in_span(algebra, top)
            ):
                return "multiples of the equations"
        return ""


def _by_substitution_alone(algebra: Algebra, goal: Poly) -> bool:
    """Substituting first is quicker, and leaves the other equations to be combined afterwards."""
    return any(new != goal for _, ((_, new),) in _by_subjects(algebra, goal, IS_ZERO))


def _by_subjects(algebra: Algebra, goal: Poly, _: Signs) -> Reduction:
    """Substitute each equation that is written as `name = expression`."""
    new = goal
    items = [item for item in equations(algebra) if item.subject and item.subject.kind != "sum"]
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


def _by_solving(algebra: Algebra, goal: Poly, allowed: Signs) -> Reduction:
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
            if atom.kind in ("var", "sum", "apply") and is_wanted and not atom.values:
                new = substituted(algebra, goal, item, atom)
                if new != goal:
                    rest = algebra.forgetting(item)
                    change = partial(substituted, algebra, item=item, subject=atom)
                    yield "substitution", [(transformed(rest, change), new)]


def _by_logs(algebra: Algebra, goal: Poly, allowed: Signs) -> Reduction:
    """Two positive terms compare as their logarithms do."""
    if len(goal.terms) == 2 and any(atom.kind == "exp" for atom in goal.atoms):
        for first, second in permutations([Poly({m: c}) for m, c in goal]):
            if algebra.sign(first) == POSITIVE and algebra.sign(second) == NEGATIVE:
                yield "logarithms", [(algebra, algebra.log(first) - algebra.log(second))]


def _by_powers(algebra: Algebra, goal: Poly, _: Signs) -> Reduction:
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


def _by_cases(algebra: Algebra, goal: Poly, _: Signs) -> Reduction:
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
                change = partial(_renamed_unless_universal, inner, {atom: value})
            break
    return transformed(inner, change), change(goal)


def _renamed_unless_universal(algebra: Algebra, values: dict[Atom, Poly], poly: Poly) -> Poly:
    """A statement about every i may share its letter with the goal's own i."""
    is_universal = any(poly == k.poly and k.universals for k in algebra.known)
    return poly if is_universal else algebra.rename(poly, values)


def _by_terms(algebra: Algebra, goal: Poly, allowed: Signs) -> Reduction:
    """Write the whole goal as one sum, and prove it term by term."""
    sums = [atom for atom in goal.atoms if atom.kind == "sum"]
    for limits in dict.fromkeys(index.args for atom in sums for index in atom.bound):
        index = new_index(*limits)
        if allowed != NONZERO and algebra.is_inhabited(index):
            summands = (_summand(algebra, goal, index, choosy) for choosy in (True, False))
            for summand in dict.fromkeys(filter(lambda s: s is not None, summands)):
                yield "term by term", [(algebra, summand)]  # type: ignore[list-item]


def _summand(algebra: Algebra, goal: Poly, index: Atom, choosy: bool) -> Poly | None:
    """Average the ways to see each term as a sum; if choosy, prefer indices inside functions."""
    share, parts = algebra.power(algebra.count(index), -1), []
    for monomial, c in goal:
        ways = [
            algebra.rename(summand, {own: index.poly})
            for own, summand in single_sums(algebra, monomial)
            if own.args == index.args
        ]
        inside = [way for way in ways if choosy and _is_inside_function(way, index)]
        ways = inside or ways or [term(monomial) * share]
        parts.append(total(ways).scaled(Fraction(c, len(ways))))
    summand = total(parts)
    return summand if index in summand.free or not summand else None


def _is_inside_function(poly: Poly, index: Atom) -> bool:
    return any(a.kind not in ("var", "sum", "index") and index in a.free for a in poly.inside)
