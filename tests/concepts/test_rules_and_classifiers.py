import json
from math import log2

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import conceptlab
from conceptlab.estimators import RuleSetClassifier, VersionSpaceClassifier

CHECKS = {
    "=": lambda cell, value: cell == value,
    "!=": lambda cell, value: cell not in (None, value),
    "<=": lambda cell, value: cell is not None and cell <= value,
    ">": lambda cell, value: cell is not None and cell > value,
    "is missing": lambda cell, _: cell is None,
}
DAYS = [
    ["Sunny", "Warm", "Normal", "Strong", "Cool", "Change"],
    ["Rainy", "Cold", "Normal", "Weak", "Warm", "Same"],
    ["Sunny", "Warm", "Normal", "Weak", "Warm", "Same"],
    ["Sunny", "Cold", "Normal", "Strong", "Warm", "Same"],
]


def meets(row, condition):
    return CHECKS[condition["test"]](row[condition["attribute"]], condition["value"])


def by_hand(data, row):
    fitting = (r for r in data["rules"] if all(meets(row, c) for c in r["conditions"]))
    return next(fitting, {"class": data["default"]})["class"]


def random_table(seed):
    """Any labelling of distinct rows, with gaps."""
    random = np.random.default_rng(seed)
    cells = [[*"pqr", None], [-1.5, 0.25, 0.3, 7.0, None], [*"uv"]]
    rows = {tuple(own[random.integers(len(own))] for own in cells) for _ in range(30)}
    rows = [[*row, f"c{random.integers(2 + seed % 2)}"] for row in sorted(rows, key=str)]
    return conceptlab.read_table([["a", "x", "b", "label"], *rows], header=True)


@pytest.mark.parametrize("seed", range(12))
def test_rules_fit_any_consistent_table_as_they_are_written(seed, tmp_path):
    table = random_table(seed)
    model = conceptlab.sequential_covering(
        table, language=["conjunctions", "value-sets"][seed // 6]
    )
    model.save(tmp_path / "rules.json")
    labels, data = [row["label"] for row in table], model.to_json(steps=True)
    assert [by_hand(data, row) for row in table] == labels
    assert conceptlab.load(tmp_path / "rules.json").predict(table).tolist() == labels
    first = data["steps"][0]
    offer, left = first["grown"][0], first["positives"] / len(table)
    kept = [row["label"] == first["class"] for row in table if meets(row, offer["condition"])]
    assert offer["gain"] == pytest.approx(sum(kept) * log2(np.mean(kept) / left), abs=1e-8)


def test_mushroom_gets_a_short_exact_rule_set(shared):
    table = conceptlab.read_table(shared / "tables/agaricus-lepiota.data.gz", target=1)
    data = conceptlab.sequential_covering(table).to_json()
    assert len(data["rules"]) <= 8
    assert all(by_hand(data, row) == row["x1"] for row in table)


def test_noise_is_pruned_away():
    random = np.random.default_rng(0)
    X = random.random((4000, 5))
    y = (X[:, 0] > 0.5) & (X[:, 1] < 0.6) | (X[:, 2] > 0.9)
    model = RuleSetClassifier().fit(X[:2000], y[:2000] ^ (random.random(2000) < 0.1))
    assert len(model.model_.rules) < 10
    assert model.score(X[2000:], y[2000:]) > 0.95


def test_a_version_space_votes_or_abstains(tmp_path):
    """Mitchell's table 2.6: 6, 0, 3 and 2 votes of 6."""
    voter = conceptlab.space_classifier("enjoysport")
    assert voter.probabilities(DAYS)[:, voter.classes.index("Yes")].tolist() == [1, 0, 1 / 2, 1 / 3]
    assert voter.predict(DAYS)[[0, 1, 3]].tolist() == ["Yes", "No", "No"]
    assert voter.why(DAYS[3]).to_json()["negative"] == 4
    conceptlab.space_classifier("enjoysport", on_split="abstain").save(tmp_path / "space.json")
    opened = conceptlab.load(tmp_path / "space.json")
    assert opened.predict(DAYS).tolist() == ["Yes", "No", "undecided", "undecided"]


def test_the_estimator_abstains_between_s_and_g():
    frame = pd.DataFrame({"x": [1.0, 4, 6, 9], "colour": list("rrrr")})
    model = VersionSpaceClassifier(on_split="abstain", undecided=-1).fit(frame, [0, 1, 1, 0])
    asked = pd.DataFrame({"x": [0.0, 2, 5, 8.5, 9], "colour": list("rrrrr")})
    assert model.predict(asked).tolist() == [0, -1, 1, -1, 0]
    assert model.score(asked, [0, 0, 1, 1, 0]) == 3 / 5


@pytest.mark.parametrize("learner", ["rules", "version-space"])
def test_fit_save_and_predict(learner, run, tmp_path):
    saved, options = tmp_path / "model.json", ["--language", "intervals"] * (learner != "rules")
    assert (
        run("fit", learner, "watermelon-3.0-en", *options, "--steps", "--save", saved).exit_code
        == 0
    )
    model = conceptlab.load(saved)
    data = json.loads(run("predict", saved, "watermelon-3.0-en", "--json", "--steps").stdout)
    assert data["predictions"] == model.predict("watermelon-3.0-en").tolist()
    assert [step["prediction"] for step in data["steps"]] == data["predictions"]
    drawn = run("predict", saved, "watermelon-3.0-en", "--row", 9, "--draw", tmp_path / "a.svg")
    assert drawn.stdout.startswith("Why ")
    state = json.loads(saved.read_text("utf-8"))
    for key in state["model"]:
        saved.write_text(json.dumps(state | {"model": state["model"] | {key: [[7]]}}))
        assert run("predict", saved, "watermelon-3.0-en").exit_code == 2, key


@parametrize_with_checks([RuleSetClassifier(), VersionSpaceClassifier(budget=0.3)])
def test_the_estimator_contract(estimator, check):
    check(estimator)
