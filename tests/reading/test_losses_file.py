"""A table of losses, as people save it."""

import pytest

from conceptlab.learning.decisions import Losses


@pytest.mark.parametrize("above", ["", "Costs,,\n,,\n", "Costs\n"])
@pytest.mark.parametrize("corner", ["action", ""])
@pytest.mark.parametrize("states", [("yes", "no"), ("0", "1")])
def test_titles_and_an_empty_corner_change_nothing(above, corner, states, tmp_path):
    path = tmp_path / "losses.csv"
    path.write_text(f"{above}{corner},{','.join(states)}\ntreat,0,1\nwait,20,0\n")
    losses = Losses.of(path, states)
    assert (losses.actions, losses.matrix.tolist()) == (("treat", "wait"), [[0, 1], [20, 0]])
