"""Reading logic formulas over the columns, from text or from sympy. Nothing is evaluated."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, starmap
from typing import Any

from conceptlab.concepts.languages.cells.quoting import KEYWORDS, WORD
from conceptlab.core.errors import ConceptLabError
from conceptlab.core.phrases import shortened
from conceptlab.core.spelling import spell

_LONGEST, _DEEPEST = 100_000, 60
_TOKEN = re.compile(
    r"""\s*(?:("(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”|‘[^’]*’)"""
    r"""|(<[-–—−=]?>|[-–—−=]>|[<>=!]=|&&|\|\||[^\s"'“‘])|$)"""
)
_SPELLINGS = {
    "and": ("&", "&&", "∧"),
    "or": ("|", "||", "∨"),
    "not": ("~", "!", "¬"),
    "implies": ("->", "–>", "—>", "−>", "=>", "→", "⇒"),
    "iff": ("<->", "<–>", "<—>", "<−>", "<=>", "↔", "⇔"),
    "in": ("∈",),
    "=": ("==",),
    "!=": ("≠", "<>"),
    "<=": ("≤", "⩽"),
    ">=": ("≥", "⩾"),
    ",": ("，",),
}
_SIGN_OF = {spelling: sign for sign, others in _SPELLINGS.items() for spelling in others}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class FormulaError(ConceptLabError):
    """A formula cannot be read, or does not fit the columns."""


@dataclass(frozen=True, eq=False)
class Test:
    """`name sign values`, where the sign is `in` or an inequality. A bare name has neither."""

    name: str
    sign: str = ""
    values: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Joined:
    """`and` or `or` of any number of parts, or `not` of one."""

    sign: str
    parts: tuple["Formula", ...]


Formula = Test | Joined


def negation(part: Formula) -> Formula:
    return Joined("not", (part,))


def _implication(a: Formula, b: Formula) -> Formula:
    return Joined("or", (negation(a), b))


def _equivalence(a: Formula, b: Formula) -> Formula:
    return Joined("and", (_implication(a, b), _implication(b, a)))


def _parity(parts: Sequence[Formula]) -> Formula:
    if len(parts) == 1:
        return parts[0]
    half = len(parts) // 2
    return negation(_equivalence(_parity(parts[:half]), _parity(parts[half:])))


# These share their parts, where sympy's own normal forms would copy them exponentially often.
_CONNECTIVES: dict[str, Callable[[tuple[Formula, ...]], Formula]] = {
    "And": partial(Joined, "and"),
    "Or": partial(Joined, "or"),
    "Not": partial(Joined, "not"),
    "Implies": lambda parts: _implication(*parts),
    "Equivalent": lambda parts: Joined("and", tuple(starmap(_equivalence, pairwise(parts)))),
    "Xor": _parity,
    "ITE": lambda p: Joined("and", (_implication(p[0], p[1]), Joined("or", (p[0], p[2])))),
}


def _comparison(name: str, sign: str, value: str) -> Formula:
    test = Test(name, "in" if sign in ("=", "!=") else sign, (value,))
    return negation(test) if sign == "!=" else test


def tests_in(formula: Formula) -> Iterator[Test]:
    stack, seen = [formula], set()
    while stack:
        if (part := stack.pop()) not in seen:
            seen.add(part)
            if isinstance(part, Test):
                yield part
            else:
                stack += part.parts


def is_sympy(given: Any) -> bool:
    """Without importing it, which is slow."""
    return type(given).__module__.startswith("sympy")


def read_formula(given: Any) -> Formula:
    """
    >>> read_formula("petal length < 2.5")
    Test(name='petal length', sign='<', values=('2.5',))
    """
    if isinstance(given, Test | Joined):
        return given
    if isinstance(given, str):
        return _Parser(given).whole()
    if is_sympy(given):
        return _from_sympy(given)
    raise FormulaError(f"A formula is text or a sympy expression, not {shortened(repr(given))}.")


def _tokens(text: str) -> Iterator[tuple[str, str]]:
    """Signs with no text, and names with no sign. Words in a row are one name."""
    position, words, word = 0, [], re.compile(rf"\s*({WORD})")
    while True:
        match = word.match(text, position)
        if match and match[1].lower() not in KEYWORDS:
            words.append(match[1])
            position = match.end()
            continue
        if words:
            yield "", spell(" ".join(words))
            words = []
        if match:
            yield match[1].lower(), ""
        elif not (match := _TOKEN.match(text, position)):
            raise FormulaError(f"A quote is not closed in the formula {shortened(text)!r}.")
        elif match[1]:
            yield "", _unquoted(match[1])
        elif match[2]:
            yield _SIGN_OF.get(match[2], match[2]), ""
        else:
            return
        position = match.end()


def _unquoted(text: str) -> str:
    try:
        return spell(json.loads(text, strict=False) if text[0] == '"' else text[1:-1])
    except ValueError:
        return spell(text[1:-1])


class _Parser:
    """From loosest to tightest: iff, implies, or, and, not."""

    def __init__(self, text: str) -> None:
        if len(text) > _LONGEST:
            raise FormulaError(f"A formula may have {_LONGEST:,} characters at most.")
        self.text, self.tokens = text, [("end", ""), *reversed(list(_tokens(text)))]

    def _takes(self, *signs: str) -> str:
        return self.tokens.pop()[0] if self.tokens[-1][0] in signs else ""

    def _error(self, wanted: str) -> FormulaError:
        sign, name = self.tokens[-1]
        found = "the end" if sign == "end" else repr(shortened(sign or name))
        return FormulaError(
            f"Expected {wanted} but found {found} in {shortened(self.text)!r}. Write a formula "
            "like: Sky = Sunny and not Wind = Weak -> Play = Yes. Quote a name with signs in it."
        )

    def _expect(self, sign: str, wanted: str = "") -> None:
        if not self._takes(sign):
            raise self._error(wanted or repr(sign))

    def _name(self) -> str:
        if self.tokens[-1][0]:
            raise self._error("a name or a value")
        return self.tokens.pop()[1]

    def whole(self) -> Formula:
        formula = self._formula(0)
        self._expect("end", "and, or, -> or the end")
        return formula

    def _formula(self, depth: int) -> Formula:
        left = self._implication(depth)
        return _equivalence(left, self._formula(depth + 1)) if self._takes("iff") else left

    def _implication(self, depth: int) -> Formula:
        left = self._chain("or", lambda: self._chain("and", lambda: self._unit(depth)))
        return _implication(left, self._implication(depth + 1)) if self._takes("implies") else left

    def _chain(self, sign: str, part: Callable[[], Formula]) -> Formula:
        parts = [part()]
        while self._takes(sign):
            parts.append(part())
        return Joined(sign, tuple(parts)) if len(parts) > 1 else parts[0]

    def _unit(self, depth: int) -> Formula:
        if depth > _DEEPEST:
            raise FormulaError(f"A formula may be nested {_DEEPEST} deep at most.")
        if self._takes("not"):
            return negation(self._unit(depth + 1))
        if constant := self._takes("everything", "nothing"):
            return Joined("and" if constant == "everything" else "or", ())
        if self._takes("("):
            inner = self._formula(depth + 1)
            self._expect(")")
            return inner
        return self._test(self._name())

    def _test(self, name: str) -> Formula:
        if self._takes("∉"):
            return negation(self._membership(name))
        if self._takes("not"):
            self._expect("in")
            return negation(self._membership(name))
        if self._takes("in"):
            return self._membership(name)
        if not (sign := self._takes(*_MIRRORED)):
            return Test(name)
        value = self._name()
        if sign[0] in "<>" and (second := self._takes(sign[0], sign[0] + "=")):
            return Joined(
                "and", (Test(value, _MIRRORED[sign], (name,)), Test(value, second, (self._name(),)))
            )
        return _comparison(name, sign, value)

    def _membership(self, name: str) -> Formula:
        self._expect("{")
        values = [self._name()]
        while self._takes(","):
            values.append(self._name())
        self._expect("}")
        return Test(name, "in", tuple(values))


def _from_sympy(expression: Any, depth: int = 0) -> Formula:
    """A Boolean symbol is a name, or `attribute=value` as `to_sympy` writes it."""
    kind = type(expression).__name__
    if depth > _DEEPEST:
        raise FormulaError(f"A formula may be nested {_DEEPEST} deep at most.")
    if getattr(expression, "is_Symbol", False):
        name, equals, value = map(spell, expression.name.partition("="))
        return _comparison(name, "=", value) if equals else Test(name)
    if kind in ("BooleanTrue", "BooleanFalse"):
        return Joined("and" if expression else "or", ())
    if getattr(expression, "is_Relational", False) and all(a.is_Atom for a in expression.args):
        turned = expression if expression.lhs.is_Symbol else expression.reversed
        value = str(turned.rhs) if not turned.rhs.is_Number else spell(float(turned.rhs))
        return _comparison(str(turned.lhs), _SIGN_OF.get(turned.rel_op, turned.rel_op), value)
    if kind in _CONNECTIVES:
        return _CONNECTIVES[kind](tuple(_from_sympy(part, depth + 1) for part in expression.args))
    raise FormulaError(
        f"Cannot use {shortened(str(expression))}. Join symbols such as Symbol('Sky=Sunny'), or "
        "comparisons of a column with a value, by And, Or, Not, Implies and Equivalent."
    )
