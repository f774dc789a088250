"""Refusing a plan before it allocates."""

import math

from bayesnet.engine.buckets import END, Plan
from conceptlab.core.errors import LimitError

DEFAULT_MEMORY = 1.5
MOST_MEMORY = 32.0  # offsets into a table have 32 bits
MAX_FRACTIONS, MAX_FORMULA_TERMS, MAX_JOINT = 1_000_000, 20_000, 1_000_000
_SAMPLING = (
    "A query can estimate posteriors instead, with --method likelihood-weighting or --method gibbs."
)


def cells_within(memory: float) -> float:
    return memory * 2**30 / 8


def check_memory(plan: Plan, memory: float, advice: str = _SAMPLING) -> None:
    if plan.cells > cells_within(memory):
        gib = plan.cells * 8 / 2**30
        needs = f"{gib:,.3g} GiB" if gib < math.inf else "more memory than any machine has"
        raise LimitError(
            f"An exact answer needs {needs}; the limit is {memory:g} GiB (--memory). {advice}"
        )


def check_exact_cells(cells: float) -> None:
    if cells > MAX_FRACTIONS:
        raise LimitError(
            f"This needs tables of {cells:,.0f} entries, and exact arithmetic is limited to "
            f"{MAX_FRACTIONS:,}. Use floats: leave out --exact, or give exact=False."
        )


def check_exact(plan: Plan, symbolic: bool) -> None:
    check_exact_cells(plan.cells)
    if symbolic and max(plan.cells, _formula_terms(plan)) > MAX_FORMULA_TERMS:
        raise LimitError(
            f"The formula could have more than {MAX_FORMULA_TERMS:,} terms. Observe more "
            "variables, or give the symbols values with substitute()."
        )


def _formula_terms(plan: Plan) -> int:
    """Written out, a message repeats each of its inputs once for every state that it sums."""
    terms = [1] * plan.count
    for bucket, parent in enumerate(plan.parent.tolist()):
        own = plan.layout.buckets[bucket]
        terms[bucket] *= int((own["message"] - own["table"]) // (own["end"] - own["message"]))
        if parent != END:
            terms[parent] += terms[bucket]
    return max(terms, default=0)
