"""A study of two trees and an SVM, and the measures, against scikit-learn."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.decision_trees import FILES, TABLES, arrays_of, table_of
from benchmarks.race import Race, in_a_process
from conceptlab import evaluation

LEARNERS = "cart:prune=none,c45,svm:kernel=rbf:scale"
STUDY = """
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

def study(x, y, jobs):
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    learners = [
        DecisionTreeClassifier(random_state=0),
        DecisionTreeClassifier(criterion="entropy", random_state=0),
        make_pipeline(StandardScaler(), SVC()),
    ]
    return [1 - cross_val_score(one, x, y, cv=folds, n_jobs=jobs).mean() for one in learners]
"""
SCRIPT = """
import json, sys, numpy
data = numpy.loadtxt(sys.argv[1], delimiter=",")
print(json.dumps(study(data[:, :-1], data[:, -1], int(sys.argv[2]))))
"""


def alike(ours: list[float], theirs: list[float]) -> bool:
    """The folds differ, so the errors agree only roughly."""
    return np.allclose(ours, theirs, atol=0.015)


def in_python(jobs: int) -> Race:
    peer: dict = {}
    exec(STUDY, peer)
    study = partial(peer["study"], *arrays_of("spambase"))

    def ours() -> list[float]:
        found = evaluation.compare(table_of("spambase"), LEARNERS, jobs=jobs)
        assert found.pairs
        return [score.estimate for score in found.scores.values()]

    return Race(ours, f"scikit-learn, n_jobs={jobs}", partial(study, jobs), alike, target="2x")


def whole_command(jobs: int) -> Race:
    path = FILES["spambase"][0]

    def ours() -> list[float]:
        options = "--learners", LEARNERS, "--json", f"--jobs={jobs}"
        text = in_a_process("-m", "conceptlab", "compare", path, *options)
        return [score["estimate"] for score in json.loads(text)["scores"].values()]

    def script() -> list[float]:
        return json.loads(in_a_process("-c", STUDY + SCRIPT, path, jobs))

    return Race(ours, f"scikit-learn, n_jobs={jobs}", script, alike, target="2x")


def auc() -> Race:
    random = np.random.default_rng(0)
    truth = random.integers(2, size=10**6)
    scores = truth + random.normal(size=len(truth))
    peer = partial(roc_auc_score, truth, scores)
    return Race(
        lambda: float(evaluation.ranking(truth, scores).auc), "scikit-learn", peer, np.isclose
    )


def races(scratch: Path) -> Iterator[tuple[str, Callable[[], Race]]]:
    for cores, jobs in (("one core", 1), ("all cores", -1)) if TABLES.is_dir() else ():
        yield f"compare two trees and an SVM, 10 folds, {cores}: spambase", partial(in_python, jobs)
        yield f"compare, the whole command, {cores}: spambase", partial(whole_command, jobs)
    yield "AUC: 1,000,000 scores", auc
