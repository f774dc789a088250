import json
from itertools import product
from math import log2

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import conceptlab
from conceptlab.concepts.language_space import LanguageSpace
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


def test_the_best_hypothesis_gains_nothing_from_gaps(run, write, tmp_path):
    """Were gaps filled to suit their labels, cabin = c1 would make no error."""
    rows = ["f,?,yes"] * 5 + ["m,?,no"] * 5 + ["m,c1,yes", "f,c2,no"]
    path, saved = write("\n".join(["sex,cabin,y", *rows])), tmp_path / "model.json"
    best = json.loads(run("fit", "version-space", path, "--save", saved, "--json").stdout)["best"]
    assert (best["text"], best["rows"]) == ("sex = f", [11, 12])
    assert "Right on 10 of 12 rows" in run("predict", saved, path).stderr


@pytest.mark.parametrize("tolerate", [0, 1])
def test_only_a_question_mark_covers_a_new_value(tolerate, run, tmp_path):
    table = list(conceptlab.example("enjoysport"))
    rows = [(list(row.values())[:-1], row["EnjoySport"] == "Yes") for row in table]
    domains = conceptlab.hypothesis_space("enjoysport").attributes.values

    def covers(h, x):
        return all(wanted in (None, value) for wanted, value in zip(h, x, strict=True))

    every = product(*([None, *domain] for domain in domains))
    members = [h for h in every if sum(covers(h, x) != y for x, y in rows) <= tolerate]
    days = [[*day[:n], "New", *day[n + 1 :]] for day in DAYS for n in range(6)]
    counts = [sum(covers(h, day) for h in members) for day in days]
    plain = conceptlab.version_space("enjoysport", tolerate=tolerate)
    general = LanguageSpace(plain.problem, tolerate, 60)
    for space in (plain, general):
        assert [vote.positive for vote in space.classify(days)] == counts
    agreed = {0: "negative", len(members): "positive"}
    verdicts = general.verdicts(general.engine.locate(general.instances(days)))
    assert verdicts == [agreed.get(count, "split") for count in counts]
    run("space", "enjoysport", "--tolerate", tolerate, "--save", tmp_path / "model.json")
    model = conceptlab.load(tmp_path / "model.json")
    shares = model.probabilities(days)[:, model.classes.index("Yes")]
    assert shares.tolist() == pytest.approx([count / len(members) for count in counts])


def test_a_saved_space_keeps_its_unlabelled_rows_and_votes(run, write, tmp_path):
    path = write("a,b,y\np,u,red\nq,u,green\nr,v,?\nq,v,blue\n")
    run("space", path, "--positive", "red", "--save", tmp_path / "model.json")
    model = conceptlab.load(tmp_path / "model.json")
    assert model.probabilities(path)[:, model.classes.index("red")].tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize("names", [("inside", "outside"), ("within", "beyond")])
def test_the_estimator_describes_the_class_that_fits_whatever_its_name(names):
    X = np.arange(10.0)[:, None]
    y = np.where((X[:, 0] > 1) & (X[:, 0] < 8), *names)
    model = VersionSpaceClassifier().fit(X, y)
    assert (model.positive_, model.score(X, y)) == (names[0], 1)


def test_a_vote_that_cannot_be_counted_is_certain_only_if_unanimous():
    model = VersionSpaceClassifier().fit([[1.0], [4], [6], [9]], [0, 1, 1, 0])
    asked = [[0.0], [5], [2], [8]]
    shares = model.predict_proba(asked)[:, 1]
    assert shares[:2].tolist() == [0, 1]
    assert abs(shares[2:] - 1 / 2).tolist() == pytest.approx([1 / 6, 1 / 6])
    assert (shares > 1 / 2).tolist() == model.predict(asked).tolist()
    assert "the best hypothesis decides" in str(model.model_)


def test_an_incomplete_fit_exits_as_space_does(run):
    assert run("fit", "version-space", "playtennis", "--budget", 1e-9).exit_code == 3


def test_abstentions_are_scored_apart(run, write, tmp_path):
    run(
        "fit", "version-space", "enjoysport", "--on-split", "abstain", "--save", tmp_path / "a.json"
    )
    header = ",".join(next(iter(conceptlab.example("enjoysport"))))
    path = write("\n".join([header, *(",".join([*day, "Yes"]) for day in DAYS)]))
    score = "Right on 1 of 2 decided rows (50.0%). Undecided on 2 of 4 rows."
    assert score in run("predict", tmp_path / "a.json", path).stderr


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
