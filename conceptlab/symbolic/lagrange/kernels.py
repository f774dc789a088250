"""The kernel form: each inner product of two examples becomes K(x[i], x[j])."""

from conceptlab.symbolic import tree
from conceptlab.symbolic.errors import NotationError
from conceptlab.symbolic.lagrange.problem import Problem
from conceptlab.symbolic.tree import Node
from conceptlab.symbolic.views.plain import plain


def with_kernel(problem: Problem, node: Node, kernel: str) -> Node:
    """Refuse a formula in which a vector is left outside the kernel."""
    document = problem.theory.document

    def changed(part: Node) -> Node:
        is_square = part.op == "pow" and part.args[0].op == "norm" and part.args[1] == tree.TWO
        pair = part.args[0].args * 2 if is_square else part.args if part.op == "dot" else ()
        if len({p.args[0] for p in pair if p.op == "apply"}) == 1 and all(
            p.op == "apply" for p in pair
        ):
            pair = tuple(point for p in pair for point in p.args[1:])  # phi(x[i]) . phi(x[j])
        if len(pair) == 2 and all(point.op == "name" for point in pair):
            return tree.call("apply", tree.name(kernel), *pair)
        if part.op == "name" and document.rank(part.name):
            raise NotationError(
                f"There is no kernel form: {plain(part)} occurs outside an inner product of two "
                "examples. For ridge regression, name each error in a constraint."
            )
        return part.map(changed)

    return changed(node)
