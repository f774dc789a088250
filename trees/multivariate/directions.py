"""Three ways to propose a direction in which to divide a node's rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from conceptlab.core.kernel import inner_kernel
from conceptlab.core.table import Floats
from conceptlab.core.threads import in_threads
from trees.multivariate.oc1 import Climber, Labels

_JUMPS, _MOST_SEARCHED, _MOST_CLASSES_TRIED = 10, 1500, 8
_ROWS_WORTH_THREADS = 1000
_RIDGE, _PERCEPTRON_VISITS, _LEAST_PASSES, _MOST_PASSES = 1e-3, 200_000, 20, 1000


@dataclass(frozen=True, eq=False)
class Cloud:
    """A node's rows as standardised coordinates by rows. Labels count from 0 without gaps."""

    points: Floats
    labels: Labels
    weights: Floats

    @property
    def classes(self) -> int:
        return int(self.labels.max()) + 1

    @cached_property
    def with_ones(self) -> Floats:
        return np.vstack([self.points, np.ones(len(self.labels))])


def least_squares(cloud: Cloud) -> Iterator[Floats]:
    """Regress each of the heaviest classes, as 1 against 0, on the coordinates."""
    heaviest = (-np.bincount(cloud.labels, cloud.weights)).argsort(kind="stable")
    tried = heaviest[: 1 if cloud.classes == 2 else _MOST_CLASSES_TRIED]
    weighted = cloud.points * (cloud.weights / cloud.weights.sum())
    scatter = weighted @ cloud.points.T + _RIDGE * np.eye(len(weighted))
    yield from np.linalg.solve(scatter, weighted @ (cloud.labels[:, None] == tried)).T


def oc1(cloud: Cloud, restarts: int, generator: np.random.Generator) -> Iterator[Floats]:
    """Climb from the least-squares direction, and from random ones; on a sample of a large node."""
    size, axes = len(cloud.labels), len(cloud.points) + 1
    rows = np.sort(generator.permutation(size)[:_MOST_SEARCHED])
    weights = cloud.weights[rows] / cloud.weights[rows].mean()
    points = cloud.with_ones.take(rows, axis=1)
    climber = Climber(points, cloud.labels[rows], weights, cloud.classes)
    planes = generator.uniform(-1, 1, (restarts + 1, axes))
    planes[0] = np.append(next(least_squares(cloud)), 0)
    jumps = generator.uniform(-1, 1, (restarts + 1, _JUMPS, axes))

    def climb(start: int) -> float:
        with np.errstate(all="ignore"):
            return climber.improve(planes[start], jumps[start])

    masses = in_threads(climb, range(len(planes)), len(rows) >= _ROWS_WORTH_THREADS)
    yield planes[np.round(masses, 9).argmin(), :-1]


def perceptron(cloud: Cloud) -> Iterator[Floats]:
    """The perceptron's weights, if it separates the node's two classes (Utgoff, 1988)."""
    if cloud.classes == 2:
        signed = np.ascontiguousarray((cloud.with_ones * (2 * cloud.labels - 1)).T)
        plane = np.zeros(signed.shape[1])
        passes = min(_LEAST_PASSES + _PERCEPTRON_VISITS // len(signed), _MOST_PASSES)
        if _separate.given(signed.size * passes * 4e-7)(signed, plane, passes):
            yield plane[:-1]


@inner_kernel
def _separate(signed: Floats, plane: Floats, passes: int) -> bool:
    for _ in range(passes):
        mistakes = 0
        for row in range(len(signed)):
            height = 0.0
            for axis in range(len(plane)):
                height += plane[axis] * signed[row, axis]
            if height <= 0:
                mistakes += 1
                for axis in range(len(plane)):
                    plane[axis] += signed[row, axis]
        if not mistakes:
            return True
    return False
