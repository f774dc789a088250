"""Confidence intervals for an error rate and for a difference of two (Mitchell, 5.2 to 5.5)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

from conceptlab.core.phrases import shortened
from conceptlab.evaluation import inputs
from conceptlab.evaluation.formats import percent, plain, rounded
from conceptlab.evaluation.panels import Report, panels
from conceptlab.learning.options import check
from conceptlab.show.document import Block, Bullets, Heading, Paragraph
from conceptlab.show.plot import Axes, Plot, caption

_ENOUGH_FOR_NORMAL = 5


@dataclass(frozen=True, repr=False)
class Interval(Report):
    estimate: float
    low: float
    high: float
    confidence: float
    method: str
    steps: tuple[str, ...] = ()
    caution: str = ""

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    @property
    def span(self) -> str:
        return f"{rounded(self.low)} to {rounded(self.high)}"

    def working(self) -> Iterator[Block]:
        yield Heading(f"The {self.method} interval")
        yield Bullets(self.steps)

    def answer(self) -> Iterator[Block]:
        level = percent(self.confidence)
        yield Heading(
            f"{rounded(self.estimate)}, with {level} interval {self.span} ({self.method})"
        )
        if self.caution:
            yield Paragraph(self.caution)

    def picture(self) -> Plot:
        return panels([lambda axes: draw_intervals(axes, {self.method: self}, "")], height=1.6)

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        ends = {"estimate": self.estimate, "low": self.low, "high": self.high}
        found = {name: plain(value) for name, value in ends.items()}
        about = {"confidence": self.confidence, "method": self.method}
        return found | about | ({"steps": list(self.steps)} if steps else {})


def draw_intervals(axes: Axes, intervals: dict[str, Interval], measure: str) -> None:
    for place, interval in enumerate(intervals.values()):
        axes.plot([interval.low, interval.high], [place, place], "|-", color=f"C{place}")
        axes.plot(interval.estimate, place, "o", color=f"C{place}")
    axes.set_yticks(range(len(intervals)), [caption(shortened(name, 28)) for name in intervals])
    title = f"Estimate and {percent(interval.confidence)} interval"
    axes.set(title=title, xlabel=measure, ylim=(len(intervals) - 0.5, -0.5))
    axes.locator_params(axis="x", nbins=5)


def z_value(confidence: float) -> float:
    return -NormalDist().inv_cdf((1 - confidence) / 2)


def t_value(confidence: float, degrees: float) -> float:
    from scipy.special import stdtrit

    return -float(stdtrit(degrees, (1 - confidence) / 2))


def wilson(rate: float, rows: float, confidence: float) -> tuple[float, float]:
    """The rates from which the observed one is within z of their own standard deviations."""
    pull = z_value(confidence) ** 2 / rows
    centre, half = rate + pull / 2, math.sqrt(pull * (rate * (1 - rate) + pull / 4))
    low, high = (centre - half) / (1 + pull), (centre + half) / (1 + pull)
    return low if rate > 0 else 0.0, high if rate < 1 else 1.0


def _clopper_pearson(errors: int, rows: int, confidence: float) -> tuple[float, float]:
    from scipy.special import betaincinv

    tail = (1 - confidence) / 2
    low = float(betaincinv(errors, rows - errors + 1, tail)) if errors else 0.0
    high = float(betaincinv(errors + 1, rows - errors, 1 - tail)) if errors < rows else 1.0
    return low, high


def error_interval(
    errors: int, rows: int, confidence: float = 0.95, method: str = "exact"
) -> Interval:
    """For one model's errors on rows that it was not trained on.

    `exact` (Clopper and Pearson) never covers less often than it claims. `wilson` is shorter, and
    right on average. `normal` is the book's.

    >>> error_interval(12, 40, method="normal")
    0.3, with 95% interval 0.158 to 0.442 (normal)
    """
    inputs.check_errors(errors, rows)
    confidence = inputs.share_of(confidence, "the confidence")
    check({"method": method}, {"method": ("exact", "wilson", "normal")})
    rate, z = errors / rows, z_value(confidence)
    if method == "normal":
        sample = f"e (1 - e) / n = {rounded(rate)} × {rounded(1 - rate)} / {rows}"
        return _normal(rate, [(rate, rows)], confidence, sample, 0)
    if method == "wilson":
        ends = wilson(rate, rows, confidence)
        step = f"the rates p with |{rounded(rate)} - p| ≤ {rounded(z)} √(p (1 - p) / {rows})"
    else:
        ends = _clopper_pearson(errors, rows, confidence)
        step = (
            f"the rates under which both 'at most {errors}' and 'at least {errors}' errors in "
            f"{rows} have a binomial probability of {(1 - confidence) / 2:g} or more"
        )
    return Interval(rate, *ends, confidence, method, (step,))


def difference_interval(
    first: tuple[int, int],
    second: tuple[int, int],
    confidence: float = 0.95,
    method: str = "conservative",
) -> Interval:
    """For the first error rate less the second, each as (errors, rows) on its own test rows.

    `conservative` joins the two exact intervals, `newcombe` joins Wilson's, and `normal` is the
    book's. For two models tested on the same rows, see `mcnemar`.

    >>> difference_interval((30, 100), (20, 100), method="normal")
    0.1, with 95% interval -0.01922 to 0.2192 (normal)
    """
    for sample in (first, second):
        is_pair = isinstance(sample, tuple | list) and len(sample) == 2
        inputs.check_errors(*(sample if is_pair else (sample, None)))
    confidence = inputs.share_of(confidence, "the confidence")
    check({"method": method}, {"method": ("conservative", "newcombe", "normal")})
    (a, _), (b, _) = samples = [(errors / rows, rows) for errors, rows in (first, second)]
    if method == "normal":
        return _normal(a - b, samples, confidence, "e₁ (1 - e₁) / n₁ + e₂ (1 - e₂) / n₂", -1)
    kind = "wilson" if method == "newcombe" else "exact"
    one, other = (error_interval(*sample, confidence, kind) for sample in (first, second))
    below, above = math.hypot(a - one.low, other.high - b), math.hypot(one.high - a, b - other.low)
    steps = (
        f"the rates' own intervals are {one.span}, and {other.span}",
        f"their arms add in squares, to {rounded(below)} below and {rounded(above)} above",
    )
    return Interval(a - b, a - b - below, a - b + above, confidence, method, steps)


def _normal(
    estimate: float, samples: list[tuple[float, int]], confidence: float, formula: str, least: float
) -> Interval:
    deviation = math.sqrt(sum(rate * (1 - rate) / rows for rate, rows in samples))
    z = z_value(confidence)
    steps = (
        f"variance = {formula}, so the standard deviation is {deviation:.5g}",
        f"{rounded(estimate)} ± {rounded(z)} × {deviation:.5g} = "
        f"{rounded(estimate)} ± {z * deviation:.5g}",
    )
    is_small = any(rows * rate * (1 - rate) < _ENOUGH_FOR_NORMAL for rate, rows in samples)
    caution = "n e (1 - e) is below 5, so this is too narrow. Use the default method."
    low, high = max(least, estimate - z * deviation), min(1, estimate + z * deviation)
    return Interval(estimate, low, high, confidence, "normal", steps, caution if is_small else "")
