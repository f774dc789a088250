"""Measures against scikit-learn and brute force."""

from fractions import Fraction
from itertools import permutations, product

import numpy as np
import pytest
from sklearn import metrics

from conceptlab import ConceptLabError
from conceptlab import evaluation as ev


def tied_scores(seed, rows=30):
    random = np.random.default_rng(seed)
    truth = np.append([0, 1], random.integers(2, size=rows - 2))
    return truth, random.integers(1 + seed % 9, size=rows) + truth * (seed % 3)


@pytest.mark.parametrize("seed", range(12))
def test_confusion_agrees_with_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, said = random.integers(4, size=15), random.integers(1, 5, size=15)
    found, beta = ev.confusion(truth, said), [1, 2, 0.5][seed % 3]
    assert (found.matrix == metrics.confusion_matrix(truth, said)).all()
    assert float(found.accuracy) == pytest.approx(metrics.accuracy_score(truth, said))

    def peer(average):
        return metrics.precision_recall_fscore_support(
            truth, said, beta=beta, average=average, zero_division=0
        )[:3]

    def ratios(counts):
        return [float(x or 0) for x in (counts.precision, counts.recall, counts.f(beta))]

    averages = found.averages
    assert np.allclose(list(map(ratios, found.by_class.values())), np.transpose(peer(None)))
    assert np.allclose(ratios(averages.micro), peer("micro"))
    macro = averages.macro_precision, averages.macro_recall, averages.mean_of_f(beta)
    assert np.allclose(np.array(macro, float), peer("macro"))


def test_the_two_macro_f1s_differ():
    averages = ev.Averages([ev.Counts(tp=1, fp=0, fn=3), ev.Counts(tp=1, fp=3, fn=0)])
    assert averages.mean_of_f() == Fraction(2, 5)
    assert averages.f_of_means() == Fraction(5, 8)


def test_cost_sensitive_error_reads_losses_by_name():
    found = ev.confusion(
        ["ill", "ill", "well", "well", "well"], ["well", "ill", "ill", "ill", "well"]
    )
    losses = {"well": {"ill": 10, "well": 0}, "ill": {"well": 1, "ill": 0}}
    assert found.cost(losses) == Fraction(10 + 1 + 1, 5)


@pytest.mark.parametrize("seed", range(18))
def test_curves_with_ties(seed):
    truth, scores = tied_scores(seed)
    found = ev.ranking(truth, scores)
    fpr, tpr, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    assert np.allclose(found.roc, (fpr, tpr))
    precision, recall, _ = metrics.precision_recall_curve(truth, scores)
    assert np.allclose(found.precision_recall, (recall[-2::-1], precision[-2::-1]))
    assert float(found.auc) == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert found.average_precision == pytest.approx(metrics.average_precision_score(truth, scores))
    pairs = list(product(scores[truth == 1], scores[truth == 0]))
    halves = sum(2 * int(good < bad) + int(good == bad) for good, bad in pairs)
    assert found.rank_loss == Fraction(halves, 2 * len(pairs)) == 1 - found.auc
    x = np.linspace(0, 1, 501)
    envelope = (np.outer(x, 1 - tpr) + np.outer(1 - x, fpr)).min(axis=1)
    assert np.allclose(np.interp(x, *found.cost_curve), envelope)


@pytest.mark.parametrize("seed", range(6))
def test_break_even_is_the_mean_over_orders_of_tied_rows(seed):
    truth, scores = tied_scores(seed, rows=6)
    positives = int(truth.sum())
    hits = [
        int(truth[sorted(order, key=lambda row: -scores[row])[:positives]].sum())
        for order in permutations(range(6))
    ]
    assert ev.ranking(truth, scores).break_even == Fraction(sum(hits), len(hits) * positives)


def test_precision_can_rise_with_recall():
    recall, precision = ev.ranking(["-", "+", "+"], [3, 2, 1]).precision_recall
    assert np.allclose([precision[1:], recall[1:]], [[1 / 2, 2 / 3], [1 / 2, 1]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ev.confusion([1, 0], [1]), "pair up"),
        (lambda: ev.confusion([1, None], [1, 0]), "Row 2"),
        (lambda: ev.confusion([], []), "one label for each row"),
        (lambda: ev.confusion(["a", "b"], ["a", "b"]).of(), "positive class"),
        (lambda: ev.confusion([1, 0], [1, 0], beta=0), "above 0"),
        (lambda: ev.ranking([1, 1], [1, 2]), "two classes"),
        (lambda: ev.ranking(["a", "b"], [1, 2]), "positive="),
        (lambda: ev.ranking([1, 0], [1, np.nan]), "finite"),
        (lambda: ev.error_interval(0.3, 40), "whole number"),
        (lambda: ev.error_interval(3, 40, 95), "between 0 and 1"),
        (lambda: ev.difference_interval(0.1, 0.2), "whole number"),
        (lambda: ev.paired_t([1], [2]), "two splits"),
        (lambda: ev.five_by_two([1, 2], [1, 2]), "ten scores"),
        (lambda: ev.mcnemar(6, 6, 10), "0 to 4"),
        (lambda: ev.friedman({"a": [1], "b": [2]}), "two tables"),
        (lambda: ev.friedman({"a": [1, 2], "b": [2]}), "equally long"),
        (lambda: ev.decompose([[1, 2]], [1]), "pair up"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ConceptLabError, match=message):
        call()
