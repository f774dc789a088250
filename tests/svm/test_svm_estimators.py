import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import svm as peer
from sklearn.datasets import load_iris, make_friedman1
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from conceptlab.estimators import SVC, SVR


@parametrize_with_checks(
    [SVC(), SVR(), SVC(kernel="linear"), SVR(kernel="linear", missing="median")]
)
def test_the_estimator_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"kernel": "linear", "class_weight": "balanced", "decision_function_shape": "ovo"},
        {"kernel": "poly", "gamma": "auto", "class_weight": {"a": 3}, "break_ties": True},
        {"kernel": "sigmoid", "gamma": 0.01, "C": 5},
    ],
)
def test_attributes_equal_scikit_learns(classes, options):
    random = np.random.default_rng(0)
    codes = random.integers(0, classes, 150)
    x, y = (
        random.normal(size=(150, 6)) + np.eye(6)[codes] * 2 + 0.3,
        np.array(list("dcab"[4 - classes :]))[codes],
    )
    ours, theirs = (kind(tol=1e-9, **options).fit(x, y) for kind in (SVC, peer.SVC))
    for name in ("classes_", "support_", "n_support_"):
        assert np.array_equal(getattr(ours, name), getattr(theirs, name))
    for name in ("support_vectors_", "dual_coef_", "intercept_", "class_weight_", "coef_"):
        assert getattr(ours, name, 0) == approx(getattr(theirs, name, 0), abs=2e-3)
    assert ours.decision_function(x) == approx(theirs.decision_function(x), abs=1e-4)
    assert np.array_equal(ours.predict(x), theirs.predict(x))


def test_regression_equals_scikit_learns():
    x, y = make_friedman1(200, noise=1, random_state=0)
    ours, theirs = (kind(C=3, epsilon=0.5, tol=1e-9).fit(x, y) for kind in (SVR, peer.SVR))
    assert np.array_equal(ours.support_, theirs.support_)
    assert ours.dual_coef_ == approx(theirs.dual_coef_, abs=1e-3)
    assert ours.predict(x) == approx(theirs.predict(x), abs=1e-4)


def test_a_gram_matrix_in_cross_validation():
    x, y = load_iris(return_X_y=True)
    scores = cross_val_score(SVC(kernel="precomputed"), x @ x.T, y)
    assert scores == approx(cross_val_score(peer.SVC(kernel="linear"), x, y))


def test_text_columns_are_one_hot():
    random = np.random.default_rng(0)
    x = pd.DataFrame({"c": random.choice(list("pqr"), 80), "n": random.normal(size=80)})
    y, new = (x.c == "p") ^ (x.n > 0), pd.DataFrame({"c": ["p", "new"], "n": [0.5, 0.5]})
    coded = pd.get_dummies(x).astype(float)
    expected = peer.SVC(tol=1e-9).fit(coded, y)
    rows = pd.get_dummies(new).reindex(columns=coded.columns, fill_value=0).astype(float)
    assert SVC().fit(x, y).decision_function(new) == approx(
        expected.decision_function(rows), abs=1e-5
    )


def test_stopping_early_is_never_silent():
    with pytest.warns(ConvergenceWarning, match="KKT violation"):
        fitted = SVC(max_iter=3).fit(*load_iris(return_X_y=True))
    assert fitted.fit_status_ == 1
    assert "NOT CONVERGED" in str(fitted.model_)


@pytest.mark.parametrize(
    ("columns", "options"),
    [(150, {}), (150, {"kernel": "linear", "C": 0.01}), (8, {"kernel": "poly"}), (8, {"C": 100})],
)
def test_many_columns_and_many_free_rows_equal_scikit_learns(columns, options):
    random = np.random.default_rng(0)
    x = random.normal(size=(1100, columns))
    y = x[:, 0] + x[:, 1] * x[:, 2] + random.normal(size=1100) > 0
    ours, theirs = (kind(**options).fit(x, y) for kind in (SVC, peer.SVC))
    assert ours.decision_function(x) == approx(theirs.decision_function(x), abs=0.02)


def test_a_fold_may_lack_a_weighted_class():
    x, y = load_iris(return_X_y=True)
    weights = {0: 1, 1: 2, 2: 5}
    ours, theirs = (kind(class_weight=weights).fit(x[50:], y[50:]) for kind in (SVC, peer.SVC))
    assert ours.class_weight_ == approx(theirs.class_weight_)
    with pytest.raises(ValueError, match="no class 3"):
        SVC(class_weight={1: 2, 3: 5}).fit(x[50:], y[50:])
