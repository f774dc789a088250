"""Output codes: a row for each class and a column for each classifier (Zhou, 3.5).

+1 puts the class on the classifier's positive side, -1 on its negative side, and 0 leaves it out.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from conceptlab.core.errors import OptionError
from conceptlab.core.table import Floats
from conceptlab.learning.options import given
from conceptlab.linear.account import MOST_LINES
from conceptlab.show.document import Block, Grid, Heading, Paragraph, abridged
from conceptlab.show.dot import BLUE, INK, ORANGE, PAPER
from conceptlab.show.numbers import amount
from conceptlab.show.plot import Plot, caption, new_plot
from conceptlab.show.result import Result

DISTANCES = ("hamming", "euclidean")
_SIGNS = {"+": 1, "-": -1, "0": 0}
_TRIES, _MOST_DRAWN, _MOST_LETTERED = 200, 40, 24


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


def code_plot(title: str, names: Sequence[str], code: Floats) -> Plot:
    from matplotlib.colors import ListedColormap

    names, code = names[:_MOST_DRAWN], code[:_MOST_DRAWN]
    with new_plot(title, "classifier") as axes:
        axes.figure.set_size_inches(min(10, 2.5 + 0.5 * code.shape[1]), 1.4 + 0.35 * len(names))
        edges = (np.arange(code.shape[1] + 1) + 0.5, np.arange(len(code) + 1) - 0.5)
        colours, gap = ListedColormap([ORANGE, PAPER, BLUE]), min(2, 40 / code.shape[1])
        axes.pcolormesh(*edges, code, cmap=colours, vmin=-1, vmax=1, edgecolors="white", lw=gap)
        axes.set_yticks(range(len(names)), list(map(caption, names)))
        axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        axes.invert_yaxis()
        if code.shape[1] <= _MOST_LETTERED:
            for (row, column), sign in np.ndenumerate(code):
                look = {"ha": "center", "va": "center", "color": "white" if sign else INK}
                axes.text(column + 1, row, "0+−"[int(sign)], **look)
        return axes.figure


@dataclass(frozen=True, eq=False, repr=False)
class Decoding(Result):
    """`choice` numbers the class that the classifiers' `output` is taken for."""

    classes: Sequence[str]
    code: Floats
    output: Floats
    distance: str
    choice: int

    @property
    def prediction(self) -> str:
        return self.classes[self.choice]

    @property
    def hamming(self) -> list[float]:
        return list(distances(self.output[None], self.code, "hamming")[0].tolist())

    @property
    def euclidean(self) -> list[float]:
        return list(distances(self.output[None], self.code, "euclidean")[0].tolist())

    def answer(self) -> Iterator[Block]:
        chosen_by, measures = (
            getattr(self, self.distance),
            np.array([self.hamming, self.euclidean]).T,
        )
        nearest = np.sort(np.argsort(chosen_by, kind="stable")[:MOST_LINES])
        lines = [[self.classes[n], word(self.code[n]), *map(amount, measures[n])] for n in nearest]
        header = ["class", "code", "Hamming", "Euclidean"]
        yield Heading(f"Nearest code by {self.distance.title()} distance: {self.prediction}")
        grid = Grid([["(output)", word(self.output), "", ""], *lines], header)
        yield from abridged(grid, len(self.classes) + 1)
        if chosen_by.count(min(chosen_by)) > 1:
            yield Paragraph("A tie goes by the classifiers' confidence, then to the earlier class.")

    def picture(self) -> Plot:
        pairs = zip(self.classes, getattr(self, self.distance), strict=True)
        names = ["output", *(f"{name} (at {amount(distance, 3)})" for name, distance in pairs)]
        return code_plot(f"Nearest: {self.prediction}", names, np.vstack([self.output, self.code]))

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        found = {key: dict(zip(self.classes, getattr(self, key), strict=True)) for key in DISTANCES}
        return {"prediction": self.prediction, "output": word(self.output), **found}

    def __repr__(self) -> str:
        return str(self)


def decode(code: Any, output: Any, distance: str = "hamming") -> Decoding:
    """The class whose word is nearest to an output. `code` is a list of words, or a dict by class.

    >>> decode(["-+-++", "+--+-", "-++-+", "--++-"], "--+-+").hamming
    [3.0, 4.0, 1.0, 2.0]
    """
    given({"distance": distance}, {"distance": DISTANCES})
    matrix, outputs = (
        read_code(code.values() if isinstance(code, Mapping) else code),
        read_code([output]),
    )
    if outputs.shape[1] != matrix.shape[1]:
        raise OptionError(f"The output needs {matrix.shape[1]} signs, as each word has.")
    names = code if isinstance(code, Mapping) else range(1, len(matrix) + 1)
    choice = int(distances(outputs, matrix, distance).argmin())
    return Decoding(list(map(str, names)), matrix, outputs[0], distance, choice)
