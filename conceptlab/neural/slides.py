"""The perceptron's updates as slides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from conceptlab.core.table import Floats
from conceptlab.learning.updates import Update, updates_stage
from conceptlab.linear.model import LinearModel
from conceptlab.show.document import Block, Grid, Heading, Paragraph
from conceptlab.show.grids import short_vector
from conceptlab.show.numbers import amount
from conceptlab.show.stage import Stage


@dataclass(frozen=True, eq=False)
class Trail:
    """For each of the first updates: the row's point and y, and the b and w that it led to."""

    rule: Sequence[Block]
    points: Floats
    signs: Floats
    path: Floats


def perceptron_stage(model: LinearModel, trail: Trail) -> Stage:
    """The first boundaries pass close to the origin, which is shown unless it is far away."""
    points, unshown = model.sample()[0], model.figures["updates"] - len(trail.path)
    is_near = (np.abs(points).min(axis=0) <= np.ptp(points, axis=0)).all()
    return updates_stage(model, _updates(model, trail), unshown, [points[0] * 0] if is_near else [])


def _updates(model: LinearModel, trail: Trail) -> Iterator[Update]:
    before = np.zeros(trail.path.shape[1])
    yield Update(replace(model, weights=before[:, None]), [Heading("Start"), *trail.rule])
    steps = zip(model.account.steps, trail.points, trail.signs, trail.path, strict=True)
    for step, x, y, after in steps:
        margin, row = amount(y * (x @ before[1:] + before[0]) + 0), f"row {step['row']}"
        facts = [("x", short_vector(x)), ("y", f"{y:+g}")]
        facts.append(("w", f"{short_vector(before[1:])} → {short_vector(after[1:])}"))
        facts.append(("b", f"{amount(before[0])} → {amount(after[0])}"))
        facts += [("α", short_vector(step["alpha"]))] if "alpha" in step else []
        blocks: list[Block] = [
            Heading(f"Update {step['update']}: {row}"),
            Paragraph(f"y (w·x + b) = {margin} ≤ 0, so this row is not yet on its side."),
            Grid(facts),
        ]
        target = np.array([model.positive if y > 0 else 1 - model.positive])
        yield Update(replace(model, weights=after[:, None]), blocks, x[None], target, row)
        before = after
