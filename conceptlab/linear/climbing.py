"""Climbing a likelihood, by Newton's method or by its gradient (Zhou, 3.3).

Both work on weights θ for the orthonormal columns of a `Basis`, so units do not matter.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from conceptlab.core.errors import ConvergenceError
from conceptlab.core.table import Floats
from conceptlab.linear.design import Design
from conceptlab.linear.likelihoods import Likelihood, Slopes

_SETTLED, _SLACK, _MOST_HALVINGS = 1e-12, 1e-14, 60
_FLAT = 1e-15  # the squared gradient at which gradient ascent stops
_PROBES, _CRAWLING = 4, 1e-7
_DAMPING = 1e-14  # lets a direction with no curvature left be solved for
_RUNAWAY = 0.02  # a score that a step would still move so far has no finite best value


@dataclass(frozen=True, eq=False)
class Hill:
    """`penalty` is the ridge, as a matrix on one output's θ. Tolerances follow `loss_scale`."""

    likelihood: Likelihood
    design: Design
    penalty: Floats
    loss_scale: float

    @cached_property
    def has_ridge(self) -> bool:
        return bool(self.penalty.any())

    def at(self, theta: Floats) -> "Position":
        with np.errstate(all="ignore"):  # a step too far has no finite loss, and is halved
            scores = self.design.scores(self.likelihood.by_class(theta))
            return Position(self, theta, scores, self.likelihood.slopes(scores))


@dataclass(frozen=True, eq=False)
class Position:
    """θ is outputs by columns. `estimate` stands in for Newton's step, if that is too dear."""

    hill: Hill
    theta: Floats
    scores: Floats
    slopes: Slopes
    estimate: Floats | None = None

    @cached_property
    def loss(self) -> float:
        return float(self.slopes.loss + np.vdot(self._drag, self.theta) / 2)

    @cached_property
    def _drag(self) -> Floats:
        """The ridge's gradient."""
        return self.theta @ self.hill.penalty if self.hill.has_ridge else self.theta * 0

    @property
    def ceiling(self) -> float:
        """The most that the loss may be after a step that does no harm, but for rounding."""
        return self.loss + _SLACK * self.hill.loss_scale

    @cached_property
    def gradient(self) -> Floats:
        return self.hill.likelihood.by_output(self.hill.design.sums(self.slopes.pulls)) - self._drag

    @cached_property
    def information(self) -> Floats:
        hill = self.hill
        matrix = hill.likelihood.information(hill.design, self.slopes.bends)
        for top in range(0, len(matrix), width := len(hill.penalty)):
            matrix[top : top + width, top : top + width] += hill.penalty
        matrix[np.diag_indices(len(matrix))] += _damping(matrix)
        return matrix

    @cached_property
    def newton_step(self) -> Floats:
        if self.estimate is not None:
            return self.estimate
        step = np.linalg.solve(self.information, self.gradient.ravel())
        return np.asarray(step, np.float64).reshape(self.theta.shape)

    @property
    def is_separated(self) -> bool:
        return not self.hill.has_ridge and self.hill.likelihood.separates(self.scores)

    @cached_property
    def is_restless(self) -> bool:
        """At the top of the likelihood, whether a step would still move some row's score far."""
        is_bounded = self.hill.likelihood.family in ("gaussian", "gamma") or self.hill.has_ridge
        return not is_bounded and np.abs(self.hill.design.scores(self.newton_step)).max() > _RUNAWAY

    def is_running_away(self) -> bool:
        """A row that is merely far from the others comes to rest within a few more steps."""
        here = self
        for _ in range(_PROBES):
            if not here.is_restless:
                return False
            here = here.hill.at(here.theta + here.newton_step)  # the loss is too flat to judge by
        return here.is_restless

    def is_top(self, margin: float = 1) -> bool:
        rise = np.vdot(self.gradient, self.newton_step)
        return bool(rise * margin <= _SETTLED * self.hill.loss_scale)

    def is_adrift(self) -> bool:
        """Whether it runs away where floats show no curvature, so that steps only crawl."""
        step = self.newton_step
        rise = np.vdot(self.gradient, step)
        if self.estimate is not None or rise > _CRAWLING * self.hill.loss_scale:
            return False
        return (
            2 * _damping(self.information) * np.vdot(step, step) > rise and self.is_running_away()
        )

    def estimating(self, step: Floats | None) -> "Position":
        other = replace(self, estimate=step)
        vars(other)["gradient"] = self.gradient  # which would cost a pass over the rows
        return other

    def after(self, step: Floats) -> "Position":
        """Take the step, or else the longest half, quarter, ... of it that does no harm."""
        for halvings in range(_MOST_HALVINGS):
            there = self.hill.at(self.theta + step / 2**halvings)
            if there.loss <= self.ceiling and np.isfinite(there.gradient).all():
                return there
        raise ConvergenceError(
            "No step raises the likelihood, as the best fit lies where a mean stops being "
            "possible. Try another --link, or --ridge."
        )


def _damping(information: Floats) -> float:
    return _DAMPING * float(information.trace() or 1)


def newton(here: Position) -> Iterator[Position]:
    """Each position up to the top."""
    while True:
        yield here
        if here.is_separated or here.is_top() or here.is_adrift():
            return
        here = here.after(here.newton_step)


def gradient_ascent(here: Position, metric: Floats | None) -> Iterator[Position]:
    """Step by gradient @ `metric`; with none, by Barzilai and Borwein's choice of rate."""
    rate = 1.0
    while True:
        yield here
        if (
            here.is_separated
            or np.vdot(here.gradient, here.gradient) <= _FLAT * here.hill.loss_scale
        ):
            return
        if metric is None:
            there = here.after(rate * here.gradient)
            moved = there.theta - here.theta
            bend = np.vdot(moved, here.gradient - there.gradient)
            rate = float(np.vdot(moved, moved) / bend) if bend > 0 else 2 * rate
        else:
            there = here.hill.at(here.theta + here.gradient @ metric)
            if not there.loss <= here.ceiling:
                raise ConvergenceError(
                    "A step lowered the likelihood, so --rate is too large. "
                    "Give a smaller one, or leave it out."
                )
        here = there
