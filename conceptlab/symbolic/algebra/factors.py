"""Clearing denominators and factorising, with sympy's polynomials for what is not plain."""

from fractions import Fraction
from functools import lru_cache
from math import ceil, gcd, lcm

from conceptlab.symbolic.algebra.terms import ZERO, Atom, Monomial, Poly, Rational, term, total
from conceptlab.symbolic.limits import watching_time

_MOST_TERMS, _MOST_DEGREE, _LARGEST_PRIME = 60, 16, 10_000
Factors = list[tuple[Atom, Rational]]


def cleared(poly: Poly) -> tuple[Poly, Factors]:
    """A numerator without negative powers, and the denominator that it belongs over."""
    below: Factors = []
    while needed := {a: 0 for monomial, _ in poly for a, power in monomial if power < 0}:
        for atom, power in (factor for monomial, _ in poly for factor in monomial):
            if power < 0:
                needed[atom] = max(needed[atom], ceil(-power))
        poly = total(term((*monomial, *needed.items()), c) for monomial, c in poly)
        below += needed.items()
    return poly, below


def divided(top: Poly, bottom: Poly) -> tuple[Poly, Poly]:
    """A quotient and a remainder, if one step of long division leaves fewer terms."""
    for lead, c in bottom:
        inverse = [(atom, -power) for atom, power in lead]
        quotient = total(term((*m, *inverse), Fraction(d) / c) for m, d in top if {*lead} <= {*m})
        rest = top - quotient * bottom
        if len(quotient.terms) + len(rest.terms) < len(top.terms):
            return quotient, rest
    return ZERO, top


def factorise(poly: Poly) -> tuple[Fraction, Factors]:
    """A number and powers of atoms; a factor with several terms is a `group` atom."""
    if len(poly.terms) == 1:
        ((monomial, c),) = poly
        return Fraction(c), list(monomial)
    top, below = cleared(poly)
    if not top:
        return Fraction(0), []
    common = _common_monomial(top)
    divisor = [(atom, -power) for atom, power in common]
    rest = Poly({_times(monomial, divisor): c for monomial, c in top})
    scale, parts = _irreducible(rest) if len(rest.terms) > 1 else (Fraction(rest.leading), ())
    groups = [(part.atom or Atom("group", part), power) for part, power in parts]
    return scale, list(_times(common, [*groups, *((atom, -power) for atom, power in below)]))


def exponent_in(factors: Factors | Monomial) -> Poly:
    """The t for which the exponentials among the factors multiply to exp(t)."""
    return total(atom.args[0].scaled(power) for atom, power in factors if atom.kind == "exp")


def content(poly: Poly) -> Fraction:
    """The number that leaves whole, coprime coefficients with a positive leading one."""
    values = poly.terms.values()
    size = Fraction(gcd(*(c.numerator for c in values)), lcm(*(c.denominator for c in values)))
    return size if poly.leading > 0 else -size


def prime_powers(value: Fraction) -> list[tuple[int, int]]:
    """Small primes, and whatever is left, with their powers in the absolute value."""
    found: dict[int, int] = {}
    for rest, direction in ((abs(value.numerator), 1), (value.denominator, -1)):
        prime = 2
        while rest > 1:
            if prime * prime > rest or prime > _LARGEST_PRIME:
                prime = rest
            if rest % prime:
                prime += 1
            else:
                rest //= prime
                found[prime] = found.get(prime, 0) + direction
    return sorted(found.items())


def _times(monomial: Monomial, factors: Factors) -> Monomial:
    powers = dict(monomial)
    for atom, power in factors:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted(factor for factor in powers.items() if factor[1]))


def _common_monomial(poly: Poly) -> Monomial:
    powers = [dict(monomial) for monomial, _ in poly]
    least = ((atom, min(p.get(atom, 0) for p in powers)) for atom in poly.atoms)
    return tuple(factor for factor in least if factor[1])


def _irreducible(poly: Poly) -> tuple[Fraction, tuple[tuple[Poly, int], ...]]:
    monomials = list(poly.terms)
    # With no common monomial, an atom in just one term, to the first power, rules out factors.
    occurrences = [[dict(m)[a] for m in monomials if a in dict(m)] for a in poly.atoms]
    if [1] in occurrences or len(monomials) > _MOST_TERMS:
        parts: tuple[tuple[Poly, int], ...] = ((poly, 1),)
        scale = Fraction(1)
    else:
        scale, shapes = _with_sympy(_exponent_rows(poly))
        roots = _roots(poly)
        parts = tuple((_from_rows(rows, poly.atoms, roots), power) for rows, power in shapes)
    for part, power in parts:
        scale *= content(part) ** power
    return scale, tuple((part.scaled(1 / content(part)), power) for part, power in parts)


Rows = tuple[tuple[tuple[int, ...], Rational], ...]


def _roots(poly: Poly) -> list[int]:
    """For each atom, the root of it that the polynomial has whole powers of."""
    return [lcm(*(dict(m).get(atom, 0).denominator for m, _ in poly)) for atom in poly.atoms]


def _exponent_rows(poly: Poly) -> Rows:
    scales = list(zip(poly.atoms, _roots(poly), strict=True))
    rows = ((tuple(int(dict(m).get(a, 0) * root) for a, root in scales), c) for m, c in poly)
    return tuple(sorted(rows))


def _from_rows(rows: Rows, atoms: list[Atom], roots: list[int]) -> Poly:
    return total(term(zip(atoms, map(Fraction, row, roots), strict=True), c) for row, c in rows)


@lru_cache(maxsize=1024)
def _with_sympy(rows: Rows) -> tuple[Fraction, tuple[tuple[Rows, int], ...]]:
    if max(sum(row) for row, _ in rows) > _MOST_DEGREE:
        return Fraction(1), ((rows, 1),)
    from sympy import QQ
    from sympy.polys.rings import ring

    def exact(value: Rational) -> Fraction:
        return Fraction(int(value.numerator), int(value.denominator))

    polynomials = ring([f"x{n}" for n in range(len(rows[0][0]))], QQ)[0]
    with watching_time():
        scale, parts = polynomials(
            {r: QQ(c.numerator, c.denominator) for r, c in rows}
        ).factor_list()
    return exact(scale), tuple(
        (tuple((row, exact(c)) for row, c in part.items()), power) for part, power in parts
    )


def ungrouped(atom: Atom) -> Poly:
    return atom.args[0] if atom.kind == "group" else atom.poly
