"""One learner's results on every split of a table, and running several on the same splits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.table import Floats
from conceptlab.evaluation.confusion import Confusion, tally
from conceptlab.evaluation.dataset import DATA_OPTIONS, Dataset
from conceptlab.evaluation.fitting import Outcome, attempt
from conceptlab.evaluation.measures import MEASURE_OPTIONS, Measure
from conceptlab.evaluation.ranking import Ranking
from conceptlab.evaluation.splits import PLAN_OPTIONS, Plan, Split
from conceptlab.evaluation.workers import WORKER_OPTIONS, run_all
from conceptlab.learning.learner import Learner

TRIAL_OPTIONS = (*PLAN_OPTIONS, *MEASURE_OPTIONS, *DATA_OPTIONS, *WORKER_OPTIONS)
CHOSE = "tuning chose "


@dataclass(frozen=True, eq=False)
class Design:
    """What all the learners on one table share."""

    data: Dataset
    plan: Plan
    measure: Measure
    splits: list[Split]

    @classmethod
    def of(cls, data: Dataset, options: dict[str, Any]) -> "Design":
        plan, measure = Plan.of(options, data), Measure.of(options, data)
        splits = plan.splits(data)
        measure.check(splits)
        return cls(data, plan, measure, splits)

    @cached_property
    def tests(self) -> NDArray[Any]:
        """The test rows of all the splits, end to end."""
        return np.concatenate([split.test for split in self.splits])

    @cached_property
    def tested(self) -> NDArray[Any]:
        return np.flatnonzero(np.bincount(self.tests))

    @property
    def training_rows(self) -> float:
        return float(np.mean([split.training_rows for split in self.splits]))

    @property
    def overlap(self) -> float:
        """A split's test rows over its training rows."""
        return len(self.tests) / len(self.splits) / self.training_rows

    @property
    def disjoint_splits(self) -> float:
        """How many splits it would take to test each tested row once.

        Repeats bring no new rows. Counted in full, they made equal trees differ in 8% of studies
        at the 5% level.
        """
        return len(self.tested) * len(self.splits) / len(self.tests)

    def about(self) -> dict[str, Any]:
        return self.data.about() | {"plan": self.plan.to_json(), "measure": self.measure.name}

    def __str__(self) -> str:
        name, data = self.measure.name, self.data
        is_of_class = name in ("precision", "recall", "f1")
        of = f" for {data.classes[data.scored or 0]}" if is_of_class else ""
        return f"{data.table.name} ({data.summary()}): {name}{of} by {self.plan}"


@dataclass(frozen=True, eq=False)
class Trial:
    name: str
    design: Design
    outcomes: Sequence[Outcome]

    @cached_property
    def scores(self) -> Floats:
        """The measure on each split."""
        pairs = zip(self.design.splits, self.outcomes, strict=True)
        return np.array([self.design.measure.value(self.name, *pair) for pair in pairs])

    @property
    def score(self) -> float:
        """A mean over rows weighs each split by its size, to agree with the confusion matrix."""
        sizes = [len(split.test) for split in self.design.splits]
        return float(
            np.average(self.scores, weights=sizes if self.design.measure.is_by_row else None)
        )

    @cached_property
    def by_row(self) -> Floats:
        """Each tested row's mean score, for a measure that has one; otherwise its mean error."""
        design = self.design
        pairs = zip(design.splits, self.outcomes, strict=True)
        values = np.concatenate([design.measure.by_row(*pair) for pair in pairs])
        totals, times = np.bincount(design.tests, values), np.bincount(design.tests)
        return np.asarray(totals[design.tested] / times[design.tested])

    @property
    def answers(self) -> NDArray[Any]:
        """For each of `Design.tests`."""
        return np.concatenate([outcome.answers for outcome in self.outcomes])

    @property
    def seconds(self) -> float:
        return sum(outcome.seconds for outcome in self.outcomes)

    def confusion(self, beta: float = 1) -> Confusion | None:
        """Of all the splits together."""
        data = self.design.data
        if not data.classes:
            return None
        matrix = tally(data.truth[self.design.tests], self.answers, len(data.classes))
        positive = None if data.positive is None else data.classes[data.positive]
        return Confusion(data.classes, matrix, positive, beta)

    @cached_property
    def ranking(self) -> Ranking | None:
        """Of all the splits' scores together, if there are two classes and the learner scores."""
        data = self.design.data
        scores = [outcome.scores for outcome in self.outcomes if outcome.scores is not None]
        is_positive = data.truth[self.design.tests] == data.scored
        if data.scored is None or len(scores) < len(self.outcomes) or len(set(is_positive)) < 2:
            return None
        return Ranking.of(is_positive, np.concatenate(scores), data.classes[data.scored])

    @property
    def notes(self) -> list[str]:
        """What the first model remarked, and what tuning chose on all the splits."""
        notes = [note for note in self.outcomes[0].notes if not note.startswith(CHOSE)]
        choices = Counter(n for o in self.outcomes for n in o.notes if n.startswith(CHOSE))
        counts = [f"{n.removeprefix(CHOSE)} on {times}" for n, times in choices.most_common()]
        if counts:
            notes.append(f"{CHOSE}{', '.join(counts)} of the {len(self.outcomes)} splits")
        return notes


def run_trials(
    learners: Sequence[Learner], designs: Sequence[Design], options: dict[str, Any], curves: bool
) -> list[list[Trial]]:
    """By table and learner."""
    fits = [
        partial(attempt, learner, design.data, split, curves or design.measure.name == "auc")
        for design in designs
        for split in design.splits
        for learner in learners
    ]
    outcomes, size = iter(run_all(fits, len(learners), options)), len(learners)
    trials = []
    for design in designs:
        own = list(islice(outcomes, size * len(design.splits)))
        trials.append([Trial(one.name, design, own[n::size]) for n, one in enumerate(learners)])
    return trials
