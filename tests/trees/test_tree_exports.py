"""Exports and saved files must predict what the tree does."""

import json
import runpy
import sqlite3

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tree_oracle import meets, random_rows

import conceptlab
import trees
from conceptlab import ConceptLabError

AWKWARD = ["men's", 'say "hi"', "back\\slash", "<b>&", "line\nbreak", "{0}", "密度", "--; DROP"]
SETTINGS = [
    (trees.id3, False, {}),
    (trees.c45, False, {}),
    (trees.cart, False, {}),
    (trees.cart, True, {}),
    (trees.cart, False, {"max_depth": 0}),
    (trees.id3, False, {"missing": "mode,median"}),
    (trees.cart, True, {"missing": "correlated,regression"}),
]


def by_sql(tree, frame, _):
    with sqlite3.connect(":memory:") as database:
        frame.to_sql("my rows", database, index=False)
        found = [row[-1] for row in database.execute(tree.to_sql("my rows"))]
    database.close()
    return found


def by_python(tree, frame, folder):
    tree.export(folder / "tree.py")
    return list(map(runpy.run_path(folder / "tree.py")["predict"], frame.to_dict("records")))


def by_saving(tree, frame, folder):
    tree.save(folder / "tree.json")
    opened = conceptlab.load(folder / "tree.json")
    assert (opened.text(), opened.importances) == (tree.text(), tree.importances)
    return opened.predict(frame).tolist()


each_way = pytest.mark.parametrize("way", [by_sql, by_python, by_saving])


@each_way
@pytest.mark.parametrize(("learner", "regress", "options"), SETTINGS)
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_with_gaps_and_new_values(way, learner, regress, options, gaps, tmp_path):
    tree = learner(random_rows(3, 70, gaps, regress=regress), **options)
    frame = pd.DataFrame(random_rows(4, 150, 0.15))
    frame.loc[::9, "colour"] = "unheard of"
    expected = tree.predict(frame).tolist()
    assert way(tree, frame, tmp_path) == (approx(expected) if regress else expected)


@each_way
@pytest.mark.parametrize("learner", [trees.id3, trees.cart])
def test_awkward_text_stays_text(way, learner, tmp_path):
    frame = pd.DataFrame({'it\'s "a"\n"""': AWKWARD * 2, "part": AWKWARD[::-1] * 2})
    assert way(learner(frame), frame, tmp_path) == frame["part"].tolist()


@each_way
@pytest.mark.parametrize(
    "cells", [[1, 2, 3, 10], [1.0, 2.0, 10.0, None], [True, False, True, False]]
)
def test_categories_that_a_database_holds_as_numbers(way, cells, tmp_path):
    frame = pd.DataFrame({"c": cells * 2, "y": [1, 0, 1, 0] * 2})
    tree = trees.id3(frame, categorical="c")
    assert way(tree, frame, tmp_path) == tree.predict(frame).tolist()


@each_way
@pytest.mark.parametrize("words", [("TRUE", "FALSE"), ("yes", "no")])
def test_truth_values_for_their_words(way, words, tmp_path):
    tree = trees.id3({"k": [words[0]] * 2 + [words[1]] * 3, "y": list("aabbb")})
    assert way(tree, pd.DataFrame({"k": [True, False]}), tmp_path) == ["a", "b"]
    assert way(tree, pd.DataFrame({"k": words}), tmp_path) == ["a", "b"]


@each_way
def test_numbers_held_as_text(way, tmp_path):
    tree = trees.cart({"x": [10, 16], "y": ["low", "high"]})
    assert way(tree, pd.DataFrame({"x": ["5", "100"]}), tmp_path) == ["low", "high"]


@each_way
def test_deep_and_wide_trees(way, tmp_path):
    deep = pd.DataFrame({"x": np.arange(1200) + 0.5, "y": np.arange(1200) % 2})
    wide = pd.DataFrame({"c": [f"v{n // 2}" for n in range(2400)], "y": np.arange(2400) // 2 % 3})
    for frame, learner in ((deep, trees.cart), (wide, trees.id3)):
        tree, rows = learner(frame), frame.iloc[::97].copy()
        rows.iloc[0, 0] = None
        assert way(tree, rows, tmp_path) == tree.predict(rows).tolist()


def test_rules_say_what_the_tree_does():
    assert list(trees.id3("watermelon-3.0a-en").rules())[2] == (
        "if 0.126 < sugar content <= 0.2045 and 0.3815 < density <= 0.56 then good melon = yes (1)"
    )
    tree = trees.cart(random_rows(0, 60))
    rules = tree.rules().to_json()["rules"]
    assert len(rules) == tree.leaves
    for row in random_rows(0, 60):
        met = [r["then"] for r in rules if all(meets(c, row[c["attribute"]]) for c in r["if"])]
        assert met == tree.predict([row]).tolist()


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize(("learner", "regress", "options"), SETTINGS[1:4] + SETTINGS[-1:])
def test_a_damaged_file_is_refused_or_works(learner, regress, options, tmp_path):
    rows, path = random_rows(0, 25, 0.1, regress=regress), tmp_path / "tree.json"
    learner(rows, max_depth=2, **options).save(path)
    text, random, refused = path.read_text(), np.random.default_rng(0), 0
    everywhere = list(places(json.loads(text)))[1:]
    wrong = [None, -1, 0, 1, 3, 10**30, 1e308, 0.5, "x", [], {}, [[1]], True]
    for _ in range(150):
        holder = state = json.loads(text)
        *way, key = everywhere[random.integers(len(everywhere))]
        for step in way:
            holder = holder[step]
        holder[key] = wrong[random.integers(len(wrong))]
        path.write_text(json.dumps(state))
        try:
            tree = conceptlab.load(path)
            assert len(tree.predict(rows)) == len(rows)
            assert all([str(tree), tree.to_sql(), tree.to_python(), tree.picture().source])
        except ConceptLabError:
            refused += 1
    assert refused > 75


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2", "not a saved model"),
        ("[" * 100_000, "not a saved model"),
        ('{"leaves": 3}', "made with save"),
        ('{"format": "conceptlab model", "version": 2}', "Upgrade conceptlab"),
        ('{"format": "conceptlab model", "version": 1, "kind": "bush"}', "no installed package"),
    ],
    ids=range(5),
)
def test_other_files_are_named_for_what_they_are(write, text, message):
    with pytest.raises(ConceptLabError, match=message):
        conceptlab.load(write(text, "model.json"))
