"""Decision trees, against scikit-learn and Weka."""

import subprocess
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits, load_iris, make_classification, make_friedman1
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import conceptlab
import trees
from benchmarks.race import Race, in_a_process, peak_memory
from conceptlab import Categorical, Table
from trees.estimators import CARTClassifier, CARTRegressor

TABLES = Path(__file__).resolve().parents[2] / "shared" / "tables"
WEKA, WEKA_TABLES = Path("/usr/share/java/weka.jar"), Path("/usr/share/doc/weka/examples")
FILES = {
    "letter": (TABLES / "letter-recognition.data.gz", {"target": 1}),
    "spambase": (TABLES / "spambase.data.gz", {}),
    "abalone": (TABLES / "abalone.data", {}),
    "adult": (TABLES / "adult.data.gz", {}),
    "mushroom": (TABLES / "agaricus-lepiota.data.gz", {"target": 1, "ignore": 12}),
    "nursery": (TABLES / "nursery.data.gz", {}),
    "car": (TABLES / "car.data", {}),
    "tic-tac-toe": (TABLES / "tic-tac-toe.data", {}),
    **{name: (WEKA_TABLES / f"{name}.arff", {}) for name in ("credit-g", "soybean", "vote")},
}
MADE = {
    "200,000 by 20, 2 classes": partial(make_classification, n_informative=10),
    "200,000 by 20, 5 classes": partial(make_classification, n_informative=10, n_classes=5),
    "200,000 by 20, regression": partial(make_friedman1, noise=1),
}


def sparse_indicators() -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    x = (random.random((5000, 1000)) < 0.02).astype(float)
    return x, (x[:, :40].sum(axis=1) + random.random(5000) > 1.2).astype(int)


def many_classes() -> tuple[np.ndarray, np.ndarray]:
    x = np.random.default_rng(0).normal(size=(20_000, 11))
    first, second = (4 * x[:, 0]).round(), (3 * x[:, 1] + x[:, 10] / 3).round()
    return x[:, :10], (25 * first + second).astype(int)


OTHER_SHAPES = {
    "iris": partial(load_iris, return_X_y=True),
    "digits": partial(load_digits, return_X_y=True),
    "200 by 10,000": partial(make_classification, 200, 10_000, random_state=0),
    "5,000 by 1,000, 2% ones": sparse_indicators,
    "20,000 by 10, 473 classes": many_classes,
}


@cache
def table_of(name: str) -> Table:
    path, options = FILES[name]
    return conceptlab.read_table(path, **options)


@cache
def arrays_of(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Both sides get categories as their codes, so they do the same work."""
    if name in MADE:
        return MADE[name](200_000, 20, random_state=0)
    if name in OTHER_SHAPES:
        return OTHER_SHAPES[name]()
    *x, y = (np.nan_to_num(c.at(slice(None)), nan=-1) for c in table_of(name).columns)
    return np.column_stack(x), y if name == "abalone" else y.astype(int)


def estimators(name: str, **options: str) -> tuple:
    if name == "abalone" or "regression" in name:
        return CARTRegressor(), DecisionTreeRegressor(random_state=0)
    return CARTClassifier(**options), DecisionTreeClassifier(random_state=0, **options)


def cart_fit(name: str, **options: str) -> Race:
    """Ties make the trees differ a little, but not their fit to the training rows."""
    (x, y), (ours, peer) = arrays_of(name), estimators(name, **options)

    def agree(a, b) -> bool:
        alike = abs(a.get_n_leaves() - b.get_n_leaves()) <= 0.02 * b.get_n_leaves()
        return alike and abs(a.score(x, y) - b.score(x, y)) < 1e-4

    target = "2x" if options or name in OTHER_SHAPES else "15x" if name in MADE else "3x"
    sides = partial(ours.fit, x, y), partial(peer.fit, x, y)
    return Race(sides[0], "scikit-learn", sides[1], agree, target=target)


def cart_predict(name: str) -> Race:
    x, y = arrays_of(name)
    ours, peer = (estimator.fit(x, y) for estimator in estimators(name))

    def agree(a, b) -> bool:
        return np.isclose(a, b).mean() > 0.999

    return Race(
        lambda: ours.predict(x), "scikit-learn", lambda: peer.predict(x), agree, target="2x"
    )


def cart_on_text(predict: bool) -> Race:
    """From a frame with text and gaps. scikit-learn needs an encoder, and cannot try subsets."""
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder

    x = table_of("adult").to_frame()
    y = x.pop(x.columns[-1]).to_numpy()
    text = [c.name for c in table_of("adult").attributes if isinstance(c, Categorical)]
    encoder = make_column_transformer((OrdinalEncoder(), text), remainder="passthrough")
    ours, peer = CARTClassifier(), make_pipeline(encoder, DecisionTreeClassifier(random_state=0))
    sides = [
        partial(e.fit(x, y).predict, x) if predict else partial(e.fit, x, y) for e in (ours, peer)
    ]

    def agree(*_) -> bool:
        return min(ours.score(x, y), peer.score(x, y)) > 0.99

    return Race(sides[0], "scikit-learn", sides[1], agree, target="2x" if predict else "3x")


def cart_memory() -> Race:
    start = "from sklearn.datasets import make_friedman1 as f; x, y = f(200_000, 20, noise=1); "
    ours = start + "from trees.estimators import CARTRegressor as T; T().fit(x, y)"
    peer = start + "from sklearn.tree import DecisionTreeRegressor as T; T().fit(x, y)"
    return Race(
        partial(in_a_process, "-c", ours),
        "scikit-learn",
        partial(in_a_process, "-c", peer),
        target="2x the memory",
        note=lambda: f"{peak_memory(ours)} against {peak_memory(peer)}",
    )


def write_arff(table: Table, path: Path) -> None:
    """Categories are written as their codes."""
    lines = ["@relation table"]
    for n, column in enumerate(table.columns):
        is_category = isinstance(column, Categorical)
        kind = f"{{{','.join(map(str, range(len(column.values))))}}}" if is_category else "real"
        lines.append(f"@attribute a{n} {kind}")
    cells = np.column_stack([column.at(slice(None)) for column in table.columns])
    rows = (",".join(f"{cell:.15g}" for cell in row).replace("nan", "?") for row in cells)
    path.write_text("\n".join([*lines, "@data", *rows, ""]))


def against_weka(name: str, peer: str, scratch: Path) -> Race:
    table = conceptlab.read_table(table_of(name), categorical=table_of(name).target.name)
    write_arff(table, scratch / "table.arff")
    source = Path(__file__).with_name("WekaFits.java")
    java = subprocess.Popen(
        ["java", "-cp", WEKA, source, peer, scratch / "table.arff"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

    def ask(order: str) -> str:
        print(order, file=java.stdin, flush=True)
        return java.stdout.readline()

    def agree(tree: trees.Tree, _: str) -> bool:
        return (tree.answers(table) == np.array(ask("answers").split(), int)).mean() > 0.995

    learner, target = (trees.c45, "3x") if peer == "J48" else (trees.id3, "5x")
    return Race(partial(learner, table), peer, partial(ask, "fit"), agree, target=target)


def whole_command(name: str) -> Race:
    path, options = FILES[name]
    flags = [word for key, value in options.items() for word in (f"--{key}", value)]
    script = (
        "import pandas as pd; from sklearn.tree import DecisionTreeClassifier as T, export_text; "
        f"x = pd.read_csv({str(path)!r}, header=None); y = x.pop({options.get('target', 0) - 1} % "
        "x.shape[1]); print(export_text(T().fit(x, y), max_depth=99))"
    )
    return Race(
        partial(in_a_process, "-m", "conceptlab", "tree", path, "--algorithm", "cart", *flags),
        "a scikit-learn script",
        partial(in_a_process, "-c", script),
        lambda ours, theirs: abs(ours.count(": ") / theirs.count(": ") - 1) < 0.02,
    )


def races(scratch: Path) -> Iterator[tuple[str, Callable[[], Race]]]:
    real = ["letter", "spambase", "abalone", "adult"] if TABLES.is_dir() else []
    for job, race in (("CART fit", cart_fit), ("CART predict", cart_predict)):
        for name in [*MADE, *real]:
            yield f"{job}: {name}", partial(race, name)
        if real:
            yield f"{job}: adult, as text", partial(cart_on_text, race is cart_predict)
    for name in OTHER_SHAPES:
        yield f"CART fit, other shapes: {name}", partial(cart_fit, name)
    by_entropy = partial(cart_fit, "20,000 by 10, 473 classes", criterion="entropy")
    yield "CART fit, other shapes: 473 classes, by entropy", by_entropy
    yield "CART whole process: 200,000 by 20, regression", cart_memory
    if real and WEKA.exists():
        for name in ("vote", "soybean", "credit-g", "mushroom", "spambase", "letter", "adult"):
            yield f"C4.5 fit: {name}", partial(against_weka, name, "J48", scratch)
        for name in ("tic-tac-toe", "car", "mushroom", "nursery"):
            yield f"ID3 fit: {name}", partial(against_weka, name, "Id3", scratch)
    for name in real[:2]:
        yield f"CART whole command: {name}", partial(whole_command, name)
