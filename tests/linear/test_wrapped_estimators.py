"""scikit-learn's estimators inside our wrappers."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.linear_model import LogisticRegression

from conceptlab import ConceptLabError, estimators, linear

X, Y = load_iris(return_X_y=True)
WEIGHTS = np.where(Y == 1, 9.0, 1.0)


def test_the_rows_weights_become_sample_weight():
    peer = LogisticRegression(max_iter=1000)
    scores = [peer.fit(X, label == Y, WEIGHTS).decision_function(X) for label in range(3)]
    model = linear.one_vs_rest((X, Y), learner=peer, weights=WEIGHTS)
    assert (model.predict(X) == np.argmax(scores, axis=0)).all()
    assert (model.predict(X) != linear.one_vs_rest((X, Y), learner=peer).predict(X)).any()


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        ("sklearn.svm.SVC:C=-1", "'C' parameter"),
        ("sklearn.neighbors.KNeighborsClassifier", "takes no weights"),
    ],
)
def test_an_estimators_refusal_is_our_error(learner, message):
    with pytest.raises(ConceptLabError, match=message):
        linear.one_vs_one((X, Y), learner=learner, weights=WEIGHTS)


def test_the_perceptron_estimator_parts_unscaled_classes():
    wine, kinds = load_wine(return_X_y=True)
    assert estimators.Perceptron().fit(wine, kinds == 2).score(wine, kinds == 2) == 1
