"""Whatever a user may give as a learner, and the settings of it that are to be tried."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

from conceptlab.core.errors import LimitError, OptionError
from conceptlab.core.spelling import spell
from conceptlab.evaluation.foreign import estimator_learner, is_estimator, named_estimator
from conceptlab.learning.learner import Learner, option_value
from conceptlab.learning.options import several

MOST_SETTINGS = 1000


def as_learner(given: Any) -> Learner:
    """One of ours by name or function, or a scikit-learn estimator or its full name."""
    if is_estimator(given):
        return estimator_learner(given)
    if isinstance(given, str) and given.strip().startswith("sklearn."):
        return named_estimator(given.strip())
    if isinstance(given, type):
        raise OptionError(f"Give an estimator, {given.__name__}(), and not its class.")
    return Learner.of(given)


def alternatives(learner: Learner) -> dict[str, list[Any]]:
    """The options that list several values, as in svm:C=1|10."""
    return {
        name: [None if text == "None" else option_value(text.strip()) for text in value.split("|")]
        for name, value in learner.options.items()
        if isinstance(value, str) and "|" in value
    }


def settings(learner: Learner, grid: Any) -> list[tuple[dict[str, Any], Learner]]:
    """Each combination of the values in the grid and in the learner's name, with its learner."""
    if not (grid is None or isinstance(grid, Mapping)):
        raise OptionError("Give the grid as {option: [values]}.")
    values = alternatives(learner) | {name: several(v) for name, v in (grid or {}).items()}
    if not 0 < (size := math.prod(map(len, values.values()))) <= MOST_SETTINGS:
        raise LimitError(f"The grid has {size:,} settings; give from 1 to {MOST_SETTINGS:,}.")
    choices = [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]
    return [(choice, _with(learner, choice)) for choice in choices]


def setting_text(choice: Mapping[str, Any]) -> str:
    return ":".join(f"{name}={spell(value) or value}" for name, value in choice.items())


def _with(learner: Learner, choice: dict[str, Any]) -> Learner:
    name = setting_text(choice) or learner.name
    return replace(learner, name=name, options={**learner.options, **choice})
