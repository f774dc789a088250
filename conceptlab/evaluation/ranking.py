"""How well scores put positive rows before negative ones (Zhou, 2.3.2 to 2.3.4).

Rows with equal scores pass a threshold together, so no curve depends on the order of the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import counted, listed
from conceptlab.core.table import Flags, Floats
from conceptlab.evaluation import inputs
from conceptlab.evaluation.curves import curve_panels
from conceptlab.evaluation.formats import MOST_LISTED, exactly, rounded
from conceptlab.evaluation.panels import Report, panels
from conceptlab.show.document import Block, Grid, Heading, Paragraph, abridged
from conceptlab.show.plot import Plot


class Curve(NamedTuple):
    x: Floats
    y: Floats

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.y, self.x))


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Report):
    """`tp` and `fp` count the rows that score at least each threshold; the first is infinite."""

    positive: str
    thresholds: Floats
    tp: NDArray[np.int64]
    fp: NDArray[np.int64]

    @classmethod
    def of(cls, is_positive: Flags, scores: Floats, positive: str) -> "Ranking":
        order = np.argsort(-scores)
        falling = scores[order]
        ends = np.flatnonzero(np.append(falling[1:] != falling[:-1], True))
        tp = np.cumsum(is_positive[order], dtype=np.int64)[ends]
        thresholds = np.append(np.inf, falling[ends])
        return cls(positive, thresholds, np.append(0, tp), np.append(0, ends + 1 - tp))

    @property
    def positives(self) -> int:
        return int(self.tp[-1])

    @property
    def negatives(self) -> int:
        return int(self.fp[-1])

    @property
    def roc(self) -> Curve:
        """The true positive rate against the false positive rate."""
        return Curve(self.fp / self.negatives, self.tp / self.positives)

    @property
    def precision_recall(self) -> Curve:
        """Precision against recall, at each finite threshold."""
        return Curve(self.tp[1:] / self.positives, self.tp[1:] / (self.tp + self.fp)[1:])

    @property
    def auc(self) -> Fraction:
        """The area under the ROC curve, by trapezia."""
        doubled = int(np.diff(self.fp) @ (self.tp[1:] + self.tp[:-1]))
        return Fraction(doubled, 2 * self.positives * self.negatives)

    @property
    def _bad_pairs(self) -> tuple[int, int]:
        """How many pairs have the negative row above the positive, and how many are tied."""
        arriving = np.diff(self.tp)
        return int(arriving @ self.fp[:-1]), int(arriving @ np.diff(self.fp))

    @property
    def rank_loss(self) -> Fraction:
        """The share of positive-negative pairs in the wrong order; a tie counts a half."""
        wrong, tied = self._bad_pairs
        return Fraction(2 * wrong + tied, 2 * self.positives * self.negatives)

    @property
    def break_even(self) -> Fraction:
        """Precision equals recall when as many rows are called positive as are so.

        If that cut falls inside a tie, this is the mean over the orders of the tied rows.
        """
        called = self.tp + self.fp
        after = int(called.searchsorted(self.positives))
        low, high = called[after - 1 : after + 1].tolist()
        fewer, more = self.tp[after - 1 : after + 1].tolist()
        hits = fewer + Fraction((self.positives - low) * (more - fewer), high - low)
        return Fraction(hits / self.positives)

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.tp) @ self.precision_recall.y / self.positives)

    @cached_property
    def hull(self) -> Curve:
        """The corners of the ROC curve's convex hull: the only thresholds that are ever best."""
        is_corner = np.ones(len(self.tp), bool)
        is_corner[1:-1] = (np.diff(self.tp)[:-1] > 0) & (np.diff(self.fp)[1:] > 0)
        hull: list[list[int]] = []
        for point in np.column_stack([self.fp, self.tp])[is_corner].tolist():
            while len(hull) > 1 and not _turns_right(hull[-2], hull[-1], point):
                hull.pop()
            hull.append(point)
        fp, tp = np.array(hull).T
        return Curve(fp / self.negatives, tp / self.positives)

    @property
    def cost_curve(self) -> Curve:
        """The least normalised cost, FNR × x + FPR × (1 - x), against the probability cost x.

        Its `area` is the expected total cost.
        """
        fpr, tpr = self.hull
        crossings = np.diff(fpr) / (np.diff(fpr) + np.diff(tpr))
        x = np.unique(np.concatenate([[0, 1], crossings]))
        return Curve(x, (np.outer(x, 1 - tpr) + np.outer(1 - x, fpr)).min(axis=1))

    def working(self) -> Iterator[Block]:
        yield Heading(f"Call a row {self.positive} if its score is at least the threshold")
        shown = slice(1, MOST_LISTED + 1)
        fpr, tpr = self.roc
        columns = (self.thresholds, self.tp, self.fp, tpr, fpr)
        cells = zip(*(c[shown] for c in columns), self.precision_recall.y, strict=False)
        header = ["threshold", "TP", "FP", "TPR = recall", "FPR", "precision"]
        grid = Grid([list(map(rounded, row)) for row in cells], header)
        yield from abridged(grid, len(self.tp) - 1)
        wrong, tied = self._bad_pairs
        yield Paragraph(
            f"Rank loss = ({wrong:,} wrong pairs + {tied:,} tied / 2) / "
            f"({self.positives:,} × {self.negatives:,}) = 1 - AUC."
        )

    def answer(self) -> Iterator[Block]:
        others = counted(self.negatives, "other")
        yield Heading(f"Ranking {counted(self.positives, 'row')} of {self.positive} above {others}")
        names = ("AUC", "rank loss", "break-even point", "average precision", "area of cost curve")
        yield Grid(list(zip(names, map(exactly, self._summary().values()), strict=True)))

    def _summary(self) -> dict[str, Any]:
        return {
            "auc": self.auc,
            "rank_loss": self.rank_loss,
            "break_even": self.break_even,
            "average_precision": self.average_precision,
            "expected_cost": self.cost_curve.area,
        }

    def picture(self) -> Plot:
        return panels(curve_panels({self.positive: self}), width=4.2)

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        found = {"positive": self.positive} | {k: float(v) for k, v in self._summary().items()}
        if not steps:
            return found
        curves = {name: getattr(self, name) for name in ("roc", "precision_recall", "cost_curve")}
        return found | {k: {"x": x.tolist(), "y": y.tolist()} for k, (x, y) in curves.items()}


def _turns_right(a: list[int], b: list[int], c: list[int]) -> bool:
    return (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0])


def ranking(truth: Any, scores: Any, positive: object = None) -> Ranking:
    """Judge scores that should be higher for the positive class.

    >>> found = ranking(["+", "-", "+", "-"], [0.9, 0.6, 0.6, 0.1])
    >>> found.auc, found.rank_loss, found.break_even
    (Fraction(7, 8), Fraction(1, 8), Fraction(3, 4))
    """
    labels, numbers = inputs.labels_of(truth, "the truth"), inputs.numbers_of(scores, "the scores")
    inputs.check_paired(labels, numbers, "labels and scores")
    if len(labels.values) < 2:
        raise OptionError(f"A ranking needs two classes, but every row is {labels.values[0]}.")
    if (code := inputs.positive_class(labels.values, positive, "given")) is None:
        raise OptionError(f"Give positive= one of: {listed(labels.values)}.")
    return Ranking.of(labels.codes == code, numbers, labels.values[code])
