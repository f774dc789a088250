"""The entropy of two classes against the share of one (Mitchell, figure 3.2)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from conceptlab.show.document import Block, Grid, Heading
from conceptlab.show.plot import Plot, new_plot
from conceptlab.show.result import Result
from trees.measures import entropy, gini


@dataclass(frozen=True)
class EntropyCurve(Result):
    """Gini's value and the error rate are drawn beside it, for comparison."""

    def _values(self, points: int) -> dict[str, list[float]]:
        shares = np.linspace(0, 1, points).tolist()
        return {
            "p": shares,
            "entropy": [entropy([p, 1 - p]) for p in shares],
            "Gini": [float(gini([p, 1 - p])) for p in shares],
            "error": [min(p, 1 - p) for p in shares],
        }

    def answer(self) -> Iterable[Block]:
        values = self._values(11)
        rows = [[f"{value:.4g}" for value in row] for row in zip(*values.values(), strict=True)]
        return [
            Heading("Impurity of two classes with shares p and 1 - p"),
            Grid(rows, list(values)),
        ]

    def picture(self) -> Plot:
        values = self._values(401)
        with new_plot("Entropy of two classes", "share p of one class", "impurity") as axes:
            for name, style in (("entropy", "-"), ("Gini", "--"), ("error", ":")):
                axes.plot(values["p"], values[name], style, label=name.replace("py", "py, in bits"))
            axes.set(xlim=(0, 1), ylim=(0, 1.05))
            axes.legend()
        return axes.figure

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        return self._values(101)


def entropy_curve() -> EntropyCurve:
    """A result to print, or to `draw`."""
    return EntropyCurve()
