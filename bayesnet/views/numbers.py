"""Probabilities as text and as JSON. Rounding never turns one into 0 or 1."""

import math
import re
import sys
from collections.abc import Callable
from decimal import MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import Any

from bayesnet.entries import is_symbolic, log_of
from conceptlab.show.document import Math
from conceptlab.show.latex import escape

_DIGITS = 6
_LONGEST_FRACTION_BITS = 10_000
_WIDE_RANGE = Context(prec=_DIGITS, Emin=MIN_EMIN, Emax=-MIN_EMIN)


def decimal_text(value: Any, digits: int = _DIGITS) -> str:
    """
    >>> decimal_text(0.25), decimal_text(1 - 1e-9), decimal_text(Fraction(1, 10**400))
    ('0.25', '0.999999999', '1e-400')
    """
    if isinstance(value, Fraction) and value and not 1e-300 < value < 1e300:
        return text_of_log(log_of(value))
    while (text := f"{float(value):.{digits}g}") == "1" and value != 1 and digits < 14:
        digits += 1
    return text


def text_of_log(log: float) -> str:
    if abs(log) < 700:
        return decimal_text(math.exp(log))
    return f"{Decimal(log).exp(_WIDE_RANGE).normalize(_WIDE_RANGE):e}"


def exact_text(value: Any) -> str:
    """A fraction or a formula in full; str() refuses a whole number of many digits."""
    if is_symbolic(value):
        return str(value)
    top, bottom = (f"{Decimal(int(part)):f}" for part in (value.numerator, value.denominator))
    return top if bottom == "1" else f"{top}/{bottom}"


def number_text(value: Any, exact: bool) -> str:
    if is_symbolic(value):
        return Math(str(value), _formula_latex(value))
    return exact_text(value) if exact and _is_short(value) else decimal_text(value)


def tidy_text(value: Any, digits: int = _DIGITS) -> str:
    """A fraction that a reader could check by hand, or else a decimal.

    >>> tidy_text(Fraction(76, 187)), tidy_text(Fraction(1, 3**30)), tidy_text(0.25)
    ('76/187', '4.85694e-15', '0.25')
    """
    is_tidy = isinstance(value, Fraction | int) and value.denominator < 10**9
    return exact_text(value) if is_tidy else decimal_text(value, digits)


def _is_short(value: Any) -> bool:
    return int(value.denominator).bit_length() < _LONGEST_FRACTION_BITS


def _formula_latex(value: Any) -> Callable[[], str]:
    def latex() -> str:
        import sympy

        odd = [
            s for s in value.free_symbols if not re.fullmatch(r"[A-Za-z]+_?[A-Za-z0-9]*", s.name)
        ]
        return str(sympy.latex(value, symbol_names={s: rf"\mbox{{{escape(s.name)}}}" for s in odd}))

    return latex


def both_texts(value: Any, exact: bool) -> str:
    """An exact value, and its decimal if that says something more."""
    text = number_text(value, exact)
    if not exact or is_symbolic(value):
        return text
    if not _is_short(value):
        return f"{text} (the fraction is too long to show; JSON has it)"
    return f"{text} = {decimal_text(value)}" if "/" in text else text


def number_data(value: Any) -> float | str:
    return str(value) if is_symbolic(value) else float(value)


def float_of_log(log: float) -> float | None:
    """None if the number is beyond a float's range."""
    in_range = math.log(sys.float_info.min) < log < math.log(sys.float_info.max)
    return math.exp(log) if in_range else None
