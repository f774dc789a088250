"""Why a support vector machine gives one point its answer."""

from typing import Any

import numpy as np

from conceptlab.core.table import Floats
from conceptlab.show.document import Block, Grid, Paragraph
from conceptlab.show.numbers import amount
from conceptlab.svm.machines import Machines
from conceptlab.svm.views.quantities import Quantities
from conceptlab.svm.views.summary import versus

_MOST_TERMS = 12


def reasons(model: Machines, point: Floats) -> tuple[list[Block], dict[str, Any]]:
    decisions = model.decisions_at(point)
    if len(model.machines) > 1:
        return _votes(model, decisions)
    numbers, decision = Quantities(model, 0), float(decisions[0, 0])
    if numbers.is_linear:
        header, names = ["column", "w", "x"], model.encoding.names
        weights, values = np.array(numbers.w, float), model.encoding.unscaled(point)[0]
    else:
        places = numbers.machine.places
        header = ["support vector", "alpha y" if model.classes else "beta", "K"]
        names, weights = [f"row {number}" for number in model.numbers[places]], numbers.machine.beta
        values = model.kernel.block(
            model.kernel.lifted(point - model.origin), model.lifted[places]
        )[0]
    terms = weights * values
    order = (-np.abs(terms)).argsort(kind="stable")
    lines = [
        [names[n], *map(amount, (weights[n], values[n], terms[n]))] for n in order[:_MOST_TERMS]
    ]
    if len(rest := order[_MOST_TERMS:]):
        lines.append([f"{len(rest):,} others", "", "", amount(terms[rest].sum())])
    lines.append(["b", "", "", amount(float(numbers.b))])
    meaning = f", for {versus(model, 0)}" if model.classes else ""
    blocks: list[Block] = [
        Grid(lines, [*header, "term"]),
        Paragraph(f"f(x) = {amount(decision)}{meaning}"),
    ]
    return blocks, {
        "decision": decision,
        "b": float(numbers.b),
        "terms": dict(zip(names, terms.tolist(), strict=True)),
    }


def _votes(model: Machines, decisions: Floats) -> tuple[list[Block], dict[str, Any]]:
    votes, names = model.votes(decisions)[0].astype(int), model.schema.classes or ()
    order = (-votes).argsort(kind="stable")
    contests = model.sides.sum(axis=0)[:, order[0]].nonzero()[0][:_MOST_TERMS]
    blocks: list[Block] = [
        Paragraph("Votes: " + ", ".join(f"{names[n]} {votes[n]}" for n in order[:_MOST_TERMS])),
        Grid([[versus(model, n), amount(decisions[0, n])] for n in contests], ["machine", "f(x)"]),
    ]
    return blocks, {
        "votes": dict(zip(names, votes.tolist(), strict=True)),
        "decisions": decisions[0].tolist(),
    }
