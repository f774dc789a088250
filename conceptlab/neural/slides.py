"""The perceptron's updates as slides."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from conceptlab.core.table import Floats
from conceptlab.linear.model import LinearModel
from conceptlab.show.document import Block, Grid, Heading, Paragraph
from conceptlab.show.grids import short_vector
from conceptlab.show.numbers import amount

if TYPE_CHECKING:
    from conceptlab.learning.updates import Update
    from conceptlab.show.stage import Stage


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Perceptron(LinearModel):
    """For each of its first updates: the row's point and y, and the b and w that it led to."""

    points: Floats
    signs: Floats
    path: Floats

    def stage(self) -> "Stage":
        from conceptlab.learning.updates import updates_stage

        # The first boundaries pass close to the origin, which is shown unless it is far away.
        points = self.sample()[0]
        is_near = (np.abs(points).min(axis=0) <= np.ptp(points, axis=0)).all()
        unshown = self.figures["updates"] - len(self.path)
        return updates_stage(self, self._updates(), unshown, [points[0] * 0] if is_near else [])

    def _updates(self) -> Iterator["Update"]:
        from conceptlab.learning.updates import Update

        before = np.zeros(self.path.shape[1])
        rule = self.account.working[1:3]
        yield Update(replace(self, weights=before[:, None]), [Heading("Start"), *rule])
        for step, x, y, after in zip(
            self.account.steps, self.points, self.signs, self.path, strict=True
        ):
            margin = amount(y * (x @ before[1:] + before[0]) + 0)
            facts = [("x", short_vector(x)), ("y", f"{y:+g}")]
            facts.append(("w", f"{short_vector(before[1:])} → {short_vector(after[1:])}"))
            facts.append(("b", f"{amount(before[0])} → {amount(after[0])}"))
            facts += [("α", short_vector(step["alpha"]))] if "alpha" in step else []
            blocks: list[Block] = [
                Heading(f"Update {step['update']}: row {step['row']}"),
                Paragraph(f"y (w·x + b) = {margin} ≤ 0, so this row is not yet on its side."),
                Grid(facts),
            ]
            target = np.array([self.positive if y > 0 else 1 - self.positive])
            yield Update(replace(self, weights=after[:, None]), blocks, x[None], target)
            before = after
