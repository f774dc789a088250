"""Files that released versions saved must always open, and predict what they did then."""

import json
from pathlib import Path

import pytest

import conceptlab

SAVED = Path(__file__).with_name("saved")
PREDICTIONS = dict(map(json.loads, (SAVED / "predictions.jsonl").read_text("utf-8").splitlines()))


@pytest.mark.parametrize("name", PREDICTIONS)
def test_an_old_file_opens_whole(name, tmp_path):
    model = conceptlab.load(SAVED / name)
    assert model.predict(name.partition("_")[0]).tolist() == pytest.approx(PREDICTIONS[name])
    model.save(tmp_path / name)
    assert json.loads((tmp_path / name).read_bytes()) == json.loads((SAVED / name).read_bytes())
