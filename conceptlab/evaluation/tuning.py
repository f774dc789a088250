"""Choosing a learner's options on validation rows, and then learning from all (Zhou, 2.2.4)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from conceptlab.core.errors import OptionError
from conceptlab.core.table import Table
from conceptlab.evaluation.dataset import Dataset
from conceptlab.evaluation.formats import plain, rounded
from conceptlab.evaluation.grids import settings
from conceptlab.evaluation.measures import MEASURE_OPTIONS
from conceptlab.evaluation.panels import Report
from conceptlab.evaluation.splits import PLAN_OPTIONS
from conceptlab.evaluation.trials import TRIAL_OPTIONS, Design, Trial, run_trials
from conceptlab.learning.decisions import TIE
from conceptlab.learning.learner import Learner
from conceptlab.learning.options import check_known, parted
from conceptlab.show.document import Block, Grid, Heading, Paragraph
from conceptlab.show.plot import Plot, bar_plot

_INNER_FOLDS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Tuning(Report):
    """`best` holds the chosen options, and `model` was learnt with them from every row."""

    trials: Sequence[Trial]
    winner: Trial
    best: Mapping[str, Any]
    model: Any

    @property
    def scores(self) -> dict[str, float]:
        return {trial.name: trial.score for trial in self.trials}

    def working(self) -> Iterator[Block]:
        yield Heading("Each setting's score on each split")
        yield Grid([[trial.name, *map(rounded, trial.scores[:10])] for trial in self.trials])

    def answer(self) -> Iterator[Block]:
        design = self.winner.design
        yield Heading(f"Chose {self.winner.name}, on {design}")
        rows = [[name, rounded(score)] for name, score in self.scores.items()]
        yield Grid(rows, ["setting", design.measure.name])
        yield Paragraph("The winner's score flatters it. For an honest one, evaluate tuned(...).")

    def picture(self) -> Plot:
        name, measure = self.winner.name, self.winner.design.measure.name
        return bar_plot(f"Chose {name}", f"validation {measure}", list(self.scores.items()), name)

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        found = self.winner.design.about() | {"best": self.winner.name, "scores": self.scores}
        each = {trial.name: list(map(plain, trial.scores)) for trial in self.trials}
        return found | ({"steps": each} if steps else {})


def tune(learner: Any, table: Any, grid: Any = None, **options: Any) -> Tuning:
    """Try every setting in {option: [values]} on the same splits. The earlier wins a tie.

    The options are `method`, `folds`, `holdout`, `repeats`, `seed`, `measure`, `losses`, `task`,
    `jobs`, `progress`, and those of `read_table`.

    >>> tune("cart", "lihang-regression", {"max_depth": [0, 2]}).best
    {'max_depth': 2}
    """
    own, reading = parted(options, [name for name in TRIAL_OPTIONS if name != "missing"])
    entrant = Learner.of(learner)
    data, tried = Dataset.of(table, own, reading, [entrant]), settings(entrant, grid)
    if not tried[0][0]:
        raise OptionError("There is nothing to tune. Give a grid, such as {'C': [1, 10]}.")
    design = Design.of(data, own, _INNER_FOLDS)
    (trials,) = run_trials([one for _, one in tried], [design], own, curves=False)
    losses = np.array([t.score for t in trials]) * (-1 if design.measure.higher_is_better else 1)
    place = int(np.argmax(losses <= losses.min() + TIE * abs(losses.min())))
    best, chosen = tried[place]
    return Tuning(trials, trials[place], best, chosen(data.table))


def tuned(learner: Any, grid: Any = None, **options: Any) -> Learner:
    """A learner that tunes itself on the rows it is given, so that no test row sways the choice.

    The options are `method`, `folds`, `holdout`, `repeats`, `seed`, `measure` and `losses`.
    """
    check_known(options, (*PLAN_OPTIONS, *MEASURE_OPTIONS))
    inner = Learner.of(learner)
    settings(inner, grid)  # only to refuse a bad grid now
    name = inner.name if grid is None else f"tuned {inner.name}"
    return Learner(name, _Tuner(inner, grid, options))


@dataclass(frozen=True, eq=False)
class _Tuner:
    """A function of a table, whose `tuning` also tells a study what was chosen."""

    learner: Learner
    grid: Any
    options: dict[str, Any]

    def tuning(self, table: Table) -> Tuning:
        return tune(self.learner, table, self.grid, jobs=1, **self.options)

    def __call__(self, table: Table) -> Any:
        return self.tuning(table).model


def tuned_if_asked(given: Any, options: Mapping[str, Any]) -> Learner:
    """A learner whose name lists several values is tuned, for the measure that will judge it."""
    learner = Learner.of(given)
    if not learner.alternatives:
        return learner
    return tuned(learner, **{name: options.get(name) for name in (*MEASURE_OPTIONS, "seed")})
