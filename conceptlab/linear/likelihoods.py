"""How likely the targets are, given the linear scores, and how that changes with the scores.

Scores are one line, or a line for each of many classes. A loss is half the deviance: for classes,
the negative log-likelihood.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from conceptlab.core.table import Floats
from conceptlab.linear.design import Design
from conceptlab.linear.links import FOR_SHARES, LINKS, Curve
from conceptlab.linear.shards import over_shards

_SMALL_COUNT, _GLANCE = 10_000, 200
_EDGE = 1e-15  # how near to 0 and 1 a probability is kept


class Slopes(NamedTuple):
    """`pulls` are the log-likelihood's derivatives by the scores; `bends` give its curvature.

    For many classes the bends are the scores themselves, as the curvature is seldom wanted.
    """

    loss: float
    pulls: Floats
    bends: Floats


class Family(NamedTuple):
    """A distribution of y about its mean. Its first link is the usual one."""

    links: tuple[str, ...]
    allows: Curve
    wanted: str
    variance: Curve
    loss: Callable[[Floats, Floats], Floats]


def _entropy_term(y: Floats, mean: Floats) -> Floats:
    """y ln(y / mean), which is 0 where y is, and not a number if the mean is negative."""
    return np.asarray(y * np.log(np.where(y > 0, y, 1) / mean))


FAMILIES = {
    "gaussian": Family(
        ("identity", "log", "inverse", "sqrt", *FOR_SHARES),
        np.isfinite,
        "finite",
        np.ones_like,
        lambda y, mean: (y - mean) ** 2 / 2,
    ),
    "binomial": Family(
        FOR_SHARES,
        lambda y: (y >= 0) & (y <= 1),
        "a share from 0 to 1",
        lambda mean: mean * (1 - mean),
        lambda y, mean: _entropy_term(y, mean) + _entropy_term(1 - y, 1 - mean),
    ),
    "poisson": Family(
        ("log", "identity", "sqrt"),
        lambda y: y >= 0,
        "0 or more",
        lambda mean: mean,
        lambda y, mean: _entropy_term(y, mean) - y + mean,
    ),
    "gamma": Family(
        ("log", "inverse", "identity"),
        lambda y: y > 0,
        "above 0",
        np.square,
        lambda y, mean: y / mean - 1 - np.log(y / mean),
    ),
}


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Any family with any link. Its curvature is the expected one, as in Fisher scoring."""

    y: Floats
    weights: Floats
    family: str = "binomial"
    link: str = "logit"
    outputs: int = 1

    def by_class(self, outputs: Floats) -> Floats:
        """From a line for each output to one for each score."""
        return outputs

    def by_output(self, lines: Floats) -> Floats:
        """The transpose of `by_class`."""
        return lines

    def usual_bend(self) -> float:
        """A guess at a row's curvature near the top."""
        return 1

    def slopes(self, scores: Floats) -> Slopes:
        family, link = FAMILIES[self.family], LINKS[self.link]
        mean, slope = link.mean(scores[0]), link.slope(scores[0])
        if self.family == "binomial":
            mean = mean.clip(_EDGE, 1 - _EDGE)
        gain = self.weights * slope / family.variance(mean)
        loss = float(self.weights @ family.loss(self.y, mean))
        return Slopes(loss, (gain * (self.y - mean))[None], gain * slope)

    def information(self, design: Design, bends: Floats) -> Floats:
        """The loss's second derivatives by the weights."""
        return design.squares(bends)

    def separates(self, scores: Floats) -> bool:
        """Whether every row is on its own class's side, so that larger weights always do better."""
        if self.family != "binomial":
            return False
        z = scores[0] - LINKS[self.link].threshold
        return bool(np.where(z > 0, self.y == 1, (self.y == 0) & (z < 0)).all())

    def maximum(self, loss: float) -> float:
        """The log-likelihood of a fit with this loss, at the likeliest dispersion."""
        y, weights, total = self.y, self.weights, self.weights.sum()
        if self.family == "binomial":
            ones = np.ones(len(y))
            return float(weights @ (_entropy_term(y, ones) + _entropy_term(1 - y, ones)) - loss)
        if self.family == "poisson":
            values, places = _distinct(y)
            factorials = np.array([math.lgamma(value + 1) for value in values.tolist()])
            best = _entropy_term(values, np.ones(len(values))) - values - factorials
            return float(weights @ best[places] - loss)
        if loss <= 1e-24 * total:
            return math.inf
        if self.family == "gaussian":
            return float(-total / 2 * (math.log(4 * math.pi * loss / total) + 1))
        return _gamma_maximum(loss / total) * float(total) - float(weights @ np.log(y))


class Poisson(Likelihood):
    """Counts with the log link, in a form that needs no logarithm at each step."""

    @cached_property
    def _logs(self) -> Floats:
        return np.asarray(np.log(self.y + (self.y == 0)))

    def usual_bend(self) -> float:
        return max(1, float(self.y.mean()))

    def slopes(self, scores: Floats) -> Slopes:
        mean = np.exp(scores[0])
        pulls = self.y - mean
        terms = self._logs - scores[0]
        terms *= self.y
        terms -= pulls
        pulls *= self.weights
        mean *= self.weights
        return Slopes(float(self.weights @ terms), pulls[None], mean)


class Logistic(Likelihood):
    """Two classes with the logit link, in a form that is quick and keeps tiny probabilities."""

    @cached_property
    def _signs(self) -> Floats:
        return 2 * self.y - 1

    def usual_bend(self) -> float:
        return 1 / 50  # it is at most 1/4, and the hard fits are those where it is far less

    def slopes(self, scores: Floats) -> Slopes:
        margins = scores[0] * self._signs
        odds = np.exp(-np.maximum(margins, -700))  # against the row's own class
        total = odds + 1
        wrong = np.divide(odds, total, out=odds)
        wrong *= self.weights
        bends = wrong / total
        wrong *= self._signs
        return Slopes(self.weights @ np.log(total, out=total), wrong[None], bends)

    def separates(self, scores: Floats) -> bool:
        return bool((scores[0] * self._signs).min() > 0)

    def maximum(self, loss: float) -> float:
        return -float(loss)


class Softmax(Logistic):
    """Many classes (Li Hang, 6.1.4). Their scores sum to 0, so there is one output fewer."""

    def by_class(self, outputs: Floats) -> Floats:
        """A reflection, which keeps lengths, so that a ridge treats all classes alike."""
        unit, sums = (self.outputs + 1) ** -0.5, outputs.sum(axis=0)
        lines = np.empty((self.outputs + 1, len(sums)))
        np.subtract(outputs, sums * (unit * unit / (1 - unit)), out=lines[:-1])
        lines[-1] = sums * unit
        return lines

    def by_output(self, lines: Floats) -> Floats:
        unit = (self.outputs + 1) ** -0.5
        common = lines[-1] * unit - lines[:-1].sum(axis=0) * (unit * unit / (1 - unit))
        return np.asarray(lines[:-1] + common)

    @cached_property
    def _own(self) -> Any:
        """Each row's place in a flat array of classes by rows."""
        return self.y.astype(np.intp) * len(self.y) + np.arange(len(self.y))

    def slopes(self, scores: Floats) -> Slopes:
        pulls, tops = _powers(scores)
        own, totals = scores.take(self._own) - tops, pulls.sum(axis=0)
        pulls *= -self.weights / totals
        pulls.ravel()[self._own] += self.weights
        return Slopes(self.weights @ (np.log(totals) - own), pulls, scores)

    def information(self, design: Design, bends: Floats) -> Floats:
        """Two classes' block is -Σ p p' x xᵀ. Shares sum to 1, so a line of blocks sums to 0."""
        shares, columns = _shares(bends) * np.sqrt(self.weights), design.columns
        classes, width, each = len(shares), len(columns), np.arange(len(shares))

        def summed(shard: Sequence[slice]) -> Any:
            parts = (shares[:, None, rows] * columns[:, rows] for rows in shard)
            lines = (part.reshape(classes * width, -1) for part in parts)
            return sum(line @ line.T for line in lines)

        total: Any = sum(over_shards(summed, len(self.y), classes * width))
        total = -total.reshape(classes, width, classes, width)
        total[each, :, each] = 0
        total[each, :, each] = -total.sum(axis=2)
        total = total.reshape(classes * width, -1)
        for _ in range(2):  # from classes to outputs, down and then across
            total = self.by_output(total.reshape(classes, -1)).reshape(-1, total.shape[1]).T
        return np.asarray(total)

    def own_information(self, design: Design, bends: Floats) -> Floats:
        """For each class, the second derivatives by its own weights: Σ p (1 - p) x xᵀ."""
        shares, columns = _shares(bends), design.columns
        shares *= 1 - shares
        return np.stack([shares @ (columns * (line * self.weights)).T for line in columns], 1)

    def separates(self, scores: Floats) -> bool:
        return self._parts_first(scores[:, :_GLANCE]) and self._parts_first(scores)

    def _parts_first(self, scores: Floats) -> bool:
        """Of as many rows as there are scores."""
        scores, rows = scores.copy(), np.arange(scores.shape[1])
        places = self.y[rows].astype(np.intp), rows
        own, scores[places] = scores[places], -np.inf
        return bool((own > scores.max(axis=0)).all())


def _powers(scores: Floats) -> tuple[Floats, Floats]:
    """exp(score - top), and each row's top score."""
    powers = scores - (tops := scores.max(axis=0))
    return np.exp(np.maximum(powers, -100, out=powers), out=powers), tops


def _shares(scores: Floats) -> Floats:
    powers = _powers(scores)[0]
    return np.asarray(np.divide(powers, powers.sum(axis=0), out=powers))


def _distinct(counts: Floats) -> tuple[Floats, Any]:
    """Values, and each count's place among them. Small whole numbers need no sorting."""
    if counts.max() < _SMALL_COUNT and ((places := counts.astype(np.intp)) == counts).all():
        return np.arange(counts.max() + 1), places
    return np.unique(counts, return_inverse=True)


def _gamma_maximum(loss: float) -> float:
    """For one row, less ln y, at the best shape. That is within 1.5% of this closed form."""
    shape = (3 - loss + math.sqrt((loss - 3) ** 2 + 24 * loss)) / (12 * loss)
    if shape > 1e6:  # Stirling's formula, as the terms below would cancel
        return math.log(shape / (2 * math.pi)) / 2 - shape * loss
    shapes = (shape * np.linspace(0.98, 1.02, 401)).tolist()
    return float(max(k * (math.log(k) - 1 - loss) - math.lgamma(k) for k in shapes))
