"""Derivatives at the points that the rules of differentiation leave out."""

from conceptlab.symbolic import tree
from conceptlab.symbolic.meaning.calculus import CORNER, SINGULAR, kronecker, not_negative
from conceptlab.symbolic.meaning.theory import Question
from conceptlab.symbolic.tree import ONE, SIGNS, ZERO, Node, add, call, minus, mul, neg


def is_fragile(question: Question) -> bool:
    """Whether a claim could fail at a point though it holds all around it."""
    indices = {binder.name for binder in (*question.indices, *question.entries)}
    values = tree.rewrite(question.claim, lambda n: n.args[0] if n.op == "where" else n)
    steps = (name for jump in values.find("sign", "indicator") for name in jump.names)
    return 0 not in SIGNS[values.name] or any(n not in indices and "#" not in n for n in steps)


def may_be_isolated(question: Question) -> bool:
    """Whether the hypotheses may allow a point that the rules leave out, but none around it."""
    parts = (n for n in question.claim.find("div", "where") if n.name in (CORNER, SINGULAR))
    names = set[str]().union(*(part.names for part in parts))
    if any(map(_is_root, question.claim.find("pow"))) and not has_singular_rule(question.claim):
        return True  # sqrt(x^2 y) is defined at x = 0 for every y
    for hypothesis in question.hypotheses:
        relation = tree.quantifiers(hypothesis)[1]
        is_bound = relation.name in ("<=", ">=") and all(
            side.op == "name" or not side.names for side in relation.args
        )
        if relation.name not in ("<", ">", "!=") and not is_bound and relation.names & names:
            return True
    return False


def _is_root(power: Node) -> bool:
    exponent = tree.constant(power.args[1])
    return exponent is None or exponent.denominator > 1


def has_singular_rule(node: Node) -> bool:
    return any(part.name == SINGULAR for part in node.find("where"))


def with_corners(node: Node) -> Node:
    """Define each derivative at corners too, wherever its two one-sided values agree.

    x|x| has a derivative at 0, though the rule for |x| does not apply there.
    """

    def one_sided(formula: Node, side: Node) -> Node:
        if formula.name != CORNER or formula.op != "div":
            return formula.map(lambda arg: one_sided(arg, side))
        u, slope = (one_sided(arg, side) for arg in formula.args[0].args)
        return add(mul(call("sign", u), slope), mul(side, kronecker(u, ZERO), call("abs", slope)))

    def defined(part: Node) -> Node:
        if part.op != "where" or part.args[0] == (right := one_sided(part.args[0], ONE)):
            return part
        gap = minus(right, one_sided(part.args[0], neg(ONE)))
        return call("where", right, *part.args[1:], *map(not_negative, (gap, neg(gap))))

    return tree.rewrite(node, defined)
