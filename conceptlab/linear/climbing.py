"""Climbing a likelihood, by Newton's method or by its gradient (Zhou, 3.3).

Both work on weights θ for the orthonormal columns of a `Basis`, so units do not matter.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from conceptlab.core.errors import ConvergenceError
from conceptlab.core.table import Floats
from conceptlab.linear.likelihoods import Likelihood, Slopes

_SETTLED, _SLACK, _MOST_HALVINGS = 1e-12, 1e-14, 60
_DAMPING = 1e-14  # lets a direction with no curvature left be solved for
_RUNAWAY = 0.02  # a score that a step would still move so far has no finite best value
_SAMPLE_SHARE, _SAMPLE_ROWS_A_WEIGHT, _SAMPLE_STEPS = 8, 20, 12


@dataclass(frozen=True, eq=False)
class Hill:
    """`design` is columns by rows. `penalty` is the ridge, as a matrix on one output's θ."""

    likelihood: Likelihood
    design: Floats
    penalty: Floats

    def at(self, theta: Floats) -> "Position":
        with np.errstate(all="ignore"):  # a step too far has no finite loss, and is halved
            scores = theta @ self.design
            return Position(self, theta, scores, self.likelihood.slopes(scores))


@dataclass(frozen=True, eq=False)
class Position:
    """θ is outputs by columns."""

    hill: Hill
    theta: Floats
    scores: Floats
    slopes: Slopes

    @cached_property
    def loss(self) -> float:
        return float(self.slopes.loss + np.vdot(self.theta @ self.hill.penalty, self.theta) / 2)

    @cached_property
    def gradient(self) -> Floats:
        return np.asarray(self.slopes.pulls @ self.hill.design.T - self.theta @ self.hill.penalty)

    @cached_property
    def information(self) -> Floats:
        hill = self.hill
        matrix = hill.likelihood.information(hill.design, self.slopes.bends)
        matrix += np.kron(np.eye(len(self.theta)), hill.penalty)
        return np.asarray(matrix + _DAMPING * (matrix.trace() or 1) * np.eye(len(matrix)))

    @cached_property
    def newton_step(self) -> Floats:
        return np.linalg.solve(self.information, self.gradient.ravel()).reshape(self.theta.shape)

    @property
    def is_separated(self) -> bool:
        return not self.hill.penalty.any() and self.hill.likelihood.separates(self.scores)

    @property
    def is_running_away(self) -> bool:
        """At the top of the likelihood, whether some rows' scores are still heading to infinity."""
        is_bounded = self.hill.likelihood.family in ("gaussian", "gamma") or self.hill.penalty.any()
        return not is_bounded and np.abs(self.newton_step @ self.hill.design).max() > _RUNAWAY

    def after(self, step: Floats, size: float) -> "Position":
        """Take the step, or else the longest half, quarter, ... of it that does no harm."""
        for halvings in range(_MOST_HALVINGS):
            there = self.hill.at(self.theta + step / 2**halvings)
            if there.loss <= self.loss + _SLACK * size and np.isfinite(there.gradient).all():
                return there
        raise ConvergenceError(
            "No step raises the likelihood, as the best fit lies where a mean stops being "
            "possible. Try another --link, or --ridge."
        )


def newton(here: Position, size: float) -> Iterator[Position]:
    """Each position up to the top. `size` is the scale of the loss."""
    while True:
        yield here
        if here.is_separated or np.vdot(here.gradient, here.newton_step) <= _SETTLED * size:
            return
        here = here.after(here.newton_step, size)


def gradient_ascent(here: Position, size: float, metric: Floats | None) -> Iterator[Position]:
    """Step by gradient @ `metric`; with none, by Barzilai and Borwein's choice of rate."""
    rate = 1.0
    while True:
        yield here
        if here.is_separated or np.vdot(here.gradient, here.gradient) <= _SETTLED * size / 1e3:
            return
        if metric is None:
            there = here.after(rate * here.gradient, size)
            moved = there.theta - here.theta
            bend = np.vdot(moved, here.gradient - there.gradient)
            rate = float(np.vdot(moved, moved) / bend) if bend > 0 else 2 * rate
        else:
            there = here.hill.at(here.theta + here.gradient @ metric)
            if not there.loss <= here.loss + _SLACK * size:
                raise ConvergenceError(
                    "A step lowered the likelihood, so --rate is too large. "
                    "Give a smaller one, or leave it out."
                )
        here = there


def head_start(start: Position, size: float) -> Position:
    """On many rows, the top for a sample of them, which saves half of the full steps."""
    hill, whole = start.hill, start.hill.likelihood
    count = len(whole.y) // _SAMPLE_SHARE
    if count < max(1000, _SAMPLE_ROWS_A_WEIGHT * start.theta.size):
        return start
    rows = np.arange(count) * _SAMPLE_SHARE + np.random.default_rng(0).integers(
        _SAMPLE_SHARE, size=count
    )
    part = replace(whole, y=whole.y[rows], weights=whole.weights[rows] * _SAMPLE_SHARE)
    # A faint ridge keeps a column that is rare in the sample from running away.
    faint = 1 / len(whole.y) if whole.family == "binomial" else 0
    steadying = hill.penalty + faint * np.eye(len(hill.penalty))
    sample = Hill(part, hill.design.take(rows, axis=1), steadying)
    with suppress(ConvergenceError):
        *_, top = islice(newton(sample.at(start.theta), size * 1e8), _SAMPLE_STEPS)
        if (there := hill.at(top.theta)).loss < start.loss:
            return there
    return start
