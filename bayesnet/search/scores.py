"""Scores of a structure, which are sums over its families: a variable with its parents."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bayesnet.entries import Array
from bayesnet.node import States
from conceptlab.core.errors import LimitError
from conceptlab.core.kernel import inner_kernel, kernel
from conceptlab.core.table import Floats

SCORES = {"bic": "BIC", "mdl": "BIC", "aic": "AIC", "bdeu": "BDeu", "k2": "K2"}
LIKELIHOOD = "likelihood"
MOST_STATES, MOST_VARIABLES, LARGEST_TABLE = 1000, 3000, 2**20
_CACHED_COUNTS, _MOST_COUNTS = 2**15, 10**8
Family = tuple[int, ...]


@dataclass(frozen=True)
class Score:
    """Higher is better. MDL is BIC in bits with the other sign, so they rank structures alike."""

    name: str = "bic"
    sample_size: float = 1

    def penalty(self, rows: float) -> float:
        """What each free parameter costs."""
        bic = math.log(max(rows, 1)) / 2
        return {"bic": bic, "mdl": bic, "aic": 1.0}.get(self.name, 0.0)

    def pseudo_counts(self, entries: Any) -> Any:
        """What is added to each count of tables of these sizes; 0 if the score is a likelihood."""
        if self.name == "bdeu":
            return self.sample_size / entries
        return 0.0 * entries + (1 if self.name == "k2" else 0)

    def of_counts(self, counts: Floats, penalty: float) -> float:
        """The score of one family, from its counts as parent configurations by states."""
        alpha = self.pseudo_counts(counts.size)
        fit = _fit_of_rows.given(counts.size * 2e-6)(np.ascontiguousarray(counts), alpha)
        return fit - penalty * (counts.size - len(counts))


class _Rows(NamedTuple):
    """Rows as columns, and again as lists of the states that are not their variable's commonest.

    Those states are numbered through all the variables, from `state_starts`.
    """

    columns: Array
    weights: Floats
    sizes: Array
    state_starts: Array
    commonest: Array
    rare: Array
    rare_starts: Array


class Scorer:
    """Scores families on complete, weighted rows, and remembers them.

    One pass over the rows' short lists of rare states counts a family with every further parent.
    The counts of the commonest states are what is left.
    """

    def __init__(self, rows: Array, weights: Floats, sizes: Array, score: Score) -> None:
        self.score, self.sizes = score, sizes
        self._penalty = score.penalty(float(weights.sum()))
        starts, sample = np.append(0, sizes.cumsum()), rows[:: 1 + len(rows) // 200]
        commonest = np.array([np.bincount(column).argmax() for column in sample.T], rows.dtype)
        lengths = np.count_nonzero(rows != commonest, axis=1).astype(np.uint16)
        order = lengths.argsort(kind="stable")  # so that the processor foresees each list's end
        rows = rows.take(order, axis=0)
        rare = np.extract(rows != commonest, rows + starts[:-1].astype(rows.dtype))
        self._rows = _Rows(
            np.ascontiguousarray(rows.T, np.uint16), weights[order], sizes, starts, commonest,
            rare.astype(np.uint32), np.append(0, lengths[order].cumsum()).astype(np.uint64),
        )  # fmt: skip
        self._own: dict[tuple[int, Family], float] = {}
        self._extended: dict[tuple[int, Family], Floats] = {}

    def family(self, child: int, parents: Family) -> float:
        if (child, parents) not in self._own:
            self._own[child, parents] = self._family(child, parents)
        return self._own[child, parents]

    def _family(self, child: int, parents: Family) -> float:
        for place, parent in enumerate(parents):
            known = self._extended.get((child, parents[:place] + parents[place + 1 :]))
            if known is not None and known[parent] > -np.inf:
                return float(known[parent])
        count = _family_counts.given(len(self._rows.weights) * (2 + len(parents)) * 3e-7)
        counts = count(self._rows, np.array((*parents, child)))
        return self.score.of_counts(counts.reshape(-1, self.sizes[child]), self._penalty)

    def structure(self, parents_of: Iterable[Family]) -> float:
        return sum(self.family(child, parents) for child, parents in enumerate(parents_of))

    def with_each_parent(self, child: int, parents: Family) -> Floats:
        """The family's score with each variable as a further parent; -inf if it cannot be one."""
        if (child, parents) not in self._extended:
            entries = self.sizes * float(math.prod(self.sizes[[child, *parents]].tolist()))
            scores = -self._penalty * entries * (1 - 1 / self.sizes[child])
            scores[(entries > LARGEST_TABLE) | (self.sizes == 1)] = -np.inf
            scores[[child, *parents]] = -np.inf
            work = len(self._rows.weights) * 5 + len(self._rows.rare) + entries.sum() * 3
            alphas, family = self.score.pseudo_counts(entries), np.array((*parents, child))
            _add_fits.given(work * 4e-7)(self._rows, family, alphas, scores)
            self._extended[child, parents] = scores
        return self._extended[child, parents]


def check_searchable(states: States) -> None:
    if len(states) > MOST_VARIABLES:
        raise LimitError(f"A search takes {MOST_VARIABLES:,} variables; these are {len(states):,}.")
    name = max(states, key=lambda name: len(states[name]))
    most = min(MOST_STATES, _MOST_COUNTS // sum(map(len, states.values())))
    if len(states[name]) > most:
        raise LimitError(
            f"{name} has {len(states[name]):,} states, and a search of these variables takes "
            f"{most:,}. Leave it out with --ignore."
        )


@kernel
def _keys(rows: _Rows, variables: Array) -> tuple[Array, int]:
    """Number each row's states of these variables, and count the possible numbers."""
    keys, count = np.zeros(len(rows.weights), np.uint32), 1
    for variable in variables:
        column, size = rows.columns[variable], np.uint32(rows.sizes[variable])
        for row in range(len(keys)):
            keys[row] = keys[row] * size + column[row]
        count *= rows.sizes[variable]
    return keys, count


@kernel
def _family_counts(rows: _Rows, variables: Array) -> Floats:
    keys, count = _keys(rows, variables)
    counts = np.zeros(count)
    for row in range(len(keys)):
        counts[keys[row]] += rows.weights[row]
    return counts


@kernel
def _add_fits(rows: _Rows, family: Array, alphas: Floats, scores: Floats) -> None:
    """Add each further parent's fit to the score of the family, whose last is the child.

    The parents' states are taken in batches whose counts fit in the processor's cache.
    """
    keys, cells = _keys(rows, family)
    states, width = rows.sizes[family[-1]], rows.state_starts[-1]
    length = min(cells, states * max(1, _CACHED_COUNTS // (states * width)))
    order, ends = np.empty(len(keys), np.uint32), np.zeros(cells + 1, np.uint32)
    if length < cells:
        _sort(keys, order, ends)
    totals, counts, rest = np.zeros(length), np.zeros((length, width)), np.zeros(states)
    for first in range(0, cells, length):
        last = min(cells, first + length)
        if length == cells:
            for row in range(len(keys)):
                _count_rare_states(rows, row, keys[row], totals, counts)
        else:
            for row in order[ends[first - 1] if first else 0 : ends[last - 1]]:
                _count_rare_states(
                    rows, np.int64(row), np.uint32(keys[row] - first), totals, counts
                )
        for start in range(0, last - first, states):
            group = slice(start, start + states)
            _score_counts(rows, totals[group], counts[group], rest, alphas, scores)


@inner_kernel
def _sort(keys: Array, order: Array, ends: Array) -> None:
    """A counting sort, which leaves in `ends` where each key's rows end."""
    for key in keys:
        ends[key + 1] += 1
    for key in range(1, len(ends)):
        ends[key] += ends[key - 1]
    for row in range(len(keys)):
        order[ends[keys[row]]] = row
        ends[keys[row]] += 1


@inner_kernel
def _count_rare_states(rows: _Rows, row: Any, cell: Any, totals: Floats, counts: Floats) -> None:
    weight, own = rows.weights[row], counts[cell]
    totals[cell] += weight
    for slot in range(rows.rare_starts[row], rows.rare_starts[row + 1]):
        own[rows.rare[slot]] += weight


@inner_kernel
def _score_counts(
    rows: _Rows, totals: Floats, counts: Floats, rest: Floats, alphas: Floats, scores: Floats
) -> None:
    """Score one state of the present parents, if any row has it, and clear its counts."""
    weight = 0.0
    for total in totals:
        weight += total
    if weight == 0:
        return
    for parent in range(len(scores)):
        if scores[parent] > -np.inf:
            for state in range(len(totals)):
                rest[state] = totals[state]
            for place in range(rows.state_starts[parent], rows.state_starts[parent + 1]):
                scores[parent] += _fit(counts[:, place], alphas[parent])
                for state in range(len(totals)):
                    rest[state] -= counts[state, place]
            scores[parent] += _fit(rest, alphas[parent])
    for state in range(len(totals)):
        totals[state] = 0
        for place in range(counts.shape[1]):
            counts[state, place] = 0


@inner_kernel
def _fit(counts: Floats, alpha: float) -> float:
    """The greatest log-likelihood of some counts; with alpha, their log marginal likelihood."""
    total = fit = 0.0
    for count in counts:
        if count > 0:
            total += count
            fit += (
                math.lgamma(alpha + count) - math.lgamma(alpha)
                if alpha
                else count * math.log(count)
            )
    if total == 0:
        return 0.0
    whole = alpha * len(counts)
    return fit - (
        math.lgamma(whole + total) - math.lgamma(whole) if alpha else total * math.log(total)
    )


@inner_kernel
def _fit_of_rows(counts: Floats, alpha: float) -> float:
    fit = 0.0
    for row in range(len(counts)):
        fit += _fit(counts[row], alpha)
    return fit
