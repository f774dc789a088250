"""The loop that finds what many rows leave unobserved: counts, posteriors or random draws."""

from typing import NamedTuple

import numpy as np

from bayesnet.engine.alignment import Walk, add_up, set_factor_strides, walk_for
from bayesnet.engine.buckets import END, Plan, plan_for
from bayesnet.engine.factors import HIDDEN, Factors, Ints
from bayesnet.engine.passes import (
    DONE,
    EXACT,
    LOGS,
    SCALED,
    TOO_LARGE,
    collect,
    distribute,
)
from bayesnet.entries import Array
from conceptlab.core.kernel import inner_kernel, kernel
from conceptlab.core.table import Flags

# What underflows is below 1e-308, and so is no part of a row's probability if that is above e^-550.
_LEAST_TRUSTED_LOG = -550


class Findings(NamedTuple):
    """Each array is filled in unless it is empty.

    `likelihoods` has each row's logarithm, or in exact arithmetic its probability. `counts` is laid
    out like the entries. `beliefs` has each row's posteriors end to end. `draws` arrives holding a
    uniform number for each cell, and leaves with the states that those chose.
    """

    statuses: Ints
    likelihoods: Array
    counts: Array
    beliefs: Array
    draws: Array


@kernel
def examine_rows(
    factors: Factors,
    entries: Array,
    logs: Array,
    exact: bool,
    wanted: Flags,
    preferred: Ints,
    most_cells: float,
    rows: Array,
    weights: Array,
    found: Findings,
) -> None:
    """Run both passes on each row, over the ancestors of what is wanted or observed."""
    variables = len(wanted)
    observed, everything = np.zeros(variables, np.int64), np.ones(variables, np.bool_)
    no_floors, starts = np.ones(variables), np.zeros(variables + 1, np.int64)
    for variable in range(variables):
        starts[variable + 1] = starts[variable] + factors.sizes[variable]
    unwanted_beliefs = np.empty(starts[variables], entries.dtype)
    plan = plan_for(factors, observed, wanted, preferred)
    for row in range(len(rows)):
        if _observe(rows[row], observed):
            plan = plan_for(factors, observed, wanted, preferred)
        if plan.cells > most_cells:
            found.statuses[row] = TOO_LARGE
            continue
        arithmetic, summed = EXACT if exact else SCALED, len(plan.order)
        collected = collect(factors, entries, no_floors, observed, plan, arithmetic, summed)
        likelihood = _likelihood(collected.scales, arithmetic) if collected.status == DONE else 0
        if not exact and not (collected.status == DONE and likelihood > _LEAST_TRUSTED_LOG):
            arithmetic += LOGS - SCALED
            collected = collect(factors, logs, no_floors, observed, plan, arithmetic, summed)
            likelihood = _likelihood(collected.scales, arithmetic)
        found.statuses[row], found.likelihoods[row] = collected.status, likelihood
        if (
            collected.status != DONE
            or not found.counts.size + found.beliefs.size + found.draws.size
        ):
            continue
        beliefs = found.beliefs[row] if found.beliefs.size else unwanted_beliefs
        distribute(factors, plan, collected, everything, arithmetic, starts, beliefs)
        if found.draws.size:
            _draw(factors.sizes, plan, collected.tables, found.draws[row])
        if found.counts.size:
            walk = walk_for(factors, plan)
            _count(factors, plan, collected.tables, observed, weights[row], found.counts, walk)


@inner_kernel
def _observe(row: Array, observed: Ints) -> bool:
    """Take in a row, and say whether its gaps differ from the last one's."""
    differs = False
    for variable in range(len(row)):
        differs |= (row[variable] == HIDDEN) != (observed[variable] == HIDDEN)
        observed[variable] = row[variable]
    return differs


@inner_kernel
def _likelihood(scales: Array, arithmetic: int) -> float:
    """A logarithm costs many multiplications, so one is taken only when the product gets small."""
    product, log = 1, 0.0
    for scale in scales:
        if arithmetic == LOGS:
            log += scale
            continue
        product *= scale
        if arithmetic == SCALED and not 1e-30 < product < 1e30:
            product, log = 1, log + np.log(product)
    return product if arithmetic == EXACT else log + np.log(product)


@inner_kernel
def _count(
    factors: Factors,
    plan: Plan,
    posteriors: Array,
    observed: Ints,
    weight: float,
    counts: Array,
    walk: Walk,
) -> None:
    """Each family lies within the bucket that its table was filed under."""
    for bucket in range(len(plan.order) + 1):
        factor = plan.first_factor[bucket]
        if bucket < len(plan.order) and factor != END:
            table = posteriors[plan.table_starts[bucket] : plan.table_starts[bucket + 1]]
            for cell in range(len(table)):
                table[cell] *= weight
        while factor != END:
            start = set_factor_strides(factors, factor, observed, walk.strides)
            if bucket == len(plan.order):
                counts[start] += weight
            else:
                scope = plan.scopes[plan.scope_starts[bucket] : plan.scope_starts[bucket + 1]]
                table = posteriors[plan.table_starts[bucket] :]
                add_up(table, scope, counts[start:], factors.sizes, walk)
            factor = plan.next_factor[factor]


@inner_kernel
def _draw(sizes: Ints, plan: Plan, posteriors: Array, draws: Array) -> None:
    """Draw each bucket's variable given the rest of its scope, which later buckets have drawn."""
    for bucket in range(len(plan.order) - 1, -1, -1):
        variable, rest = plan.order[bucket], 0
        for slot in range(plan.scope_starts[bucket] + 1, plan.scope_starts[bucket + 1]):
            rest = rest * sizes[plan.scopes[slot]] + int(draws[plan.scopes[slot]])
        width = plan.message_starts[bucket + 1] - plan.message_starts[bucket]
        masses, total = posteriors[plan.table_starts[bucket] + rest :], 0.0
        for state in range(sizes[variable]):
            total += masses[state * width]
        left = total * draws[variable]
        for state in range(sizes[variable]):
            if left >= 0 and masses[state * width] > 0:
                draws[variable] = state
            left -= masses[state * width]
