"""Floats as the fractions that they were meant to be, and those as FLINT's faster ones."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

_TYPED_DIGITS = 14
Exact = NDArray[Any]  # of Fractions


def fraction(number: Any) -> Any:
    """The number that a float was meant to be: 0.1 is 1/10, and 1 / 3 is 1/3. Infinity stays."""
    if isinstance(number, Fraction) or math.isinf(number):
        return number
    if float(short := f"{float(number):.{_TYPED_DIGITS}g}") == number:
        return Fraction(short)
    simple = Fraction(float(number)).limit_denominator(10**6)
    return simple if float(simple) == number else Fraction(repr(float(number)))


def fractions(numbers: NDArray[Any]) -> Exact:
    return np.asarray(np.frompyfunc(fraction, 1, 1)(numbers), object)


def to_flint(number: Any) -> Any:
    from flint import fmpq

    return fmpq(*fraction(number).as_integer_ratio())


def product(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    """first @ second, by FLINT if the numbers are its own; numpy takes those one at a time."""
    if first.dtype == object and first.size:
        from flint import fmpq, fmpq_mat

        if isinstance(first.flat[0], fmpq):
            entries = (fmpq_mat(first.tolist()) * fmpq_mat(second.tolist())).entries()
            return np.fromiter(entries, object, len(entries)).reshape(len(first), -1)
    return np.asarray(first @ second)


def from_flint(numbers: Any) -> Exact:
    return np.array([Fraction(int(n.p), int(n.q)) for n in numbers], object)
