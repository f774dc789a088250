"""A world gives a number to each variable when it is first asked for, and so to each formula."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any, NamedTuple, cast

from conceptlab.symbolic import tree
from conceptlab.symbolic.counter import reals
from conceptlab.symbolic.counter.reals import Real
from conceptlab.symbolic.errors import Undefined
from conceptlab.symbolic.limits import check_time
from conceptlab.symbolic.meaning.calculus import orders
from conceptlab.symbolic.meaning.theory import Theory
from conceptlab.symbolic.tree import SIGNS, Node

_LONGEST_RANGE = 2_000
Matrix = Sequence[Sequence[Real]]
Scope = dict[str, Real]
Array = Real | tuple["Array", ...]


class Key(NamedTuple):
    """A variable, or a declared function at one point: any finite table fits a smooth function."""

    name: str
    subscripts: tuple[int, ...] = ()
    arguments: tuple[tuple[int, Array], ...] = ()  # each with the order of the derivative by it


class World:
    def __init__(self, theory: Theory, draw: Callable[[Key], Fraction]) -> None:
        self.theory = theory
        self.draw = draw
        self.drawn: dict[Key, Fraction] = {}
        # A variable that an equation gives outright is computed from it, and may be irrational.
        self.formulas: dict[Key, tuple[Node, Scope]] = {}
        self.read: dict[Key, Real] = {}
        self._computing: set[Key] = set()

    def get(self, key: Key) -> Real:
        if key in self._computing:
            raise Undefined
        if key in self.formulas:
            self._computing.add(key)
            try:
                self.read[key] = self.value(*self.formulas[key])
            finally:
                self._computing.remove(key)
        else:
            if key not in self.drawn:
                self.drawn[key] = self.draw(key)
            self.read[key] = self.drawn[key]
        return self.read[key]

    def key(self, node: Node, scope: Scope) -> Key:
        subscripts = tuple(self.whole(arg, scope) for arg in node.args)
        return Key(node.name, min(subscripts, self.theory.mirrored(node.name, subscripts)))

    def whole(self, node: Node, scope: Scope) -> int:
        value = self.value(node, scope)
        if not isinstance(value, Fraction) or value.denominator != 1:
            raise Undefined
        return value.numerator

    def scopes(self, binder: Node, scope: Scope, values: Sequence[int] = ()) -> Iterator[Scope]:
        """The scope at each value of a binder's index."""
        _, low, high, condition = binder.args
        if high != tree.OPEN:
            first, last = self.whole(low, scope), self.whole(high, scope)
            if last - first > _LONGEST_RANGE:
                raise Undefined
            values = range(first, last + 1)
        for value in values:
            check_time()
            inner = {**scope, binder.name: Fraction(value)}
            if self.value(condition, inner):
                yield inner

    def value(self, node: Node, scope: Scope) -> Real:
        args = node.args
        match node.op:
            case "number":
                return node.value
            case "name":
                is_bound = not args and node.name in scope
                return scope[node.name] if is_bound else self.get(self.key(node, scope))
            case "sum" | "prod":
                terms = (self.value(args[0], inner) for inner in self.scopes(node, scope))
                return reduce(add if node.op == "sum" else mul, terms, Fraction(node.op == "prod"))
            case "div" if args[0].op == args[1].op == "log":
                return reals.logarithm(*(self.value(arg.args[0], scope) for arg in args))
            case "apply":
                return self._applied(node, scope)
            case "det" | "inverse":
                where = [self.whole(arg, scope) - 1 for arg in args[1:]]
                return _of_matrix(cast(Matrix, self._array(args[0], scope)), where)
        check_time()
        return _operation(node, [self.value(arg, scope) for arg in args])

    def _array(self, node: Node, scope: Scope) -> Array:
        if node.op != "array":
            return self.value(node, scope)
        return tuple(self._array(node.args[0], inner) for inner in self.scopes(node, scope))

    def _applied(self, node: Node, scope: Scope) -> Real:
        head = self.key(node.args[0], scope)
        points = [self._array(arg, scope) for arg in node.args[1:]]
        arguments = tuple(zip(orders(node), points, strict=True))
        is_symmetric = self.theory.document.is_(head.name, "symmetric")
        ways = [arguments, arguments[::-1]] if is_symmetric else [arguments]
        for key in self.drawn:
            if key[:2] == head[:2] and any(_is_same(key.arguments, way) for way in ways):
                return self.get(key)
        return self.get(head._replace(arguments=arguments))


def _is_same(first: Any, second: Any) -> bool:
    """Points too close to tell apart are undefined, unless they were computed alike."""
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(_is_same, first, second))
    return first == second or not reals.sign(first - second)


def _operation(node: Node, values: list[Real]) -> Real:
    match node.op:
        case "add" | "mul":
            return reduce(add if node.op == "add" else mul, values)
        case "neg":
            return -values[0]
        case "div":
            return reals.quotient(*values)
        case "pow":
            return reals.power(*values)
        case "where":
            return values[0]
        case "max" | "min":
            return values[(reals.sign(values[0] - values[1]) < 0) == (node.op == "max")]
        case "indicator":
            return Fraction(reals.sign(values[0] - values[1]) in SIGNS[node.name])
    return reals.function(node.op, values[0])


def _of_matrix(rows: Matrix, where: list[int]) -> Real:
    """The determinant or, by Cramer's rule, one entry of the inverse."""
    if not where:
        return _determinant(rows)
    if not all(0 <= n < len(rows) for n in where):
        raise Undefined
    row, column = where
    return reals.quotient(_cofactor(rows, column, row), _determinant(rows))


def _determinant(rows: Matrix) -> Real:
    check_time()
    terms = (entry * _cofactor(rows, 0, n) for n, entry in enumerate(rows[0] if rows else ()))
    return reduce(add, terms, Fraction(not rows))


def _cofactor(rows: Matrix, row: int, column: int) -> Real:
    minor = [[*r[:column], *r[column + 1 :]] for n, r in enumerate(rows) if n != row]
    return Fraction((-1) ** (row + column)) * _determinant(minor)
