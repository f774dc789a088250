"""What the descents on squared error share: their options, their inputs, and when they stop."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import ConvergenceError, TableError
from conceptlab.core.phrases import counted
from conceptlab.core.progress import Progress
from conceptlab.core.table import Floats
from conceptlab.learning.intake import Intake
from conceptlab.learning.options import ABOVE_ZERO, Rule, number, whole
from conceptlab.learning.training import TASKS
from conceptlab.linear.account import Account, thinned
from conceptlab.show.document import Block, Grid, Heading
from conceptlab.show.numbers import amount

MOST_EPOCHS, CLOSE_ENOUGH = 1_000_000, 0.1
RULES: dict[str, Rule | None] = {
    "rate": number(ABOVE_ZERO, 1e6),
    "epochs": whole(1, MOST_EPOCHS),
    "seed": whole(0),
    "task": TASKS,
    "weights": None,
    "progress": None,
}
_ROWS_IN_ORDER, _LARGEST_INPUT, _LEAST_SPAN = 20, 10, 0.1
_BLOWN_UP, _MOST_RESTARTS, _VANISHED = 1e3, 8, 1e-20


def require_two_classes(taken: Intake, unit: str) -> None:
    if taken.rows.classes > 2:
        raise TableError(
            f"Only binary classification is supported. {unit} has one output, and "
            f"{taken.rows.schema.target} has {taken.rows.classes:,} classes. Give --positive, "
            "or make it the --learner of one-vs-rest."
        )


def tamed(taken: Intake) -> Intake:
    """Unless told what to do, standardise numbers that would saturate a unit or stall it."""
    if "scale" in taken.options:
        return taken
    sample = taken.points[:: len(taken.points) // 2000 + 1, taken.encoding.is_numeric]
    if len(taken.rows) <= _ROWS_IN_ORDER:  # a book's numbers are left alone if they will do
        spans = np.ptp(sample, axis=0)
        is_tame = (np.abs(sample) <= _LARGEST_INPUT).all(axis=0) & (
            (spans == 0) | (spans >= _LEAST_SPAN)
        )
    else:
        is_tame = (np.abs(sample.mean(axis=0)) < 0.5) & (np.abs(sample.std(axis=0) - 1) < 0.5)
    if is_tame.all():
        return taken
    return taken.standardised().noting("standardised the numbers (--no-scale keeps them)")


def visiting_order(taken: Intake, random: np.random.Generator) -> NDArray[np.int64]:
    """A few rows are taken as a book takes them. More are shuffled once, as they may be sorted."""
    count = len(taken.rows)
    return np.arange(count) if count <= _ROWS_IN_ORDER else random.permutation(count)


class Patience(NamedTuple):
    """The error is judged every `window` epochs, at most `windows` times.

    If it has fallen by less than the share `gain`, the rate is halved; after `halvings`, it stops.
    """

    window: int
    windows: int
    gain: float
    halvings: int


# Moves the weights in place at a rate. Gives the error, and whether the outputs are all close.
Epoch = Callable[[Floats, float], tuple[float, bool]]


@dataclass(eq=False)
class Descent:
    """`errors` has the E met during each epoch, and `rate` is the one that it began with."""

    weights: Floats
    rate: float
    errors: list[float] = field(default_factory=list)
    ending: str = ""
    is_done: bool | None = None  # None if it was told when to stop

    def account(self) -> Account:
        effort = f"{counted(len(self.errors), 'epoch')} from η = {amount(self.rate)}"
        figures = {"epochs": len(self.errors), "rate": self.rate, "converged": self.is_done}
        return Account([("Found by", f"{effort}; {self.ending}")], figures)


def descend(
    epoch_from: Callable[[], Epoch],
    start: Floats,
    rate: float,
    patience: Patience,
    options: dict[str, Any],
) -> Descent:
    """`rate` is used if the options have none, and is then cut if the error blows up."""
    rate = float(options.get("rate", rate))
    for _ in range(1 if "rate" in options else _MOST_RESTARTS):
        with np.errstate(all="ignore"):
            descent = _run(epoch_from(), Descent(start.copy(), rate), patience, options)
        if descent is not None:
            return descent
        rate /= 4
    advice = "a smaller --rate" if options.get("scale") else "a smaller --rate, or --scale"
    raise ConvergenceError(f"The error grows without bound, as the steps overshoot. Give {advice}.")


def _run(
    epoch: Epoch, descent: Descent, patience: Patience, options: dict[str, Any]
) -> Descent | None:
    """With `epochs`, just so many at a steady rate. None if the error blows up."""
    errors, rate, halvings, best = descent.errors, descent.rate, 0, math.inf
    is_fixed, progress = "epochs" in options, Progress(options.get("progress"))
    descent.ending = "stopped there, as asked" if is_fixed else "the error is still falling"
    descent.is_done = None if is_fixed else False
    most = options.get("epochs", min(patience.window * patience.windows, MOST_EPOCHS))
    for count in range(1, most + 1):
        error, is_close = epoch(descent.weights, rate)
        errors.append(float(error))
        if not (error <= _BLOWN_UP * errors[0] + 1 and math.isfinite(descent.weights.sum())):
            return None
        progress.tell(f"epoch {count:,}: E = {error:.6g}")
        if is_fixed:
            continue
        if count % patience.window == 0:
            if error >= best * (1 - patience.gain):
                halvings, rate = halvings + 1, rate / 2
            best = min(best, error)
        if is_close or halvings > patience.halvings or error <= _VANISHED * errors[0]:
            close = f"every output came within {CLOSE_ENOUGH} of its target"
            descent.ending, descent.is_done = close if is_close else "the error has settled", True
            break
    return descent


def error_blocks(errors: Sequence[float]) -> list[Block]:
    lines = [[f"{n + 1:,}", amount(errors[n])] for n in thinned(len(errors), 3)]
    return [Heading("The error met during each epoch"), Grid(lines, ["epoch", "E"])]
