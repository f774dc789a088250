"""Solving a dual of any size by SMO on one working set after another (Osuna and others, 1997).

A small problem is its own working set. Rows that take part in no violating pair are set aside
while the others settle (Joachims's shrinking), and are checked again afterwards.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import LimitError
from conceptlab.core.table import Floats
from conceptlab.svm.expansion import expansion
from conceptlab.svm.faces import free_rows, newton
from conceptlab.svm.kernels import Kernel, Linear, Points
from conceptlab.svm.smo import STEP, Box, optimise, values

Rows = NDArray[Any]
LOGGED_STEPS = 100
_PLAIN_SECONDS_PER_ROW = 3e-6
# Tuned on tables of 5,000 to 20,000 rows; none is sharp.
_SMALL_PROBLEM, _WORTH_SHRINKING = 400, 0.6
_SMALL_SHARE = {False: 0.2, True: 0.02}  # a linear kernel's rounds are cheap beside a Gram matrix
_SET_PER_ROOT_OF_ROWS, _SET_PROGRESS, _REMAINDER_PROGRESS = 7, 0.15, 0.001
_STEPS_PER_ROW, _MOST_NEWTON_ROUNDS = 20, 15


def up_and_down(box: Box) -> tuple[Floats, Floats]:
    up, down = np.empty_like(box.beta), np.empty_like(box.beta)
    is_exact = up.dtype == object
    (values if is_exact else values.given(len(up) * _PLAIN_SECONDS_PER_ROW))(box, up, down)
    return up, down


def _part(box: Box, rows: Rows) -> Box:
    return Box(box.beta[rows], box.residuals[rows], box.low[rows], box.high[rows], box.epsilon)


@dataclass(eq=False)
class Solver:
    """Improves `box` in place. No Gram matrix has more than `most_rows`.

    `watch` hears the steps and the violation now and then, and may raise. `work` counts steps
    times their rows, and kernel values. `log` has the first steps, until Newton's method helps.
    """

    kernel: Kernel
    points: Points
    box: Box
    most_rows: int
    watch: Callable[[int, float], None]
    threaded: bool = True
    steps: int = 0
    work: float = 0
    log: list[NDArray[np.void]] = field(default_factory=list)
    _is_logging: bool = True
    _limits: tuple[float, float] = (0, 0)

    @property
    def _is_linear(self) -> bool:
        return isinstance(self.kernel, Linear)

    def solve(self, tolerance: float, steps: float, work: float) -> bool:
        """Whether the tolerance was reached within so much more."""
        self._limits = (self.steps + steps, self.work + work)
        return self._settle(self.points, self.box, np.arange(len(self.points)), tolerance)

    def _settle(self, points: Points, box: Box, numbers: Rows, tolerance: float) -> bool:
        small = min(
            max(_SMALL_PROBLEM, len(self.points) * _SMALL_SHARE[self._is_linear]), self.most_rows
        )
        recent = numbers[:0]
        while True:
            up, down = up_and_down(box)
            top, bottom = up.max(), down.min()
            if (violation := float(top - bottom)) <= tolerance:
                return True
            if not np.isfinite(violation):
                raise LimitError("The kernel's values overflow. Give --scale, or a lower degree.")
            if self.steps >= self._limits[0] or self.work >= self._limits[1]:
                return False
            self.watch(self.steps, violation)
            before, stale = box.beta.copy(), slice(None)
            rows = ((up >= bottom) | (down <= top)).nonzero()[0]
            if len(points) <= small:
                self._optimise(
                    points, box._replace(residuals=box.residuals.copy()), numbers, tolerance
                )
            elif len(rows) < _WORTH_SHRINKING * len(points):
                part, goal = _part(box, rows), max(tolerance, violation * _REMAINDER_PROGRESS)
                self._settle(points[rows], part, numbers[rows], goal)
                box.beta[rows], box.residuals[rows] = part.beta, part.residuals
                stale = np.delete(np.arange(len(points)), rows)  # type: ignore[assignment]
            else:
                rows = self._working_set(up, down, recent)
                part, goal = _part(box, rows), max(tolerance, violation * _SET_PROGRESS)
                self._optimise(points[rows], part, numbers[rows], goal)
                box.beta[rows], recent = part.beta, rows[free_rows(part)]
            moved, x = (box.beta != before).nonzero()[0], points[stale]
            moves = box.beta[moved] - before[moved]
            box.residuals[stale] -= expansion(self.kernel, x, points[moved], moves, self.threaded)
            self.work += len(x) * (1 + (0 if self._is_linear else len(moved)) + 30)

    def _working_set(self, up: Floats, down: Floats, recent: Rows) -> Rows:
        """The worst violators on each side, and the rows that the last round left free."""
        size = int(_SET_PER_ROOT_OF_ROWS * math.sqrt(len(up)))
        side = min(size // 2, len(up) // 3, self.most_rows // 4)
        chosen = np.zeros(len(up), bool)
        chosen[up.argpartition(-side)[-side:]] = chosen[down.argpartition(side)[:side]] = True
        chosen[recent[: min(max(side, 2 * self.points.shape[1]), self.most_rows // 2)]] = True
        return chosen.nonzero()[0]

    def _optimise(self, points: Points, box: Box, numbers: Rows, goal: float) -> None:
        """SMO, and Newton's method whenever SMO is slow to finish."""
        size, gram = len(points), self.kernel.block(points, points)
        work = np.empty((4, size))
        self.work += 10_000 + size * size
        for _ in range(_MOST_NEWTON_ROUNDS):
            most = int(min(self._limits[0] - self.steps, 50 + _STEPS_PER_ROW * size))
            log = np.empty(max(LOGGED_STEPS - self.steps, 0) * self._is_logging, STEP)
            run = optimise.given(most * size * _PLAIN_SECONDS_PER_ROW / 2)
            steps = run(gram, box, goal, most, work, work[0].view(np.int64), log)
            if len(log := log[:steps]):
                log["raised"], log["lowered"] = numbers[log["raised"]], numbers[log["lowered"]]
                self.log.append(log)
            self.steps, self.work = self.steps + steps, self.work + steps * (size + 50)
            if steps < most or self.steps >= self._limits[0] or gram.dtype != np.float64:
                return
            leaps = newton(gram, box)
            self.work, self._is_logging = (
                self.work + leaps * 200_000,
                self._is_logging and not leaps,
            )
