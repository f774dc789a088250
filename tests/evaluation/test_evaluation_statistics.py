"""Intervals and tests against the books, scipy, statsmodels and mlxtend; and their calibration."""

from fractions import Fraction
from itertools import permutations, product
from types import SimpleNamespace

import numpy as np
import pytest
from mlxtend.evaluate import paired_ttest_5x2cv
from scipy import stats
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from statsmodels.stats import contingency_tables, multitest, proportion

from conceptlab import Categorical, ConceptLabError, Numeric, Table
from conceptlab import evaluation as ev


def test_mitchells_interval():
    found = ev.error_interval(12, 40, method="normal")
    assert (found.low, found.high) == pytest.approx((0.15798, 0.44202), abs=1e-5)
    assert "0.072457" in found.explain()
    assert "too narrow" in str(ev.error_interval(1, 40, method="normal"))


def test_zhous_friedman_and_nemenyi():
    found = ev.friedman({"A": [1, 1, 1, 1], "B": [2, 2.5, 2, 2], "C": [3, 2.5, 3, 3]})
    assert list(found.mean_ranks.values()) == [1, 2.125, 2.875]
    assert (found.chi_square, found.f) == (Fraction(57, 8), Fraction(171, 7))
    printed = (found.critical_f, found.q, found.critical_difference)
    assert printed == pytest.approx((5.14325, 2.34370, 1.65725), abs=1e-5)
    assert found.differences == [("A", "C")]


@pytest.mark.parametrize(
    ("errors", "rows"), [(0, 1), (0, 20), (3, 7), (12, 40), (9, 9), (5, 10**6)]
)
def test_one_rate(errors, rows):
    for ours, theirs in (("exact", "beta"), ("wilson", "wilson"), ("normal", "normal")):
        found = ev.error_interval(errors, rows, 0.9, ours)
        expected = proportion.proportion_confint(errors, rows, 0.1, theirs)
        assert (found.low, found.high) == pytest.approx(expected)
    expected = stats.binomtest(errors, rows, 0.2, "greater").pvalue
    assert ev.binomial_test(errors, rows, 0.2).p == pytest.approx(expected)
    for ours, theirs in (("newcombe", "newcomb"), ("normal", "wald")):
        found = ev.difference_interval((errors, rows), (11, 30), method=ours)
        expected = proportion.confint_proportions_2indep(errors, rows, 11, 30, method=theirs)
        assert (found.low, found.high) == pytest.approx(expected)


@pytest.mark.parametrize("rows", [5, 12, 40])
def test_the_default_interval_covers_every_rate_and_the_books_does_not(rows):
    rates, counts = np.linspace(0.005, 0.995, 199), np.arange(rows + 1)
    chances = stats.binom.pmf(counts[:, None], rows, rates)

    def coverage(**method):
        intervals = [ev.error_interval(errors, rows, **method) for errors in counts]
        return (chances * [[rate in one for rate in rates] for one in intervals]).sum(axis=0)

    assert coverage().min() >= 0.95
    assert coverage(method="normal").min() < 0.5


def test_the_default_interval_for_a_difference_covers():
    counts = list(product(range(16), range(26)))
    intervals = [ev.difference_interval((a, 15), (b, 25)) for a, b in counts]
    first, second = np.transpose(counts)
    coverages = [
        stats.binom.pmf(first, 15, p)
        * stats.binom.pmf(second, 25, q)
        @ [p - q in i for i in intervals]
        for p, q in product(np.linspace(0.05, 0.95, 7), repeat=2)
    ]
    assert min(coverages) >= 0.95


@pytest.mark.parametrize(("b", "c"), [(9, 1), (0, 6), (4, 4), (130, 170)])
@pytest.mark.parametrize("exact", [True, False])
def test_mcnemar(b, c, exact):
    found, peer = ev.mcnemar(b, c, 500, exact), contingency_tables.mcnemar([[0, b], [c, 0]], exact)
    assert (found.statistic, found.p) == pytest.approx((peer.statistic, peer.pvalue))


def test_t_tests_and_holm():
    first, second = np.random.default_rng(0).random((2, 10))
    found, peer = ev.paired_t(first, second, corrected=False), stats.ttest_rel(first, second)
    assert (found.statistic, found.p) == pytest.approx(tuple(peer))
    assert (found.interval.low, found.interval.high) == pytest.approx(peer.confidence_interval())
    assert ev.paired_t(first, 0.3, False).p == pytest.approx(stats.ttest_1samp(first, 0.3).pvalue)
    shrunk = peer.statistic / np.sqrt(1 + 10 / 9)
    assert ev.paired_t(first, second).statistic == pytest.approx(shrunk)
    assert ev.paired_t(first, first).p == 1
    assert ev.holm(first / 5) == pytest.approx(multitest.multipletests(first / 5, method="holm")[1])


def test_five_by_two_agrees_with_mlxtend():
    random, seen = np.random.default_rng(0), []
    x = random.normal(size=(80, 3))

    def recording(estimator, x, y):
        seen.append(estimator.score(x, y))
        return seen[-1]

    learners = GaussianNB(), DecisionTreeClassifier(random_state=0)
    peer = paired_ttest_5x2cv(*learners, x, x.sum(axis=1) > 0, recording, random_seed=1)
    found = ev.five_by_two(seen[0::2], seen[1::2])
    assert (found.statistic, found.p) == pytest.approx(peer)


def test_friedman_agrees_with_scipy():
    scores = np.random.default_rng(0).random((7, 12))
    found = ev.friedman(dict(enumerate(scores)), higher_is_better=True)
    assert float(found.chi_square) == pytest.approx(stats.friedmanchisquare(*scores).statistic)
    assert (found.ranks == stats.rankdata(-scores, axis=0).T).all()
    assert found.p == pytest.approx(stats.f.sf(float(found.f), 6, 66))


@pytest.mark.parametrize("seed", range(4))
def test_friedmans_exact_p_by_brute_force(seed):
    scores = np.random.default_rng(seed).integers(4, size=(3, 4))
    ranks = stats.rankdata(scores, axis=0).T
    totals = np.array(list(product(*map(permutations, ranks)))).sum(axis=1)
    expected = np.mean(np.square(totals).sum(axis=1) >= np.square(ranks.sum(axis=0)).sum())
    assert ev.friedman(dict(enumerate(scores))).p == pytest.approx(expected)


def test_two_tables_that_agree_prove_nothing():
    found = ev.friedman({"a": [0.1, 0.1], "b": [0.2, 0.2]})
    assert (found.p, found.differences, found.to_json()["f"]) == (0.5, [], None)


def nearest_row(column):
    def learn(table):
        x, y = table[column].numbers, table.target.codes
        return SimpleNamespace(
            predict=lambda rows: y[np.abs(rows[column].numbers[:, None] - x).argmin(axis=1)]
        )

    return learn


def test_coverage_and_level_on_simulated_tables():
    """Two unstable learners, equal by symmetry."""
    random, learners = np.random.default_rng(0), {name: nearest_row(name) for name in "ab"}

    def drawn(rows):
        y = random.integers(2, size=rows)
        columns = tuple(Numeric(name, 1.5 * y + random.normal(size=rows)) for name in "ab")
        return Table(columns, Categorical("y", ("0", "1"), y))

    tests = (drawn(300) for _ in range(400))
    truth = np.mean([learners["a"](drawn(45)).predict(t) != t.target.codes for t in tests])
    studies = [ev.compare(drawn(50), learners, jobs=1) for _ in range(300)]
    assert np.mean([truth in study.scores["a"] for study in studies]) >= 0.95
    assert np.mean([0 in study.pairs[0].test.interval for study in studies]) >= 0.95
    assert np.mean([bool(study.differences) for study in studies]) <= 0.05


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ev.paired_t([1, 2, 4], 0, corrected=None), "True or False"),
        (lambda: ev.mcnemar(9, 1, 100, exact=None), "True or False"),
        (lambda: ev.friedman({"a": [1, 2], "b": [2, 3]}, higher_is_better="no"), "True or False"),
        (lambda: ev.friedman({1: [1, 2], "1": [2, 3]}), "same name"),
        (lambda: ev.friedman({"a": [1, 2], "b": [2, 3]}, tables=2), "their names"),
        (lambda: ev.decompose([[1], [3]], [0], noise="1"), "a variance"),
    ],
)
def test_a_slip_does_not_quietly_choose_another_test(call, message):
    with pytest.raises(ConceptLabError, match=message):
        call()
