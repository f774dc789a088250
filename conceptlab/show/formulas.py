"""Floats, fractions and surds as text, and sums of them as formulas."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from conceptlab.show.document import Formula
from conceptlab.show.latex import SIGNS
from conceptlab.show.numbers import amount

_LONGEST = 10**24
_MOST_TRIED_FACTOR = 10_000


def text(value: Any, tidy: bool = False) -> str:
    """A fraction in full unless it is very long. If `tidy`, a float near a small fraction is that.

    >>> text(Fraction(-1, 3)), text(1 / 3), text(1 / 3, tidy=True), text(Fraction(1, 3**80))
    ('-1/3', '0.333333', '1/3', '≈6.76550e-39')
    """
    if isinstance(value, Fraction):
        is_short = max(abs(value.numerator), value.denominator) < _LONGEST
        return str(value) if is_short else f"≈{Decimal(value.numerator) / value.denominator:.6g}"
    if tidy and math.isfinite(value):
        simple = Fraction(float(value)).limit_denominator(200)
        if abs(simple - value) < 1e-9 * max(abs(value), 1e-3):
            return str(simple)
    return amount(float(value))


def in_full(value: Any) -> str:
    """Python refuses to print more than 4,300 digits; FLINT does not."""
    from flint import fmpq

    return str(fmpq(*Fraction(value).as_integer_ratio()))


def surd(square: Fraction) -> tuple[Fraction, int]:
    """A root as a fraction times the root of a whole number.

    >>> surd(Fraction(8, 9))
    (Fraction(2, 3), 2)
    """
    outside, inside = Fraction(1, square.denominator), square.numerator * square.denominator
    for factor in range(2, _MOST_TRIED_FACTOR):
        while inside and inside % factor**2 == 0:
            outside, inside = outside * factor, inside // factor**2
    root = math.isqrt(inside)
    return (outside * root, 1) if root * root == inside else (outside, inside)


def root_text(square: Any, write: Any = text) -> str:
    """The square root of a fraction or a float.

    >>> root_text(Fraction(8)), root_text(Fraction(4, 5)), root_text(8.0)
    ('2√2', '2√5/5', '2.82843')
    """
    if not isinstance(square, Fraction):
        return amount(math.sqrt(square))
    outside, inside = surd(square)
    if inside == 1:
        return str(write(outside))
    parts = [write(Fraction(n)) for n in (outside.numerator, inside, outside.denominator)]
    if any("≈" in part for part in parts):
        return f"≈{amount(math.sqrt(square))}"
    return f"{parts[0] * (parts[0] != '1')}√{parts[1]}{f'/{parts[2]}' * (parts[2] != '1')}"


def vector(values: Iterable[Any], tidy: bool = False) -> str:
    return f"({', '.join(text(value, tidy) for value in values)})"


def combination(terms: Iterable[tuple[Any, str]], tidy: bool = False) -> str:
    """Coefficients times names, with the signs and ones that a book would write.

    >>> combination([(1, "a"), (0, "b"), (-0.5, "c"), (-2, "")])
    'a - 0.5 c - 2'
    """
    pieces = []
    for coefficient, name in terms:
        size = text(abs(coefficient), tidy)
        if size != "0":
            sign = "-" if coefficient < 0 else "+"
            pieces.append(f"{sign} {name if size == '1' and name else f'{size} {name}'.rstrip()}")
    return re.sub(r"^(\+ |(-) )", r"\2", " ".join(pieces)) or "0"


_WORD = r"(?!exp\b)[A-Za-z]{3,}(?:'s)?|\b(?:is|of|[sS]o)\b"
_LATEX = (
    (rf"((?:{_WORD})(?: (?:{_WORD}|(?!ln|exp)[a-z]{{2}}\b|a\b))*:?)", r"\\mbox{ \1 }"),
    (r"\b(ln|exp)\b", r"\\\1 "),
    (r"\bS([wb])\b", r"S_\1"),
    (r"(\d)e([-+]\d+)", r"\1\\cdot 10^{\2}"),
    (r"([αβxy]|\bK)(\d+)", r"\1_{\2}"),
    (r"(?<![\d.])(\d+)/(\d+)", r"\\frac{\1}{\2}"),
    (r"\^-1", r"^{-1}"),
    (r"√(\d+)", r"\\sqrt{\1}"),
)
_SIGNS = {sign: f"{command} " for sign, command in SIGNS.items()} | {"²": "^2", "ᵀ": "^T "}


def formula(line: str) -> Formula:
    """Typeset a line of this package's own symbols and numbers. It must hold no user's text."""
    latex = line
    for pattern, replacement in _LATEX:
        latex = re.sub(pattern, replacement, latex)
    latex = latex.translate(str.maketrans(_SIGNS))
    return Formula(line, re.sub(r" (_|}(?=[,.:]))", r"\1", latex))
