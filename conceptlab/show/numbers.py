"""Numbers as they are printed."""

from fractions import Fraction


def amount(value: float, digits: int = 6) -> str:
    """So many significant digits, but no fewer than the whole part has.

    >>> amount(0.3815), amount(1234567.891), amount(1e-9), amount(2.0)
    ('0.3815', '1234568', '1e-09', '2')
    """
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e16 else f"{value + 0:.{digits}g}"


def is_tidy(value: object) -> bool:
    """Whether a number is a fraction that a reader could check by hand."""
    return isinstance(value, Fraction | int) and value.denominator < 10**9
