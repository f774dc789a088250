"""How scores and p-values are printed."""

import math
from fractions import Fraction
from typing import Any

from conceptlab.show.numbers import amount

MOST_LISTED = 50
_SMALL_DENOMINATOR = 200


def rounded(value: Any) -> str:
    """Four digits, or a dash for a ratio that is 0/0."""
    return "-" if value is None or math.isnan(value) else amount(float(value), 4)


def exactly(value: Any) -> str:
    """With the fraction too, if a reader could check it by hand.

    >>> exactly(Fraction(2, 3)), exactly(Fraction(1)), exactly(0.25)
    ('2/3 = 0.6667', '1', '0.25')
    """
    is_simple = isinstance(value, Fraction) and 1 < value.denominator <= _SMALL_DENOMINATOR
    return f"{value} = {rounded(value)}" if is_simple else rounded(value)


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def p_text(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else f"{p:.3g}"


def p_phrase(p: float) -> str:
    return f"p {p_text(p)}" if p < 0.0001 else f"p = {p_text(p)}"


def plain(value: Any) -> float | None:
    """For JSON, which has no infinity or NaN."""
    return float(value) if value is not None and abs(value) < float("inf") else None
