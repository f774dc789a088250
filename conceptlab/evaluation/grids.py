"""The settings of a learner that are to be tried."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from conceptlab.core.errors import LimitError, OptionError
from conceptlab.core.spelling import spell
from conceptlab.learning.learner import Learner
from conceptlab.learning.options import several

MOST_SETTINGS = 1000


def settings(learner: Learner, grid: Any) -> list[tuple[dict[str, Any], Learner]]:
    """Each combination of the values in the grid and in the learner's name, with its learner."""
    if not (grid is None or isinstance(grid, Mapping)):
        raise OptionError("Give the grid as {option: [values]}.")
    values = learner.alternatives | {name: several(v) for name, v in (grid or {}).items()}
    if not 0 < (size := math.prod(map(len, values.values()))) <= MOST_SETTINGS:
        raise LimitError(f"The grid has {size:,} settings; give from 1 to {MOST_SETTINGS:,}.")
    choices = [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]
    return [(choice, _with(learner, choice)) for choice in choices]


def setting_text(choice: Mapping[str, Any]) -> str:
    return ":".join(f"{name}={spell(value) or value}" for name, value in choice.items())


def _with(learner: Learner, choice: dict[str, Any]) -> Learner:
    name = setting_text(choice) or learner.name
    return replace(learner, name=name, options={**learner.options, **choice})
