"""The default interval for a learner's score, and the tests of two learners on the same splits.

A score varies with the training rows as well as the test rows, and no resampling of one table
measures that without bias (Bengio and Grandvalet, 2004). So these err on the wide side.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from conceptlab.core.errors import OptionError
from conceptlab.evaluation.formats import rounded
from conceptlab.evaluation.intervals import Interval, t_value, wilson
from conceptlab.evaluation.significance import (
    Significance,
    mcnemar,
    standard_error,
    t_of_differences,
    t_of_five_runs,
)
from conceptlab.evaluation.trials import Design, Trial
from conceptlab.learning.decisions import TIE
from conceptlab.learning.options import given, refuse

TESTS = ("corrected-t", "paired-t", "5x2cv", "mcnemar")
_STRETCH = 5  # of the upper arm, times the skewness; set by benchmarks/calibration.py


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
            f"1/{rounded(design.training_rows)} training rows) = {rounded(rows)}"
        )
        return Interval(score, *wilson(score, rows, confidence), confidence, "Wilson", (step,))
    if not trial.evidence:
        return Interval(score, 0, 1, confidence, "corrected t", ("0/0 could be anything",))
    # Splits that all score 1 have no spread, yet a few rows cannot prove a learner perfect.
    low, high = wilson(score, trial.evidence, confidence)
    error = standard_error(trial.samples, design.overlap, design.disjoint_splits)
    half = t_value(confidence, len(trial.scores) - 1) * error
    ends = max(0.0, min(low, score - half)), min(1.0, max(high, score + half))
    step = f"{rounded(score)} ± {rounded(half)} by corrected t, or Wilson's where that is wider"
    return Interval(score, *ends, confidence, "corrected t", (step,))


def _loss_interval(trial: Trial, confidence: float) -> Interval:
    """Losses have a long upper tail, so this is t on the logarithm, stretched upwards."""
    design, score, losses = trial.design, trial.score, trial.by_row
    size = float(np.abs(losses).max()) or 1.0  # squares of huge losses would overflow
    spread = float((losses / size).std(ddof=1)) * size if len(losses) > 1 else size
    costs = design.measure.costs
    if costs is not None:  # the dearest mistake may not have been met yet
        spread = math.hypot(spread, np.ptp(costs) / math.sqrt(len(losses)))
    error = spread * math.sqrt(_widening(design) / len(losses))
    half = t_value(confidence, max(1, len(losses) - 1)) * error
    steps = [f"the rows' losses give a standard error of {rounded(error)}, widened for training"]
    if costs is not None:
        low, high = max(costs.min(), score - half), min(costs.max(), score + half)
        return Interval(score, float(low), float(high), confidence, "t", tuple(steps))
    shares = losses / size
    deviations = shares - shares.mean()
    # The skewness of the mean: near 0 for many like losses, and near 1 if one outweighs the rest.
    skew = max(0.0, float((deviations**3).sum() / ((deviations**2).sum() ** 1.5 or 1)))
    arm = half / score if score else 0
    below, above = (math.exp(min(arm * stretch, 50)) for stretch in (1, 1 + _STRETCH * skew))
    steps.append(
        f"the interval is {rounded(score)} over {rounded(below)}, and times {rounded(above)} "
        f"as the mean has skewness {rounded(skew)}"
    )
    caution = "a few rows make most of the loss, so the true mean may be above the interval"
    is_dominated = np.sort(shares)[-max(1, min(3, len(shares) // 15)) :].sum() > shares.sum() / 2
    ends = score / below, score * above
    return Interval(score, *ends, confidence, "log t", tuple(steps), caution * bool(is_dominated))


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
    found = _tested(first, second, test, alpha)
    if not first.design.measure.is_share:
        return found
    low, high = max(-1.0, found.interval.low), min(1.0, found.interval.high)
    return replace(found, interval=replace(found.interval, low=low, high=high))


def _tested(first: Trial, second: Trial, test: str, alpha: float) -> Significance:
    design = first.design
    if test == "mcnemar":
        by_row = first.by_row - second.by_row
        return mcnemar(int((by_row > 0).sum()), int((by_row < 0).sum()), len(by_row), alpha=alpha)
    least = _least_error(first, second)
    if test == "rows":
        return t_of_differences(first.by_row - second.by_row, 0, alpha, least)
    by_split = first.samples - second.samples
    if test == "5x2cv":
        return t_of_five_runs(by_split, alpha, least)
    if test == "paired-t":  # the book's, unless that would divide by zero
        is_constant = by_split.std() <= TIE * abs(by_split.mean())
        return t_of_differences(by_split, 0, alpha, least if is_constant else 0)
    # Centred on the difference of the scores, which weigh splits of unequal size unequally.
    by_split += first.score - second.score - by_split.mean()
    return t_of_differences(by_split, design.overlap, alpha, least, design.disjoint_splits)


def _least_error(first: Trial, second: Trial) -> float:
    """A few splits may agree by luck, but never show more than the rows on which the two differ.

    This is the standard error that those rows would give if the learners were equal, with one
    more such row for a share, and what rounding alone could do.
    """
    centre = (first.score + second.score) / 2
    one_more_row = first.design.measure.is_share / max(1, min(first.evidence, second.evidence))
    pulls = first.influence(centre) - second.influence(centre)
    return math.hypot(*pulls, one_more_row, first.design.measure.rounding(centre))
