"""Sums and products in normal form.

A sum atom holds one monomial, every factor of which depends on a bound index. So sums split over
terms, constant factors move out, and sum_i sum_j a_i b_j is a product of two atoms. Bound indices
get canonical names, and the order of summation is whichever gives the least text.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, groupby, islice, permutations
from itertools import product as choices
from math import comb

from conceptlab.symbolic.algebra.factors import exponent_in, ungrouped
from conceptlab.symbolic.algebra.functions import Functions
from conceptlab.symbolic.algebra.knowledge import NONNEGATIVE, NONZERO, POSITIVE, new_index
from conceptlab.symbolic.algebra.terms import (
    ONE,
    ZERO,
    Atom,
    Monomial,
    Poly,
    number,
    product,
    renaming,
    term,
    total,
)
from conceptlab.symbolic.errors import Undefined, Unsupported

_MOST_ORDERS = 120


class Sums(Functions):
    def opened(self, atom: Atom) -> tuple[list[Atom], Poly]:
        """New indices for those that an atom binds, and its body in terms of them."""
        indices = [new_index(*index.args) for index in atom.bound]
        return indices, self.rename(atom.args[0], renaming(atom.bound, indices))

    def sum_over(self, body: Poly, indices: Sequence[Atom]) -> Poly:
        for index in reversed(indices):
            body = self.sum(body, index)
        return body

    def sum(self, body: Poly, index: Atom) -> Poly:
        if (values := _few_values(index, self.longest)) is not None:
            return total(self.rename(body, {index: value}) for value in values)
        return total(self._sum_of_term(monomial, index).scaled(c) for monomial, c in body)

    def _sum_of_term(self, monomial: Monomial, index: Atom) -> Poly:
        outside, inside = self._separate(monomial, index)
        if not inside:
            return outside * self.count(index)
        body = Poly({inside: 1})
        for _, value in self._singled_out(body, index):
            return outside * self.rename(body, {index: value})
        if (moved := self._on_usual_range(body, index)) is not None:
            usual, body, added, removed = moved
            return outside * (self.sum(body, usual) + total(added) - total(removed))
        if (split := self._from_one(body, index)) is not None:
            return outside * split
        if (closed := self._series(inside, index)) is not None:
            return outside * closed
        if (inside, index) not in self.memory:
            self.memory[inside, index] = self._merged(inside, index)
        return outside * self.memory[inside, index]

    def _from_one(self, body: Poly, index: Atom) -> Poly | None:
        """The sum over M+1..N is that over 1..N less that over 1..M."""
        low, high = index.args
        if low.constant is not None or low.free or high.free or not self.is_total(body):
            return None
        if not all(self.sign(n) <= NONNEGATIVE for n in (low - ONE, high - low + ONE)):
            return None
        parts = [new_index(ONE, high), new_index(ONE, low - ONE)]
        bodies = [self.rename(body, {index: part.poly}) for part in parts]
        whole, start = map(self.sum, bodies, parts)
        return whole - start if all(map(self.is_total, bodies)) else None

    def _series(self, summand: Monomial, index: Atom) -> Poly | None:
        """The closed form of a sum of powers of the index, or of a geometric series."""
        (low, high), (atom, power) = index.args, summand[0]
        if low != ONE or not {a.kind for a, _ in summand} <= {"index", "exp", "pow"}:
            return None
        if summand == ((index, power),) and power in range(1, 6):
            return _sum_of_powers(high, int(power)) if self.sign(high) <= NONNEGATIVE else None
        if all(a.kind == "exp" for a, _ in summand):
            rate = exponent_in(summand).split(index)
            ratio = self.exp(rate[0]) if rate and not rate[1] else index.poly
        else:
            is_simple = (
                summand == ((atom, 1),) and atom.kind == "pow" and atom.args[1] == index.poly
            )
            ratio = atom.args[0] if is_simple else index.poly
        if index in ratio.free or not self.sign(ratio - ONE) <= NONZERO or not self.is_total(ratio):
            return None
        rise = ratio * (self.general_power(ratio, high) - ONE)
        return rise * self.power(ratio - ONE, -1) if self.sign(high) <= NONNEGATIVE else None

    def _singled_out(self, body: Poly, index: Atom) -> Iterator[tuple[Atom, Poly]]:
        """Each delta that is 1 at just one value of the index, with that value."""
        for atom in body.atoms:
            parts = atom.args[0].split(index) if atom.kind == "delta" else None
            if parts and parts[0].constant in (1, -1):
                value = -(parts[0] * parts[1])
                if self.within(value, index):
                    yield atom, value

    def _separate(self, monomial: Monomial, index: Atom) -> tuple[Poly, Monomial]:
        outside = Poly({tuple(f for f in monomial if index not in f[0].free): 1})
        if not self.is_inhabited(index) and not self.is_total(outside):
            raise Unsupported("a range that may be empty has a term that may be undefined")
        return outside, tuple(factor for factor in monomial if index in factor[0].free)

    def count(self, index: Atom) -> Poly:
        size = index.args[1] - index.args[0] + ONE
        return (size + self.abs(size)).scaled(Fraction(1, 2))

    def _merged(self, inside: Monomial, index: Atom) -> Poly:
        """Make one sum of this one and those within it, so that their order cannot matter."""
        indices, body = [index], ONE
        for atom, power in inside:
            is_open = atom.kind == "sum" and power == int(power) > 0
            if is_open and not any(index in inner.free for inner in atom.bound):
                for _ in range(int(power)):
                    more, inner = self.opened(atom)
                    indices, body = indices + more, body * inner
            else:
                body *= term([(atom, power)])
        return total(self._bind(Poly({monomial: 1}), indices).scaled(c) for monomial, c in body)

    def _bind(self, body: Poly, indices: list[Atom]) -> Poly:
        def role(index: Atom) -> str:
            uses = ((a.kind, a.name, e) for m, _ in body for a, e in m if index in a.free)
            return f"{index.args}{sorted(use for use in uses if use[0] != 'index')}"

        groups = [list(group) for _, group in groupby(sorted(indices, key=role), role)]
        bound = self.bound_names(body, [index for group in groups for index in group])
        orders = choices(*(islice(permutations(group), _MOST_ORDERS) for group in groups))
        forms = [
            self.rename(body, renaming(list(chain(*order)), bound))
            for order in islice(orders, _MOST_ORDERS)
        ]
        best = min(forms, key=lambda form: sorted(form.terms))
        if -best in forms:  # swapping two indices changes the sign
            return ZERO
        return total(Atom("sum", Poly({m: 1}), bound=bound).poly.scaled(c) for m, c in best)

    def bound_names(self, body: Poly, indices: Sequence[Atom]) -> tuple[Atom, ...]:
        """Names that depend only on the body's form, unless they would capture a free index."""
        height = max((atom.height for atom in (*body.atoms, *indices)), default=0)
        while any(index.name.startswith(f"@{height}.") for index in body.free):
            height += 1
        return tuple(Atom("index", *i.args, name=f"@{height}.{n}") for n, i in enumerate(indices))

    def _on_usual_range(
        self, body: Poly, index: Atom
    ) -> tuple[Atom, Poly, list[Poly], list[Poly]] | None:
        """Shift a[i+1] to a[i], and a range such as 2..N+1 to 1..N with terms added or removed."""
        low, high = index.args
        members = (atom for atom in body.inside if atom.kind == "var")
        offsets = [(s - index.poly).constant for atom in members for s in atom.args]
        shift = number(min((n for n in offsets if n is not None and n == int(n)), default=0))
        low, high = low + shift, high + shift
        start, excess = low.constant, high.terms.get((), 0)
        if (
            start is None
            or high.constant is not None
            or not -5 <= min(start, excess) <= max(start, excess) <= 5
        ):
            return None
        size = high - number(excess)
        is_ordered = all(self.sign(n) <= NONNEGATIVE for n in (size, high - low + ONE))
        if not is_ordered or (not shift and start == 1 and not excess):
            return None
        usual = new_index(ONE, size)
        added = [*map(number, range(int(start), 1)), *_after(size, 0, int(excess))]
        removed = [*map(number, range(1, int(start))), *_after(size, int(excess), 0)]
        try:
            moved, *ends = (
                self.rename(body, {index: at - shift}) for at in (usual.poly, *added, *removed)
            )
        except Undefined:
            return None
        if removed and not all(map(self.is_total, (moved, *ends))):
            return None
        return usual, moved, ends[: len(added)], ends[len(added) :]

    def is_total(self, poly: Poly) -> bool:
        """Whether a polynomial is known to be defined, without assuming that it is."""
        for atom, power in (factor for monomial, _ in poly for factor in monomial):
            signs = self.sign(atom.args[0] if atom.kind == "log" else atom.poly)
            if atom.kind == "pow" and not self.is_total_power(*atom.args):
                return False
            if atom.kind == "inverse" or not all(map(self.is_total, atom.args)):
                return False
            if (power < 0 or atom.kind == "log") and not signs <= NONZERO:
                return False
            if power.denominator > 1 and not self.sign(atom.poly) <= NONNEGATIVE:
                return False
        return True

    def is_total_power(self, base: Poly, exponent: Poly) -> bool:
        return self.is_whole(exponent) and (
            self.sign(exponent) <= NONNEGATIVE or self.sign(base) <= NONZERO
        )

    def product(self, body: Poly, index: Atom) -> Poly:
        if (values := _few_values(index, self.longest)) is not None:
            return product(self.rename(body, {index: value}) for value in values)
        if self.sign(body) == POSITIVE:
            return self.exp(self.sum(self.log(body), index))
        low, high = index.args
        if high.terms.get((), 0) > 0 and high.constant is None and self.is_inhabited(index):
            rest = new_index(low, high - ONE)
            last = self.rename(body, {index: high})
            return last * self.product(self.rename(body, {index: rest.poly}), rest)
        for delta, value in self._singled_out(body, index):  # all the factors but one
            if (parts := body.split(delta)) and self.is_total(parts[1]):
                own, usual = (self.rename(poly, {index: value}) for poly in (body, parts[1]))
                if self.sign(usual) <= NONZERO:
                    return self.product(parts[1], index) * own * self.power(usual, -1)
        scale, factors = self._factors(body)
        outside, inside = self._separate(tuple(sorted(factors)), index)
        constant = total(term(monomial, scale) for monomial, _ in outside)
        powers = (self.power(self._product_of_atom(atom, index), n) for atom, n in inside)
        return self.general_power(constant, self.count(index)) * product(powers)

    def _product_of_atom(self, atom: Atom, index: Atom) -> Poly:
        body = ungrouped(atom)
        if self.sign(body) == POSITIVE:
            return self.exp(self.sum(self.log(body), index))
        if atom.kind == "pow" and index not in atom.args[0].free and self.is_inhabited(index):
            return self.general_power(atom.args[0], self.sum(atom.args[1], index))
        return self.binder("prod", body, [index])

    def binder(self, kind: str, body: Poly, indices: Sequence[Atom]) -> Poly:
        bound = self.bound_names(body, indices)
        return Atom(kind, self.rename(body, renaming(indices, bound)), bound=bound).poly

    def log_of_product(self, atom: Atom) -> Poly:
        indices, body = self.opened(atom)
        return self.sum_over(self.log(body), indices)


def _after(size: Poly, first: int, last: int) -> Iterator[Poly]:
    return (size + number(n) for n in range(first + 1, last + 1))


def _few_values(index: Atom, longest: int) -> list[Poly] | None:
    low, high = index.args
    span = (high - low).constant
    if span is None or span >= longest:
        return None
    return [low + number(n) for n in range(int(span) + 1)]


def _sum_of_powers(size: Poly, power: int) -> Poly:
    """1^p + ... + N^p, by Pascal's recurrence."""
    lower = (_sum_of_powers(size, p).scaled(comb(power + 1, p)) for p in range(power))
    return ((size + ONE) ** (power + 1) - ONE - total(lower)).scaled(Fraction(1, power + 1))
