"""The measures that learners are scored by on a split's test rows (Zhou, 2.3)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import listed
from conceptlab.core.table import Floats
from conceptlab.evaluation.confusion import Confusion, loss_matrix, tally
from conceptlab.evaluation.dataset import Dataset
from conceptlab.evaluation.fitting import Outcome
from conceptlab.evaluation.ranking import Ranking
from conceptlab.evaluation.splits import Split
from conceptlab.learning.options import given, refuse

MEASURE_OPTIONS = ("measure", "losses")
_OF_POSITIVES = ("precision", "recall", "f1", "auc")
_OF_NUMBERS = ("mse", "mae")
_UNBOUNDED = ("cost", *_OF_NUMBERS)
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
        if (name in _OF_NUMBERS) == bool(data.classes):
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

    def by_row(self, split: Split, outcome: Outcome) -> Floats:
        truth, answers = self.data.truth[split.test], outcome.answers
        if self.costs is not None:
            return np.asarray(self.costs[truth, answers])
        if self.name in _OF_NUMBERS:
            return np.asarray(np.abs(answers - truth) ** (2 if self.name == "mse" else 1))
        return np.asarray(answers == truth if self.name == "accuracy" else answers != truth, float)

    def evidence(self, tested: NDArray[Any]) -> int:
        """How many of these rows the measure mostly rests on."""
        if self.name not in _OF_POSITIVES:
            return len(tested)
        positives = int(np.count_nonzero(self.data.truth[tested] == self.data.scored))
        return min(positives, len(tested) - positives) if self.name == "auc" else positives

    def check(self, splits: list[Split]) -> None:
        """Refuse, before any fit, splits too small for a measure that is not a mean over rows."""
        if self.is_by_row:
            return
        for split in splits:
            if len(np.unique(self.data.truth[split.test])) < 2:
                raise OptionError(
                    f"{self.name} means nothing on {split.name} of {self.data.table.name}, whose "
                    "test rows are of one class. Use fewer --folds, or --holdout with --repeats."
                )

    def value(self, learner: str, split: Split, outcome: Outcome) -> float:
        if self.is_by_row:
            return float(self.by_row(split, outcome).mean())
        truth, classes = self.data.truth[split.test], self.data.classes
        if self.name == "auc":
            if outcome.scores is None:
                raise OptionError(f"{learner} gives no scores, so it has no AUC.")
            return float(Ranking.of(truth == self.data.scored, outcome.scores, "").auc)
        counted = Confusion(classes, tally(truth, outcome.answers, len(classes)))
        if self.name == "macro-f1":
            return float(counted.averages.mean_of_f())
        counts = counted.of(classes[self.data.scored or 0])
        ratios = {"precision": counts.precision, "recall": counts.recall, "f1": counts.f()}
        return float(ratios[self.name] or 0)
