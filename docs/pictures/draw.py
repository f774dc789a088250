"""Redraw the manual's pictures."""

from pathlib import Path

import bayesnet
import conceptlab
import trees

HERE = Path(__file__).parent

conceptlab.version_space("enjoysport").draw(HERE / "enjoysport.png")
calls = {"JohnCalls": "true", "MaryCalls": "true"}
bayesnet.example("burglary").query("Burglary", calls).draw(HERE / "burglary.png")
melon = trees.id3("watermelon-2.0-en", prefer="navel", holdout=[4, 5, 8, 9, 11, 12, 13])
melon.draw(HERE / "melon.png")
