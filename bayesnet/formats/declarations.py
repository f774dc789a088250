"""What every reader does with the variables and tables that a file declares."""

from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import TypeVar

import numpy as np

from bayesnet.entries import Array
from bayesnet.errors import NetworkError
from bayesnet.model import check_entries
from bayesnet.node import States
from bayesnet.tables import table_shape
from conceptlab.core.phrases import counted, listed, shortened

Shape = tuple[int, ...]
T = TypeVar("T")


def by_name(pairs: Iterable[tuple[str, T]], what: str) -> dict[str, T]:
    """A dict in which no declaration replaces an earlier one."""
    found: dict[str, T] = {}
    for name, value in pairs:
        if name in found:
            raise NetworkError(f"The {what} {shortened(name)} is given twice. Remove one.")
        found[name] = value
    return found


def shapes_of(states: States, parents: Mapping[str, Sequence[str]]) -> dict[str, Shape]:
    """The shape of each table, checked against the limits before any is allocated."""
    sizes = {name: len(own) for name, own in states.items()}
    shapes = {}
    for name, given in parents.items():
        try:
            shapes[name] = table_shape(name, [sizes[member] for member in (*given, name)])
        except KeyError as error:
            raise NetworkError(
                f"The table of {shortened(name)} names {shortened(error.args[0])}, which is not "
                f"declared. Declare it, or use one of: {listed(list(states)) or 'none'}."
            ) from None
    for name, size in sizes.items():
        if not size:
            raise NetworkError(f"{name} has no states. List them in its declaration.")
        if name not in shapes:
            raise NetworkError(f"{name} has no table. Add one, or check that the file is complete.")
    check_entries(sum(map(prod, shapes.values())))
    return shapes


def numbers(words: Sequence[str], shape: Shape, where: str) -> Array:
    """An array of this shape, with the last axis running fastest through the words."""
    try:
        array = np.fromiter(map(float, words), np.float64, len(words))
    except ValueError:
        word = shortened(next(word for word in words if not _is_number(word)))
        raise NetworkError(f"{where} holds '{word}'. Write a number such as 0.25.") from None
    if len(words) != prod(shape):
        raise NetworkError(
            f"{where} has {counted(len(words), 'number')}, but needs {prod(shape):,}. "
            "Check it against the states and the parents."
        )
    return array.reshape(shape)


def _is_number(word: str) -> bool:
    try:
        float(word)
    except ValueError:
        return False
    return True


def refuse_other_kinds(kinds: Iterable[tuple[str, str]]) -> None:
    """Refuse a file by the name and kind of each node that is no discrete chance node."""
    if others := [f"{shortened(name, 40)} ({kind})" for name, kind in kinds]:
        raise NetworkError(
            f"Only discrete chance nodes can be read, not: {listed(others)}. "
            "Remove these, or replace them with discrete nodes that have tables."
        )
