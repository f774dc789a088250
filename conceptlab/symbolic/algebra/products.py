"""Reading sums over dimensions as inner products, matrix products and traces."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from conceptlab.symbolic import tree
from conceptlab.symbolic.algebra.algebra import Algebra
from conceptlab.symbolic.algebra.factors import Factors
from conceptlab.symbolic.algebra.terms import Atom
from conceptlab.symbolic.errors import Unsupported
from conceptlab.symbolic.tree import Node, call

if TYPE_CHECKING:
    from conceptlab.symbolic.algebra.readback import Readback

_NO_PRODUCT = "a sum over a dimension is no product of vectors and matrices"


class Link(NamedTuple):
    """A vector or a matrix, and the indices of its entry."""

    node: Node
    indices: tuple[Atom | None, ...]
    is_symmetric: bool = False


def entry_indices(algebra: Algebra, atom: Atom) -> tuple[Atom | None, ...]:
    """The subscripts of an atom that pick out an entry of a vector or a matrix."""
    if atom.kind in ("apply", "inverse"):
        head = atom.args[0].atoms[0]
        return (
            entry_indices(algebra, head)
            if head.kind == "var"
            else tuple(a.atom for a in atom.args[1:])
        )
    rank = algebra.theory.document.rank(atom.name) if atom.kind == "var" else 0
    last = len(atom.args) - len(algebra.theory.sources.get(atom.name, ()))
    return tuple(subscript.atom for subscript in atom.args[last - rank : last]) if rank else ()


def is_array_index(algebra: Algebra, index: Atom, within: Atom) -> bool:
    return any(index in entry_indices(algebra, atom) for atom in within.inside)


class Contraction:
    """Factors joined by shared indices, which are followed from one end to the other."""

    def __init__(self, readback: Readback, factors: Factors) -> None:
        self._readback = readback
        self._links: list[Link] = []
        for atom, power in factors:
            if power != int(power) or power < 0:
                raise Unsupported(_NO_PRODUCT)
            for _ in range(int(power)):
                self._add(atom)

    def _add(self, atom: Atom) -> None:
        algebra = self._readback.algebra
        indices = entry_indices(algebra, atom)
        if atom.kind == "sum" and all(is_array_index(algebra, i, atom) for i in atom.bound):
            for monomial in algebra.opened(atom)[1].terms:
                self._links += Contraction(self._readback, list(monomial))._links
        elif atom.kind == "sum":  # a sum of vectors, among other sums
            self._links.append(self._whole(atom))
        elif atom.kind == "delta" and len(atom.free) == 2:
            identity = tree.name(algebra.theory.identity)
            self._links.append(Link(identity, tuple(sorted(atom.free)), True))
        elif atom.kind == "inverse":
            matrix = atom.args[0]
            turned = algebra.of_matrix("inverse", matrix, atom.args[:0:-1])
            self._links.append(
                Link(call("inv", self._readback.array(matrix)), indices, turned == atom.poly)
            )
        elif indices and all(index and index.kind == "index" for index in indices):
            is_symmetric = algebra.theory.document.is_(atom.name, "symmetric")
            self._links.append(Link(self._readback.member(atom), indices, is_symmetric))
        else:
            raise Unsupported(_NO_PRODUCT)

    def _whole(self, atom: Atom) -> Link:
        ends = [end for end in self._readback.ends if end in atom.free]
        inner = self._readback.algebra.binder("array", atom.poly, list(filter(None, ends)))
        return Link(self._readback.array(inner), tuple(ends))

    def between(self, row: Atom | None, column: Atom | None) -> Node:
        """The product whose entry at (row, column) the factors are."""
        if row:
            chain, end = self._follow(row, column)
            if column and end != column:
                chain += [_transposed(node) for node in reversed(self._follow(column, None)[0])]
        elif column:
            chain = [_transposed(node) for node in reversed(self._follow(column, None)[0])]
        else:
            chain = [self._scalar()]
        while self._links:
            chain.insert(0, self._scalar())
        return tree.mul(*chain)

    def _scalar(self) -> Node:
        vectors = [link for link in self._links if len(link.indices) == 1]
        if not vectors:
            start = self._links[0].indices[0]
            return call("trace", tree.mul(*self._follow(start, start)[0]))
        first = min(
            vectors, key=lambda link: (bool(link.node.args), link.node.name, str(link.node.args))
        )
        self._links.remove(first)
        rest = self._follow(first.indices[0], None)[0]
        if rest == [first.node] and not first.node.args:
            return call("pow", call("norm", first.node), tree.TWO)
        if len(rest) == 1:
            return call("dot", first.node, *rest)
        return tree.mul(call("transpose", first.node), *rest)

    def _follow(self, index: Atom | None, stop: Atom | None) -> tuple[list[Node], Atom | None]:
        """Matrices from an index onwards, up to a vector or to the index `stop`."""
        chain: list[Node] = []
        while index and not (chain and index == stop):
            link = next((link for link in self._links if index in link.indices), None)
            if link is None:
                raise Unsupported(_NO_PRODUCT)
            self._links.remove(link)
            is_forward = link.indices[0] == index
            chain.append(link.node if is_forward or link.is_symmetric else _transposed(link.node))
            index = None if len(link.indices) == 1 else link.indices[is_forward]
            if (
                index
                and index != stop
                and sum(index in other.indices for other in self._links) != 1
            ):
                raise Unsupported(_NO_PRODUCT)
        return chain, index


def _transposed(node: Node) -> Node:
    return node.args[0] if node.op == "transpose" else call("transpose", node)
