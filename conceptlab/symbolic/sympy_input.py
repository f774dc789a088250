"""sympy's relations as a document, object by object: no text is parsed, and nothing evaluated."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from conceptlab.core.errors import LimitError
from conceptlab.core.phrases import shortened
from conceptlab.symbolic import tree
from conceptlab.symbolic.errors import NotationError
from conceptlab.symbolic.limits import MOST_DIGITS
from conceptlab.symbolic.notation.document import Document, Statement
from conceptlab.symbolic.notation.ranges import subscript_letters
from conceptlab.symbolic.tree import ONE, ZERO, Node, call

_OPERATORS = {
    **{name: name.lower() for name in ("Abs", "Max", "Min", "Transpose", "Trace")},
    **{name: name for name in ("exp", "log", "sign", "sin", "cos", "tanh", "sinh", "cosh")},
    **{"Inverse": "inv", "Determinant": "det", "KroneckerDelta": "kronecker"},
}
_SIGN_ASSUMPTIONS = {
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}
_UNDERSTOOD = (*_SIGN_ASSUMPTIONS, "integer")


def from_sympy(claim: Any, given: Iterable[Any]) -> Document:
    reader = Reader()
    for kind, relations in (("assume", given), ("step", claim)):
        for relation in relations if isinstance(relations, Iterable) else [relations]:
            if not isinstance(relation, Relational):
                raise NotationError(
                    f"Expected text, a path or a sympy relation, not {shortened(repr(relation))}. "
                    "Build an equation with Eq(a, b, evaluate=False)."
                )
            sign = relation.rel_op.replace("==", "=")
            node = tree.relation(reader.read(relation.lhs), sign, reader.read(relation.rhs))
            reader.document.statements.append(Statement(kind, node))
            reader.assume_forward_ranges(relation)
            _check_free_indices(relation)
    for statement in reader.document.statements:  # a free subscript is an index, as in text
        for letter in subscript_letters(statement.node):
            if reader.document.is_(letter, "integer"):
                del reader.document.declarations[letter]
    return reader.document


def _check_free_indices(relation: Any) -> None:
    for index in sympy.ordered(relation.free_symbols):
        if isinstance(index, sympy.Idx) and (index.lower, index.upper) != (None, None):
            raise NotationError(f"The range of the free Idx {index} is not read. Use `given`.")


class Reader:
    def __init__(self) -> None:
        self.document = Document()

    def read(self, expr: Any) -> Node:
        kind = type(expr).__name__
        if isinstance(expr, sympy.Rational | sympy.Float):
            return _number(expr)
        if isinstance(expr, sympy.Symbol | sympy.Idx | sympy.MatrixSymbol):
            return self._name(expr.label if isinstance(expr, sympy.Idx) else expr)
        if isinstance(expr, sympy.Indexed):
            return self._name(expr.base, *map(self.read, expr.indices))
        if isinstance(expr, sympy.Sum | sympy.Product):
            node = self.read(expr.function)
            for index, low, high in expr.limits:
                limits = (self.read(high), self.read(low))
                op = "sum" if kind == "Sum" else "prod"
                node = tree.bind(op, self.read(index).name, node, *limits)
            return node
        if isinstance(expr, sympy.Derivative):
            node = self.read(expr.expr)
            for variable in expr.variables:
                node = call("diff", node, self.read(variable))
            return node
        if isinstance(expr, AppliedUndef):
            head = self._name(expr.func)
            self.document.declare(head.name, "function")
            return call("apply", head, *map(self.read, expr.args))
        return self._operation(expr, kind)

    def assume_forward_ranges(self, relation: Any) -> None:
        """sympy negates a sum whose range runs backwards, where here it would be empty."""
        for big in sympy.ordered(relation.atoms(sympy.Sum, sympy.Product)):
            for _, low, high in big.limits:
                length = high - low + 1
                if length.is_negative:
                    raise NotationError(f"The range {low}..{high} runs backwards. Turn it round.")
                names = length.free_symbols
                is_open = any(name.is_integer for name in names) and not length.is_nonnegative
                if is_open and names <= relation.free_symbols:
                    bound = tree.relation(self.read(high), ">=", self.read(low - 1))
                    if (statement := Statement("assume", bound)) not in self.document.statements:
                        self.document.statements.append(statement)

    def _operation(self, expr: Any, kind: str) -> Node:
        if kind in ("Exp1", "ZeroMatrix"):
            return call("exp", ONE) if kind == "Exp1" else ZERO
        if kind == "Identity":
            self.document.declare("Identity", "identity", "symmetric")
            return tree.name("Identity")
        if kind not in (*_OPERATORS, "Add", "MatAdd", "Mul", "MatMul", "Pow", "MatPow"):
            raise NotationError(f"sympy's {kind} is not supported. Use a symbol in its place.")
        args = [self.read(arg) for arg in (expr.args[:1] if kind == "Inverse" else expr.args)]
        if kind.endswith("Mul"):
            return _product(args)
        return call(_OPERATORS.get(kind) or kind[-3:].lower(), *args)

    def _name(self, symbol: Any, *subscripts: Node) -> Node:
        name = str(symbol.name).removeprefix("\\")
        if not re.fullmatch(r"[^\W\d_][\w']*", name):
            raise NotationError(f"Rename the symbol {name!r}: use letters, digits and `_`.")
        if name not in self.document.symbols:
            self.document.symbols[name] = symbol
            self._describe(name, symbol, len(subscripts))
        if self.document.symbols[name] != symbol:
            raise NotationError(f"Two different sympy objects are named {name}. Rename one.")
        return tree.name(name, *subscripts)

    def _describe(self, name: str, symbol: Any, arity: int) -> None:
        """Take over what sympy knows of a symbol, and refuse what cannot be said here."""
        if isinstance(symbol, sympy.MatrixSymbol):
            sizes = tuple(map(str, symbol.shape[: 1 if symbol.cols == 1 else 2]))
            self.document.declare(name, ("vector", "matrix")[len(sizes) - 1], dimensions=sizes)
            return
        known = {} if isinstance(symbol, type) else symbol.assumptions0
        known |= getattr(symbol, "label", sympy.Dummy()).assumptions0
        kept = sympy.Dummy(**{word: True for word in _UNDERSTOOD if known.get(word)}).assumptions0
        kept = sympy.Dummy(real=True).assumptions0 | kept
        if getattr(symbol, "_kwargs", {}).keys() - {"real"} or not known.items() <= kept.items():
            raise NotationError(f"The assumptions of {name} are not supported. Use `given`.")
        if known.get("integer"):
            self.document.declare(name, "integer")
        member = tree.name(name, *(tree.name(f"i{n}_") for n in range(arity)))
        if sign := next((s for word, s in _SIGN_ASSUMPTIONS.items() if known.get(word)), None):
            self.document.statements.append(Statement("assume", tree.relation(member, sign, ZERO)))


def _product(factors: list[Node]) -> Node:
    """sympy keeps -a/2 as (-1/2)*a."""
    if factors[0].op == "neg":
        return tree.neg(_product([factors[0].args[0], *factors[1:]]))
    above, below = list[Node](), list[Node]()
    for factor in factors:
        is_fraction = factor.op == "div" and tree.constant(factor) is not None
        above.append(factor.args[0] if is_fraction else factor)
        below += factor.args[1:] if is_fraction else ()
    kept = [factor for factor in above if factor != ONE] or [ONE]
    return tree.div(call("mul", *kept) if kept[1:] else kept[0], tree.mul(*below))


def _number(expr: Any) -> Node:
    if expr and abs(sympy.log(abs(expr.evalf()), 10)) > MOST_DIGITS:
        raise LimitError(
            f"A number may have up to {MOST_DIGITS} digits. Use a symbol in its place."
        )
    value = Fraction(str(expr))
    if expr.is_Float:
        return tree.number(value)
    size = tree.div(tree.number(abs(value.numerator)), tree.number(value.denominator))
    return tree.neg(size) if value < 0 else size
