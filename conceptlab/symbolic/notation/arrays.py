"""Which names are vectors when none is declared, and which subscripts pick out an entry."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from conceptlab.symbolic import tree
from conceptlab.symbolic.errors import NotationError
from conceptlab.symbolic.notation.cursor import Clues
from conceptlab.symbolic.notation.document import Document
from conceptlab.symbolic.tree import Node

_REVEALING = ("transpose", "norm", "norm1", "dot", "mul")


def infer_vectors(document: Document, clues: Clues) -> None:
    """In a file that declares none, the vectors are what is bold, transposed or in a norm."""
    if any(map(document.rank, document.declarations)):
        return
    defined = {name for name, _ in document.definitions}
    found = Counter(n.name for n in document.find("name") if n.name.split("_")[0] in clues.bold)
    for node in (operand for whole in document.find(*_REVEALING) for operand in _operands(whole)):
        if node.name[0].islower():
            found[node.name] += 1
    for left, right in (n.args for n in document.find("cdot")):
        if left.op == right.op == "name" and {left.name, right.name} & set(found):
            found.update((left.name, right.name))
    names = [name for name in found if name not in defined and not document.is_(name, "scalar")]
    for name in names:
        document.declare(name, "vector" if name[0].islower() else "matrix")
    if names:
        _check_factors(document, {*defined, *document.declarations})
        document.remarks.append(
            f"No vector is declared, so the notation decided it for {', '.join(names)}."
        )


def _operands(node: Node) -> Iterator[Node]:
    """The names that stand where only a vector can."""
    if node.op != "mul":
        waiting = list(node.args)
    else:
        waiting = [node.args[-1]] if node.args[-2].op == "transpose" else []
    while waiting:
        part = waiting.pop(0)
        if part.op == "name":
            yield part
        elif part.op in ("add", "neg"):
            waiting += part.args


def _check_factors(document: Document, known: set[str]) -> None:
    for product in document.find("mul"):
        for left, right in zip(product.args, product.args[1:], strict=False):
            before_vector = left.name[:1].isupper() and document.rank(right.name)
            doubtful = right if left.op == "transpose" else left if before_vector else None
            if doubtful and doubtful.op == "name" and doubtful.name not in known:
                raise NotationError(
                    f"{doubtful.name} may be a scalar, a vector or a matrix. Declare the vectors "
                    "and matrices, as in `vector w, x` and `matrix A`.",
                    doubtful.at,
                )


def resolve_entries(document: Document) -> None:
    """A[i, j] is an entry of a matrix A, and no member of a family of matrices."""

    def resolved(node: Node) -> Node:
        if node.op == "name" and len(node.args) == 2 == document.rank(node.name):
            return Node("entry", (replace(node, args=()), *node.args), at=node.at)
        if node.op == "diff" and node.args[1].op == "entry":
            matrix, *where = node.args[1].args
            return Node("entry", (tree.call("diff", node.args[0], matrix), *where), at=node.at)
        return node

    document.change(lambda node: tree.rewrite(node, resolved))
