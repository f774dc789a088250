"""Pruning against every possible subtree, and against scikit-learn."""

import numpy as np
import pytest
import tree_oracle as oracle
from pytest import approx
from sklearn.datasets import make_classification, make_friedman1
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tree_oracle import nested, random_rows, subtrees

import conceptlab
import trees
from conceptlab.learning.folds import fold_numbers, held_out
from conceptlab.learning.training import prepare


def leaves_of(tree):
    return [node for node in tree.to_json()["tree"] if not node["test"]]


def path_of(tree):
    return tree.to_json(steps=True)["pruning_steps"][-1]["path"]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("alpha", [0.5, 2, 3, 5])
def test_entropy_cost_is_the_least_possible(seed, alpha):
    def cost(leaves):
        items = [[({"y": y}, n) for y, n in enumerate(leaf["counts"]) if n] for leaf in leaves]
        return sum(alpha + (oracle.mass(each, "entropy") if each else 0) for each in items)

    rows = random_rows(seed, 24, gaps=0.05 * (seed % 2))
    least = min(map(cost, subtrees(nested(trees.id3(rows, max_depth=3)))))
    assert cost(leaves_of(trees.id3(rows, max_depth=3, alpha=alpha))) == approx(least)


@pytest.mark.parametrize("seed", range(6))
def test_reduced_error_is_the_smallest_of_the_most_accurate(seed):
    rows, validation = random_rows(seed, 40), random_rows(seed + 50, 40)
    root, errors = nested(trees.id3(rows, max_depth=3)), {}

    def count(node, reaching):
        errors[node["id"]] = sum(row["y"] != node["prediction"] for row in reaching)
        for child in node["children"]:
            count(child, [r for r in reaching if oracle.meets(child["condition"], r[node["test"]])])

    count(root, validation)
    best = min((sum(errors[leaf["id"]] for leaf in form), len(form)) for form in subtrees(root))
    for method in ("reduced-error", "post"):
        tree = trees.id3(rows, max_depth=3, prune=method, validation=validation)
        wrong = sum(p != r["y"] for p, r in zip(tree.predict(validation), validation, strict=True))
        assert wrong == best[0]
        assert tree.leaves == best[1] or method == "post"


@pytest.mark.parametrize("regress", [True, False])
def test_cost_complexity_equals_scikit_learn(regress):
    if regress:
        x, y = make_friedman1(600, 5, noise=1, random_state=0)
    else:
        x, y = make_classification(600, 5, flip_y=0.3, random_state=0)
    x, weights = x.astype(np.float32), np.random.default_rng(0).uniform(1, 2, 600)
    peer = DecisionTreeRegressor() if regress else DecisionTreeClassifier()
    peer.set_params(min_weight_fraction_leaf=15 / weights.sum(), random_state=0)
    expected = peer.cost_complexity_pruning_path(x, y, weights)
    options = {"weights": weights, "min_leaf": 15}
    path = path_of(trees.cart((x, y), prune="cost-complexity", **options))
    distinct = np.diff(expected.ccp_alphas, append=1e9) > 1e-12
    assert path["alphas"] == approx(expected.ccp_alphas[distinct], abs=1e-10)
    assert path["costs"] == approx(expected.impurities[distinct])
    for place in range(1, len(path["alphas"]), 4):
        alpha = path["alphas"][place] * 1.0001
        tree = trees.cart((x, y), alpha=alpha, **options)
        peer.set_params(ccp_alpha=alpha).fit(x, y, weights)
        assert tree.leaves == peer.get_n_leaves() == path["leaves"][place]
        assert tree.predict(x) == approx(peer.predict(x))


def test_cross_validated_errors_equal_refitting_at_each_alpha():
    x, y = make_friedman1(120, 5, noise=2, random_state=1)
    tree = trees.cart((x, y), prune="cost-complexity", folds=4, seed=3, min_leaf=6)
    path, folds = path_of(tree), fold_numbers(prepare(conceptlab.read_table((x, y)), None), 4, 3)
    tried = np.append(np.sqrt(np.multiply(path["alphas"][:-1], path["alphas"][1:])), 1e9)
    errors = np.zeros(len(tried))
    for fold in range(4):
        for place, alpha in enumerate(tried):
            fitted = trees.cart((x[folds != fold], y[folds != fold]), alpha=alpha, min_leaf=6)
            errors[place] += (
                (fitted.predict(x[folds == fold]) - y[folds == fold]) ** 2
            ).sum() / 120
    assert path["errors"] == approx(errors)
    assert tree.leaves == path["leaves"][errors.argmin()]


@pytest.mark.parametrize(
    "method", ["pessimistic", "pre", "post", "entropy-cost", "cost-complexity"]
)
@pytest.mark.parametrize("learner", [trees.id3, trees.c45, trees.cart])
def test_every_pruning_suits_every_learner(learner, method):
    random = np.random.default_rng(0)
    x = random.normal(size=(900, 3))
    y = (x[:, 0] > 0) ^ (random.random(900) < 0.1)
    x[::10, 1] = np.nan
    tree, new = learner((x, y), prune=method), random.normal(size=(500, 3))
    assert tree.leaves <= learner((x, y), prune="none").leaves
    assert (tree.predict(new) == (new[:, 0] > 0)).mean() > 0.9
    assert "decision" in tree.explain()


@pytest.mark.parametrize("seed", range(10))
def test_raising_recounts_every_node(seed, either_engine):
    rows = random_rows(seed, 120, gaps=0.05 * (seed % 2))
    tree = trees.c45(rows, min_leaf=1)
    for node, items, _ in oracle.visits(nested(tree), [(row, 1) for row in rows]):
        assert node["counts"] == approx([oracle.counts(items)[label] for label in tree.classes])


def test_folds_and_hold_outs_are_stratified():
    rows = prepare(conceptlab.read_table({"x": [1, 2] * 50, "y": ["a"] * 80 + ["b"] * 20}), None)
    folds = fold_numbers(rows, 10, 0)
    assert np.bincount(folds[:80]).tolist() == [8] * 10
    assert np.bincount(folds[80:]).tolist() == [2] * 10
    held = held_out(rows, 0.25, 1)
    assert (held[:80].sum(), held[80:].sum()) == (20, 5)
    assert not np.array_equal(held, held_out(rows, 0.25, 2))
