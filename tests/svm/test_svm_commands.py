import json
import shutil
import subprocess
import tracemalloc

import numpy as np
import pytest
from pytest import approx
from sklearn.datasets import load_iris, make_classification

import conceptlab
from conceptlab import ConceptLabError, svm

MODELS = {
    "plane": lambda: svm.fit("watermelon-3.0a", kernel="rbf", C=10),
    "line": lambda: svm.fit({"x": [0, 1, 2.5, 4], "y": list("aabb")}, C=float("inf"), exact=True),
    "text": lambda: svm.fit("watermelon-2.0a", missing="correlated", kernel="poly+2*laplacian"),
    "tube": lambda: svm.fit("lihang-regression", kernel="rbf", scale=True),
    "wide tube": lambda: svm.fit("watermelon-3.0", target="密度", scale=True),
    "no vectors": lambda: svm.fit("lihang-regression", kernel="rbf", epsilon=9),
    "classes": lambda: svm.fit(load_iris(return_X_y=True), task="classify", kernel="rbf"),
    "regions": lambda: svm.fit(load_iris(return_X_y=True), task="classify", ignore="1,2"),
    "lda": lambda: svm.kernel_lda("watermelon-3.0", scale=True),
    "knn": lambda: svm.knn("watermelon-3.0a", 3),
}


def rows_for(model):
    random = np.random.default_rng(0)
    kinds = model.schema.kinds.items()
    return {
        name: random.choice(values, 9) if values else random.random(9) * 5 for name, values in kinds
    }


@pytest.mark.parametrize("name", MODELS)
def test_every_model_saves_explains_and_draws(name, tmp_path):
    model = MODELS[name]()
    rows = rows_for(model)
    model.save(tmp_path / "model.json")
    opened = conceptlab.load(tmp_path / "model.json")
    assert np.array_equal(opened.predict(rows), model.predict(rows))
    for each in (model, opened):
        why = each.why({column: cells[0] for column, cells in rows.items()})
        assert why.to_json()["prediction"] == approx(model.predict(rows).tolist()[0])
        assert each.title() in each.explain()
        assert "Why" in why.latex()
        assert (
            json.loads(json.dumps(each.to_json(steps=True), allow_nan=False))["rows"] == model.rows
        )
    model.why({column: cells[0] for column, cells in rows.items()}).draw(tmp_path / "plot.svg")
    assert "<svg" in (tmp_path / "plot.svg").read_text()


def test_the_plot_rings_the_support_vectors():
    (axes,) = svm.fit("lihang-points").picture().axes
    rings = next(each for each in axes.collections if each.get_label() == "support vectors")
    assert rings.get_offsets().tolist() == [[3, 3], [1, 1]]


def test_the_terms_of_a_reason_add_up():
    found = MODELS["plane"]().why([0.5, 0.2]).to_json()
    assert sum(found["terms"].values()) + found["b"] == approx(found["decision"])


@pytest.mark.parametrize("name", ["text", "classes", "tube", "lda", "knn"])
def test_a_damaged_file_is_refused_or_works(name, tmp_path):
    model, path, random = MODELS[name](), tmp_path / "model.json", np.random.default_rng(0)
    model.save(path)
    text, refused, wrong = path.read_text(), 0, [None, -1, 0, 3, 10**30, 0.5, "x", [], {}, [[1]]]
    for _ in range(80):
        state = json.loads(text)
        holder, key = state, "model"
        while isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.9:
            holder = holder[key]
            key = list(holder if isinstance(holder, dict) else range(len(holder)))[
                random.integers(len(holder))
            ]
        holder[key] = wrong[random.integers(len(wrong))]
        path.write_text(json.dumps(state))
        try:
            opened = conceptlab.load(path)
            assert len(opened.predict(rows_for(model))) == 9
            assert str(opened)
        except ConceptLabError:
            refused += 1
    assert refused > 30


def test_json(run):
    found = json.loads(run("svm", "lihang-points", "-C", "inf", "--exact", "--json").stdout)
    assert (found["rows"], found["attributes"], found["target"]) == (3, ["x1", "x2"], "y")
    assert (found["w"], found["b"], found["C"]) == ([0.5, 0.5], -2, None)
    assert (found["exact"]["alpha"], found["exact"]["margin"]) == (["1/4", "0", "1/4"], "2√2")
    assert [row["role"] for row in found["kkt"]][1] == "beyond the margin"


def test_options_reach_the_learner(run):
    options = ["-C", "1/10", "--class-weight", "1=2", "--positive", "-1", "--exact", "--json"]
    found = json.loads(run("fit", "svm", "lihang-points", *options).stdout)
    assert (found["positive"], found["exact"]["alpha"]) == (-1, ["1/10", "0", "1/10"])


def test_gaps_get_a_message_or_a_fill(run, write, tmp_path):
    result = run("svm", "watermelon-2.0a-en")
    assert (result.exit_code, "13 missing values" in result.stderr) == (2, True)
    table, model = write("x,y\n0,a\n1,a\n5,b\n6,b\n7,b\n"), tmp_path / "m.json"
    run("svm", table, "--save", model)
    assert "in x, first in row 2" in run("predict", model, write("x\n1\n?\n", "new.csv")).stderr
    run("svm", table, "--missing", "median", "--save", model)
    assert run("predict", model, tmp_path / "new.csv").stdout == "y\na\nb\n"


def test_a_hard_margin_that_does_not_exist(run):
    result = run("svm", "xor", "-C", "inf")
    assert (result.exit_code, "hulls meet" in result.stderr) == (2, True)


def test_progress_can_stop_a_fit(monkeypatch):
    monkeypatch.setattr("conceptlab.core.progress._SECONDS_BETWEEN", -1)
    lines = []

    def interrupt(line):
        lines.append(line)
        if len(lines) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        svm.fit(make_classification(3000, random_state=0), progress=interrupt)
    assert lines[0] == "0 steps; violation 2, aiming at 0.001"


def test_memory_stays_within_the_cache():
    x = np.random.default_rng(0).normal(size=(8000, 3))
    svm.fit((x[:1500], x[:1500, 0] > 0), kernel="rbf")
    tracemalloc.start()
    svm.fit((x, x[:, 0] * x[:, 1] > 0), kernel="rbf", cache=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 2**20 + 500 * len(x)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_working_compiles_as_latex(tmp_path):
    models = [
        svm.fit("lihang-points", C=float("inf"), exact=True),
        svm.fit("xor", kernel="rbf", C=1e-5),
        svm.fit("lihang-regression", kernel="poly", degree=2, exact=True),
        svm.fit({"a_b": [0, 1, 3], "y": [0.5, 1, 4]}),
        svm.kernel_lda("xor"),
    ]
    body = "\n\n".join(model.latex(steps=True) for model in models)
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "a.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-800:]
