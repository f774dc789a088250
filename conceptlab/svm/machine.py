"""One machine: the dual for two classes or for a number, solved and certified."""

import math
import time
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.table import Floats
from conceptlab.svm.certificate import Certificate, certify
from conceptlab.svm.exact import exact_gram, exact_optimum, fraction, fractions
from conceptlab.svm.expansion import expansion
from conceptlab.svm.kernels import RBF, Kernel, Linear, Points
from conceptlab.svm.separability import meeting_point, twins
from conceptlab.svm.settings import Settings
from conceptlab.svm.smo import MOST_ROWS, STEP, Box
from conceptlab.svm.solver import Solver

_REFINED_TOLERANCE, _MOST_REFINED_ROWS = 1e-12, 1000
_WORK, _WORK_PER_PAIR = 5e10, 20  # a unit takes about a nanosecond
_SINGLE_ROUNDING = 1e-7
_SECONDS_BETWEEN_REPORTS = 2


@dataclass(frozen=True, eq=False)
class Problem:
    """`rows` are places among the training rows; `costs` is each one's C, times its weights."""

    rows: NDArray[Any]
    y: Floats
    costs: NDArray[Any]
    epsilon: Any = None
    classes: tuple[int, int] | None = None  # the positive and the negative

    def start(self, number: Any = np.asarray) -> Box:
        """With `fractions` for `number`, in exact arithmetic."""
        y, costs = (
            number(self.y),
            number(self.costs if number is fractions else self.costs.astype(float)),
        )
        zero = y * 0 + 0
        if self.classes is None:
            epsilon = fraction(self.epsilon) if number is fractions else float(self.epsilon)
            return Box(zero, y.copy(), -costs, costs, epsilon)
        low, high = np.where(y < 0, -costs, zero), np.where(y > 0, costs, zero)
        return Box(zero, y.copy(), low, high, zero[0])


@dataclass(frozen=True, eq=False)
class Solution:
    """If no hard margin exists, `witness` has the shares of a point in both hulls."""

    problem: Problem
    box: Box
    certificate: Certificate
    steps: int
    log: NDArray[np.void]
    converged: bool
    witness: Floats | None = None


@dataclass(eq=False)
class Fitting:
    """Solves the problems of one fit. `patience` is the share of the usual work to spend."""

    kernel: Kernel
    points: Points
    settings: Settings
    patience: float = 1
    stage: str = ""
    is_stopped: Any = None
    _reported: float = field(default_factory=time.monotonic)

    def solve(self, problem: Problem, threaded: bool = True) -> Solution:
        points = self.points if len(problem.rows) == len(self.points) else self.points[problem.rows]
        box, settings = problem.start(), self.settings
        # A Gram matrix and a kernel's temporaries must fit in the cache.
        most_rows = min(MOST_ROWS, math.isqrt(int(settings.cache * 2**20) // 32))
        working = points.astype(np.float32) if self._suits_single(points, box) else points
        solver = Solver(self.kernel, working, box, most_rows, self._watch, threaded)
        steps = settings.max_iter or math.inf
        work = (
            math.inf
            if settings.max_iter
            else self.patience * (_WORK + _WORK_PER_PAIR * len(points) ** 2)
        )

        def outcome(converged: bool, witness: Floats | None = None) -> Solution:
            log = np.concatenate([np.empty(0, STEP), *solver.log])
            return Solution(
                problem, box, certify(box, problem.y), solver.steps, log, converged, witness
            )

        if math.isinf(settings.C):
            witness = twins(points, problem.y)
            if witness is None and not solver.solve(
                settings.tol, min(steps, 100 + 5 * len(points)), work
            ):
                witness = meeting_point(self.kernel, points, problem.y)
            if witness is not None:
                return outcome(False, witness)
        if not self._converge(solver, problem.y, steps, work):
            return outcome(False)
        if len(self.points) <= _MOST_REFINED_ROWS:
            self._refine(solver, problem.y)
        return outcome(True)

    def _suits_single(self, points: Points, box: Box) -> bool:
        """Whether kernel values of 32 bits, as LIBSVM keeps, err by less than the tolerance."""
        if not isinstance(self.kernel, RBF) or len(self.points) <= _MOST_REFINED_ROWS:
            return False
        exponents, costs = points[:, -2] * self.kernel.gamma, box.high - box.low
        error = 2 * _SINGLE_ROUNDING * math.sqrt(np.square(costs * (1 + exponents)).sum())
        is_in_range = 1e-20 < self.kernel.gamma < 1e20 and exponents.max() < 1e3
        return bool(is_in_range and error < self.settings.tol)

    def _converge(self, solver: Solver, y: Floats, steps: float, work: float) -> bool:
        """Rounding builds up in the residuals, so where that is cheap they are found afresh."""
        for _ in range(4):
            before = solver.steps
            if not solver.solve(self.settings.tol, steps - solver.steps, work - solver.work):
                return False
            is_cheap = isinstance(self.kernel, Linear) or len(y) <= _MOST_REFINED_ROWS
            if not is_cheap or (solver.steps == before and _ > 0):
                return True
            self._refresh(solver, y)
        return False

    def _refresh(self, solver: Solver, y: Floats) -> None:
        beta, support = solver.box.beta, solver.box.beta.nonzero()[0]
        sums = expansion(self.kernel, solver.points, solver.points[support], beta[support], False)
        solver.box.residuals[:] = y - sums

    def _refine(self, solver: Solver, y: Floats) -> None:
        """A small problem is solved as well as floats allow, if that takes little more work."""
        box, most = solver.box, self.settings.max_iter or math.inf
        kept, violation = (box.beta.copy(), box.residuals.copy()), certify(box, y).kkt_violation
        steps = min(most - solver.steps, 200 + 3 * solver.steps + 10 * len(y))
        solver.solve(_REFINED_TOLERANCE * max(1, np.abs(y).max()), steps, solver.work + 1e8)
        self._refresh(solver, y)
        if certify(box, y).kkt_violation > violation:
            box.beta[:], box.residuals[:] = kept

    def _watch(self, steps: int, violation: float) -> None:
        if self.is_stopped is not None and self.is_stopped():
            raise KeyboardInterrupt
        report, now = self.settings.progress, time.monotonic()
        if report is not None and now - self._reported > _SECONDS_BETWEEN_REPORTS:
            self._reported = now
            state = f"violation {violation:.3g}, aiming at {self.settings.tol:g}"
            report(f"{self.stage}{steps:,} steps; {state}")


def made_exact(solution: Solution, kernel: Kernel, points: Points) -> Solution:
    """`points` are all the training rows, as given and not centred."""
    problem = solution.problem
    gram, y = exact_gram(kernel, points[problem.rows]), fractions(problem.y)
    box = exact_optimum(gram, y, solution.box, problem.start(fractions))
    return replace(solution, box=box, certificate=certify(box, y))
