"""A rule's conditions as a hypothesis, which can be compared and put to a version space."""

from collections.abc import Sequence

import numpy as np

from conceptlab.concepts.bits import mask_of
from conceptlab.concepts.hypothesis import Hypothesis
from conceptlab.concepts.languages.cells.concept import CONJUNCTION, Concept
from conceptlab.concepts.languages.cells.scales import RealLine, Scale
from conceptlab.concepts.languages.cells.universe import Universe
from conceptlab.concepts.rules.conditions import AT_MOST, Condition
from conceptlab.learning.schema import Schema


def as_hypothesis(conditions: Sequence[Condition], schema: Schema) -> Hypothesis | Concept:
    """A plain conjunction, or one of intervals if the table has numbers."""
    if None not in schema.domains:
        tests = (condition.data(schema) for condition in conditions)
        return Hypothesis.of({test["attribute"]: test["value"] for test in tests}, schema.names)
    scales = tuple(
        Scale(name, values)
        if values is not None
        else RealLine(name, (), np.unique([c.value for c in conditions if c.column == column]))
        for column, (name, values) in enumerate(schema.kinds.items())
    )
    box = [scale.full for scale in scales]
    for condition in conditions:
        box[condition.column] &= _mask(condition, scales[condition.column])
    return Concept(Universe(scales), (tuple(box),), form=CONJUNCTION)


def _mask(condition: Condition, scale: Scale) -> int:
    if not isinstance(scale, RealLine):
        return 1 << int(condition.value)
    is_below = np.arange(scale.size) <= scale.cells(np.array([condition.value]))
    return mask_of(is_below == (condition.sign == AT_MOST))
