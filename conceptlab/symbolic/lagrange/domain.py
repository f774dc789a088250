"""What the multipliers must satisfy for the stationary point to be one that the problem allows.

The dual may keep to such multipliers only if the Lagrangian grows infinitely steep towards each
edge of its domain, as under a logarithm. Otherwise its least value may be at the edge.
"""

from collections.abc import Iterator
from dataclasses import replace

from conceptlab.symbolic.algebra.factors import content, factorise, ungrouped
from conceptlab.symbolic.algebra.knowledge import (
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    Signs,
    sign_of,
    times,
)
from conceptlab.symbolic.algebra.terms import Atom, Poly, product
from conceptlab.symbolic.lagrange.workspace import Row, Workspace
from conceptlab.symbolic.views.plain import plain

Restriction = tuple[Row, Signs]


class NoBarrier(Exception):
    """The variables are restricted in a way that the dual cannot express."""


def restrictions(space: Workspace, gradients: list[Row], solutions: list[Row]) -> list[Restriction]:
    found: list[Restriction] = []
    for row, signs in _of_variables(space, gradients):
        value = space.put(row.poly, *solutions)
        is_solved = not any(space.occurs(other, value) for other in gradients)
        if is_solved and space.algebra.sign(value) <= signs:
            continue
        edges = {a for a, n in factorise(row.poly)[1] if n > 0 and space.occurs(row, a.poly)}
        own = next(other for other in gradients if other.atom == row.atom)
        if not (is_solved and edges and edges <= set(_poles(own.poly)) and signs != NONZERO):
            raise NoBarrier(plain(row.variable.member))
        found += _simplified(space, replace(row, poly=value), signs - {0})
    return found


def _of_variables(space: Workspace, gradients: list[Row]) -> Iterator[Restriction]:
    """What is assumed of each variable, or needed for the problem to be defined."""
    for item in space.restrictions:
        item = replace(item, universals=tuple(i for i in item.universals if i in item.poly.free))
        for row in (row for row in gradients if row.atom.name in item.poly.names):
            instances = space.algebra.instances(item, [row.atom.poly])
            if not instances:
                raise NoBarrier(plain(row.variable.member))
            own = (poly for poly in instances if space.occurs(row, poly))
            yield from ((replace(row, poly=poly), item.signs) for poly in own)


def _poles(gradient: Poly) -> Iterator[Atom]:
    for atom, power in (factor for monomial in gradient.terms for factor in monomial):
        if atom.kind == "log":
            yield from (factor for factor, _ in factorise(atom.args[0])[1])
        elif power < 0:
            yield from (factor for factor, _ in factorise(ungrouped(atom))[1])


def _simplified(space: Workspace, row: Row, signs: Signs) -> Iterator[Restriction]:
    """Leave out the factors whose sign is known, so that -n/lambda > 0 reads lambda < 0."""
    scale, factors = factorise(row.poly)
    signs, kept = times(signs, sign_of(scale)), []
    for atom, power in factors:
        poly = ungrouped(atom)
        own = NONNEGATIVE if power % 2 != 1 else space.algebra.sign(poly)
        if own >= NONZERO:
            kept.append(poly)
            continue
        signs = times(signs, own - {0})
        if 0 in space.algebra.sign(poly):
            yield replace(row, poly=poly), NONZERO
    rest = product(kept)
    if signs not in (POSITIVE, NEGATIVE) or not space.algebra.sign(rest) & signs:
        raise NoBarrier(plain(row.variable.member))
    if kept:
        yield (
            replace(row, poly=rest.scaled(1 / content(rest))),
            times(signs, sign_of(content(rest))),
        )
