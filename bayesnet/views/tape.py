"""Variable elimination, run once on scalars that record each sum and product.

Each state of a clickable variable multiplies the network by an indicator. Replaying the tape with
the indicators set gives P(evidence), and its derivative by an indicator gives the probability of
that state with the evidence (Darwiche, 2003). So a page needs no inference of its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bayesnet.engine.factors import Extended
from bayesnet.engine.solver import Case
from bayesnet.question import Question
from conceptlab.core.errors import LimitError

MOST_CELLS = 250_000


@dataclass
class Tape:
    """Slots hold the indicators, then the `logs` of table entries, then each operation's result.

    An operation is twice its first slot, plus 1 for a product; and then its second slot.
    """

    indicators: int
    logs: list[float]
    log_scale: float  # of what any soft evidence was divided by
    operations: list[int] = field(default_factory=list)
    root: int = 0

    def record(self, first: int, second: int, is_product: bool) -> "Slot":
        self.operations += 2 * first + is_product, second
        return Slot(self, self.indicators + len(self.logs) + len(self.operations) // 2 - 1)


@dataclass(slots=True, eq=False)
class Slot:
    """The engine's own 0 and 1 stay plain numbers, so that they cost no operation."""

    tape: Tape
    number: int

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, Slot):
            return self.tape.record(self.number, other.number, True)
        return self if other else 0

    def __add__(self, other: Any) -> "Slot":
        return self.tape.record(self.number, other.number, False) if other else self

    __rmul__, __radd__ = __mul__, __add__


def recorded(question: Question, clickable: Sequence[int]) -> Tape:
    """The question's evidence is fixed on the tape; it must leave the clickable ones hidden."""
    solver, case = question.solver, question.case()
    sizes = solver.sizes[list(clickable)].tolist()
    tables = Extended(
        case.tables, [([v], np.ones(n)) for v, n in zip(clickable, sizes, strict=True)]
    )
    plan = solver.planner.plan(tables.factors, case.observed, solver.flags(clickable), uses=100)
    if plan.cells > MOST_CELLS:
        raise LimitError(f"its tables would have {plan.cells:,.0f} entries, not {MOST_CELLS:,}")
    logs, places = np.unique(case.tables.logs, return_inverse=True)
    tape = Tape(sum(sizes), logs.tolist(), case.tables.log_scale)
    slots = np.array([Slot(tape, n) for n in range(tape.indicators + len(logs))], object)
    entries = np.where(logs == -np.inf, 0, slots[tape.indicators :])
    tables.exact = np.concatenate([entries[places], slots[: tape.indicators]])
    tape.root = solver.collect(Case(tables, case.observed, exact=True), plan)[1].exact.number
    return tape
