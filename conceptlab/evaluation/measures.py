"""The measures that learners are scored by on a split's test rows (Zhou, 2.3)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import counted, listed
from conceptlab.core.table import Floats
from conceptlab.evaluation.confusion import loss_matrix
from conceptlab.evaluation.dataset import Dataset
from conceptlab.evaluation.fitting import Outcome
from conceptlab.evaluation.ranking import Ranking
from conceptlab.evaluation.splits import Split
from conceptlab.evaluation.tasks import OF_NUMBERS
from conceptlab.learning.decisions import TIE
from conceptlab.learning.options import given, refuse

MEASURE_OPTIONS = ("measure", "losses")
_OF_POSITIVES = ("precision", "recall", "f1", "auc")
# Each is a class's hits over a weighted mean of the rows called that class and the rows that are.
_WEIGHT_OF_CALLED = {"precision": 1, "recall": 0, "f1": 0.5, "macro-f1": 0.5}
_SOLVED_TO = 1e-9  # of the target's spread, by an iterative or ill-conditioned fit
_UNBOUNDED = ("cost", *OF_NUMBERS)
MEASURES = ("error", "accuracy", *_OF_POSITIVES, "macro-f1", *_UNBOUNDED)


@dataclass(frozen=True, eq=False)
class Measure:
    """`costs` is by true class and predicted class."""

    name: str
    data: Dataset
    costs: Floats | None = None

    @classmethod
    def of(cls, options: dict[str, Any], data: Dataset) -> "Measure":
        chosen = given(options, {"measure": MEASURES})
        usual = "cost" if "losses" in chosen else "error"
        name, target = (
            chosen.get("measure", usual if data.classes else "mse"),
            data.rows.schema.target,
        )
        if (name in OF_NUMBERS) == bool(data.classes):
            held = "classes" if data.classes else "numbers"
            raise OptionError(f"{name} does not suit {target}, which holds {held}. See --task.")
        needs_choice = name != "auc" and data.positive is None  # AUC is the same for either class
        if name in _OF_POSITIVES and (data.scored is None or needs_choice):
            raise OptionError(f"{name} needs --positive, one of: {listed(data.classes)}.")
        if name != "cost":
            refuse(chosen, ["losses"], f"is for the measure cost, not {name}")
            return cls(name, data)
        if "losses" not in chosen:
            raise OptionError("The measure cost needs --losses.")
        return cls(name, data, loss_matrix(chosen["losses"], data.classes).astype(float))

    @property
    def higher_is_better(self) -> bool:
        return self.name not in ("error", *_UNBOUNDED)

    @property
    def is_share(self) -> bool:
        return self.name not in _UNBOUNDED

    @property
    def is_by_row(self) -> bool:
        """Whether it is a mean of one number for each row."""
        return self.name in ("error", "accuracy", *_UNBOUNDED)

    @property
    def is_of_counts(self) -> bool:
        """Whether it is a ratio of counts, which are added up over the splits before dividing."""
        return self.name in _WEIGHT_OF_CALLED

    def by_row(self, split: Split, outcome: Outcome) -> Floats:
        truth, answers = self.data.truth[split.test], outcome.answers
        if self.costs is not None:
            return np.asarray(self.costs[truth, answers])
        if self.name in OF_NUMBERS:
            return np.asarray(np.abs(answers - truth) ** (2 if self.name == "mse" else 1))
        return np.asarray(answers == truth if self.name == "accuracy" else answers != truth, float)

    def counts(self, truth: NDArray[Any], answers: NDArray[Any]) -> Floats:
        """Each class's numerator, and then each one's denominator; 0 if it is not judged."""
        size, weight = len(self.data.classes), _WEIGHT_OF_CALLED[self.name]
        hits, called, held = (
            np.bincount(codes, minlength=size)
            for codes in (truth[truth == answers], answers, truth)
        )
        is_judged = self.name == "macro-f1" or np.arange(size) == self.data.scored
        return np.asarray(np.array([hits, weight * called + (1 - weight) * held]) * is_judged)

    def influence(self, truth: NDArray[Any], answers: NDArray[Any], centre: float) -> Floats:
        """How far each row pulls a ratio of counts away from `centre`, to first order."""
        sizes, weight = self.counts(truth, answers)[1], _WEIGHT_OF_CALLED[self.name]
        unit = np.divide(1, sizes * np.count_nonzero(sizes), np.zeros(len(sizes)), where=sizes > 0)
        below = weight * unit[answers] + (1 - weight) * unit[truth]
        return np.asarray((truth == answers) * unit[truth] - centre * below)

    def placements(self, split: Split, outcome: Outcome) -> Floats:
        """Each test row's AUC against the other class (DeLong and others, 1988)."""
        assert outcome.scores is not None
        is_positive, found = self.data.truth[split.test] == self.data.scored, outcome.scores.copy()
        for side, sign in ((is_positive, 1), (~is_positive, -1)):
            own, others = sign * outcome.scores[side], np.sort(sign * outcome.scores[~side])
            beaten = others.searchsorted(own, "left") + others.searchsorted(own, "right")
            found[side] = beaten / (2 * len(others))
        return found

    def rounding(self, score: float) -> float:
        """How much of a score may be due to the last digits of predicted numbers."""
        if self.name not in OF_NUMBERS:
            return 0
        truth = self.data.truth
        slip = float(TIE * np.abs(truth).max() + _SOLVED_TO * truth.std())
        return slip if self.name == "mae" else slip * (2 * math.sqrt(score) + slip)

    @property
    def most_folds(self) -> int:
        """AUC needs both classes in every fold."""
        if self.name != "auc":
            return self.data.distinct_rows
        once_each = np.unique(self.data.originals, return_index=True)[1]
        return int(np.bincount(self.data.truth[once_each]).min())

    def check(self, splits: list[Split]) -> None:
        """Refuse, before any fit, splits that have no AUC."""
        for split in splits if self.name == "auc" else ():
            if len(np.unique(self.data.truth[split.test])) < 2:
                rarer = counted(self.most_folds, "row")
                raise OptionError(
                    f"{self.name} means nothing on {split.name} of {self.data.table.name}, whose "
                    f"test rows are of one class. Each split needs both, and the rarer has {rarer}."
                )

    def value(self, learner: str, split: Split, outcome: Outcome, undefined: float = 0) -> float:
        if self.is_by_row:
            return float(self.by_row(split, outcome).mean())
        truth = self.data.truth[split.test]
        if self.is_of_counts:
            return mean_ratio(self.counts(truth, outcome.answers), undefined)
        if outcome.scores is None:
            raise OptionError(f"{learner} gives no scores, so it has no AUC.")
        return float(Ranking.of(truth == self.data.scored, outcome.scores, "").auc)


def mean_ratio(counts: Floats, undefined: float = 0) -> float:
    """Over the classes of `Measure.counts` that are not 0/0."""
    hits, sizes = counts[:, counts[1] > 0]
    return float(np.mean(hits / sizes)) if len(sizes) else undefined
