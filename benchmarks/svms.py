"""Support vector machines, against scikit-learn (LIBSVM) and scikit-learn-intelex."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import svm as libsvm
from sklearn.datasets import make_classification, make_friedman1
from sklearn.preprocessing import scale

from benchmarks.decision_trees import TABLES, arrays_of, table_of
from benchmarks.race import Race
from conceptlab import estimators, svm

# A table, a kernel and C.
FURTHER = (
    ("spambase", "rbf", 100),
    ("abalone", "rbf", 1),
    ("spambase", "poly", 1),
    ("2,000 by 500", "rbf", 1),
    ("3,000 by 40, 100 classes", "rbf", 1),
)
SHAPES = {
    "20,000 by 20": (20_000, 20, 10, 2),
    "2,000 by 500": (2000, 500, 50, 2),
    "3,000 by 40, 100 classes": (3000, 40, 20, 100),
}
MADE = ("20,000 by 20", "regression, 10,000 by 10")
REAL = ("spambase", "letter, 26 classes", "letter, 2 classes", "adult, 10,000 by 104")


@cache
def standardised(name: str) -> tuple[np.ndarray, np.ndarray]:
    if name.startswith("adult"):
        frame = table_of("adult").take(slice(10_000)).to_frame()
        y, numbers = frame.pop(frame.columns[-1]) == ">50K", frame.select_dtypes("number").columns
        frame[numbers] = scale(frame[numbers])
        return np.ascontiguousarray(pd.get_dummies(frame), float), y.to_numpy(int)
    if name.startswith("regression"):
        return tuple(map(scale, make_friedman1(10_000, 10, noise=1, random_state=0)))
    if name in SHAPES:
        *shape, telling, classes = SHAPES[name]
        x, y = make_classification(*shape, n_informative=telling, n_classes=classes, random_state=0)
    else:
        x, y = arrays_of(name.partition(",")[0])
    return scale(x), y % 2 if "2 classes" in name else y


def machines(name: str, kernel: str, C: float) -> dict:
    """All have tol=0.001 and a cache of 200 MB."""
    libraries = {"ours": estimators, "scikit-learn": libsvm}
    if find_spec("sklearnex"):
        from sklearnex import svm as intelex

        libraries["intelex"] = intelex
    kind = "SVR" if name.startswith(("regression", "abalone")) else "SVC"
    return {key: getattr(library, kind)(kernel=kernel, C=C) for key, library in libraries.items()}


def race(name: str, kernel: str, predict: bool, C: float = 1) -> Race:
    x, y = standardised(name)
    sides = {
        key: partial(machine.fit(x, y).predict, x) if predict else partial(machine.fit, x, y)
        for key, machine in machines(name, kernel, C).items()
    }

    def agree(*answers) -> bool:
        ours, theirs = answers if predict else (machine.predict(x[:2000]) for machine in answers)
        return np.isclose(ours, theirs, atol=0.01).mean() > 0.995

    ours, target = sides.pop("ours"), "8x; 1x" if predict else "4x; 2x"
    return Race(ours, others=list(sides.items()), agree=agree, target=target, pause=0.1)


def large() -> Race:
    x, y = make_classification(100_000, 20, n_informative=10, random_state=0)
    fit = partial(estimators.SVC(cache_size=50).fit, scale(x), y)

    def memory() -> str:
        tracemalloc.start()
        fit()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return f"{peak >> 20} MB in all, for {x.nbytes >> 20} MB of rows"

    return Race(lambda: fit().kkt_violation_ <= 1e-3, expected=True, note=memory)


def exact(kernel: str) -> Race:
    x, y = make_classification(200, 10, flip_y=0.2, random_state=0)
    return Race(lambda: svm.fit((x.round(2), y), kernel=kernel, exact=True).duality_gap, expected=0)


def races(scratch: Path) -> Iterator[tuple[str, Callable[[], Race]]]:
    names = [*(REAL if TABLES.is_dir() else ()), *MADE]
    for job, kernel in (("fit", "rbf"), ("fit", "linear"), ("predict", "rbf")):
        for name in names:
            yield f"SVM {job}, {kernel}: {name}", partial(race, name, kernel, job == "predict")
    for name, kernel, C in FURTHER:
        if name in SHAPES or TABLES.is_dir():
            yield f"SVM fit, {kernel}, C = {C}: {name}", partial(race, name, kernel, False, C)
    yield "SVM fit, rbf: 100,000 by 20, cache of 50 MB", large
    for kernel in ("linear", "poly"):
        yield f"SVM exact, {kernel}: 200 by 10", partial(exact, kernel)
