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
from conceptlab.svm.expansion import expansion, gram_matrix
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
_ROUNDING, _HOPELESS, _LARGEST_VALUE = 2e-16, 30, 1e250
_WORK_PER_ROW, _WORK_PER_ROUND, _WORK_PER_LEAP = 30, 10_000, 200_000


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

    It gives up once rounding hides the violation and is far above the `tolerance`.

    `watch` hears the steps and the violation now and then, and may raise. `work` counts steps
    times their rows, and kernel values. `log` has the first steps, until Newton's method helps.
    """

    kernel: Kernel
    points: Points
    box: Box
    tolerance: float
    most_rows: int
    watch: Callable[[int, float], None]
    threaded: bool = True
    steps: int = 0
    work: float = 0
    largest_value: float = 0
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
        small = max(_SMALL_PROBLEM, len(self.points) * _SMALL_SHARE[self._is_linear])
        recent = numbers[:0]
        while True:
            up, down = up_and_down(box)
            top, bottom = up.max(), down.min()
            if (violation := float(top - bottom)) <= tolerance:
                return True
            if self._must_give_up(violation):
                return False
            self.watch(self.steps, violation)
            before, in_doubt = box.beta.copy(), ((up >= bottom) | (down <= top)).nonzero()[0]
            if len(points) <= min(small, self.most_rows):
                self._round(points, box, numbers, np.arange(len(points)), tolerance)
            elif len(in_doubt) < _WORTH_SHRINKING * len(points):
                goal = max(tolerance, violation * _REMAINDER_PROGRESS)
                self._shrunk(points, box, numbers, in_doubt, goal)
            else:
                goal = max(tolerance, violation * _SET_PROGRESS)
                recent = self._round(
                    points, box, numbers, self._working_set(up, down, recent), goal
                )
            if (box.beta == before).all():  # what remains is below the floats' precision
                return False

    def _must_give_up(self, violation: float) -> bool:
        noise = _ROUNDING * self.largest_value * math.sqrt(self.box.beta @ self.box.beta)
        has_hope = violation > noise or noise < _HOPELESS * self.tolerance
        is_spent = self.steps >= self._limits[0] or self.work >= self._limits[1]
        return is_spent or not has_hope or math.isnan(violation)

    def _round(self, points: Points, box: Box, numbers: Rows, rows: Rows, goal: float) -> Rows:
        """Optimise over some rows, and return those left free."""
        part, chosen = _part(box, rows), points[rows]
        self._optimise(chosen, part, numbers[rows], goal)
        box.residuals[:] -= self._effect(chosen, part.beta - box.beta[rows], points)
        box.beta[rows] = part.beta
        return rows.take(free_rows(part))

    def _shrunk(self, points: Points, box: Box, numbers: Rows, rows: Rows, goal: float) -> None:
        """Settle some rows as a problem of their own, and only then tell the others."""
        part, chosen = _part(box, rows), points[rows]
        others = np.delete(np.arange(len(points)), rows)
        self._settle(chosen, part, numbers[rows], goal)
        box.residuals[others] -= self._effect(chosen, part.beta - box.beta[rows], points[others])
        box.beta[rows], box.residuals[rows] = part.beta, part.residuals

    def _effect(self, movers: Points, moves: Floats, points: Points) -> Floats:
        moved = moves.nonzero()[0]
        self.work += len(points) * (_WORK_PER_ROW + (0 if self._is_linear else len(moved)))
        return expansion(self.kernel, points, movers[moved], moves[moved], self.threaded)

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
        size, gram = len(points), gram_matrix(self.kernel, points, self.threaded)
        work = np.empty((4, size))
        self.work += _WORK_PER_ROUND + size * size
        self.largest_value = max(self.largest_value, float(np.abs(gram.diagonal()).max()))
        if not self.largest_value < _LARGEST_VALUE:
            raise LimitError("The kernel's values overflow. Give --scale, or a lower degree.")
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
            self.work += leaps * _WORK_PER_LEAP
            self._is_logging &= not leaps
