"""Optimal trees against pystreed, and incremental trees against refitting."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np
import pandas as pd
from pystreed import STreeDClassifier

import conceptlab
import trees
from benchmarks.networks import FOLDER
from benchmarks.race import Race
from trees.estimators import OptimalTreeClassifier

TABLES = FOLDER.with_name("tables")
MONK = {"target": 1, "categorical": range(2, 8)}
FILES = {
    "tic-tac-toe": ("tic-tac-toe.data", {}),
    "car": ("car.data", {}),
    **{f"MONK-{n}": (f"monks-{n}.test", MONK) for n in (1, 2, 3)},
    "nursery": ("nursery.data.gz", {}),
    "mushroom": ("agaricus-lepiota.data.gz", {"target": 1}),
    "adult": ("adult.data.gz", {}),
}
KNOWN, ROUND = 10_000, 100


def table_named(name: str) -> conceptlab.Table:
    file, options = FILES[name]
    return conceptlab.read_table(TABLES / file, **options)


def optimal(name: str, depth: int) -> Race:
    frame = (table := table_named(name)).to_frame()
    y = pd.factorize(frame.pop(table.target.name))[0]
    X = pd.get_dummies(frame).to_numpy().astype(np.int32)

    def agree(ours: object, theirs: object) -> bool:
        return (ours.predict(X) != y).sum() == (theirs.predict(X) != y).sum()

    ours, theirs = (
        lambda kind=kind: kind(max_depth=depth).fit(X, y)
        for kind in (OptimalTreeClassifier, STreeDClassifier)
    )
    return Race(ours, "pystreed", theirs, agree, target="2x")


def update(name: str, algorithm: str, refit: Callable, refit_name: str) -> Race:
    """Each round adds further rows one by one, and is set against as many refits.

    CART's tree is another tree, so the check is always against our own fit of the same rows.
    """
    table = table_named(name)
    table = table.take(np.random.default_rng(0).permutation(len(table)))
    known, later = table.take(slice(KNOWN)), list(table.take(slice(KNOWN, KNOWN + 28 * ROUND)))
    learner = trees.IncrementalTree(algorithm).partial_fit(known)
    rounds = iter(np.array_split(np.array(later), 28))

    def ours() -> None:
        for row in next(rounds):
            learner.add(row)

    def agree(*_: object) -> bool:
        batch = (trees.id3 if algorithm == "id5r" else trees.iti)(table.take(slice(KNOWN + ROUND)))
        return learner.tree.leaves == batch.leaves and learner.tree.depth == batch.depth

    peer_name, peer = f"{ROUND} refits by {refit_name}", partial(refit, known)
    return Race(ours, peer_name, peer, agree, target="10x", peer_scale=ROUND, average=mean)


def races(scratch: Path) -> Iterator[tuple[str, Callable[[], Race]]]:
    if not TABLES.is_dir():
        return
    for name in list(FILES)[:5]:
        for depth in (3, 4):
            yield f"optimal tree: {name}, depth {depth}", partial(optimal, name, depth)
    for name, depth in (("nursery", 4), ("mushroom", 2), ("mushroom", 4)):
        yield f"optimal tree: {name}, depth {depth}", partial(optimal, name, depth)
    by_entropy = partial(trees.cart, criterion="entropy")
    yield "100 ID5R updates: nursery", partial(update, "nursery", "id5r", trees.id3, "ID3")
    for name in ("nursery", "adult"):
        yield f"100 ITI updates: {name}", partial(update, name, "iti", trees.iti, "ITI")
        yield f"100 ITI updates: {name}", partial(update, name, "iti", by_entropy, "CART")
