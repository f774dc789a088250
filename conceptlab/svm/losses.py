"""The losses of Zhou's section 6.4, of a margin z = y f(x); and the loss of a regression's miss."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from conceptlab.core.errors import OptionError
from conceptlab.learning.options import check, number
from conceptlab.show.document import Block, Grid, Heading
from conceptlab.show.plot import Plot, new_plot
from conceptlab.show.result import Result


def _numbers(z: Any) -> Any:
    try:
        return np.asarray(z, np.float64)
    except (TypeError, ValueError):
        raise OptionError(f"A loss takes a number or an array of numbers, not {z!r}.") from None


def _plain(losses: Any) -> Any:
    return losses if np.ndim(losses) else float(losses)


def zero_one(z: Any) -> Any:
    """1 for a margin below 0."""
    return _plain(np.heaviside(-_numbers(z), 0))


def hinge(z: Any) -> Any:
    """
    >>> hinge(0.25), hinge([-1, 2]).tolist()
    (0.75, [2.0, 0.0])
    """
    return _plain(np.maximum(0, 1 - _numbers(z)))


def exponential(z: Any) -> Any:
    with np.errstate(over="ignore"):
        return _plain(np.exp(-_numbers(z)))


def logistic(z: Any, base: float = 2) -> Any:
    """log(1 + exp(-z)). Only in base 2 is it 1 at z = 0, and so a bound on the 0/1 loss."""
    check({"base": base}, {"base": number(1.000001)})
    return _plain(np.logaddexp(0, -_numbers(z)) / math.log(base))


def epsilon_insensitive(miss: Any, epsilon: float = 0.1) -> Any:
    """Of a miss f(x) - y."""
    check({"epsilon": epsilon}, {"epsilon": number(0)})
    return _plain(np.maximum(0, np.abs(_numbers(miss)) - epsilon))


@dataclass(frozen=True)
class LossCurves(Result):
    epsilon: float = 0.5

    def _values(self, points: int) -> dict[str, list[float]]:
        z = np.linspace(-2, 2, points)
        curves = {"z": z, "0/1": zero_one(z), "hinge": hinge(z), "exponential": exponential(z)}
        curves["logistic, base 2"] = logistic(z)
        curves[f"epsilon-insensitive, {self.epsilon:g}"] = epsilon_insensitive(z, self.epsilon)
        return {name: values.tolist() for name, values in curves.items()}

    def answer(self) -> Iterable[Block]:
        values = self._values(9)
        rows = [[f"{value:.4g}" for value in row] for row in zip(*values.values(), strict=True)]
        return [Heading("Losses"), Grid(rows, list(values))]

    def picture(self) -> Plot:
        values = self._values(1601)
        z = values.pop("z")
        with new_plot(
            "Losses", "margin z = y f(x); for a regression, the miss f(x) - y", "loss"
        ) as axes:
            for (name, losses), style in zip(
                values.items(), ("-", "-", "--", "-.", ":"), strict=True
            ):
                axes.plot(z, losses, style, label=name)
            axes.set(xlim=(-2, 2), ylim=(-0.05, 4))
            axes.legend()
        return axes.figure

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        return self._values(81)


def loss_curves(epsilon: float = 0.5) -> LossCurves:
    """A result to print, or to `draw`."""
    check({"epsilon": epsilon}, {"epsilon": number(0)})
    return LossCurves(epsilon)
