"""Seeded, stratified divisions of training rows. scikit-learn's take over a second to import."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import listed
from conceptlab.core.table import Flags
from conceptlab.learning.training import Training


def fold_numbers(rows: Training, folds: int, seed: int) -> NDArray[Any]:
    """Deal the rows to folds in turn, class by class."""
    return np.asarray(_ranks(rows, seed) % folds)


def held_out(rows: Training, which: Any, seed: int) -> Flags:
    """Set aside a share of each class, or the rows with the given numbers."""
    if isinstance(which, float):
        ranks = _ranks(rows, seed)
        held = np.floor((ranks + 1) * which + 0.5) > np.floor(ranks * which + 0.5)
    else:
        if unknown := np.setdiff1d(which, rows.numbers).tolist():
            raise OptionError(
                f"Cannot hold out {listed(unknown)}: the usable rows count from "
                f"{rows.numbers[0]} to {rows.numbers[-1]}."
            )
        held = np.isin(rows.numbers, which)
    if held.all() or not held.any():
        raise OptionError("--holdout must leave some rows for training and some for validation.")
    return np.asarray(held)


def originals(rows: Training) -> NDArray[Any]:
    """Number the rows from 0, with one number for all the copies of a row in a sample."""
    if rows.origins is None:
        return np.arange(len(rows))
    return np.unique(rows.origins, return_inverse=True)[1]


def _ranks(rows: Training, seed: int) -> NDArray[Any]:
    """Each row's place once they are shuffled and then grouped by class.

    Copies share a place. Parted, they would reward a learner for remembering its rows.
    """
    original = originals(rows)
    order = np.random.default_rng(seed).permutation(original.max() + 1)
    if rows.classes:
        targets = np.empty(len(order))
        targets[original] = rows.targets
        order = order[targets[order].argsort(kind="stable")]
    return np.asarray(order.argsort()[original])
