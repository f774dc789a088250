"""One linear or sigmoid unit, trained by the delta rule (Mitchell, 4.4.3).

t is a row's target, o the unit's output, and E = Σ (t - o)² / 2. w[0] is the bias, b.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from conceptlab.core.errors import ConvergenceError, OptionError
from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import Floats
from conceptlab.core.threads import one_blas_thread
from conceptlab.learning.intake import Intake, intake
from conceptlab.linear.account import MOST_LINES, Account, step_grid, thinned
from conceptlab.linear.basis import check_width
from conceptlab.linear.links import sigmoid
from conceptlab.linear.model import LinearModel
from conceptlab.linear.squares import check_targets
from conceptlab.neural import descent
from conceptlab.neural.descent import CLOSE_ENOUGH, Descent, Epoch, Patience
from conceptlab.neural.pictures import error_surface
from conceptlab.show.document import Block, Heading, Paragraph
from conceptlab.show.formulas import formula
from conceptlab.show.numbers import amount
from conceptlab.show.plot import Plot

UNITS, PLOTS = ("linear", "sigmoid"), ("surface", "rows")
_MOST_BATCH_EPOCHS, _BATCH_CELLS, _ROWS_A_WINDOW = 200_000, 2e10, 2000
_MOST_TRACED, _SURFACE_ROWS = 2000, 500


@dataclass(frozen=True, eq=False)
class Lesson:
    """The rows, in the order in which they are visited."""

    points: Floats
    targets: Floats
    weights: Floats
    is_sigmoid: bool

    def outputs(self, w: Floats) -> Floats:
        net = self.points @ w[1:] + w[0]
        return np.asarray(sigmoid(net) if self.is_sigmoid else net)

    def error(self, w: Floats) -> float:
        return float(self.weights @ (self.targets - self.outputs(w)) ** 2 / 2)

    def batch_epoch(self, w: Floats, rate: float) -> tuple[float, bool]:
        """Table 4.1."""
        outputs = self.outputs(w)
        misses = self.targets - outputs
        deltas = self.weights * misses
        error = float(deltas @ misses / 2)
        if self.is_sigmoid:
            deltas *= outputs * (1 - outputs)
        w[0] += rate * deltas.sum()
        w[1:] += rate * (deltas @ self.points)
        return error, self.is_sigmoid and np.abs(misses).max() < CLOSE_ENOUGH

    def stochastic_epoch(self, w: Floats, rate: float) -> tuple[float, bool]:
        run = _update_by_rows.given(self.points.size * 1e-6)
        error, worst = run(self.points, self.targets, self.weights, self.is_sigmoid, w, rate)
        return error, self.is_sigmoid and worst < CLOSE_ENOUGH

    def take(self, rows: Any) -> "Lesson":
        return Lesson(self.points[rows], self.targets[rows], self.weights[rows], self.is_sigmoid)


@inner_kernel
def _update_by_rows(
    points: Floats, targets: Floats, weights: Floats, is_sigmoid: bool, w: Floats, rate: float
) -> tuple[float, float]:
    """Equation 4.10 for each row. Gives the error met on the way, and the largest miss."""
    error = worst = 0.0
    for row in range(len(targets)):
        output, slope = w[0], 1.0
        for j in range(points.shape[1]):
            output += w[j + 1] * points[row, j]
        if is_sigmoid:
            output = 1 / (1 + math.exp(min(-output, 700.0)))
            slope = output * (1 - output)
        miss = targets[row] - output
        step = rate * weights[row] * miss * slope
        w[0] += step
        for j in range(points.shape[1]):
            w[j + 1] += step * points[row, j]
        error, worst = error + weights[row] * miss * miss / 2, max(worst, abs(miss))
    return error, worst


@dataclass(frozen=True, eq=False, repr=False)
class Unit(LinearModel):
    """`path` has the weights as they moved. It is saved as a plain linear model."""

    path: Floats = field(kw_only=True)
    lesson: Lesson = field(kw_only=True)
    plot: str = "surface"

    def showing(self, plot: str) -> "Unit":
        """The same model, drawn as its path on the error `surface`, or among its `rows`."""
        if plot not in PLOTS:
            raise OptionError(f"A unit is drawn as {' or '.join(PLOTS)}, not {plot!r}.")
        return replace(self, plot=plot)

    def picture(self, row: Floats | None = None) -> Plot:
        if row is not None or self.plot == "rows":
            return super().picture(row)
        names = ["b", *(f"weight of {name}" for name in self.encoding.names)]
        return error_surface(self.title(), self.lesson.error, self.path, names)


@one_blas_thread
def delta_rule(table: Any, **options: Any) -> Unit:
    """Descend on squared error from zero weights, by whole epochs or, if `stochastic`, by rows.

    >>> delta_rule([["x", "y"], [0, 0.5], [1, 2.5], [2, 4.5]]).w.round(6).tolist()
    [2.0]
    """
    taken = intake(table, options, descent.RULES | {"unit": UNITS, "stochastic": bool}, None)
    descent.require_two_classes(taken, "A unit")
    check_width(taken.encoding, taken.points.shape[1])
    taken = descent.tamed(taken)
    lesson, numbers = _lesson(taken)
    found, path = _train(taken, lesson)
    account = found.account()
    account.facts.append(("Error", f"E = {amount(error := lesson.error(found.weights))}"))
    figures = account.figures | {"error": error}
    if taken.options.get("stochastic"):
        steps = list(_row_steps(lesson, numbers, found.rate))
    else:
        steps = list(_epoch_steps(lesson, path, found))
    account = Account(account.facts, figures, list(_working(taken, lesson, found, steps)), steps)
    few = lesson.take(np.arange(0, len(numbers), len(numbers) // _SURFACE_ROWS + 1))
    few = replace(few, weights=few.weights * lesson.weights.sum() / few.weights.sum())
    link, trail = "logit" if lesson.is_sigmoid else "identity", np.array([*path, found.weights])
    return Unit.fitted(taken, "Delta rule", link, found.weights, account, path=trail, lesson=few)


def _lesson(taken: Intake) -> tuple[Lesson, Any]:
    """And the numbers of its rows. A class is 1 or 0 to a sigmoid unit, and else 1 or -1."""
    rows, is_sigmoid = taken.rows, taken.options.get("unit") == "sigmoid"
    targets = rows.targets
    if rows.classes:
        targets = taken.is_positive if is_sigmoid else 2 * taken.is_positive - 1
    elif is_sigmoid:
        check_targets(taken, (targets >= 0) & (targets <= 1), "from 0 to 1 for a sigmoid unit")
    lesson = Lesson(taken.points, targets, rows.weights, is_sigmoid)
    if not taken.options.get("stochastic"):
        return lesson, rows.numbers
    order = descent.visiting_order(taken, np.random.default_rng(taken.options.get("seed", 0)))
    return lesson.take(order), rows.numbers[order]


def _train(taken: Intake, lesson: Lesson) -> tuple[Descent, list[Floats]]:
    """And the weights before each of the first epochs; on a few rows, before each update."""
    is_stochastic, count = taken.options.get("stochastic"), len(lesson.targets)
    move = Lesson.stochastic_epoch if is_stochastic else Lesson.batch_epoch
    path: list[Floats] = []

    def epoch(w: Floats, rate: float) -> tuple[float, bool]:
        if len(path) < _MOST_TRACED and is_stochastic and count <= MOST_LINES:
            path.extend(before for before, _ in _by_rows(lesson, w.copy(), rate))
        elif len(path) < _MOST_TRACED:
            path.append(w.copy())
        return move(lesson, w, rate)

    def afresh() -> Epoch:
        path.clear()
        return epoch

    if is_stochastic:
        patience = Patience(-(-_ROWS_A_WINDOW // count), 500, 1e-3, 4)
    else:
        most = min(_MOST_BATCH_EPOCHS, int(_BATCH_CELLS / lesson.points.size))
        patience = Patience(1, most, 1e-8 if lesson.is_sigmoid else 1e-13, 0)
    start, rate = np.zeros(lesson.points.shape[1] + 1), _safe_rate(lesson, bool(is_stochastic))
    found = descent.descend(afresh, start, rate, patience, taken.options)
    if lesson.error(found.weights) > lesson.error(start) * (1 + 1e-9) and not is_stochastic:
        raise ConvergenceError("The error rose, as the steps overshoot. Give a smaller --rate.")
    if found.is_done is False:
        raise ConvergenceError(
            f"The error is still falling after {len(found.errors):,} epochs. Give --scale or a "
            "larger --rate; or --epochs N to stop there. least-squares finds the minimum at once."
        )
    return found, path


def _safe_rate(lesson: Lesson, is_stochastic: bool) -> float:
    """From the curvature of E, which for a sigmoid unit is under a tenth of a linear unit's."""
    points, weights = lesson.points, lesson.weights
    if is_stochastic:
        curvatures = weights * (1 + np.einsum("ij,ij->i", points, points))
        # A stochastic path ends nearer the minimum the smaller its steps, and many rows allow that.
        curvature = max(curvatures.max(), curvatures.mean() * (4 + len(points) / 1000))
    else:
        design = np.insert(points, 0, 1, axis=1) * np.sqrt(weights)[:, None]
        curvature = np.linalg.eigvalsh(design.T @ design)[-1]
    return float(f"{(10 if lesson.is_sigmoid else 1) / curvature:.2g}")


def _by_rows(lesson: Lesson, w: Floats, rate: float) -> Iterator[tuple[Floats, Floats]]:
    """The weights before and after each of the first rows."""
    for row in range(min(len(lesson.targets), MOST_LINES)):
        before, one = w.copy(), lesson.take(slice(row, row + 1))
        one.stochastic_epoch(w, rate)
        yield before, w.copy()


def _row_steps(lesson: Lesson, numbers: Any, rate: float) -> Iterator[dict[str, Any]]:
    moves = _by_rows(lesson, np.zeros(lesson.points.shape[1] + 1), rate)
    for row, (before, after) in enumerate(moves):
        output = float(lesson.take([row]).outputs(before)[0])
        step = {"row": int(numbers[row]), "t": float(lesson.targets[row]), "o": output}
        yield step | {"w": after[1:].tolist(), "b": float(after[0])}


def _epoch_steps(lesson: Lesson, path: list[Floats], found: Descent) -> Iterator[dict[str, Any]]:
    states = [(n, found.errors[n], path[n]) for n in thinned(len(path))]
    for epoch, error, w in [
        *states,
        (len(found.errors), lesson.error(found.weights), found.weights),
    ]:
        yield {"epoch": epoch, "E": error, "w": w[1:].tolist(), "b": float(w[0])}


def _working(
    taken: Intake, lesson: Lesson, found: Descent, steps: list[dict[str, Any]]
) -> Iterator[Block]:
    is_stochastic = taken.options.get("stochastic")
    yield Heading("The rule")
    yield formula(
        f"E = Σ (t - o)² / 2, where o = {'σ(w·x + b)' if lesson.is_sigmoid else 'w·x + b'}"
    )
    if taken.rows.classes:
        yield Paragraph(
            f"t is 1 for the positive class, and else {0 if lesson.is_sigmoid else -1}."
        )
    term = "(t - o) o (1 - o) x" if lesson.is_sigmoid else "(t - o) x"
    yield formula(f"for each row, w ← w + η {term}" if is_stochastic else f"w ← w + η Σ {term}")
    yield Paragraph(f"η = {amount(found.rate)}, and b is the weight of an input that is always 1.")
    yield Heading("The first epoch" if is_stochastic else "Epochs")
    yield step_grid(steps, list(steps[0]))
    if is_stochastic:
        yield from descent.error_blocks(found.errors)
