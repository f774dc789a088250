"""Solving an equation for one variable, so that it holds exactly even at irrational values."""

from collections.abc import Iterator

from conceptlab.symbolic import tree
from conceptlab.symbolic.tree import ONE, ZERO, Node, call


def solved_forms(equation: Node) -> Iterator[tuple[Node, Node]]:
    """Pairs of a variable and a formula for it; a formula that needs the variable is no use."""
    for member, formula in (equation.args, equation.args[::-1]):
        if member.op == "name":
            yield member, formula
    gap = tree.minus(*equation.args)
    roots = (n for n in gap.find("pow") if n.args[1].value.denominator > 1)
    is_irrational = any(gap.find("exp", "log")) or any(roots)
    for letter in map(tree.name, sorted(gap.free) if is_irrational else ()):
        inverses = {letter: "", call("exp", letter): "log", call("log", letter): "exp"}
        for unknown, inverse in inverses.items():
            at_zero, at_one = (_put(gap, unknown, value) for value in (ZERO, ONE))
            if letter.name not in at_zero.free and _degree(gap, unknown) == 1:
                value = call("div", at_zero, tree.minus(at_zero, at_one))
                yield letter, call(inverse, value) if inverse else value


def _put(node: Node, unknown: Node, value: Node) -> Node:
    if node.op == "where":  # the rest only says where it is defined, which is checked later
        return _put(node.args[0], unknown, value)
    return value if node == unknown else node.map(lambda arg: _put(arg, unknown, value))


def _degree(node: Node, unknown: Node) -> int:
    """0 or 1 if the node is constant or linear in the unknown, and more otherwise."""
    if node == unknown:
        return 1
    first, *others = [_degree(arg, unknown) for arg in node.args] or [0]
    if node.op in ("add", "neg", "mul", "where"):
        return {"mul": first + sum(others), "where": first}.get(node.op, max([first, *others]))
    return (first if node.op in ("div", "sum") else 2 * first) + 2 * sum(others)
