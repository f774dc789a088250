"""How often the intervals cover and the tests reject: python -m benchmarks.calibration [RUNS].

Each learner sees one of two equally useful pairs of columns, so the two are equal by symmetry.
A learner's true score is its mean over fresh training sets of the size that the splits give it.
"""

import sys
from functools import partial

import numpy as np
from sklearn import metrics

import bayesnet
import trees
from conceptlab import Categorical, Numeric, Table, evaluation
from conceptlab.evaluation.uncertainty import difference

STUDIES = [  # learner, rows, training rows, options
    ("cart", 30, 27, {}),
    ("cart", 200, 180, {}),
    ("naive-bayes", 30, 27, {}),
    ("naive-bayes", 200, 180, {}),
    ("cart", 100, 80, {"folds": 5, "repeats": 5}),
    ("cart", 100, 70, {"holdout": 0.3}),
    ("cart", 100, 100, {"method": "bootstrap", "repeats": 15}),
    ("cart", 30, 29, {"method": "loo"}),
    ("cart", 100, 90, {"measure": "f1"}),
    ("cart", 100, 90, {"measure": "mse"}),
    ("cart", 50, 45, {"measure": "mse", "tails": "log-normal"}),
    ("cart", 100, 67, {"measure": "recall", "folds": 3, "positives": 0.04}),
    ("cart", 100, 90, {"measure": "recall", "positives": 0.1}),
    ("cart", 100, 90, {"measure": "precision", "positives": 0.1}),
    ("cart", 100, 90, {"measure": "macro-f1", "positives": 0.1}),
    ("naive-bayes", 100, 67, {"measure": "auc", "folds": 3, "positives": 0.04}),
]
_OF_THE_DATA = ("tails", "positives")
ORACLES = {
    "precision": metrics.precision_score,
    "recall": metrics.recall_score,
    "f1": metrics.f1_score,
    "macro-f1": partial(metrics.f1_score, average="macro"),
}
LEARNERS = {"cart": partial(trees.cart, prune="none"), "naive-bayes": bayesnet.naive_bayes}


def drawn(random: np.random.Generator, rows: int, options: dict) -> Table:
    x = random.normal(size=(4, rows))
    y = x.sum(axis=0) / 2 + (x[0] * x[1] + x[2] * x[3]) / 4 + random.normal(size=rows) / 4
    columns = tuple(map(Numeric, "abcd", x))
    if options.get("measure") == "mse":
        y += random.lognormal(size=rows) if "tails" in options else 0
        return Table(columns, Numeric("y", y))
    cut = np.quantile(y, 1 - options["positives"]) if "positives" in options else 0
    return Table(columns, Categorical("y", ("0", "1"), (y > cut).astype(int)))


def on_columns(learner, first: int, table: Table):
    return learner(Table(table.attributes[first : first + 2], table.target))


def true_score(learner, rows: int, options: dict, random: np.random.Generator) -> float:
    measure, found = options.get("measure"), []
    for _ in range(300):
        training, test = (drawn(random, size, options) for size in (rows, 1000))
        if options.get("method") == "bootstrap":
            training = training.take(random.integers(rows, size=rows))
        model = learner(training)
        said = model.probabilities(test)[:, 1] if measure == "auc" else model.predict(test)
        found.append((test.target.at(slice(None)), said))
    if measure == "auc":
        return float(np.mean([metrics.roc_auc_score(*one) for one in found]))
    return float(ORACLES.get(measure, metrics.mean_squared_error)(*np.hstack(found)))


def calibration(name: str, rows: int, training_rows: int, options: dict, runs: int) -> list[str]:
    random = np.random.default_rng(0)
    learners = {str(first): partial(on_columns, LEARNERS[name], first) for first in (0, 2)}
    truth, found = true_score(learners["0"], training_rows, options, random), []
    own = {key: value for key, value in options.items() if key not in _OF_THE_DATA}
    for _ in range(runs):
        table = drawn(random, rows, options)
        study = evaluation.compare(table, learners, jobs=1, **own)
        first, second = study.trials.values()
        is_rejected_by_book = (
            len(first.scores) > 1 and difference(first, second, "paired-t", 0.05).significant
        )
        (pair,) = study.pairs
        covers = np.mean([truth in score for score in study.scores.values()])
        found.append([covers, 0 in pair.test.interval, pair.significant, is_rejected_by_book])
    shares = [f"{share:.1%}" for share in np.mean(found, axis=0)]
    if len(first.scores) == 1:
        shares[-1] = ""
    kind = f", {options['positives']:.0%} positive" if "positives" in options else ""
    kind += f", {options['tails']} noise" if "tails" in options else ""
    return [f"{name}, {rows} rows{kind}, {study.design.measure.name}, {study.design.plan}", *shares]


def friedman_level(learners: int, tables: int, runs: int) -> list[str]:
    scores = np.random.default_rng(0).random((runs, learners, tables))
    level = np.mean([evaluation.friedman(dict(enumerate(one))).significant for one in scores])
    return [f"Friedman, {learners} learners on {tables} tables", "", "", f"{level:.1%}", ""]


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    print("| study | score covered | difference covered | default rejects | plain t rejects |")
    print("|---|---|---|---|---|")
    for study in STUDIES:
        print(f"| {' | '.join(calibration(*study, runs))} |", flush=True)
    for size in ((3, 4), (9, 6)):
        print(f"| {' | '.join(friedman_level(*size, 10 * runs))} |", flush=True)
