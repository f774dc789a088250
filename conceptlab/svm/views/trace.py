"""SMO's logged steps, in the books' terms."""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import Any

import numpy as np

from conceptlab.show.document import Block, Grid, Heading, Paragraph
from conceptlab.show.formulas import text
from conceptlab.svm.views.quantities import Quantities

_MOST_SHOWN, _FAINT = 30, 1e-5


def steps(numbers: Quantities) -> Iterator[dict[str, Any]]:
    solution, history = numbers.solution, numbers.model.history
    if solution is None or history is None:
        return
    problem, objective = solution.problem, 0.0
    rows, beta = history.rows.numbers[problem.rows].tolist(), np.zeros(len(problem.y))
    for i, j, violation, curvature, wanted, taken in solution.log.tolist():
        beta[i], beta[j] = beta[i] + taken, beta[j] - taken
        objective += taken * violation - taken * taken * curvature / 2
        multipliers = np.abs(beta[[i, j]]) if problem.classes else beta[[i, j]]
        yield {
            "pair": [rows[i], rows[j]],
            "violation": violation,
            "curvature": curvature,
            "unclipped": wanted,
            "step": taken,
            "clipped": taken < wanted * (1 - 1e-9),
            "multipliers": (multipliers * (np.abs(multipliers) > 1e-12 * taken)).tolist(),
            "objective": objective,
        }


def shown(numbers: Quantities) -> list[dict[str, Any]]:
    """The first steps, while they still matter."""
    found = list(islice(steps(numbers), _MOST_SHOWN))
    return list(takewhile(lambda step: step["violation"] > _FAINT * found[0]["violation"], found))


def method(numbers: Quantities) -> Iterator[Block]:
    moved = "α·y" if numbers.machine.classes else "β"
    yield Paragraph(
        f"With errors E = f(x) - y, row i is the one whose {moved} can rise most profitably: the "
        "worst violator of the KKT conditions. Row j, which falls as much, is the partner that "
        "raises the objective most."
    )
    gap = "Ej - Ei" if numbers.machine.classes else "Ej - Ei - ε·(change in |β|)"
    yield Paragraph(
        f"violation = {gap}; curvature = Kii + Kjj - 2 Kij; "
        "step = violation / curvature, clipped to the bounds."
    )


def grid(numbers: Quantities, found: Sequence[dict[str, Any]]) -> Grid:
    sign = "α" if numbers.machine.classes else "β"
    values = (step[key] for step in found for key in ("violation", "step", "objective"))
    tidy = all(set(text(value, tidy=True)).isdisjoint(".e") for value in values)
    lines = []
    for count, step in enumerate(found, 1):
        pairs = zip(step["pair"], step["multipliers"], strict=True)
        move = text(step["step"], tidy)
        wanted = text(step["unclipped"], tidy) if step["curvature"] > 1e-12 else "unbounded"
        lines.append(
            [
                str(count),
                ", ".join(map(str, step["pair"])),
                *(text(step[key], tidy) for key in ("violation", "curvature")),
                f"{wanted}, clipped to {move}" if step["clipped"] else move,
                ", ".join(f"{sign}{row} = {text(value, tidy)}" for row, value in pairs),
                text(step["objective"], tidy),
            ]
        )
    return Grid(lines, ["", "i, j", "violation", "curvature", "step", "new values", "objective"])


def blocks(numbers: Quantities) -> Iterator[Block]:
    found = shown(numbers)
    yield Heading("SMO, from all multipliers 0")
    yield from method(numbers)
    yield grid(numbers, found)
    if more := numbers.machine.steps - len(found):
        yield Paragraph(f"... and {more:,} more steps.")
    ending = "The free multipliers are then solved for exactly, and the conditions checked."
    yield Paragraph(
        ending if numbers.is_exact else "No pair violates the conditions beyond the tolerance."
    )
