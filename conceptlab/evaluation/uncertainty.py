"""The default interval for a learner's score, and the tests of two learners on the same splits.

A score varies with the training rows as well as the test rows, and no resampling of one table
measures that without bias (Bengio and Grandvalet, 2004). So these err on the wide side.
"""

import math
from typing import Any

import numpy as np

from conceptlab.core.errors import OptionError
from conceptlab.evaluation.intervals import Interval, t_value, wilson
from conceptlab.evaluation.significance import (
    Significance,
    five_by_two,
    mcnemar,
    standard_error,
    t_of_differences,
)
from conceptlab.evaluation.trials import Design, Trial
from conceptlab.evaluation.wording import figure
from conceptlab.learning.options import given, refuse

TESTS = ("corrected-t", "paired-t", "5x2cv", "mcnemar")


def check_estimable(design: Design) -> None:
    """One split has no spread of scores, so the spread of its rows must serve."""
    if len(design.splits) > 1:
        return
    if not design.measure.is_by_row or len(design.tests) < 2:
        raise OptionError(
            f"This one split gives no interval for {design.measure.name}. Add --repeats 10."
        )


def _widening(design: Design) -> float:
    """Variance goes as 1/test rows + 1/training rows; this is that over the first term."""
    return 1 + len(design.tested) / design.training_rows


def score_interval(trial: Trial, confidence: float) -> Interval:
    design, score = trial.design, trial.score
    if not design.measure.is_share:
        return _loss_interval(trial, confidence)
    if design.measure.is_by_row:
        rows = len(design.tested) / _widening(design)
        step = (
            f"Wilson's interval for n = 1 / (1/{len(design.tested):,} test rows + "
            f"1/{figure(design.training_rows)} training rows) = {figure(rows)}"
        )
        return Interval(score, *wilson(score, rows, confidence), confidence, "Wilson", (step,))
    # Splits that all score 1 have no spread, yet a few rows cannot prove a learner perfect.
    low, high = wilson(score, design.measure.evidence(design.tested), confidence)
    error = standard_error(trial.scores, design.overlap, design.disjoint_splits)
    half = t_value(confidence, len(trial.scores) - 1) * error
    ends = max(0.0, min(low, score - half)), min(1.0, max(high, score + half))
    step = f"{figure(score)} ± {figure(half)} by corrected t, or Wilson's where that is wider"
    return Interval(score, *ends, confidence, "corrected t", (step,))


def _loss_interval(trial: Trial, confidence: float) -> Interval:
    """Losses have a long upper tail, so the interval is symmetric in their logarithm."""
    design, score, losses = trial.design, trial.score, trial.by_row
    size = float(np.abs(losses).max()) or 1.0  # squares of huge losses would overflow
    spread = float((losses / size).std(ddof=1)) * size if len(losses) > 1 else size
    costs = design.measure.costs
    if costs is not None:  # the dearest mistake may not have been met yet
        spread = math.hypot(spread, np.ptp(costs) / math.sqrt(len(losses)))
    error = spread * math.sqrt(_widening(design) / len(losses))
    half = t_value(confidence, max(1, len(losses) - 1)) * error
    steps = [f"the rows' losses give a standard error of {figure(error)}, widened for training"]
    if costs is not None:
        low, high = max(costs.min(), score - half), min(costs.max(), score + half)
        return Interval(score, float(low), float(high), confidence, "t", tuple(steps))
    factor = math.exp(min(half / score, 50)) if score else 1.0
    steps.append(f"the interval is {figure(score)} over and times {figure(factor)}")
    return Interval(score, score / factor, score * factor, confidence, "log t", tuple(steps))


def plan_for_test(options: dict[str, Any]) -> dict[str, Any]:
    """The options, with the splits that the chosen test is defined on."""
    chosen = given(options, {"test": TESTS})
    if chosen.get("test") == "5x2cv":
        refuse(chosen, ["method", "folds", "repeats", "holdout"], "does not go with --test 5x2cv")
        return chosen | {"folds": 2, "repeats": 5}
    return {"method": "holdout"} | chosen if chosen.get("test") == "mcnemar" else chosen


def settled_test(test: str | None, design: Design) -> str:
    is_single, counts_errors = len(design.splits) == 1, design.measure.name in ("error", "accuracy")
    if test == "mcnemar" and not (is_single and counts_errors):
        raise OptionError("McNemar's test is of error or accuracy, on a single hold-out.")
    if test in ("corrected-t", "paired-t") and is_single:
        raise OptionError(f"--test {test} needs several splits. Add --repeats 10.")
    if test is None and is_single:
        return "mcnemar" if counts_errors else "rows"
    return test or "corrected-t"


def difference(first: Trial, second: Trial, test: str, alpha: float) -> Significance:
    """Of the first's score less the second's."""
    by_row, design = first.by_row - second.by_row, first.design
    if test == "mcnemar":
        return mcnemar(int((by_row > 0).sum()), int((by_row < 0).sum()), len(by_row), alpha=alpha)
    if test == "5x2cv":
        return five_by_two(first.scores, second.scores, alpha)
    if test == "paired-t":
        return t_of_differences(first.scores - second.scores, 0, alpha)
    # A few splits may agree by luck, but never show more than the rows on which the two differ.
    one_more_row = 1 if design.measure.is_share else 0
    differing = by_row if design.measure.is_by_row else ()
    least = math.hypot(*differing, one_more_row) / len(by_row)
    if test == "rows":
        return t_of_differences(by_row, 0, alpha, least)
    # Centred on the difference of the scores, which weigh splits of unequal size unequally.
    by_split = first.scores - second.scores
    by_split += first.score - second.score - by_split.mean()
    return t_of_differences(by_split, design.overlap, alpha, least, design.disjoint_splits)
