"""Output codes: a row for each class and a column for each classifier (Zhou, 3.5).

+1 puts the class on the classifier's positive side, -1 on its negative side, and 0 leaves it out.
"""

import math
from itertools import combinations
from typing import Any

import numpy as np

from conceptlab.core.errors import OptionError
from conceptlab.core.table import Floats

DISTANCES = ("hamming", "euclidean")
_SIGNS = {"+": 1, "-": -1, "0": 0}
_TRIES = 200


def each_pair(classes: int) -> Floats:
    unit = np.eye(classes)
    return np.array([unit[a] - unit[b] for a, b in combinations(range(classes), 2)]).T


def each_against_rest(classes: int) -> Floats:
    return 2 * np.eye(classes) - 1


def random_code(classes: int, is_ternary: bool, length: int | None, seed: int) -> Floats:
    """Of several draws of distinct columns, the one whose nearest two rows are furthest apart.

    The usual lengths are those of Allwein, Schapire and Singer (2000), or else all the columns.
    """
    possible = (3**classes + 1) // 2 - 2**classes if is_ternary else 2 ** (classes - 1) - 1
    if length is not None and length > possible:
        raise OptionError(f"{classes} classes allow a --length of at most {possible}.")
    length = length or min(possible, math.ceil((15 if is_ternary else 10) * math.log2(classes)))
    random, signs = np.random.default_rng(seed), [-1, 1, 0, 0] if is_ternary else [-1, 1]
    tries = 1 if length == possible else max(5, _TRIES // classes)
    draws = (_columns(random, signs, classes, length) for _ in range(tries))
    best = max(draws, key=lambda code: (_parts_all(code), least_distance(code)))
    if not _parts_all(best):
        raise OptionError(
            f"No code of --length {length} was found for {classes} classes. Raise it."
        )
    return best


def _columns(random: np.random.Generator, signs: list[int], classes: int, length: int) -> Floats:
    found: dict[tuple[int, ...], None] = {}
    while len(found) < length:
        for column in random.choice(signs, (length, classes)).tolist():
            if 1 in column and -1 in column:  # a column and its negative are the same question
                found[max(tuple(column), tuple(-sign for sign in column))] = None
    return np.array(list(found)[:length], float).T


def _parts_all(code: Floats) -> bool:
    """Whether each two classes are on opposite sides of some classifier."""
    opposed = np.abs(code) @ np.abs(code).T - code @ code.T
    return bool(opposed[np.triu_indices(len(code), 1)].all())


def least_distance(code: Floats) -> float:
    return float(distances(code, code, "hamming")[np.triu_indices(len(code), 1)].min())


def distances(outputs: Floats, code: Floats, kind: str) -> Floats:
    """Outputs by classes. To Hamming's distance, a 0 in the code adds 1/2."""
    agreement = outputs @ code.T
    if kind == "hamming":
        return np.asarray((code.shape[1] - agreement) / 2)
    squares = np.square(outputs).sum(axis=1)[:, None] + np.square(code).sum(axis=1)
    return np.asarray(np.sqrt(squares - 2 * agreement))


def read_code(words: Any) -> Floats:
    """From words such as `+-0`, or from lists of 1, -1 and 0."""
    try:
        code = np.array(
            [
                [_SIGNS[sign] for sign in word.strip()] if isinstance(word, str) else word
                for word in words
            ],
            float,
        )
    except (KeyError, TypeError, ValueError):
        code = np.zeros(0)
    if code.ndim != 2 or not code.size or not np.isin(code, (-1, 0, 1)).all():
        raise OptionError("Write a code as words of +, - and 0, of one length, as in +-0,-+0,0-+.")
    return code


def check_code(code: Floats, classes: int) -> None:
    if len(code) != classes:
        raise OptionError(f"The code has {len(code)} words, for {classes} classes. Give one each.")
    if not (is_split := (code > 0).any(axis=0) & (code < 0).any(axis=0)).all():
        raise OptionError(f"Column {is_split.argmin() + 1} of the code needs both a + and a -.")
    if len(np.unique(code, axis=0)) < classes:
        raise OptionError("Two classes have the same word of the code. Give each its own.")


def word(signs: Floats) -> str:
    return "".join("0+-"[int(sign)] for sign in signs)
