"""The E step for a network: the engine, run over blocks of rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bayesnet.engine import limits
from bayesnet.engine.expectation import Findings, examine_rows
from bayesnet.engine.factors import Tables
from bayesnet.engine.passes import DONE, TOO_LARGE
from bayesnet.engine.planner import Planner
from bayesnet.entries import Array, log_of
from bayesnet.learning.distributions import Distributions
from bayesnet.network import Network
from conceptlab.core.table import ABSENT, Flags
from conceptlab.core.threads import cores, in_threads

_MOST_BLOCKS, _CELLS_PER_BLOCK, _CELLS_PER_VARIABLE = 32, 2e5, 30


class ImpossibleRow(Exception):
    """Carries the cells of a row that has probability zero; the caller finds out why."""


class Examiner:
    """Inference on many rows, for any entries. All rows share one order of elimination."""

    def __init__(self, network: Network, rows: Array, wanted: Flags) -> None:
        self.factors, self.wanted, self.memory = Tables(network).factors, wanted, network.memory
        always = np.where(rows.min(axis=0) == ABSENT, ABSENT, 0)
        self._planner = Planner(self.factors, always, network.ancestral)
        seen = wanted | (rows.max(axis=0) != ABSENT)
        plan = self._planner.plan(self.factors, always, seen, uses=1 + len(rows) // 20)
        self._order = self._whole(plan.order)
        first = self._planner.first_try(self.factors, rows[0].astype(np.int64), seen, self._order)
        self._cells_per_row = min(first.cells, 1e9) + _CELLS_PER_VARIABLE * len(network)

    def _whole(self, order: Array) -> Array:
        return np.concatenate([order, np.setdiff1d(np.arange(len(self.wanted)), order)])

    def examine(
        self,
        entries: Array,
        rows: Array,
        weights: Array | None = None,
        beliefs: bool = False,
        draws: Array | None = None,
    ) -> Findings:
        """Likelihoods, and counts if there are weights. The blocks do not depend on the cores."""
        exact, work = entries.dtype == object, len(rows) * self._cells_per_row
        if exact:
            limits.check_exact_cells(work)
        kernel = examine_rows if exact else examine_rows.given(work * 4e-6)
        found = Findings(
            np.zeros(len(rows), np.int64),
            np.zeros(len(rows), entries.dtype),
            np.zeros(0 if weights is None else len(entries), entries.dtype),
            np.zeros((len(rows), self.factors.sizes.sum() * beliefs), entries.dtype),
            np.zeros((len(rows), 0)) if draws is None else draws,
        )
        with np.errstate(divide="ignore"):
            known = (
                self.factors,
                entries,
                entries if exact else np.log(entries),
                exact,
                self.wanted,
            )
        amounts = found.likelihoods if weights is None else weights

        def examine_block(block: slice, order: Array = self._order, share: int = cores()) -> Array:
            part = Findings(*(array[block] for array in found))._replace(counts=0 * found.counts)
            most = limits.cells_within(self.memory) / 2 / share
            with np.errstate(all="ignore"):
                kernel(*known, order, most, rows[block], amounts[block], part)
            return part.counts

        length = -(-len(rows) // int(np.clip(work / _CELLS_PER_BLOCK, 1, _MOST_BLOCKS)))
        blocks = [slice(start, start + length) for start in range(0, len(rows), length)]
        counts = sum(in_threads(examine_block, blocks, len(blocks) > 1 and not exact), found.counts)
        for row in np.flatnonzero(found.statuses != DONE).tolist():
            if found.statuses[row] == TOO_LARGE:
                counts = counts + examine_block(slice(row, row + 1), self._own_order(rows[row]), 1)
            if found.statuses[row] != DONE:
                raise ImpossibleRow(rows[row])
        return found._replace(counts=counts)

    def _own_order(self, row: Array) -> Array:
        plan = self._planner.plan(self.factors, row.astype(np.int64), self.wanted)
        limits.check_memory(plan, self.memory, copies=2, advice="Observe more, or use fewer edges.")
        return self._whole(plan.order)


@dataclass(frozen=True, eq=False)
class NetworkProblem:
    """Distinct rows with their weights, and the tables that are to explain them."""

    examiner: Examiner
    distributions: Distributions
    rows: Array
    weights: Array

    def expect(self, parameters: Array, counting: bool) -> tuple[Array, float]:
        if not len(self.rows):
            return 0 * parameters, 0.0
        found = self.examiner.examine(parameters, self.rows, self.weights if counting else None)
        is_exact = parameters.dtype == object
        logs = np.array(list(map(log_of, found.likelihoods))) if is_exact else found.likelihoods
        return found.counts, float((logs * self.weights).sum())

    def maximise(self, counts: Array) -> Array:
        return self.distributions.estimate(counts)

    def log_prior(self, parameters: Array) -> float:
        return self.distributions.log_prior(parameters)

    def shard(self, part: int, parts: int) -> Self:
        rows, weights = (array[part::parts].copy() for array in (self.rows, self.weights))
        return replace(self, rows=rows, weights=weights)
