"""Bayesian decisions: the action with the least conditional risk (Zhou, 7.1)."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import OptionError, TableError
from conceptlab.core.files import naming_errors
from conceptlab.core.phrases import listed
from conceptlab.core.reading.frames import is_row
from conceptlab.core.reading.matching import Domain
from conceptlab.core.reading.sources import source_name
from conceptlab.core.reading.variables import read_variables
from conceptlab.core.spelling import spell
from conceptlab.core.table import Numeric, Table
from conceptlab.show.document import Block, Grid, Heading, Paragraph
from conceptlab.show.numbers import amount, is_tidy
from conceptlab.show.plot import Plot, bar_plot
from conceptlab.show.result import Result

TIE, _LARGEST = 1e-12, 1e100


@dataclass(frozen=True, eq=False)
class Losses:
    """`matrix` is actions by true states, in fractions."""

    actions: tuple[str, ...]
    matrix: NDArray[Any]

    @classmethod
    def of(cls, source: Any, states: Sequence[str], is_ordered: bool = True) -> "Losses":
        """Read {action: {state: loss}}, a square matrix, or a table with a row for each action.

        Lists of losses follow the states, and so need these to be in an order that users expect.
        """
        is_table = isinstance(source, str | os.PathLike) or hasattr(type(source), "columns")
        table = _table(source, states) if is_table else None
        with naming_errors(source_name(source)):
            if table is not None:
                source = _rows_of_table(table)
            elif not isinstance(source, Mapping):
                if not hasattr(source, "__len__") or len(source) != len(states):
                    raise OptionError(f"The losses need a row for each of: {listed(states)}.")
                source = dict(zip(states, source, strict=True))
            if not source:
                raise OptionError("The losses name no action.")
            if not is_ordered and not all(hasattr(row, "keys") for row in source.values()):
                raise OptionError(
                    f"This model's classes come in the order {listed(states)}, which a bare list "
                    "may not follow. Give the losses by name, as {action: {class: loss}}."
                )
            rows = [_losses_of(spell(action), row, states) for action, row in source.items()]
            return cls(tuple(map(spell, source)), np.array(rows, object))

    def risks(self, shares: NDArray[Any]) -> NDArray[Any]:
        """Rows by actions, from rows by states."""
        return np.asarray(shares @ self.matrix.T.astype(shares.dtype))

    def choices(self, risks: NDArray[Any]) -> NDArray[np.intp]:
        """The earlier action wins a tie."""
        least = risks.min(axis=1, keepdims=True)
        return np.asarray((risks <= least + TIE * np.abs(least)).argmax(axis=1))


def _table(source: Any, states: Sequence[str]) -> Table:
    if hasattr(source, "reset_index") and source.index.dtype.kind not in "iu":
        source = source.rename_axis(index="action").reset_index()
    return read_variables(source, dict.fromkeys(states), True, header=True).table


def _rows_of_table(table: Table) -> dict[str, dict[str, Any]]:
    """The first column of text, or else the first of all, names the actions."""
    every = (*table.attributes, *table.ids)
    names = min(every, key=lambda column: isinstance(column, Numeric)).categorical()
    columns = [c for c in table.attributes if isinstance(c, Numeric) and c.name != names.name]
    rows = np.flatnonzero(~names.missing).tolist()
    losses = {str(names[row]): {column.name: column[row] for column in columns} for row in rows}
    if len(losses) < len(rows):
        raise TableError(f"The column {names.name} must name each action once.")
    return losses


def _losses_of(action: str, row: Any, states: Sequence[str]) -> list[Fraction]:
    if hasattr(row, "keys"):
        domain = Domain(states)
        by_code = {domain.code(spell(state)): loss for state, loss in row.items()}
        is_whole = len(row) == len(states) and by_code.keys() == set(range(len(states)))
        row = [by_code[code] for code in range(len(states))] if is_whole else ()
    values = list(row) if is_row(row) else []
    if len(values) != len(states) or not _are_numbers(values, -_LARGEST):
        raise OptionError(
            f"The action {action} needs a finite loss for each true state: {listed(states)}."
        )
    return [Fraction(str(value + 0)) for value in values]


def _are_numbers(values: Sequence[Any], least: float) -> bool:
    return all(isinstance(value, Real) and least <= float(value) < _LARGEST for value in values)


def _text(value: Any) -> str:
    return str(value) if is_tidy(value) else amount(float(value))


@dataclass(frozen=True, eq=False, repr=False)
class Decision(Result):
    states: Sequence[str]
    posterior: NDArray[Any]
    losses: Losses

    @property
    def risks(self) -> dict[str, Any]:
        """Each action's expected loss, in fractions if the posterior is."""
        return dict(
            zip(self.losses.actions, self.losses.risks(self.posterior).tolist(), strict=True)
        )

    @property
    def action(self) -> str:
        return self.losses.actions[
            int(self.losses.choices(self.losses.risks(self.posterior[None]))[0])
        ]

    def working(self) -> Iterator[Block]:
        yield Heading("Risk = the sum over true states of loss × posterior")
        yield Grid(
            [
                [
                    action,
                    " + ".join(
                        f"{amount(float(loss))} × {_text(p)}"
                        for loss, p in zip(row, self.posterior, strict=True)
                    ),
                ]
                for action, row in zip(self.losses.actions, self.losses.matrix, strict=True)
            ],
            ["action", ", ".join(self.states)],
        )

    def answer(self) -> Iterator[Block]:
        risks = self.risks
        yield Heading(f"Least risk: {self.action}")
        yield Grid([[action, _text(risk)] for action, risk in risks.items()], ["action", "risk"])
        least = risks[self.action]
        if ties := [
            a for a, risk in risks.items() if a != self.action and risk <= least + TIE * abs(least)
        ]:
            yield Paragraph(f"It ties with {listed(ties)}.")

    def picture(self) -> Plot:
        title, risks = f"Least risk: {self.action}", list(self.risks.items())
        return bar_plot(title, "conditional risk", risks, self.action)

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        return {
            "posterior": dict(zip(self.states, map(float, self.posterior), strict=True)),
            "risks": {action: float(risk) for action, risk in self.risks.items()},
            "action": self.action,
        }

    def __repr__(self) -> str:
        return f"<Decision {self.action}: risk {_text(self.risks[self.action])}>"


def decide(posterior: Any, losses: Any) -> Decision:
    """Choose an action, given {state: probability} and a loss for each action in each state.

    >>> decide({"ill": 0.2, "well": 0.8}, {"treat": [0, 1], "wait": [10, 0]})
    <Decision treat: risk 0.8>
    """
    posterior = dict(posterior.items()) if hasattr(posterior, "items") else {}
    values = list(posterior.values())
    if not _are_numbers(values, 0) or not abs(sum(values) - 1) < 1e-6:
        raise OptionError("A posterior is {state: probability}, with numbers that sum to 1.")
    states = [spell(state) for state in posterior]
    is_exact = all(isinstance(p, Rational) for p in values)
    return Decision(
        states, np.array(values, object if is_exact else float), Losses.of(losses, states)
    )
