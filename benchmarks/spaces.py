"""Reading tables, and version spaces."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyganak
from pysat.examples.hitman import Hitman

import conceptlab
from benchmarks.race import Race, in_a_process, peak_memory


def one_positive(negatives: np.ndarray) -> conceptlab.Table:
    """All ones is positive; each given row of zeros and ones is negative."""
    rows = np.column_stack([negatives, np.zeros(len(negatives))])
    return conceptlab.read_table(np.vstack([np.ones(rows.shape[1]), rows]))


def clauses_of(negatives: np.ndarray) -> list[list[int]]:
    return [(np.flatnonzero(row == 0) + 1).tolist() for row in negatives]


def count_with_ganak(clauses: list[list[int]], width: int) -> int:
    counter = pyganak.Counter()
    counter.new_vars(width)
    counter.add_clauses(clauses)
    return counter.count()


def list_with_pysat(clauses: list[list[int]]) -> set[frozenset[str]]:
    with Hitman(bootstrap_with=clauses, htype="lbx") as hitman:
        return {frozenset(f"x{n}" for n in found) for found in hitman.enumerate()}


def size_of(table: conceptlab.Table) -> int:
    return conceptlab.version_space(table, budget=60).size


def general_of(table: conceptlab.Table) -> set[frozenset[str]]:
    return {frozenset(g.constraints) for g in conceptlab.version_space(table).general}


def haussler(table: conceptlab.Table) -> tuple[int, ...]:
    space = conceptlab.version_space(table)
    vote = space.vote([0] + [1] * 59)
    return space.size, space.general.size, vote.positive, len(space.general.first(10))


def million_rows(path: Path, words: list[str]) -> list[dict[str, str]]:
    """Write rows labelled by a conjunction of three values, and return that as S and G."""
    random = np.random.default_rng(0)
    codes = [random.integers(0, min(2 + n % 4, len(words)), 1_000_000) for n in range(22)]
    positive = (codes[0] == 0) & (codes[5] == 1) & (codes[9] == 0)
    columns = {f"a{n}": pl.Series(words).gather(column) for n, column in enumerate(codes)}
    pl.DataFrame(columns | {"label": np.where(positive, "yes", "no")}).write_csv(path)
    return [{"a0": words[0], "a5": words[1], "a9": words[0]}] * 2


def boundaries(path: Path) -> list[dict[str, str] | None]:
    space = conceptlab.version_space(path)
    return [h.constraints for h in (*space.specific, *space.general)]


def boundaries_by_command(path: Path) -> list[dict[str, str]]:
    data = json.loads(in_a_process("-m", "conceptlab", "space", path, "--json"))
    return data["specific"] + data["general"]


def counting(negatives: np.ndarray, target: str) -> Race:
    peer = partial(count_with_ganak, clauses_of(negatives), negatives.shape[1])
    return Race(partial(size_of, one_positive(negatives)), "Ganak", peer, target=target)


def listing_g(negatives: np.ndarray) -> Race:
    peer = partial(list_with_pysat, clauses_of(negatives))
    return Race(partial(general_of, one_positive(negatives)), "PySAT", peer, target="2x")


def reading(path: Path, words: list[str], as_command: bool) -> Race:
    planted = million_rows(path, words)
    race = partial(Race, peer_name="pandas, reading only", agree=lambda ours, _: ours == planted)
    if as_command:
        code = f"import pandas; pandas.read_csv({str(path)!r}, dtype='category')"
        return race(
            partial(boundaries_by_command, path),
            peer=partial(in_a_process, "-c", code),
            target="0.5x",
        )
    memory = partial(
        peak_memory, f"import conceptlab; str(conceptlab.version_space({str(path)!r}))"
    )
    peer = partial(pd.read_csv, path, dtype="category")
    return race(partial(boundaries, path), peer=peer, note=memory, target="0.5x, 1 GB")


def textbook(scratch: Path) -> Race:
    path = scratch / "sport.csv"
    path.write_text(in_a_process("-m", "conceptlab", "examples", "enjoysport"))
    ours = partial(
        in_a_process, "-m", "conceptlab", "space", path, "--steps", "--draw", scratch / "a.png"
    )
    peer = partial(in_a_process, "-c", "import sklearn.tree")
    return Race(ours, "import sklearn.tree", peer, lambda ours, _: "6 of " in ours, target="2x")


def races(scratch: Path) -> Iterator[tuple[str, Callable[[], Race]]]:
    random, dense = np.random.default_rng(1), np.random.default_rng(5)
    pairs = 1 - np.eye(30, dtype=int).repeat(2, axis=1)
    yield (
        "Haussler, 60 attributes: size, size of G, a vote, ten of G",
        partial(
            Race,
            partial(haussler, one_positive(pairs)),
            expected=(3**30, 2**30, 3**29, 10),
            target="1 s",
        ),
    )
    for name, negatives, target in (
        ("Haussler, 60 attributes", pairs, "2x"),
        ("22 attributes, 8,000 negatives", random.random((8000, 22)) < 0.5, "1 s, 2x"),
        ("30 attributes, 100 negatives", random.random((100, 30)) < 0.5, "2x"),
        ("40 attributes, 100 negatives 6 apart", random.random((100, 40)).argsort() > 5, "2x"),
        ("60 attributes, 80 negatives 3 apart", random.random((80, 60)).argsort() > 2, "2x"),
        ("36 attributes, 150 negatives 4 apart", dense.random((150, 36)).argsort() > 3, "2x"),
    ):
        yield f"size: {name}", partial(counting, negatives, target)
    yield (
        "all of G: 22 attributes, 100 negatives",
        partial(listing_g, random.random((100, 22)) < 0.5),
    )
    for kind, words in (
        ("words", ["sunny", "rainy", "cloudy", "overcast", "fog"]),
        ("digits", ["0", "1"]),
        ("Chinese words", ["青绿", "乌黑", "浅白"]),
    ):
        for interface in ("Python", "command"):
            job = f"a million rows of 22 {kind}, CSV to S and G: {interface}"
            yield job, partial(reading, scratch / "million.csv", words, interface == "command")
    yield "textbook command on a file, with working and PNG", partial(textbook, scratch)
