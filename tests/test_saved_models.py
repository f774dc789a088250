"""Files that released versions saved must always open, and predict what they did then."""

import json
from importlib.metadata import entry_points
from pathlib import Path
from random import Random

import pytest

import conceptlab
from conceptlab.core import kernel

SAVED = Path(__file__).with_name("saved")
PREDICTIONS = dict(map(json.loads, (SAVED / "predictions.jsonl").read_text("utf-8").splitlines()))


@pytest.mark.parametrize("name", PREDICTIONS)
def test_an_old_file_opens_whole(name, tmp_path):
    model = conceptlab.load(SAVED / name)
    assert model.predict(name.partition("_")[0]).tolist() == pytest.approx(PREDICTIONS[name])
    model.save(tmp_path / name)
    assert json.loads((tmp_path / name).read_bytes()) == json.loads((SAVED / name).read_bytes())


def test_every_kind_of_model_has_an_old_file():
    kinds = {json.loads((SAVED / name).read_bytes())["kind"] for name in PREDICTIONS}
    assert kinds == entry_points(group="conceptlab.models").names


def damage(state, random):
    """Change one value, most often deep in the model."""
    holder, key = state, random.choice(["model"] * 8 + list(state))
    while isinstance(inner := holder[key], dict | list) and inner and random.random() < 0.9:
        holder, key = inner, random.choice(list(inner) if isinstance(inner, dict) else [0, -1])
    shorter = [inner[1:], inner[::-1], inner * 2] * 3 if isinstance(inner, list) else []
    holder[key] = random.choice([0, 1, -1, 0.5, 10**9, 10**400, None, "x", [], {}, *shorter])


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", PREDICTIONS)
def test_a_damaged_file_is_refused_or_answers_every_row(name, write, monkeypatch):
    # In plain Python a position past an array's end is an error; compiled, it would be unseen.
    monkeypatch.setattr(kernel, "PLAIN_SECONDS", float("inf"))
    random, rows = Random(name), conceptlab.example(name.partition("_")[0]).take([0, 1])
    refused = 0
    for _ in range(12):
        damage(state := json.loads((SAVED / name).read_bytes()), random)
        try:
            model = conceptlab.load(write(json.dumps(state), "model.json"))
            assert len(model.predict(rows)) == 2
            assert str(model.why(rows.take([0])))
        except conceptlab.ConceptLabError:
            refused += 1
    assert refused


@pytest.mark.parametrize(
    "text", ["", "{", "[" * 100_000, "[1]", '{"format": "conceptlab model"}'], ids=len
)
def test_what_is_no_model_is_refused(text, write):
    with pytest.raises(conceptlab.ConceptLabError, match=r"not a saved model|format version"):
        conceptlab.load(write(text, "model.json"))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_an_answer_that_overflows_is_refused(run, write):
    state = json.loads((SAVED / "lihang-regression_least-squares.json").read_bytes())
    state["model"]["weights"][1] = [1e300]
    result = run("predict", write(json.dumps(state), "steep.json"), write("x\n1\n1e50\n"), "--json")
    assert result.exit_code == 2 and "row 2" in result.output
