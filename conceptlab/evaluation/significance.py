"""Tests of one learner against a rate, and of two against each other (Zhou, 2.4.1 to 2.4.3)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from conceptlab.core.errors import OptionError
from conceptlab.core.table import Floats
from conceptlab.evaluation import inputs
from conceptlab.evaluation.formats import p_phrase, percent, plain, rounded
from conceptlab.evaluation.intervals import Interval, error_interval, t_value, z_value
from conceptlab.evaluation.panels import Report
from conceptlab.learning.decisions import TIE
from conceptlab.learning.options import check
from conceptlab.show.document import Block, Bullets, Heading, Paragraph
from conceptlab.show.plot import Plot


@dataclass(frozen=True, repr=False)
class Significance(Report):
    """`interval` is for the quantity tested, and `finding` is what a small p would show."""

    test: str
    statistic: float
    p: float
    interval: Interval
    steps: tuple[str, ...]
    finding: str = "the two differ"

    @property
    def alpha(self) -> float:
        return round(1 - self.interval.confidence, 12)

    @property
    def significant(self) -> bool:
        return self.p < self.alpha

    def working(self) -> Iterator[Block]:
        yield Heading(f"The {self.test} test")
        yield Bullets(self.steps)

    def answer(self) -> Iterator[Block]:
        verdict = "shows" if self.significant else "does not show"
        yield Heading(f"The {self.test} test {verdict} that {self.finding}: {p_phrase(self.p)}")
        yield Paragraph(
            f"The estimate is {rounded(self.interval.estimate)}, with "
            f"{percent(self.interval.confidence)} interval {self.interval.span}."
        )

    def picture(self) -> Plot:
        return self.interval.picture()

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        return {
            "test": self.test,
            "statistic": plain(self.statistic),
            "p": self.p,
            "significant": self.significant,
            "interval": self.interval.to_json(),
        } | ({"steps": list(self.steps)} if steps else {})


def binomial_test(errors: int, rows: int, rate: float, alpha: float = 0.05) -> Significance:
    """Test the claim that a model's true error is at most `rate`.

    >>> round(binomial_test(6, 10, rate=0.3).p, 4)
    0.0473
    """
    from scipy.special import betainc

    rate = inputs.share_of(rate, "the claimed rate")
    alpha = inputs.share_of(alpha, "alpha")
    interval = error_interval(errors, rows, 1 - alpha)
    p = float(betainc(errors, rows - errors + 1, rate)) if errors else 1.0
    step = f"P({errors} or more errors in {rows}, if each has probability {rate:g}) = {p:.4g}"
    finding = f"the error is above {rate:g}"
    return Significance("binomial", errors, p, interval, (step,), finding)


def t_test(
    name: str, mean: float, error: float, least: float, degrees: int, alpha: float, steps: list[str]
) -> Significance:
    """Two-sided, of a mean with this standard error, or with `least` if that is more."""
    from scipy.special import stdtr

    alpha = inputs.share_of(alpha, "alpha")
    if least > error:
        error = least
        steps = [*steps, f"the test rows alone leave more doubt than that: {rounded(least)}"]
    if mean and not least and error <= TIE * abs(mean):
        raise OptionError(
            "The differences have no spread for a t test to judge by. "
            "Count the rows that only one learner gets wrong, and use McNemar's test."
        )
    mean = mean if abs(mean) > TIE * error else 0.0  # or rounding would print as a difference
    t, critical = mean / error if mean else 0.0, t_value(1 - alpha, degrees)
    interval = Interval(mean, mean - critical * error, mean + critical * error, 1 - alpha, name)
    last = (
        f"t = {rounded(mean)} / {rounded(error)} = {rounded(t)}, against ±{rounded(critical)} "
        f"for {degrees:,} degrees of freedom"
    )
    return Significance(name, t, float(2 * stdtr(degrees, -abs(t))), interval, (*steps, last))


def standard_error(values: Floats, overlap: float, counted_as: float) -> float:
    """Of a mean over splits whose training rows overlap (Nadeau and Bengio, 2003).

    `overlap` is test rows over training rows; 0 treats the splits as independent.
    """
    return math.sqrt(values.var(ddof=1) * (1 / counted_as + overlap))


def t_of_differences(
    differences: Floats, overlap: float, alpha: float, least: float = 0, counted_as: float = 0
) -> Significance:
    size, mean = len(differences), float(differences.mean())
    error = standard_error(differences, overlap, counted_as or size)
    factor = f"(1/{rounded(counted_as or size)} + {rounded(overlap)})" if overlap else f"1/{size}"
    steps = [
        f"{size:,} differences have mean {rounded(mean)} and "
        f"variance s² = {rounded(differences.var(ddof=1))}",
        f"standard error = √(s² × {factor}) = {rounded(error)}",
    ]
    name = "corrected t" if overlap else "paired t"
    return t_test(name, mean, error, least, size - 1, alpha, steps)


def paired_t(
    first: Any, second: Any, corrected: bool = True, test_share: Any = None, alpha: float = 0.05
) -> Significance:
    """Compare two learners' scores on the same splits, or one learner's with a number.

    Splits share training rows, so the book's test, `corrected=False`, finds too many differences.
    The scores are taken to be of one k-fold run; otherwise give each split's `test_share`.

    >>> round(paired_t([0.2, 0.3, 0.25, 0.3], [0.1, 0.15, 0.2, 0.1]).p, 4)
    0.085
    """
    scores = inputs.numbers_of(first, "the first scores")
    is_constant = isinstance(second, Real)
    others = inputs.numbers_of(
        [second] * len(scores) if is_constant else second, "the second scores"
    )
    inputs.check_paired(scores, others, "scores")
    if len(scores) < 2:
        raise OptionError("A t test needs the scores of at least two splits.")
    check({"corrected": corrected}, {"corrected": bool})
    share = 1 / len(scores) if test_share is None else test_share
    share = inputs.share_of(share, "the test share")
    return t_of_differences(scores - others, share / (1 - share) if corrected else 0, alpha)


def five_by_two(first: Any, second: Any, alpha: float = 0.05) -> Significance:
    """Dietterich's test, from ten scores each: five runs of 2-fold cross-validation, in order."""
    scores = [inputs.numbers_of(side, "the scores") for side in (first, second)]
    if any(len(side) != 10 for side in scores):
        raise OptionError("The 5x2cv test takes ten scores of each learner: five runs of 2 folds.")
    return t_of_five_runs(scores[0] - scores[1], alpha)


def t_of_five_runs(differences: Floats, alpha: float, least: float = 0) -> Significance:
    variances = differences.reshape(5, 2).var(axis=1, ddof=1)
    steps = [
        f"the five runs' variances are {', '.join(map(rounded, variances))}",
        "t is the very first difference, over the root of their mean",
    ]
    error = math.sqrt(variances.mean())
    return t_test("5x2cv", float(differences[0]), error, least, 5, alpha, steps)


def mcnemar(
    only_first: int, only_second: int, rows: int, exact: bool = True, alpha: float = 0.05
) -> Significance:
    """Compare two models on the same test rows, by counting those that only one gets wrong.

    `exact=False` is the book's chi-square. The interval is Bonett and Price's.

    >>> mcnemar(9, 1, rows=100).p
    0.021484375
    """
    from scipy.special import betainc, chdtrc

    inputs.check_errors(only_first, rows)
    inputs.check_count(only_second, "the second model's own errors", 0, rows - only_first)
    alpha = inputs.share_of(alpha, "alpha")
    check({"exact": exact}, {"exact": bool})
    differing, fewer = only_first + only_second, min(only_first, only_second)
    interval = _paired_interval(only_first, only_second, rows, 1 - alpha)
    counts = (
        f"only the first is wrong on {only_first:,} rows, and only the second on {only_second:,}"
    )
    test = Significance("McNemar", fewer, 1.0, interval, (counts,))
    if not differing:
        return test
    if exact:
        p = min(1.0, 2 * float(betainc(differing - fewer, fewer + 1, 0.5)))
        step = f"p = 2 × P(at most {fewer:,} heads in {differing:,} tosses of a fair coin)"
        return replace(test, p=p, steps=(counts, step))
    chi = (abs(only_first - only_second) - 1) ** 2 / differing
    step = f"χ² = (|{only_first} - {only_second}| - 1)² / {differing} = {rounded(chi)}"
    return replace(test, statistic=chi, p=float(chdtrc(1, chi)), steps=(counts, step))


def _paired_interval(only_first: int, only_second: int, rows: int, confidence: float) -> Interval:
    a, b = (only_first + 1) / (rows + 2), (only_second + 1) / (rows + 2)
    half = z_value(confidence) * math.sqrt((a + b - (a - b) ** 2) / (rows + 2))
    low, high = max(-1.0, a - b - half), min(1.0, a - b + half)
    return Interval((only_first - only_second) / rows, low, high, confidence, "Bonett-Price")


def holm(p_values: Any) -> list[float]:
    """Raise p-values so that the chance of any false finding among them is at most the level.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    values = inputs.numbers_of(p_values, "the p-values")
    if values.min() < 0 or values.max() > 1:
        raise OptionError("A p-value is from 0 to 1.")
    order = values.argsort(kind="stable")
    raised = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return list(np.minimum(raised, 1)[order.argsort()].tolist())
