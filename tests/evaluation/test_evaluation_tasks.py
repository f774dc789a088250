"""What a study makes of a target of whole numbers, and of arguments in the wrong place."""

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

from conceptlab import ConceptLabError
from conceptlab import evaluation as ev
from conceptlab.cli.evaluate import evaluate

X = np.random.default_rng(0).normal(size=(60, 2))
Y = np.arange(60) % 3


@pytest.mark.parametrize(
    ("learner", "options", "task"),
    [
        ("cart:task=regress", {}, "regress"),
        ("least-squares", {}, "regress"),
        ("ridge:ridge=1|2", {}, "regress"),
        ("cart", {"measure": "mse"}, "regress"),
        (Ridge(), {}, "regress"),
        ("lda", {}, "classify"),
        ("cart", {"measure": "accuracy"}, "classify"),
        (GaussianNB(), {}, "classify"),
    ],
)
def test_an_implied_task_is_not_asked_for(learner, options, task):
    found = ev.evaluate(learner, (X, Y), folds=2, **options).to_json()
    assert (found["classes"] is None) == (task == "regress")


@pytest.mark.parametrize("learners", ["cart,knn", "lda,ridge"])
def test_a_task_in_doubt_is_asked_for(learners):
    with pytest.raises(ConceptLabError, match="classes or amounts"):
        ev.compare((X, Y), learners)


def test_x_and_y_apart_are_told_to_be_a_pair():
    with pytest.raises(ConceptLabError, match=r"\(X, y\)"):
        ev.evaluate(GaussianNB(), X, Y)
    with pytest.raises(ConceptLabError, match=r"\(X, y\)"):
        ev.compare(X, Y, ["lda", "knn"])


def test_a_learners_option_is_told_where_it_belongs():
    result = CliRunner().invoke(evaluate, ["c45", "playtennis", "--max-depth", "2"])
    assert (result.exit_code, "LEARNER:max_depth=VALUE" in result.output) == (2, True)
