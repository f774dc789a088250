"""Posteriors over hypotheses, against Mitchell's numbers and against listing."""

import math
from collections import Counter
from fractions import Fraction as F
from itertools import product
from random import Random

import pytest

import bayesnet
import conceptlab
import trees
from bayesnet import Occam, posterior
from conceptlab import ConceptLabError

TESTS = {"cancer": {"+": 0.98, "-": 0.02}, "none": {"+": 0.03, "-": 0.97}}


def test_the_cancer_test():
    once, twice = (posterior(TESTS, ["+"] * n, prior=[0.008, 0.992]) for n in (1, 2))
    assert (once.map, once.ml, once["cancer"]) == ("none", "cancer", F(49, 235))
    assert float(twice["cancer"]) == pytest.approx(0.89590, abs=5e-6)
    assert all(text in once.explain() for text in ("49/6250", "93/3125"))  # 0.00784 and 0.02976
    many = posterior(TESTS, ["+"] * 3000 + ["-"] * 2695)
    odds = 3000 * math.log(98 / 3) + 2695 * math.log(2 / 97)
    assert many["cancer"] == pytest.approx(1 / (1 + math.exp(-odds)))


def test_the_bayes_optimal_class_is_not_the_map_hypothesiss():
    belief = posterior({"h1": "+", "h2": "-", "h3": "-"}, prior={"h1": 0.4, "h2": 0.3, "h3": 0.3})
    verdict = belief.classify()
    assert (verdict.map, verdict.optimal) == ("+", "-")
    assert verdict.probabilities == {"+": F(2, 5), "-": F(3, 5)}
    drawn = Counter(belief.gibbs(seed=seed) for seed in range(1000))
    assert drawn["+"] / 1000 == pytest.approx(0.4, abs=0.05)


def test_under_gaussian_noise_the_ml_hypothesis_has_the_least_squares():
    rows = {"x": [1, 2, 3, 4], "y": [2.5, 3.5, 6.5, 7.5]}
    lines = {slope: lambda row, slope=slope: slope * row["x"] for slope in (1, 1.5, 2, 2.5)}
    weights = {
        s: math.exp(-sum((s * x - y) ** 2 for x, y in zip(*rows.values(), strict=True)) / 8)
        for s in lines
    }
    belief = posterior(lines, rows, sigma=2)
    assert belief.ml == 2
    assert belief[1.5] == pytest.approx(weights[1.5] / sum(weights.values()))
    assert belief.classify([10]).mean == pytest.approx(sum(10 * s * belief[s] for s in lines))


def test_a_noise_function():
    def misses(observed, said):
        return {("no", "yes"): 0.25, ("yes", "yes"): 0.75, ("no", "no"): 1}.get((observed, said), 0)

    assert posterior(["yes", "no"], ["no", "no"], noise=misses)["h1"] == F(1, 17)


def test_a_uniform_prior_gives_the_votes():
    belief = posterior(conceptlab.version_space("enjoysport"))
    verdict = belief.classify(["sunny", "Cold", "Normal", "Strong", "Warm", "Same"])
    assert verdict.probabilities == {"positive": F(1, 3), "negative": F(2, 3)}
    assert (belief["<Sunny, ?, ?, ?, ?, ?>"], belief[{}]) == (F(1, 6), 0)
    assert belief.mdl.constraints == {"Sky": "Sunny"}
    everything = posterior(conceptlab.hypothesis_space("enjoysport"), "enjoysport")
    assert Counter(everything.probabilities.values()) == {0: 967, F(1, 6): 6}


def test_a_space_too_large_to_list():
    rows = [[1] * 60 + ["yes"]]
    rows += [[int(n // 2 != pair) for n in range(60)] + ["no"] for pair in range(30)]
    space = conceptlab.version_space(rows, header=False)
    instance = [0] + [1] * 59
    assert posterior(space).classify(instance).probabilities["positive"] == F(1, 3)
    short = posterior(space, prior=Occam(0.5))
    assert short.classify(instance).probabilities["positive"] == F(2, 5)  # 1/2 of 1/2 + 1/2 + 1/4
    assert len(short.map.constraints) == 30 and short.sample(seed=0) in space


@pytest.mark.parametrize("seed", range(30))
def test_counting_equals_listing(seed):
    random = Random(seed)
    width = random.choice([2, 3, 9])
    values = "ab" if width > 3 else "abc"
    rows = [["a"] * width + ["yes"]] * (seed % 3 > 0 or width > 3)
    rows += [[*random.choices(values, k=width), "no"] for _ in range(3 * width)]
    rows = [row for row in rows if row[-1] == "yes" or set(row[:-1]) != {"a"}]
    space, prior = conceptlab.version_space(rows, header=False), Occam(F(1, 1 + seed % 4))
    counted = posterior(space, prior=prior)
    listed = posterior(space, prior=lambda h: prior(h))
    assert all(counted[h] == listed[h] for h in space)
    assert counted[counted.map] == listed[listed.map]
    for instance in random.sample(list(product(values, repeat=width)), 4):
        assert counted.classify(instance).probabilities == listed.classify(instance).probabilities


def test_gibbs_draws_follow_occams_prior():
    belief = posterior(conceptlab.version_space("enjoysport"), prior=Occam())
    for hypothesis, count in Counter(map(belief.sample, range(1500))).items():
        assert count / 1500 == pytest.approx(belief[hypothesis], abs=0.04)


def test_a_trees_description_length():
    tree = trees.id3("playtennis")
    assert tree.description_length().hypothesis == 3 * (1 + 2) + 5 * (1 + 1)
    assert tree.description_length().data == pytest.approx(math.log2(5 * 4 * 3 * 4 * 3))
    leaf = trees.id3("playtennis", max_depth=0)
    assert leaf.description_length().total == pytest.approx(2 + math.log2(15 * math.comb(14, 5)))
    belief = posterior({"whole": tree, "leaf": leaf}, "playtennis")
    assert (belief.ml, belief.mdl) == ("whole", "leaf")


@pytest.mark.parametrize("seed", range(5))
def test_pruning_finds_the_shortest_subtree(seed):
    import numpy as np

    from trees.pruning.description import description_length

    random = Random(seed)
    cells = [random.choices("ab", k=3) for _ in range(150)]
    rows = [[*row, (row[0] == row[1] == "a") != (random.random() < 0.1)] for row in cells]
    grown = trees.id3(rows, header=False).structure
    tests = np.flatnonzero(grown.fanout)
    subtrees = (
        grown.cut(np.isin(np.arange(len(grown)), tests[list(cuts)]))
        for cuts in product((False, True), repeat=len(tests))
    )
    least = min(description_length(subtree, 3).total for subtree in subtrees)
    pruned = trees.id3(rows, header=False, prune="mdl")
    assert pruned.description_length().total == pytest.approx(least) and pruned.leaves == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: posterior(["+"], ["-"]).map, "probability of 0"),
        (lambda: posterior(TESTS, prior=[1]), "for each of the 2"),
        (lambda: posterior(TESTS, prior=[0, 0]), "every hypothesis 0"),
        (lambda: posterior([{"+": 0.5}], ["+"]).map, "sum to 1"),
        (lambda: posterior(TESTS, noise=2), "noise"),
        (lambda: posterior(["a"], ["b"], sigma=1).map, "must give numbers"),
        (lambda: posterior(conceptlab.version_space("playtennis")), "is empty"),
        (lambda: posterior(conceptlab.version_space("enjoysport"), noise=0.1), "tolerate"),
        (lambda: bayesnet.posterior(range(10**9)), "100,000 hypotheses"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ConceptLabError, match=message):
        call()


def test_noise_reaches_labels_that_were_never_observed():
    assert posterior({label: label for label in "abc"}, ["a"], noise=0.3)["a"] == F(7, 10)
    with pytest.raises(ConceptLabError, match="no option 'priors'"):
        posterior(TESTS, ["+"], priors=[0.008, 0.992])


def test_the_bits_of_a_cut_and_of_a_subset():
    cut = trees.cart({"x": [1, 2, 3, 4, 5], "y": list("aabbb")})
    subset = trees.cart({"x": list("pqrpqr"), "y": list("abaaba")})
    assert cut.description_length().hypothesis == (1 + math.log2(4)) + 2 * (1 + 1)
    assert subset.description_length().hypothesis == (1 + 2) + 2 * (1 + 1)


@pytest.mark.parametrize("language", ["conjunctions", "value-sets"])
def test_a_space_that_tolerates_errors_weighs_its_members_by_them(language):
    space = conceptlab.version_space("playtennis", language=language, tolerate=5)
    counted, listed = posterior(space, noise=0.2), posterior(list(space), "playtennis", noise=0.2)
    assert all(counted[h] == listed[h] for h in space)
    assert counted[counted.map] == listed[listed.map]
    day = ["Sunny", "Cool", "High", "Weak"]
    assert (
        counted.classify(day).probabilities["positive"] == listed.classify(day).probabilities["Yes"]
    )
    assert counted.sample(seed=0) in space and "MDL" in str(counted)
