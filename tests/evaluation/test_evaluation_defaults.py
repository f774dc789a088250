"""The default scores, intervals and tests, by hand and where data is rare, skewed or repeated."""

import json
import math
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC
from statsmodels.stats.proportion import proportion_confint

from conceptlab import Categorical, ConceptLabError, Numeric, Table, linear
from conceptlab import evaluation as ev
from conceptlab.estimators.linear import OneVsRestClassifier
from conceptlab.learning.folds import fold_numbers, held_out
from conceptlab.learning.learner import Learner, split_learners
from conceptlab.learning.training import prepare

FOUR_ROWS = [["x", "y"], ["p", "a"], ["p", "a"], ["q", "b"], ["q", "b"]]


def table(x, y):
    is_class = y.dtype == bool
    target = Categorical("y", ("0", "1"), y.astype(int)) if is_class else Numeric("y", y)
    return Table((Numeric("x", x),), target)


def rule(function):
    """A learner that ignores its training rows."""
    return lambda _: SimpleNamespace(predict=lambda rows: 1 * function(rows["x"].numbers))


def noisy(rows, seed=0):
    x, noise = np.random.default_rng(seed).normal(size=(2, rows))
    return x, x + noise > 0


def score(learner, rows, **options):
    return ev.compare(rows, {"it": learner}, jobs=1, **options).scores["it"]


@pytest.mark.parametrize(
    "inner", [{}, {"holdout": 0.3}, {"method": "loo"}, {"method": "bootstrap"}]
)
def test_tuning_keeps_the_copies_of_a_row_together(inner):
    overlaps = []

    def spy(training, k):
        def predict(test):
            overlaps.append(np.intersect1d(training["x"].numbers, test["x"].numbers).size)
            return [0] * len(test)

        return SimpleNamespace(predict=predict)

    score(ev.tuned(spy, {"k": [1, 2]}, **inner), table(*noisy(30)), method="bootstrap", repeats=2)
    assert overlaps
    assert not any(overlaps)


def test_tuning_under_the_bootstrap_does_not_reward_memory():
    found = ev.evaluate("knn:k=1|25", table(*noisy(1500)), method="bootstrap", repeats=5)
    assert [outcome.chosen for outcome in found.trial.outcomes] == ["k=25"] * 5


@pytest.mark.parametrize("wrapper", [None, linear.smote, linear.undersample, linear.one_vs_rest])
def test_a_learners_own_folds_keep_copies_together(wrapper):
    def spy(training):
        rows, x = prepare(training, None), training["x"].numbers
        for side in (fold_numbers(rows, 3, 0) == 0, held_out(rows, 0.3, 0)):
            assert not set(x[side]) & set(x[~side])
        return Learner.of("cart:prune=cost-complexity")(training)

    learner = partial(wrapper, learner=spy) if wrapper else spy
    score(learner, table(*noisy(40)), method="bootstrap", repeats=2)


@pytest.mark.parametrize("measure", ["recall", "precision", "f1", "macro-f1"])
@pytest.mark.parametrize("positives", [3, 5])
def test_the_level_holds_with_a_rare_class(measure, positives):
    random, y = np.random.default_rng(0), np.arange(60) < positives
    learners = [rule(lambda x: x > 0.5), rule(lambda x: x < 0.5)]
    studies = (
        ev.compare(table(random.random(60), y), learners, measure=measure, folds=positives, jobs=1)
        for _ in range(100)
    )
    assert sum(bool(study.differences) for study in studies) <= 5


def test_three_positives_cannot_part_two_rankings():
    x = np.arange(60) + 0.5
    found = ev.compare(table(x, x > 57), ["lda", "cart:max_depth=0"], measure="auc")
    assert found.design.plan.folds == 3
    assert found.scores["lda"].estimate == 1
    assert not found.differences


@pytest.mark.parametrize("measure", ["error", "recall", "precision", "f1", "macro-f1"])
def test_a_small_difference_is_found_in_a_large_table(measure):
    x, y = noisy(10_000)
    learners = [rule(lambda x: x > 0), rule(lambda x: x > 0.4)]
    found = ev.compare(table(x, y), learners, measure=measure)
    assert found.differences
    assert all(one.high - one.low < 0.07 for one in found.scores.values())


def test_the_floor_for_recall_is_mcnemars_on_the_positives():
    x = np.arange(200) + 0.5
    learners = [rule(lambda x: x > 197), rule(lambda x: x > 999)]
    (pair,) = ev.compare(table(x, x > 197), learners, measure="recall", folds=3).pairs
    assert pair.test.interval.span == "-1 to 1"
    assert pair.test.statistic == pytest.approx(3 / math.sqrt(3 + 1))


@pytest.mark.parametrize("measure", ["precision", "recall", "f1", "macro-f1"])
@pytest.mark.parametrize("options", [{}, {"method": "loo"}])
def test_counts_are_pooled(measure, options):
    x, _ = noisy(40)
    y = 1 * (x + noisy(40, 1)[0] > 0.5)
    data = x[:, None], y
    said = cross_val_predict(LogisticRegression(), *data, cv=ev.splits(data, **options))
    oracle = getattr(metrics, f"{measure.removeprefix('macro-')}_score")
    expected = oracle(y, said, average="macro" if "macro" in measure else "binary")
    found = score(LogisticRegression(), data, measure=measure, **options)
    assert found.estimate == pytest.approx(expected)


def test_a_rule_that_is_never_wrong_has_precision_1():
    x = np.arange(200) / 200
    found = ev.evaluate(rule(lambda x: x >= 0.97), table(x, x >= 0.5), measure="precision")
    assert found.score.estimate == 1
    assert found.score.low == pytest.approx(proportion_confint(6, 6, method="wilson")[0])
    assert None in json.loads(json.dumps(found.to_json(), allow_nan=False))["score"]["splits"]
    silent = score(rule(lambda x: x > 9), table(x, x >= 0.5), measure="precision")
    assert (silent.low, silent.high) == (0, 1)


@pytest.mark.parametrize("options", [{"test": "5x2cv"}, {"test": "paired-t", "folds": 2}])
def test_no_spread_is_not_certainty(options):
    assert ev.compare(FOUR_ROWS, "id3,cart:max_depth=0", **options).pairs[0].p > 0.2
    with pytest.raises(ConceptLabError, match="no spread"):
        ev.five_by_two([0.3] * 10, [0.1] * 10)


def test_5x2cv_in_a_study_is_dietterichs():
    found = ev.compare(table(*noisy(300)), "lda,cart:max_depth=0", test="5x2cv")
    d = np.subtract(*(trial.scores for trial in found.trials.values()))
    t = d[0] / math.sqrt(((d[::2] - d[1::2]) ** 2 / 2).mean())
    least = math.hypot(*np.subtract(*(t.by_row for t in found.trials.values())), 1) / 300
    assert found.pairs[0].test.statistic == pytest.approx(max(t, d[0] / least))
    assert found.differences == [("lda", "cart:max_depth=0")]


def test_the_interval_for_an_error_is_wilsons_on_fewer_rows():
    x = np.arange(100) + 0.5
    found, rows = score(rule(lambda x: x > 70), table(x, x > 50)), 1 / (1 / 100 + 1 / 90)
    expected = proportion_confint(0.2 * rows, rows, method="wilson")
    assert (found.low, found.high) == pytest.approx(expected)


def test_the_interval_for_a_loss_by_hand():
    y = np.array([1, 1, 1, 1, 6]) + 0.5
    found = score(rule(lambda x: 0 * x + 0.5), table(y, y), measure="mae", task="regress")
    # The mean is 2, the standard error 1 before widening, and the skewness 60 / 20^1.5.
    arm = stats.t.ppf(0.975, 4) * math.sqrt(1 + 5 / 4) / 2
    assert (found.low, found.high) == pytest.approx(
        2 * np.exp([-arm, arm * (1 + 5 * 60 / 20**1.5)])
    )
    assert "a few rows" in found.caution


def test_the_interval_for_mse_covers_with_heavy_tails():
    random, zero = np.random.default_rng(0), rule(lambda x: 0 * x)
    samples = random.lognormal(size=(200, 50)) - math.exp(0.5)
    assert np.mean([(math.e - 1) * math.e in score(zero, table(y, y)) for y in samples]) > 0.94
    y = random.normal(size=2000)
    usual = score(zero, table(y, y))
    assert usual.high / usual.low < 1.3
    assert not usual.caution


def test_one_hold_out_of_losses_is_a_t_test_of_the_rows():
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    ((_, test),) = ev.splits(table(x, y), holdout=0.5)
    learners = [rule(lambda x: 0 * x), rule(lambda x: x)]
    (pair,) = ev.compare(table(x, y), learners, holdout=0.5).pairs
    d = y[test] ** 2 - (y - x)[test] ** 2
    t = d.mean() / max(stats.sem(d), np.linalg.norm(d) / 100)
    assert pair.p == pytest.approx(2 * stats.t.sf(abs(t), 99))


def test_bonett_and_prices_interval_by_hand():
    found = ev.mcnemar(9, 1, rows=98).interval  # shares of 0.10 and 0.02, in 100
    half = 1.959964 * math.sqrt((0.12 - 0.08**2) / 100)
    assert (found.low, found.high) == pytest.approx((0.08 - half, 0.08 + half))


@pytest.mark.parametrize("options", [{}, {"holdout": 0.3}])
def test_rounding_is_not_a_difference(options):
    x = np.arange(300) / 7
    learners = ["least-squares", LinearRegression(), "glm"]
    assert not ev.compare(table(x, 0.3 * x + 0.1), learners, **options).differences


def test_curves_are_for_the_rarer_class_and_need_both_in_a_split():
    rows = [["x", "y"], *([n + 0.5, "fraud" if n < 5 else "ok"] for n in range(30))]
    assert ev.evaluate("lda", rows).ranking.positive == "fraud"
    assert ev.evaluate("cart:max_depth=0", rows, method="loo").ranking is None
    found = ev.evaluate("knn:k=1|5", rows, positive="fraud", measure="f1", folds=5)
    assert found.others["f1 of always the commonest class"] == 0


def test_the_text_of_a_learner():
    assert Learner.of("cart:max_depth=None:prune=none").options == {
        "max_depth": None,
        "prune": "none",
    }
    assert Learner.of("cart:max_depth=None|2").alternatives == {"max_depth": (None, 2)}
    (network,) = split_learners("sklearn.neural_network.MLPClassifier:hidden_layer_sizes=5,5|3")
    assert Learner.of(network).alternatives == {"hidden_layer_sizes": ((5, 5), 3)}
    for text in ("svm:C=1,c54", "svm:kernel=rbf,c54"):
        with pytest.raises(ConceptLabError, match="no learner 'c54'"):
            ev.compare("playtennis", text)
    for name in ("sklearn.conftest.X", "sklearn..X", "sklearn.svm._classes.SVC"):
        with pytest.raises(ConceptLabError, match="not an estimator"):
            Learner.of(name)


@pytest.mark.parametrize("inner", [SVC(), "sklearn.linear_model.LogisticRegression:C=10"])
def test_an_estimator_goes_inside_a_wrapper(inner, tmp_path):
    x = np.arange(30.0)[:, None]
    y = np.repeat(["a", "b", "c"], 10)
    model = linear.one_vs_rest((x, y), inner)
    assert model.predict(x[[0, 15, 29]]).tolist() == ["a", "b", "c"]
    assert model.explain()
    assert (OneVsRestClassifier(inner).fit(x, y).predict(x) == model.predict(x)).all()
    with pytest.raises(ConceptLabError, match="no saved form"):
        model.save(tmp_path / "model.json")


def test_an_estimator_that_runs_out_of_iterations_is_noted():
    with pytest.warns(UserWarning, match="converge"):
        found = ev.compare(table(*noisy(50)), [LogisticRegression(max_iter=1)], jobs=1)
    assert any("max_iter=1 iterations" in note for note in found.notes)
