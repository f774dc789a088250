"""Version spaces in other languages, noise, and rule sets."""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import wittgenstein
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

import conceptlab
from benchmarks.decision_trees import TABLES, WEKA, table_of, write_arff
from benchmarks.race import Race, in_a_process
from benchmarks.spaces import count_with_ganak

MONKS = ("--names", "class,a1,a2,a3,a4,a5,a6,id", "--target", "class")
MUSHROOM = ("agaricus-lepiota.data.gz", "--target", "1")
IRIS = Path("/usr/share/doc/weka/examples/iris.arff")
COMMANDS = {
    "MONK-1 as a 4-term DNF": (
        ("space", "monks-1.train", *MONKS, "--language", "4-term-dnf"),
        "1 hypothesis; converged",
    ),
    "MONK-3 in value sets, 8 errors": (
        ("space", "monks-3.train", *MONKS, "--language", "value-sets", "--tolerate", "8"),
        "a2 != 3 and a5 != 4",
    ),
    "iris setosa in intervals": (
        ("space", IRIS, "--positive", "Iris-setosa", "--language", "intervals"),
        "petallength < 3",
    ),
    "mushroom rules": (("fit rules", *MUSHROOM), "0 of 8,124 wrong"),
    "mushroom, reviving the conjunctions": (("space", *MUSHROOM, "--positive", "p"), "6-term-dnf"),
}


def whole_command(arguments: tuple[object, ...], expected: str) -> Race:
    command, file, *options = arguments
    ours = partial(in_a_process, "-m", "conceptlab", *str(command).split(), TABLES / file, *options)
    return Race(ours, agree=lambda text, part: part in text, expected=expected, target="10 s")


def value_set_rows(rows: int, columns: int, noise: float) -> np.ndarray:
    """Columns of four values, and a label that three of them decide."""
    random = np.random.default_rng(2)
    X = random.integers(0, 4, (rows, columns))
    y = (X[:, 0] != 1) & (X[:, 1] < 2) & (X[:, 2] != 0)
    return np.column_stack([X, y ^ (random.random(rows) < noise)])


def best_with_rc2(rows: np.ndarray) -> int:
    """A variable drops each value, and another gives up each row."""
    formula, dropped = WCNF(), (4 * np.arange(rows.shape[1] - 1) + rows[:, :-1] + 1).tolist()
    for wrong, (own, label) in enumerate(zip(dropped, rows[:, -1], strict=True), 4 * rows.shape[1]):
        formula.extend([[-value, wrong] for value in own] if label else [[*own, wrong]])
        formula.append([-wrong], weight=1)
    with RC2(formula) as solver:
        solver.compute()
        return solver.cost


def fewest_errors(rows: np.ndarray) -> Race:
    table = conceptlab.read_table(rows)

    def ours() -> int:
        return conceptlab.version_space(table, language="value-sets", budget=60).best.errors

    return Race(ours, "RC2", partial(best_with_rc2, rows), target="2x")


def counting(rows: np.ndarray) -> Race:
    """Keeping just two positives leaves many values free."""
    positives, negatives = rows[rows[:, -1] == 1][:2], rows[rows[:, -1] == 0]
    table = conceptlab.read_table(np.vstack([positives, negatives]))
    free = [(c, v) for c in range(rows.shape[1] - 1) for v in range(4) if v not in positives[:, c]]
    clauses = [[n for n, (c, v) in enumerate(free, 1) if row[c] == v] for row in negatives]

    def ours() -> int:
        return conceptlab.version_space(table, language="value-sets", budget=60).size

    return Race(ours, "Ganak", partial(count_with_ganak, clauses, len(free)), target="2x")


def rules(name: str, scratch: Path) -> Race:
    """Ours may be wrong on at most one more training row in a hundred than a peer is."""
    table = conceptlab.read_table(table_of(name), categorical=table_of(name).target.name)
    labels = table.target.codes
    frame = table.to_frame().fillna("?").rename(columns={table.target.name: "label"})
    write_arff(table, scratch / "rules.arff")
    source = Path(__file__).with_name("WekaFits.java").read_text()
    (scratch / "WekaFits.java").write_text(source.replace(".trees.", ".rules."))
    command = ["java", "-cp", WEKA, scratch / "WekaFits.java", "JRip", scratch / "rules.arff"]
    java = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(order: str) -> str:
        print(order, file=java.stdin, flush=True)
        return java.stdout.readline()

    def ripper() -> wittgenstein.RIPPER:
        model = wittgenstein.RIPPER(random_state=0)
        model.fit(frame, class_feat="label", pos_class=table.target.values[rarer])
        return model

    def agree(ours: conceptlab.learning.model.Model, peer: object) -> bool:
        if isinstance(peer, str):
            wrong = np.array(ask("answers").split(), int) != labels
        else:
            wrong = pd.Series(peer.predict(frame.drop(columns="label"))) != (labels == rarer)
        return ours.errors <= wrong.sum() + len(table) / 100

    rarer, learn = np.bincount(labels).argmin(), partial(conceptlab.sequential_covering, table)
    others = [("wittgenstein", ripper)] * (len(table) < 10_000)
    return Race(learn, "JRip", partial(ask, "fit"), agree, target="2x", others=others)


def races(scratch: Path) -> Iterator[tuple[str, Callable[[], Race]]]:
    yield "value sets, size: 14 columns, 300 rows", partial(counting, value_set_rows(300, 14, 0))
    for rows, noise in ((500, 0.02), (1000, 0.05)):
        job = f"value sets, fewest errors: 10 columns, {rows:,} rows, {noise:.0%} noise"
        yield job, partial(fewest_errors, value_set_rows(rows, 10, noise))
    if TABLES.is_dir() and WEKA.exists():
        for job, (arguments, expected) in COMMANDS.items():
            yield f"whole command: {job}", partial(whole_command, arguments, expected)
        for name in ("tic-tac-toe", "mushroom", "spambase", "adult"):
            yield f"rules: {name}", partial(rules, name, scratch)
