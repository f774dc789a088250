"""One learner's results on every split of a table, and running several on the same splits."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.table import Floats
from conceptlab.evaluation.confusion import Confusion, tally
from conceptlab.evaluation.dataset import DATA_OPTIONS, Dataset
from conceptlab.evaluation.fitting import HOW_TO_GIVE_FLAGS, Outcome, attempt
from conceptlab.evaluation.formats import MOST_LISTED, rounded
from conceptlab.evaluation.measures import MEASURE_OPTIONS, Measure, mean_ratio
from conceptlab.evaluation.parallel import WORKER_OPTIONS, run_all
from conceptlab.evaluation.ranking import Ranking
from conceptlab.evaluation.splits import FOLDS, PLAN_OPTIONS, Plan, Split
from conceptlab.learning.learner import Learner
from conceptlab.show.document import Block, Grid, Heading, abridged

TRIAL_OPTIONS = (*PLAN_OPTIONS, *MEASURE_OPTIONS, *DATA_OPTIONS, *WORKER_OPTIONS)
_MOST_ROWS_NAMED = 12


@dataclass(frozen=True, eq=False)
class Design:
    """What all the learners on one table share."""

    data: Dataset
    plan: Plan
    measure: Measure
    splits: list[Split]

    @classmethod
    def of(cls, data: Dataset, options: dict[str, Any], usual_folds: int = FOLDS) -> "Design":
        measure = Measure.of(options, data)
        plan = Plan.of(options, data, max(2, min(usual_folds, measure.most_folds)))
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
    def truth(self) -> NDArray[Any]:
        """For each of `tests`."""
        return np.asarray(self.data.truth[self.tests])

    def row_means(self, values: Floats) -> Floats:
        """From a value for each of `tests`, to one for each of `tested`."""
        totals, times = np.bincount(self.tests, values), np.bincount(self.tests)
        return np.asarray(totals[self.tested] / times[self.tested])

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

    def _each(self, function: Callable[[Split, Outcome], Any]) -> list[Any]:
        return list(map(function, self.design.splits, self.outcomes))

    @cached_property
    def scores(self) -> Floats:
        """The measure on each split, or NaN where it is 0/0."""
        return np.array(self._each(partial(self.design.measure.value, self.name, undefined=np.nan)))

    @cached_property
    def _counts(self) -> Floats:
        return self.design.measure.counts(self.design.truth, self.answers)

    @cached_property
    def score(self) -> float:
        """Of all the test rows together, as the confusion matrix is. AUC is the splits' mean."""
        measure, sizes = self.design.measure, [len(split.test) for split in self.design.splits]
        if measure.is_of_counts:
            return mean_ratio(self._counts)
        return float(np.average(self.scores, weights=sizes if measure.is_by_row else None))

    @cached_property
    def samples(self) -> Floats:
        """What each split says of the score, for judging its spread.

        A ratio on one split may rest on few rows or none, so these are its jackknife values.
        """
        measure, truth = self.design.measure, self.design.data.truth
        if not measure.is_of_counts:
            return self.scores
        each = self._each(lambda split, outcome: measure.counts(truth[split.test], outcome.answers))
        without = np.array([mean_ratio(self._counts - own, self.score) for own in each])
        return np.asarray(self.score + (len(each) - 1) * (without.mean() - without))

    @property
    def evidence(self) -> float:
        """How many distinct rows the score mostly rests on."""
        design = self.design
        if design.measure.name == "auc":
            return int(np.bincount(design.data.truth[design.tested]).min())
        if design.measure.is_by_row:
            return len(design.tested)
        sizes = self._counts[1][self._counts[1] > 0] * len(design.tested) / len(design.tests)
        return float(len(sizes) ** 2 / (1 / sizes).sum()) if len(sizes) else 0

    @cached_property
    def by_row(self) -> Floats:
        """Each tested row's mean score, for a measure that has one."""
        return self.design.row_means(np.concatenate(self._each(self.design.measure.by_row)))

    def influence(self, centre: float) -> Floats:
        """How far each tested row pulls the score away from `centre`."""
        design, measure = self.design, self.design.measure
        if measure.is_by_row:
            return (self.by_row - centre) / len(design.tested)
        if measure.is_of_counts:
            pulls = measure.influence(design.truth, self.answers, centre)
            return design.row_means(pulls) * len(design.tests) / len(design.tested)
        truth = design.data.truth[design.tested]
        placements = design.row_means(np.concatenate(self._each(measure.placements)))
        return np.asarray((placements - centre) / np.bincount(truth)[truth])

    @property
    def answers(self) -> NDArray[Any]:
        """For each of `Design.tests`."""
        return np.concatenate([outcome.answers for outcome in self.outcomes])

    def confusion(self, beta: float = 1) -> Confusion | None:
        """Of all the splits together."""
        data = self.design.data
        if not data.classes:
            return None
        matrix = tally(self.design.truth, self.answers, len(data.classes))
        positive = None if data.positive is None else data.classes[data.positive]
        return Confusion(data.classes, matrix, positive, beta)

    @cached_property
    def ranking(self) -> Ranking | None:
        """Of all the splits' scores together, if there are two classes and the learner scores.

        If no split tests both classes, as in leave-one-out, every pair of rows is scored by two
        models, each short of its own row's class. A constant learner would get an AUC of 0.
        """
        data = self.design.data
        scores = [outcome.scores for outcome in self.outcomes if outcome.scores is not None]
        is_mixed = any(np.ptp(data.truth[split.test]) for split in self.design.splits)
        if data.scored is None or len(scores) < len(self.outcomes) or not is_mixed:
            return None
        is_positive = self.design.truth == data.scored
        return Ranking.of(is_positive, np.concatenate(scores), data.classes[data.scored])

    @property
    def notes(self) -> list[str]:
        """What the first model remarked, and what tuning chose on all the splits."""
        notes = list(self.outcomes[0].notes)
        choices = Counter(outcome.chosen for outcome in self.outcomes if outcome.chosen)
        if counts := [f"{setting} on {times}" for setting, times in choices.most_common()]:
            notes.append(f"tuning chose {', '.join(counts)} of the {len(self.outcomes)} splits")
        if any(" --" in note for note in notes):
            notes.append(HOW_TO_GIVE_FLAGS)
        if not self.evidence:
            notes.append(f"{self.design.measure.name} is 0/0 on these test rows, and counts as 0")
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


def split_blocks(trials: Sequence[Trial]) -> Iterator[Block]:
    """The splits, and what each learner scored on them."""
    design = trials[0].design
    names_rows = all(len(split.test) <= _MOST_ROWS_NAMED for split in design.splits)
    rows = []
    for place, split in enumerate(design.splits[:MOST_LISTED]):
        numbers = design.data.rows.numbers[split.test]
        test = ", ".join(map(str, numbers)) if names_rows else f"{len(numbers):,} rows"
        scores = [rounded(trial.scores[place]) for trial in trials]
        rows.append([split.name, f"{split.training_rows:,} rows", test, *scores])
    yield Heading(f"The {design.measure.name} on each split")
    header = ["split", "trained on", "tested on", *(trial.name for trial in trials)]
    yield from abridged(Grid(rows, header), len(design.splits))
