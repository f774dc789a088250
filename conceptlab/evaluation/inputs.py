"""Checking the labels, numbers and counts that a user hands straight to a measure or a test."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import OptionError, TableError
from conceptlab.core.labels import positive_labels
from conceptlab.core.spelling import spell
from conceptlab.core.table import Categorical, Floats
from conceptlab.learning.training import LARGEST

_LEAST_SHARE = 1e-10


def labels_of(given: Any, what: str) -> Categorical:
    """Labels are matched as they are spelt, so 1, 1.0 and "1" are one class."""
    seen, codes = _distinct(given)
    if not len(codes):
        raise OptionError(f"Give {what} as a list with one label for each row.")
    names = [spell(cell) for cell in seen]
    if "" in names:
        row = int(np.argmax(codes == names.index(""))) + 1
        raise OptionError(f"Row {row} of {what} has no label. Leave that row out.")
    values = tuple(dict.fromkeys(names))
    return Categorical(what, values, codes_among(values, names)[codes])


def _distinct(given: Any) -> tuple[Iterable[Any], NDArray[np.intp]]:
    """The cells in the order that they are met, and each one's place; none if it is no list."""
    if isinstance(given, np.ndarray) and given.ndim == 1 and given.dtype.kind in "biu":
        distinct = np.unique(given)
        places, firsts = distinct.searchsorted(given), np.full(len(distinct), len(given))
        np.minimum.at(firsts, places, np.arange(len(given)))
        order = firsts.argsort()
        return distinct[order].tolist(), order.argsort()[places]
    seen: dict[Any, int] = {}
    if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        cells = given.tolist() if hasattr(given, "tolist") else given
        with suppress(TypeError):
            return seen, np.array([seen.setdefault(cell, len(seen)) for cell in cells], np.intp)
    return seen, np.zeros(0, np.intp)


def codes_among(classes: Sequence[str], names: Iterable[str]) -> NDArray[np.intp]:
    """Each name's place among the classes, or -1."""
    places = {name: place for place, name in enumerate(classes)}
    return np.array([places.get(name, -1) for name in names], np.intp)


def positive_class(classes: Sequence[str], chosen: object, target: str) -> int | None:
    """The chosen class; or of two, the one that plainly means yes."""
    try:
        names = positive_labels(Categorical(target, tuple(classes), np.zeros(0, np.int8)), chosen)
    except TableError:
        if chosen is None:
            return None
        raise
    is_clear = len(names) == 1 and names[0] in classes and (len(classes) == 2 or chosen is not None)
    return classes.index(names[0]) if is_clear else None


def numbers_of(given: Any, what: str, dimensions: int = 1) -> Floats:
    try:
        numbers = np.array(given, np.float64)
    except (TypeError, ValueError, OverflowError):
        numbers = np.zeros(0)
    if numbers.ndim != dimensions or not numbers.size or not (np.abs(numbers) <= LARGEST).all():
        shape = "a list" if dimensions == 1 else "equally long lists"
        raise OptionError(f"Give {what} as {shape} of finite numbers, with none missing.")
    return numbers


def check_paired(first: Any, second: Any, what: str) -> None:
    if len(first) != len(second):
        raise OptionError(
            f"There are {len(first):,} and {len(second):,} {what}; they must pair up."
        )


def check_count(count: Any, what: str, least: int = 0, most: int = 10**15) -> None:
    if not isinstance(count, Integral) or not least <= int(count) <= most:
        raise OptionError(
            f"Give {what} as a whole number from {least:,} to {most:,}, not {count!r}."
        )


def check_errors(errors: Any, rows: Any) -> None:
    check_count(rows, "the rows", 1)
    check_count(errors, "the errors", 0, rows)


def refuse_parted_table(alpha: Any) -> None:
    """scikit-learn's habit of passing X and then y pushes something long into alpha's place."""
    if isinstance(alpha, Iterable) and not isinstance(alpha, str):
        raise OptionError("Give the rows and their targets as one argument: (X, y).")


def share_of(share: Any, what: str) -> float:
    if not isinstance(share, Real) or not _LEAST_SHARE <= float(share) <= 1 - _LEAST_SHARE:
        raise OptionError(
            f"Give {what} as a number between 0 and 1, at least {_LEAST_SHARE:g} from either; "
            f"not {share!r}."
        )
    return float(share)
