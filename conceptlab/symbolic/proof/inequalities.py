"""Asking the solver, with the standard inequalities of sums, exp and log as lemmas."""

from collections.abc import Iterable, Iterator
from itertools import combinations, combinations_with_replacement, permutations, product

from conceptlab.symbolic.algebra.algebra import Algebra
from conceptlab.symbolic.algebra.factors import cleared, content, exponent_in
from conceptlab.symbolic.algebra.knowledge import (
    ANY,
    NONNEGATIVE,
    POSITIVE,
    Signs,
    new_index,
    slots,
)
from conceptlab.symbolic.algebra.terms import ONE, ZERO, Atom, Monomial, Poly, term, total, without
from conceptlab.symbolic.limits import seconds_left
from conceptlab.symbolic.proof.encoding import Encoding

_SHARE_OF_TIME = 0.2
_MOST_POINTS, _MOST_VECTORS = 8, 5


def follows(algebra: Algebra, goal: Poly, allowed: Signs) -> bool:
    """Whether no values of the atoms satisfy what is known and break the goal."""
    encoding = Encoding(algebra)
    encoding.require(goal, ANY - allowed)
    encoding.assume_known()
    if _is_impossible(encoding):
        return True
    encoding.assertions += (sums := list(_of_sums(encoding)))
    if sums and _is_impossible(encoding):
        return True
    # The solver is quick only with few lemmas, so each kind is tried alone before all together.
    order = list(_of_order(encoding))
    at_zero, tangents = (list(_of_tangents(encoding, most)) for most in (1, _MOST_POINTS))
    tries = (order, at_zero, order + tangents) if order else ()
    return any(_is_impossible(encoding, lemmas) for lemmas in tries)


def is_contradictory(algebra: Algebra) -> bool:
    encoding = Encoding(algebra)
    for item in algebra.known:
        if not item.values and all(map(algebra.is_inhabited, item.universals)):
            encoding.require(item.poly, item.signs)
    encoding.assume_known()
    encoding.assertions += [*_of_sums(encoding), *_of_order(encoding)]
    return _is_impossible(encoding)


def _is_impossible(encoding: Encoding, lemmas: Iterable[str] = ()) -> bool:
    return encoding.solve(_SHARE_OF_TIME * seconds_left(), lemmas).status == "unsat"


def _of_sums(encoding: Encoding) -> Iterator[str]:
    algebra = encoding.algebra
    sums = [atom for atom in encoding.atoms if atom.kind == "sum" and len(atom.bound) == 1]
    subscripts = dict.fromkeys(s for poly in encoding.polys for _, s in slots(poly))
    for limits in dict.fromkeys(atom.bound[0].args for atom in sums):
        index = new_index(*limits)
        summands = [
            algebra.rename(atom.args[0], {atom.bound[0]: index.poly})
            for atom in sums
            if atom.bound[0].args == limits
        ]
        members = [s for s in subscripts if algebra.within(s, index)]
        jensen = _jensen(algebra, summands, index)
        for lemma in (
            *jensen,
            *_gram(algebra, summands, index),
            *_parts(algebra, summands, index, members),
        ):
            yield f"(>= {encoding.value(lemma)} 0.0)"


def _gram(algebra: Algebra, summands: list[Poly], index: Atom) -> Iterator[Poly]:
    """The minors of a Gram matrix are not negative; those of order 2 are Cauchy-Schwarz."""
    squares = (m for f in summands for m in f.terms if all(power % 2 == 0 for _, power in m))
    vectors = [ONE, *(term((atom, power // 2) for atom, power in m) for m in squares)]
    vectors = vectors[:_MOST_VECTORS]
    gram = {(f, g): algebra.sum(f * g, index) for f in vectors for g in vectors}
    for f, g in combinations(vectors, 2):
        if f * g in summands:
            yield gram[f, f] * gram[g, g] - gram[f, g] ** 2
    for f, g, h in combinations(vectors, 3):
        if sum(pair in summands for pair in (f * g, f * h, g * h)) == 3:
            turns = ((f, g, h), (g, h, f), (h, f, g))
            yield total(
                gram[f, a] * (gram[g, b] * gram[h, c] - gram[g, c] * gram[h, b])
                for a, b, c in turns
            )


def _parts(
    algebra: Algebra, summands: list[Poly], index: Atom, members: list[Poly]
) -> Iterator[Poly]:
    """A sum of terms that are not negative is at least any one; and sums keep order."""
    positive = [f for f in summands if algebra.sign(f) <= NONNEGATIVE]
    for f in positive:
        yield from (algebra.sum(f, index) - algebra.rename(f, {index: at}) for at in members)
    for f, g in combinations_with_replacement(positive, 2):
        if f * g in summands:
            yield algebra.sum(f, index) * algebra.sum(g, index) - algebra.sum(f * g, index)
    for f, g in permutations([ONE, *summands[:_MOST_VECTORS]], 2):
        if algebra.sign(f - g) <= NONNEGATIVE:
            yield algebra.sum(f - g, index)


def _jensen(algebra: Algebra, summands: list[Poly], index: Atom) -> Iterator[Poly]:
    """A weighted mean of exp(t) is at least exp of the mean of t; t may be a sum of logarithms."""
    logs: dict[Monomial, list[Poly]] = {}
    for monomial in (monomial for summand in summands for monomial in summand.terms):
        exponent = exponent_in(monomial)
        weight = Poly({tuple(factor for factor in monomial if factor[0].kind != "exp"): 1})
        if exponent and _is_weight(algebra, weight, index):
            size, mean = (algebra.sum(weight * f, index) for f in (ONE, exponent))
            mean *= algebra.power(size, -1)
            yield algebra.sum(Poly({monomial: 1}), index) - size * algebra.exp(mean)
        for atom, power in monomial:
            if atom.kind == "log" and power == 1:
                logs.setdefault(without(monomial, atom), []).append(atom.poly)
    for cofactor, found in logs.items():
        weight = Poly({cofactor: 1})
        turns = product((1, -1), repeat=len(found)) if len(found) < 3 else ()
        for turn in turns if _is_weight(algebra, weight, index) else ():
            t = total(map(Poly.scaled, found, turn))
            size, mean, value = (algebra.sum(weight * f, index) for f in (ONE, t, algebra.exp(t)))
            yield size * (algebra.log(value) - algebra.log(size)) - mean


def _is_weight(algebra: Algebra, weight: Poly, index: Atom) -> bool:
    return algebra.is_inhabited(index) and algebra.sign(weight) == POSITIVE


def _of_order(encoding: Encoding) -> Iterator[str]:
    """exp is strictly increasing."""
    for (s, u), (t, v) in combinations(_points(encoding), 2):
        yield f"(and (= (< {s} {t}) (< {u} {v})) (= (= {s} {t}) (= {u} {v})))"


def _of_tangents(encoding: Encoding, most: int) -> Iterator[str]:
    """exp lies above each of its tangents, and log below; the first point is t = 0."""
    points = _points(encoding, whole=False)
    pairs = (pair for pair in permutations(points, 2) if set(pair) & set(points[:most]))
    for (s, u), (t, v) in pairs:
        yield f"(or (= {s} {t}) (> {u} (* {v} (+ 1.0 (- {s} {t})))))"


def _points(encoding: Encoding, whole: bool = True) -> list[tuple[str, str]]:
    """Points (t, exp t) for the exponents, logarithms and sums of logarithms that occur."""
    found = [ZERO]
    for poly in encoding.polys:
        by_cofactor: dict[Monomial, Poly] = {}
        for monomial, c in poly:
            found.append(exponent_in(monomial))
            for atom in (atom for atom, power in monomial if atom.kind == "log" and power == 1):
                rest = without(monomial, atom)
                by_cofactor[rest] = by_cofactor.get(rest, ZERO) + atom.poly.scaled(c)
        logs = [*by_cofactor.values(), *([cleared(poly)[0]] if by_cofactor and whole else [])]
        found += [log.scaled(1 / content(log)) for log in logs if log]
    logs = [atom.poly for atom in encoding.atoms if atom.kind == "log"]
    found += logs + [log + base for base in logs if not base.names for log in logs if log.names]
    found += [atom.args[0] for atom in encoding.atoms if atom.kind == "exp"]
    exponents = list(dict.fromkeys(found))[:_MOST_POINTS]
    return [(encoding.value(t), encoding.value(encoding.algebra.exp(t))) for t in exponents]
