"""Splitting, running learners, tuning, and the bias-variance decomposition."""

from types import SimpleNamespace

import joblib
import numpy as np
import pandas as pd
import pytest
from mlxtend.evaluate import bias_variance_decomp
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC

import conceptlab
from conceptlab import ConceptLabError
from conceptlab import evaluation as ev
from conceptlab.evaluation import parallel
from trees.estimators import C45Classifier

BLOBS = make_classification(90, 5, flip_y=0.1, random_state=0)
CURVED = make_friedman1(60, 5, noise=1, random_state=0)


def test_a_stratified_hold_out_of_1000_rows():
    y = np.arange(1000) % 2
    ((train, test),) = ev.splits((np.ones((1000, 1)), y), holdout=0.3)
    assert np.bincount(y[train]).tolist() == [350, 350]
    assert np.bincount(y[test]).tolist() == [150, 150]


def test_folds_partition_each_class_evenly():
    found, y = ev.splits(BLOBS, folds=7, repeats=2), BLOBS[1]
    for run in (found[:7], found[7:]):
        assert sorted(np.concatenate([test for _, test in run])) == list(range(90))
        assert np.ptp([np.bincount(y[test]) for _, test in run], axis=0).max() <= 1
        assert all(sorted([*train, *test]) == list(range(90)) for train, test in run)
    assert set(found[0][1]) != set(found[7][1])
    assert set(found[0][1]) != set(ev.splits(BLOBS, folds=7, seed=1)[0][1])


def test_the_bootstrap_leaves_out_about_one_in_e():
    found = ev.splits(BLOBS, method="bootstrap", repeats=200)
    assert all(
        len(train) == 90 and set(test) == set(range(90)) - set(train) for train, test in found
    )
    assert np.mean([len(test) / 90 for _, test in found]) == pytest.approx(1 / np.e, abs=0.01)


def test_splits_count_the_rows_that_have_no_target():
    rows = [["x", "y"], [1, "a"], [2, None], [3, "b"], [4, "a"]]
    assert [test.tolist() for _, test in ev.splits(rows, method="loo")] == [[0], [2], [3]]


@pytest.mark.parametrize(
    ("measure", "scoring", "options"),
    [
        ("accuracy", "accuracy", {"method": "bootstrap", "repeats": 4}),
        ("accuracy", "accuracy", {"holdout": 0.25, "repeats": 3}),
        ("precision", "precision", {"folds": 3}),
        ("recall", "recall", {"folds": 3}),
        ("f1", "f1", {"folds": 3}),
        ("macro-f1", "f1_macro", {"folds": 3}),
        ("auc", "roc_auc", {"folds": 3}),
        ("mse", "neg_mean_squared_error", {"folds": 3}),
        ("mae", "neg_mean_absolute_error", {"folds": 3}),
    ],
)
def test_scores_agree_with_cross_val_score(measure, scoring, options):
    data, estimator = (CURVED, LinearRegression()) if "neg" in scoring else (BLOBS, SVC())
    expected = cross_val_score(estimator, *data, scoring=scoring, cv=ev.splits(data, **options))
    found = ev.evaluate(estimator, data, measure=measure, **options)
    assert found.trial.scores == pytest.approx(np.abs(expected))


@pytest.mark.parametrize("positive", [0, 1])
def test_our_svm_ranks_as_scikit_learns(positive):
    found = ev.compare(
        BLOBS, ["svm", SVC(kernel="linear")], measure="auc", folds=3, positive=positive
    )
    ours, theirs = (trial.scores for trial in found.trials.values())
    assert ours == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize(
    "learner", ["id3", "naive-bayes:smoothing=0.01", "svm:C=9", "knn:k=1", SVC()]
)
def test_a_fold_without_a_class_or_a_category_shifts_nothing(learner):
    rows = [["x", "y"], ["new", "a"], *[["p", "b"], ["q", "c"], ["r", "d"]] * 4]
    matrix = ev.evaluate(learner, rows, method="loo", header=True).confusion.matrix
    assert matrix.diagonal().tolist() == [0, 4, 4, 4]


def test_whole_numbers_stay_a_regression_in_every_fold():
    rows = [["x", "y"], [0.5, 0], [1.5, 0], [2.5, 4], [3.5, 4], [4.5, 7]]
    found = ev.evaluate("cart:max_depth=0", rows, task="regress", method="loo")
    y = np.array([0, 0, 4, 4, 7])
    assert found.trial.answers == pytest.approx((y.sum() - y) / 4)
    with pytest.raises(ev.LearnerError, match=r"c45 .* learns classes"):
        ev.evaluate("c45", rows, task="regress")


def test_fills_and_tuning_never_see_the_test_rows():
    rows = pd.DataFrame({"n": np.arange(20) + 0.5, "x": np.arange(20.0) ** 2, "y": list("ab") * 10})
    rows.loc[3, "x"], seen = np.nan, []

    def spy(table, k=0):
        numbers = (table["n"].numbers - 0.5).astype(int)
        seen.append(dict(zip(numbers, table["x"].numbers, strict=True)))

        def predict(test):
            assert test.target is None
            return ["a"] * len(test)

        return SimpleNamespace(predict=predict)

    tuned = ev.tuned(spy, {"k": [1, 2]}, folds=2)
    ev.compare(rows, [tuned], folds=4, missing="median", jobs=1)
    assert len(seen) == 4 * 5
    for fold, (train, _) in enumerate(ev.splits(rows, folds=4)):
        assert all(set(fit) <= set(train) for fit in seen[5 * fold : 5 * fold + 5])
        if 3 in train:
            assert seen[5 * fold + 4][3] == rows.x[train].median()


def test_tuning_agrees_with_grid_search():
    grid, folds = {"n_neighbors": [1, 5, 15]}, ev.splits(BLOBS, folds=5)
    peer = GridSearchCV(KNeighborsClassifier(), grid, cv=folds).fit(*BLOBS)
    found = ev.tune(KNeighborsClassifier(), BLOBS, grid, measure="accuracy")
    assert found.best == peer.best_params_
    assert list(found.scores.values()) == pytest.approx(peer.cv_results_["mean_test_score"])
    assert (found.model.predict(BLOBS[0]) == peer.predict(BLOBS[0])).all()
    assert ev.tune("knn:k=1|5|15", BLOBS).best == {"k": peer.best_params_["n_neighbors"]}


def test_estimators_take_text_and_gaps():
    frame = conceptlab.example("watermelon-3.0-en").to_frame()
    frame.loc[2, "density"] = frame.loc[4, "colour"] = None
    y, folds = frame.iloc[:, -1], ev.splits(frame, folds=3)
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["texture", "navel"]),
        (SimpleImputer(), ["density"]),
    )
    for estimator in (make_pipeline(columns, LogisticRegression()), C45Classifier()):
        expected = cross_val_score(estimator, frame.iloc[:, :-1], y, cv=folds)
        assert 1 - ev.evaluate(estimator, frame, folds=3).trial.scores == pytest.approx(expected)
    assert "training rows' median" in str(ev.evaluate(LogisticRegression(), frame, folds=3))


def test_any_workers_give_the_same_result(monkeypatch):
    def study(**options):
        learners = ["c45", "svm:kernel=rbf", ExtraTreesClassifier(3)]
        return ev.compare(BLOBS, learners, folds=5, **options).to_json(steps=True)

    alone = study(jobs=1)
    with joblib.parallel_config("threading", n_jobs=3):
        assert study() == alone
    monkeypatch.setattr(parallel, "_SECONDS_WORTH_PROCESSES", 0)
    assert study(jobs=2) == alone


def test_a_configured_backend_takes_every_fit():
    class Counting(joblib.parallel.ThreadingBackend):
        batches = 0

        def submit(self, *arguments, **options):
            self.batches += 1
            return super().submit(*arguments, **options)

    with joblib.parallel_config(backend := Counting(), n_jobs=2):
        ev.compare("playtennis", "id3,c45", folds=3)
    assert backend.batches == 6


def test_a_clear_difference_is_found_and_four_rows_prove_nothing():
    found = ev.compare(BLOBS, "cart:max_depth=0,naive-bayes,naive-bayes")
    worst = "cart:max_depth=0"
    assert found.differences == [("naive-bayes", worst), ("naive-bayes (2)", worst)]
    assert found.pairs[1].p == pytest.approx(3 * found.pairs[1].test.p)
    rows = [["x", "y"], ["p", "a"], ["p", "a"], ["q", "b"], ["q", "b"]]
    tiny = ev.compare(rows, f"id3,{worst}")
    assert [score.estimate for score in tiny.scores.values()] == [0, 1]
    assert not tiny.differences


def test_mcnemar_counts_the_rows_that_only_one_gets_wrong():
    learners, (x, y) = [SVC(), KNeighborsClassifier(1)], BLOBS
    ((train, test),) = ev.splits(BLOBS, holdout=0.5)
    wrong = [one.fit(x[train], y[train]).predict(x[test]) != y[test] for one in learners]
    expected = ev.mcnemar((wrong[0] > wrong[1]).sum(), (wrong[0] < wrong[1]).sum(), len(test))
    assert ev.compare(BLOBS, learners, holdout=0.5).pairs[0].p == expected.p


def test_a_failing_learner_is_named():
    def fragile(table):
        return 1 / 0

    with pytest.raises(ev.LearnerError, match=r"fragile failed on fold 1 of playtennis\. ZeroDiv"):
        ev.compare("playtennis", ["id3", fragile])


def test_a_failure_names_the_row_of_the_whole_table():
    x = BLOBS[0].copy()
    x[70, 2] = np.nan
    for seed in range(4):
        with pytest.raises(ev.LearnerError, match="row 71"):
            ev.evaluate("knn", (x, BLOBS[1]), folds=2, seed=seed)


def test_decomposition_agrees_with_mlxtend():
    predictions = []

    class Recording(LinearRegression):
        def predict(self, x):
            predictions.append(super().predict(x))
            return predictions[-1]

    x, y = CURVED
    peer = bias_variance_decomp(Recording(), x[:40], y[:40], x[40:], y[40:], "mse", 10, 0)
    found = ev.decompose(predictions, y[40:])
    assert (found.error, found.bias_squared, found.variance) == pytest.approx(peer)


def test_the_mean_of_n_rows_has_variance_over_n():
    random = np.random.default_rng(0)
    x = random.normal(size=4000)
    rows = pd.DataFrame({"x": x, "f": 2 * x, "y": 2 * x + random.normal(size=4000)})
    found = ev.bias_variance("cart:max_depth=0|6", rows, truth="f", size=20, repeats=300, jobs=1)
    mean, deep = found.parts.values()
    assert mean[:3] == pytest.approx((4, 5 / 20, 1), rel=0.2)
    assert deep.bias_squared < mean.bias_squared
    assert deep.variance > mean.variance


def test_the_error_rate_of_coin_tossing_is_half_variance():
    random = np.random.default_rng(0)

    def tossing(table):
        return SimpleNamespace(predict=lambda rows: random.integers(2, size=len(rows)))

    (parts,) = ev.bias_variance(tossing, BLOBS, repeats=200, jobs=1).parts.values()
    assert parts[:2] == pytest.approx((0.25, 0.25), abs=0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fold": 3}, "no option 'fold'"),
        ({"folds": 15}, "cannot make 15 folds"),
        ({"folds": 3, "holdout": 0.5}, "is for kfold"),
        ({"holdout": 0.001}, "leave some rows"),
        ({"repeats": 5000}, "limits"),
        ({"measure": "mse"}, "does not suit"),
        ({"measure": "auc", "folds": 6}, "rarer has 5 rows"),
        ({"measure": "cost"}, "needs losses="),
        ({"measure": "f1", "holdout": 0.5}, "repeats="),
        ({"test": "mcnemar", "repeats": 2}, "single hold-out"),
        ({"test": "5x2cv", "folds": 3}, "does not go with"),
        ({"jobs": 0}, "workers"),
        ({"alpha": 5}, "between 0 and 1"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ConceptLabError, match=message):
        ev.compare("playtennis", "id3,c45", **options)


def test_workers_do_not_change_the_rounding_of_a_large_fit():
    data = make_classification(3000, 50, random_state=0)

    def thresholds(**options):
        return ev.evaluate("svm:kernel=rbf:scale", data, folds=3, **options).ranking.thresholds

    with joblib.parallel_config("threading", n_jobs=2):
        shared = thresholds()
    assert np.array_equal(shared, thresholds(jobs=1))
