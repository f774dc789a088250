"""Whether a problem is convex: by the second derivative along any direction, put to the prover."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from conceptlab.symbolic import tree
from conceptlab.symbolic.algebra.knowledge import ANY, NONZERO, Known
from conceptlab.symbolic.checker import PROVED, REFUTED, decide
from conceptlab.symbolic.lagrange.problem import Problem
from conceptlab.symbolic.lagrange.workspace import Row, Workspace
from conceptlab.symbolic.limits import seconds_left
from conceptlab.symbolic.meaning.theory import Question
from conceptlab.symbolic.tree import ZERO, Node
from conceptlab.symbolic.views.plain import plain

_MOST_SECONDS = 2.0
_DIRECTION = "#direction"


@dataclass(frozen=True)
class Convexity:
    """`is_convex` is None if it could not be told."""

    is_convex: bool | None
    reason: str
    is_affine: bool = False  # of all the constraints
    blames_constraint: bool = False
    has_edge: bool = False  # the domain has a boundary that belongs to it, as under a root


def convexity(space: Workspace, variables: list[Row]) -> Convexity:
    problem = _with_directions(space.problem)
    shape = "convex" if problem.sense == "minimize" else "concave"
    tests = [(problem.objective, ">=" if shape == "convex" else "<=", f"the objective is {shape}")]
    is_affine = True
    for constraint in problem.constraints:
        gap = constraint.multiplier.for_all(constraint.gap)
        if _verdict(problem, gap, "=", share=0.05) != PROVED:
            is_affine = False
            sign, kind = ("=", "affine") if constraint.is_equation else ("<=", "convex")
            tests.append((gap, sign, f"the constraint {plain(constraint.relation)} is {kind}"))
    verdicts = {claim: _verdict(problem, node, sign) for node, sign, claim in tests}
    for claim in (claim for claim in reversed(verdicts) if verdicts[claim] == REFUTED):
        some = "" if problem.is_concrete else ", for some values that the assumptions allow"
        denial = " is not ".join(claim.rsplit(" is ", 1))
        return Convexity(False, f"The {denial[4:]}{some}.", is_affine, claim != tests[0][2])
    doubts = [claim for claim, verdict in verdicts.items() if verdict != PROVED]
    if not all(_is_convex_domain(space, variables, item) for item in space.restrictions):
        doubts.append("the set on which the problem is defined is convex")
    for root in _possible_corners(problem):
        doubts.append(f"{plain(root)} has a corner")
    if doubts:
        return Convexity(None, f"It could not be told whether {doubts[0]}.", is_affine)
    others = "affine" if is_affine else "convex, with any equations affine"
    rest = f" and the constraints are {others}" if problem.constraints else ""
    names = {row.atom.name for row in variables}
    has_edge = any(0 in item.signs and item.poly.names & names for item in space.restrictions)
    return Convexity(True, f"The objective is {shape}{rest}.", is_affine, has_edge=has_edge)


def _possible_corners(problem: Problem) -> Iterator[Node]:
    """A second derivative says nothing of a root at 0, as in sqrt(x^2), inside the domain."""
    for part in (problem.objective, *(constraint.gap for constraint in problem.constraints)):
        for root in problem.written_out(part).find("sqrt", "pow"):
            base, power = root.args[0], tree.constant(root.args[-1])
            is_whole = root.op == "pow" and power is not None and power.denominator == 1
            if not is_whole and problem.has_variable(base):
                positive = problem.theory.question(tree.relation(base, ">", ZERO))
                is_smooth = _decided(positive, share=0.05) == PROVED
                if not is_smooth and _verdict(problem, base, "=", share=0.05) != PROVED:
                    yield root


def _decided(question: Question, share: float) -> str:
    return decide(question, min(_MOST_SECONDS, share * seconds_left())).verdict


def _with_directions(problem: Problem) -> Problem:
    ranks = {v.member.name: problem.theory.document.rank(v.member.name) for v in problem.variables}
    arrays = {n + _DIRECTION: [("vector", "matrix")[r - 1]] for n, r in ranks.items() if r}
    return replace(problem, theory=problem.theory.declaring(arrays))


def _verdict(problem: Problem, function: Node, sign: str, share: float = 0.2) -> str:
    """Compare with 0 the second derivative of f(v + t dv) by t, at t = 0."""
    step = Node("defined", (ZERO,), tree.fresh_name())

    def moved(node: Node) -> Node:
        if not any(variable.matches(node) for variable in problem.variables):
            return node
        return tree.add(node, tree.mul(step, replace(node, name=node.name + _DIRECTION)))

    binders, body = tree.quantifiers(problem.written_out(function))
    curvature = tree.call("diff", tree.call("diff", tree.rewrite(body, moved), step), step)
    question = problem.theory.question(tree.rebind(binders, tree.relation(curvature, sign, ZERO)))
    return _decided(question, share)


def _is_convex_domain(space: Workspace, variables: list[Row], condition: Known) -> bool:
    if not any(row.atom.name in condition.poly.names for row in variables):
        return True
    parts = space.by_degree(condition.poly, variables)
    return condition.signs not in (ANY, NONZERO) and parts is not None and max(parts) <= 1
