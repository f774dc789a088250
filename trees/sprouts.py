"""A tree as linked nodes, for the learners that work a node at a time."""

from dataclasses import dataclass, field

import numpy as np

from conceptlab.core.table import Floats
from trees.nodes import NONE, Nodes


@dataclass(eq=False)
class Sprout:
    """`branches` pairs each child with the categories that lead to it; a cut has none."""

    stats: Floats
    column: int = NONE
    threshold: float = np.nan
    branches: list[tuple[list[int], "Sprout"]] = field(default_factory=list)

    def as_nodes(self, multiway: bool) -> Nodes:
        sprouts, parents, routes, codes = [self], [NONE], [], []
        for number, sprout in enumerate(sprouts):
            for values, child in sprout.branches:
                routes += [len(sprouts)] * len(values)
                codes += values
                sprouts.append(child)
                parents.append(number)
        return Nodes(
            np.array(parents, np.int32),
            np.array([sprout.column for sprout in sprouts], np.int32),
            np.array([sprout.threshold for sprout in sprouts]),
            np.array([sprout.stats for sprout in sprouts], np.float64),
            np.array(routes, np.int32),
            np.array(codes, np.int32),
            regresses=False,
            multiway=multiway,
        )
