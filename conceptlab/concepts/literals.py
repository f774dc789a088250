"""The constraints that the positive rows leave open, numbered so that a hypothesis is a bitmask.

A literal is one constraint, `attribute = value`. If the positives agree on an attribute's value,
that is its only literal; if they disagree, it has none. If no positive shows a value, every
value of the domain is a literal, and these are rivals: a hypothesis takes at most one.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.bits import bits_of
from conceptlab.concepts.hypothesis import Hypothesis
from conceptlab.concepts.training import POSITIVE, Examples
from conceptlab.core.errors import LimitError
from conceptlab.core.table import ABSENT, Codes

MAX_RIVAL_CELLS = 2**29


class Literals:
    """`fixed` maps an attribute to the code that all positives share; `free` lists the rest."""

    def __init__(self, examples: Examples) -> None:
        self.attributes = examples.attributes
        positives = examples.codes.take(np.flatnonzero(examples.labels == POSITIVE), axis=1)
        highest = positives.max(axis=1, initial=ABSENT)
        # Read without a sign, ABSENT is the largest code, so the minimum passes over it.
        unsigned = positives.view(f"u{positives.itemsize}")
        lowest = unsigned.min(axis=1, initial=np.iinfo(unsigned.dtype).max)
        self.fixed = {a: int(highest[a]) for a in np.flatnonzero(lowest == highest).tolist()}
        self.free = [a for a in np.flatnonzero(highest < 0).tolist() if self.attributes.values[a]]

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """Each literal as (attribute, code), in the order of its bit."""
        free = [(a, code) for a in self.free for code in range(len(self.attributes.values[a]))]
        return sorted([*self.fixed.items(), *free])

    @cached_property
    def bit(self) -> Mapping[tuple[int, int], int]:
        return {pair: position for position, pair in enumerate(self.pairs)}

    @cached_property
    def groups(self) -> Mapping[int, int]:
        """For each attribute that can be constrained, the mask of its literals."""
        fixed = {a: 1 << self.bit[a, code] for a, code in self.fixed.items()}
        free = {a: ((1 << len(self.attributes.values[a])) - 1) << self.bit[a, 0] for a in self.free}
        return dict(sorted((fixed | free).items()))

    @cached_property
    def rivals(self) -> list[int]:
        return [group for group in self.groups.values() if group.bit_count() > 1]

    @property
    def all(self) -> int:
        return (1 << len(self.pairs)) - 1

    def hypothesis(self, mask: int | None) -> Hypothesis:
        """The conjunction of these literals; None stands for the hypothesis ∅."""
        if mask is None:
            return Hypothesis(self.attributes.names, None)
        values: list[str | None] = [None] * len(self.attributes.names)
        for attribute, code in map(self.pairs.__getitem__, bits_of(mask)):
            values[attribute] = self.attributes.values[attribute][code]
        return Hypothesis(self.attributes.names, tuple(values))

    def mask(self, values: tuple[str | None, ...]) -> int | None:
        """The mask of a hypothesis with these values, or None if the positives rule it out."""
        mask = 0
        for attribute, value in enumerate(values):
            if value is not None:
                code = self.attributes.matchers[attribute].code(value)
                if code is None or (attribute, code) not in self.bit:
                    return None
                mask |= 1 << self.bit[attribute, code]
        return mask

    def met_by(self, codes: Codes, gaps_meet: bool = False) -> NDArray[Any]:
        """For each row, the literals that it meets, as one array element for `as_masks`."""
        rows, rival_count = codes.shape[1], len(self.pairs) - len(self.fixed)
        if rival_count * rows > MAX_RIVAL_CELLS:
            raise LimitError(
                f"No positive row narrows down {rival_count:,} values, too many for {rows:,} rows. "
                "Check --positive, or leave out columns of many values with --ignore."
            )
        length = max(1, -(-len(self.pairs) // 64)) * 8
        planes = np.zeros((length, rows), np.uint8)
        for attribute, code in self.fixed.items():
            met, position = codes[attribute] == code, self.bit[attribute, code]
            if gaps_meet:
                met |= codes[attribute] == ABSENT
            planes[position // 8] |= met.view(np.uint8) * np.uint8(1 << position % 8)
        for attribute in self.free:
            cells, group = codes[attribute].astype(np.intp), self.groups[attribute]
            (shown,) = ((cells >= 0) & (cells < group.bit_count())).nonzero()
            positions = cells[shown] + self.bit[attribute, 0]
            planes[positions // 8, shown] |= (1 << positions % 8).astype(np.uint8)
            if gaps_meet:
                every = np.frombuffer(group.to_bytes(length, "little"), np.uint8)
                planes[:, cells == ABSENT] |= every[:, None]
        return np.ascontiguousarray(planes.T).view("<u8" if length == 8 else f"V{length}").ravel()


def as_masks(packed: NDArray[Any]) -> list[int]:
    masks = packed.tolist()
    return masks if packed.dtype.kind == "u" else [int.from_bytes(m, "little") for m in masks]
