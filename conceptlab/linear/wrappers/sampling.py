"""Making classes the same size: fewer rows of the common ones, or new rows of the rare ones."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import LimitError, TableError
from conceptlab.core.table import Categorical, Column, Floats, Numeric, Table
from conceptlab.learning.encoding import MOST_CELLS, encode
from conceptlab.learning.training import Training


def balanced_rows(rows: Training, random: np.random.Generator) -> NDArray[Any]:
    """As many rows of each class as the smallest has, drawn without replacement."""
    groups = [np.flatnonzero(rows.targets == code) for code in range(rows.classes)]
    least = min(map(len, groups))
    return np.sort(np.concatenate([random.choice(g, least, replace=False) for g in groups]))


@dataclass(frozen=True, eq=False)
class Blends:
    """Each new row lies a share of the way from a seed row to one of its neighbours."""

    seeds: NDArray[Any]
    neighbours: NDArray[Any]
    shares: Floats

    def added_to(self, table: Table) -> Table:
        assert table.target is not None
        attributes = tuple(map(self._extended, table.attributes))
        if (origins := table.origins) is not None:
            origins = np.append(origins, origins[self.seeds])
        target = self._extended(table.target)
        return replace(table, attributes=attributes, target=target, origins=origins)

    def _extended(self, column: Column) -> Column:
        """Categories have no in between, so they come from the nearer end. A gap stays a gap."""
        if isinstance(column, Categorical):
            nearer = np.where(self.shares < 0.5, self.seeds, self.neighbours)
            return replace(column, codes=np.append(column.codes, column.codes[nearer]))
        start, end = column.numbers[self.seeds], column.numbers[self.neighbours]
        return Numeric(column.name, np.append(column.numbers, start + self.shares * (end - start)))


def standard_points(rows: Training) -> Floats:
    """The rows as points in which no column's unit counts, with any gaps filled."""
    encoding, points, _ = encode(rows, ("mode", "median"), scale=True)
    return encoding.scaled(points)


def smote_blends(rows: Training, k: int, random: np.random.Generator) -> Blends:
    """Enough to make each class as large as the largest (Chawla and others, 2002)."""
    from sklearn.neighbors import NearestNeighbors

    groups = [np.flatnonzero(rows.targets == code) for code in range(rows.classes)]
    most, pairs = max(map(len, groups)), [np.zeros((2, 0), np.intp)]
    if most * rows.classes * len(rows.columns) > MOST_CELLS:
        raise LimitError(f"SMOTE would make {most * rows.classes:,} rows. Use undersample.")
    points = standard_points(rows)
    for name, group in zip(rows.schema.classes or (), groups, strict=True):
        if len(group) == most:
            continue
        if len(group) == 1:
            raise TableError(
                f"SMOTE needs two rows of each class, and {name} has one. Use threshold-moving."
            )
        search = NearestNeighbors(n_neighbors=min(k, len(group) - 1)).fit(points[group])
        nearest = search.kneighbors(return_distance=False)
        seeds = np.resize(random.permutation(len(group)), most - len(group))
        chosen = nearest[seeds, random.integers(nearest.shape[1], size=len(seeds))]
        pairs.append(group[np.array([seeds, chosen])])
    seeds, neighbours = np.hstack(pairs)
    return Blends(seeds, neighbours, random.random(len(seeds)))
