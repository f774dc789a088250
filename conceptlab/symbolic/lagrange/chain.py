"""The algebra of a derivation, written out as a claim for `verify` to check."""

import re
from collections.abc import Iterator

from conceptlab.symbolic import tree
from conceptlab.symbolic.lagrange.duals import Dual, sign_of
from conceptlab.symbolic.lagrange.elimination import Elimination
from conceptlab.symbolic.lagrange.problem import Variable
from conceptlab.symbolic.lagrange.workspace import Row, Workspace
from conceptlab.symbolic.tree import ZERO, Node, relation
from conceptlab.symbolic.views.notation import preamble_lines
from conceptlab.symbolic.views.plain import plain


def claim(elimination: Elimination, dual: Dual | None, lagrangian: Node) -> str:
    space = elimination.space
    steps = [*_gradients(elimination, lagrangian), *_solutions(elimination)]
    steps += _dual(elimination, dual, lagrangian) if dual else []
    definition = f"let {plain(lagrangian)} = {plain(space.problem.lagrangian)}"
    provided = (f"assume {plain(node)}" for node in (*space.conventions, *elimination.conditions))
    text, theory = "\n".join([*provided, definition, *steps, ""]), space.problem.theory
    is_used = re.search(rf"\b{re.escape(theory.identity)}\b", text)
    stated = theory.declaring({theory.identity: ()}) if is_used else theory
    return "\n".join([*preamble_lines(stated.document), text])


def solved(space: Workspace, row: Row) -> Node:
    return row.variable.for_all(relation(row.variable.member, "=", space.formula(row)))


def _label(kind: str, variable: Variable) -> str:
    member = variable.member
    text = plain(member) if member.args and not variable.binders else member.name
    return kind + "_" + re.sub(r"\W+", "", text.replace("'", "prime"))


def _by(*labels: str) -> str:
    return f"  by {', '.join(labels)}" if labels else ""


def _stationary(rows: list[Row]) -> list[str]:
    return [_label("stationary", row.variable) for row in rows]


def _needed(elimination: Elimination, constraint: Row) -> list[str]:
    """The facts behind a constraint: its own gradient, and any values that were put into it."""
    values = [] if constraint in elimination.gradients else elimination.solutions
    return [*_stationary([constraint]), *(_label("value", row.variable) for row in values)]


def _behind(elimination: Elimination, solution: Row) -> list[Row]:
    """A variable's own gradient, if its value makes that vanish; otherwise all of them."""
    own = [row for row in elimination.gradients if row.atom == solution.atom]
    is_enough = bool(solution.poly) and not elimination.space.put(own[0].poly, solution)
    return own if is_enough else elimination.gradients


def _gradients(elimination: Elimination, lagrangian: Node) -> Iterator[str]:
    for row in elimination.gradients:
        variable, gradient = row.variable, elimination.space.formula(row)
        derivative = tree.call("diff", lagrangian, variable.member)
        yield plain(variable.for_all(relation(derivative, "=", gradient)))
        equation = variable.for_all(relation(gradient, "=", ZERO))
        yield f"fact {_label('stationary', variable)}: {plain(equation)}"


def _solutions(elimination: Elimination) -> Iterator[str]:
    for row in elimination.solutions:
        equation = plain(solved(elimination.space, row))
        yield equation + _by(*_stationary(_behind(elimination, row)))
        yield f"fact {_label('value', row.variable)}: {equation}"


def _dual(elimination: Elimination, dual: Dual, lagrangian: Node) -> Iterator[str]:
    space, formula = elimination.space, elimination.space.readback().formula
    values = [_label("value", row.variable) for row in elimination.solutions]
    yield f"{plain(lagrangian)} = {plain(formula(space.lagrangian))}"
    reduced = space.without(space.lagrangian, elimination.linear)
    if reduced != space.lagrangian:
        yield f"  = {plain(formula(reduced))}" + _by(*_stationary(elimination.linear))
    value = dual.idle[0][1] if dual.idle else formula(dual.objective)
    if elimination.without_squares != reduced:
        stationary = _stationary([r for r in elimination.gradients if r not in elimination.linear])
        yield f"  = {plain(formula(elimination.without_squares))}" + _by(*stationary)
    if value != formula(elimination.without_squares):
        is_direct = space.put(elimination.without_squares, *elimination.solutions) == dual.objective
        others = [] if is_direct else _stationary(elimination.constraints)
        yield f"  = {plain(value)}" + _by(*values, *others)
    yield from (
        plain(dual.comparison(row, "=")) + _by(*_needed(elimination, row)) for row in dual.equations
    )
    signed = [c for c in space.problem.constraints if not c.is_equation]
    if dual.slack or dual.idle:
        yield from (f"fact signs: {plain(sign_of(constraint))}" for constraint in signed)
    for row, own in dual.slack:
        yield plain(dual.bound(row, own)) + _by(*_needed(elimination, row), "signs")
    afters = [*(before for _, before in dual.idle[1:]), formula(dual.objective)]
    for (row, before), after in zip(dual.idle, afters, strict=False):
        sign = "<=" if space.problem.sense == "minimize" else ">="
        slope = relation(tree.call("diff", before, row.variable.member), sign, ZERO)
        yield plain(row.variable.for_all(slope)) + _by("signs")
        label, zero = _label("value", row.variable), relation(row.variable.member, "=", ZERO)
        yield f"fact {label}: {plain(row.variable.for_all(zero))}"
        yield f"{plain(before)} = {plain(after)}" + _by(label)
