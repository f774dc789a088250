"""The E step for a network."""

from dataclasses import dataclass, replace
from typing import Self

from bayesnet.engine.examiner import Examiner
from bayesnet.entries import Array, logs_of
from bayesnet.learning.distributions import DiscreteProblem


@dataclass(frozen=True, eq=False)
class NetworkProblem(DiscreteProblem):
    """Distinct rows with their weights, and the tables that are to explain them."""

    examiner: Examiner
    rows: Array
    weights: Array

    def expect(self, parameters: Array, counting: bool) -> tuple[Array, float]:
        if not len(self.rows):
            return 0 * parameters, 0.0
        found = self.examiner.examine(parameters, self.rows, self.weights if counting else None)
        is_exact = parameters.dtype == object
        logs = logs_of(found.likelihoods) if is_exact else found.likelihoods
        return found.counts, float((logs * self.weights).sum())

    def shard(self, part: int, parts: int) -> Self:
        rows, weights = (array[part::parts].copy() for array in (self.rows, self.weights))
        return replace(self, rows=rows, weights=weights)
