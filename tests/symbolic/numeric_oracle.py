"""An evaluator for the plain notation that shares nothing with the package.

Python parses the formulas, mpmath computes them to 80 digits, vectors and matrices are mpmath's
own, and derivatives are finite differences.
"""

import ast
import operator
import re
from fractions import Fraction

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 80
TOLERANCE = mp.mpf(10) ** -18
STEP = mp.mpf(10) ** -24
SIZES = ("N", "M")
INDICES = ("i", "j", "k")
COMPARISONS = {
    ast.Eq: lambda gap: abs(gap) < TOLERANCE,
    ast.NotEq: lambda gap: abs(gap) > TOLERANCE,
    ast.Lt: lambda gap: gap < -TOLERANCE,
    ast.LtE: lambda gap: gap < TOLERANCE,
    ast.Gt: lambda gap: gap > TOLERANCE,
    ast.GtE: lambda gap: gap > -TOLERANCE,
}


class NotDefined(Exception):
    pass


def to_python(text):
    text = re.sub(r"\b([a-z])=([^,()]+?)\.\.([^,()]+)", r"over(\1, \2, \3)", text)
    text = re.sub(r"\^T\b", ".T", text).replace("^", "**")
    return ast.parse(re.sub(r"(?<![<>!])=", "==", text), mode="eval").body


def to_notation(node):
    text = ast.unparse(node).replace("==", "=").replace(" ** ", "^").replace(".T", "^T")
    return re.sub(r"over\((\w+), ([^,()]+), ([^,()]+)\)", r"\1=\2..\3", text)


def real(value):
    if isinstance(value, mp.mpc) or not mp.isfinite(value):
        raise NotDefined
    return value


def divide(top, bottom):
    if abs(bottom) < TOLERANCE:
        raise NotDefined
    return top / bottom


def power(base, exponent):
    if (abs(base) < TOLERANCE**3 and exponent < 0) or abs(exponent) > 1000:
        raise NotDefined
    return real(base**exponent)


def log(x, base=None):
    if x < TOLERANCE**3:
        raise NotDefined
    return mp.log(x) if base is None else divide(mp.log(x), log(base))


def squeezed(value):
    """With one dimension, vectors and matrices are numbers."""
    return value[0] if isinstance(value, mp.matrix) and len(entries(value)) == 1 else value


def inverse(matrix):
    cells = np.array(entries(matrix), float)
    if abs(np.linalg.det(cells.reshape(getattr(matrix, "rows", 1), -1))) < 1e-9:
        raise NotDefined
    return matrix**-1


def sign(x):
    return mp.mpf(0) if abs(x) < TOLERANCE**2 else mp.sign(x)


OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: lambda a, b: squeezed(a * b),
    ast.Div: divide,
    ast.Pow: power,
}
FUNCTIONS = {
    "exp": lambda x: power(mp.e, x),
    "log": log,
    "sqrt": lambda x: real(mp.sqrt(x * abs(sign(x)))),
    "abs": abs,
    "sign": sign,
    "tanh": mp.tanh,
    "sigmoid": lambda x: 1 / (1 + power(mp.e, -x)),
    "max": max,
    "min": min,
    "dot": lambda u, v: mp.fsum(a * b for a, b in zip(entries(u), entries(v), strict=True)),
    "norm": lambda v: mp.sqrt(mp.fsum(a * a for a in entries(v))),
    "inv": inverse,
    "trace": lambda a: mp.fsum(entries(a)[:: getattr(a, "rows", 0) + 1]),
    "kronecker": lambda a, b: mp.mpf(a == b),
}


def entries(value):
    return list(value) if isinstance(value, mp.matrix) else [value]


class World:
    """`draw(name, subscripts)` gives each variable its value, once."""

    def __init__(self, draw):
        self.draw, self.values = draw, {}

    def key(self, node, scope):
        if isinstance(node, ast.Name):
            return node.id, ()
        subscripts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return node.value.id, tuple(int(self.value(s, scope)) for s in subscripts)

    def get(self, key):
        if key not in self.values:
            self.values[key] = self.draw(*key)
        return squeezed(self.values[key])

    def holds(self, relation, scope=None):
        left, right = (self.value(side, scope) for side in (relation.left, *relation.comparators))
        gaps = entries(left - right)
        scale = max(1, *(abs(x) for x in entries(left)))
        return all(COMPARISONS[type(relation.ops[0])](gap / scale) for gap in gaps)

    def value(self, node, scope=None):
        scope = scope or {}
        match node:
            case ast.Constant(number):
                return mp.mpf(str(number))
            case ast.Name(name) if name in scope:
                return scope[name]
            case ast.Name() | ast.Subscript():
                return self.get(self.key(node, scope))
            case ast.Attribute(matrix):
                return getattr(value := self.value(matrix, scope), "T", value)
            case ast.UnaryOp(_, operand):
                return -self.value(operand, scope)
            case ast.BinOp(left, op, right):
                return OPERATORS[type(op)](self.value(left, scope), self.value(right, scope))
            case ast.Call(ast.Name("indicator"), [ast.Compare(left, [op], [right])]):
                gap = self.value(left, scope) - self.value(right, scope)
                return mp.mpf(COMPARISONS[type(op)](sign(gap)))
            case ast.Call(ast.Name("sum" | "prod" as kind), [body, over, *conditions]):
                index, low, high = over.args
                values = range(int(self.value(low, scope)), int(self.value(high, scope)) + 1)
                total = mp.mpf(kind == "prod")
                for inner in ({**scope, index.id: mp.mpf(n)} for n in values):
                    if all(self.holds(condition, inner) for condition in conditions):
                        term = self.value(body, inner)
                        total = term + total if kind == "sum" else term * total
                return total
            case ast.Call(ast.Name("diff"), [body, variable]):
                return self.derivative(body, self.key(variable, scope), scope)
        return FUNCTIONS[node.func.id](*(self.value(arg, scope) for arg in node.args))

    def derivative(self, body, key, scope):
        point, middle = self.get(key), self.value(body, scope)

        def slope(direction):
            ends = []
            try:
                for step in (STEP, -STEP):
                    self.values[key] = point + step * direction
                    ends.append((self.value(body, scope) - middle) / step)
            finally:
                self.values[key] = point
            if any(abs(gap) > 1e-10 for gap in entries(ends[0] - ends[1])):  # a corner
                raise NotDefined
            return (ends[0] + ends[1]) / 2

        if not isinstance(point, mp.matrix):
            return slope(1)
        gradient = mp.zeros(point.rows, point.cols)
        for row in range(point.rows):
            for column in range(point.cols):
                direction = mp.zeros(point.rows, point.cols)
                direction[row, column] = 1
                gradient[row, column] = slope(direction)
        return gradient


def read_value(text):
    """A value as a counterexample prints it."""
    if "(" in text:
        rows = ast.literal_eval(re.sub(r"\)", ",)", re.sub(r"[-\d/]+", r"'\g<0>'", text)))
        cells = [row if isinstance(row, tuple) else (row,) for row in rows]
        return mp.matrix([[read_value(cell) for cell in row] for row in cells])
    number = Fraction(text)
    return mp.mpf(number.numerator) / number.denominator
