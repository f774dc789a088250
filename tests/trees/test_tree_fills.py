"""The four fills."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tree_oracle import random_rows

import conceptlab
import trees
from conceptlab.learning.fills import filled, learn_fills


def mended(frame, method, weights=None):
    columns = conceptlab.read_table(frame.assign(y=0)).attributes
    weights = np.ones(len(frame)) if weights is None else np.array(weights, float)
    fills = learn_fills(columns, weights, [method], [0])
    return filled(columns, fills)[0][0]


def test_mode_and_median_follow_the_weights():
    words, numbers = pd.DataFrame({"c": [None, *"aabc"]}), pd.DataFrame({"x": [None, 1, 2, 4, 90]})
    assert (mended(words, "mode"), mended(numbers, "median")) == ("a", 3)
    assert mended(words, "mode", [1, 1, 1, 3, 1]) == "b"
    assert mended(numbers, "median", [1, 1, 1, 1, 2]) == 4
    assert mended(words, "median") is None


def test_regression_uses_the_most_correlated_column():
    random = np.random.default_rng(0)
    weak, strong = random.normal(size=(2, 50))
    x = 0.3 * weak - 2 * strong + 5
    frame = pd.DataFrame({"x": [None, *x[1:]], "weak": weak, "strong": strong, "flat": 0.1})
    line = np.polyfit(strong[1:], x[1:], 1)
    assert mended(frame, "regression") == approx(np.polyval(line, strong[0]))
    frame.loc[0, "strong"] = None
    assert mended(frame, "regression") == approx(np.median(x[1:]))


def test_a_category_follows_its_most_associated_column():
    frame = pd.DataFrame(
        {
            "city": [None, *["Oslo"] * 12, *["Rome"] * 7],
            "nearly_unique": [f"k{n // 2 if n < 2 else n}x" for n in range(20)],
            "noise": list("ab" * 10),
            "land": ["Italy", *["Norway"] * 12, *["Italy"] * 7],
        }
    )
    assert (mended(frame, "correlated"), mended(frame, "mode")) == ("Rome", "Oslo")


@pytest.mark.parametrize("learner", [trees.id3, trees.c45, trees.cart])
def test_fills_come_from_the_training_rows_alone(learner):
    frame, new = (pd.DataFrame(random_rows(seed, 61, 0.2)) for seed in (0, 1))
    held = list(range(42, 62))
    training = frame.iloc[:41]
    usual = {name: training[name].value_counts(sort=False).idxmax() for name in ("colour", "shape")}
    usual |= training[["size", "mass"]].median().to_dict()
    tree = learner(frame, missing="mode,median", holdout=held)
    by_hand = learner(frame.fillna(usual), holdout=held)
    assert tree.leaves == by_hand.leaves > 1
    assert tree.probabilities(new) == approx(by_hand.probabilities(new.fillna(usual)))


def test_a_column_without_gaps_in_training_is_filled_in_prediction():
    tree = trees.cart({"x": [1, 2, 3, 4, 50], "y": list("aabbb")}, missing="median")
    assert tree.probabilities(np.array([[np.nan]])).tolist() == [[0, 1]]
    assert "x is missing, filled with 3" in str(tree.why({"x": None}))


def test_guides_on_a_few_rows_and_with_weights():
    frame = pd.DataFrame({"w": [None, 50, 70, 55, 68], "h": [190, 150, 160, 170, 180]})
    assert mended(frame, "regression") == approx(
        np.polyval(np.polyfit(frame.h[1:], frame.w[1:], 1), 190)
    )
    for seed in range(20):
        rows, weights = random_rows(seed, 15, 0.15), np.random.default_rng(seed).integers(1, 4, 15)
        repeated = [row for row, count in zip(rows, weights, strict=True) for _ in range(count)]
        options = {"missing": "correlated,regression"}
        assert (
            trees.id3(rows, weights=weights, **options).leaves
            == trees.id3(repeated, **options).leaves
        )
