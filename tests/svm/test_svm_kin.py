"""Kernel LDA and nearest neighbours."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine, make_circles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from conceptlab import svm


def test_a_linear_kernel_gives_zhous_lda_direction():
    model = svm.kernel_lda("watermelon-3.0a", kernel="linear")
    origin, *units = model.project([[0, 0], [1, 0], [0, 1]])[:, 0]
    assert (units[0] - origin) / (units[1] - origin) == approx(0.146510 / 0.738716, rel=1e-4)


def test_many_classes_equal_linear_discriminant_analysis():
    x, y = load_wine(return_X_y=True)
    model, peer = (
        svm.kernel_lda((x, y), kernel="linear"),
        LinearDiscriminantAnalysis().fit(x, y),
    )
    assert np.array_equal(model.predict(x), peer.predict(x))
    assert model.quotients / model.quotients.sum() == approx(peer.explained_variance_ratio_, 1e-4)


def test_a_gaussian_kernel_parts_two_circles():
    training, (x, y) = (make_circles(150, noise=0.05, factor=0.5, random_state=n) for n in (0, 1))
    assert np.array_equal(svm.kernel_lda(training).predict(x), y)


@pytest.mark.parametrize("regress", [False, True])
def test_neighbours_equal_brute_force(regress):
    random = np.random.default_rng(0)
    x, new = random.normal(size=(2, 60, 20)) + 1e8
    y = random.normal(size=60) if regress else random.integers(0, 2, 60)
    nearest = cdist(new, x).argsort(axis=1)[:, :3]
    model, means = svm.knn((x, y), 3), y[nearest].mean(axis=1)
    assert model.predict(new) == approx(means if regress else means.round())
    assert [n["row"] - 1 for n in model.why(new[0]).to_json()["neighbours"]] == nearest[0].tolist()
