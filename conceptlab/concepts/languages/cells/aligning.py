"""One instance space in which the hypotheses of two tables can be compared."""

import numpy as np

from conceptlab.concepts.bits import bits_of, flags_of, mask_of, union
from conceptlab.concepts.hypothesis import HypothesisError
from conceptlab.concepts.languages.cells.scales import RealLine, Scale
from conceptlab.concepts.languages.cells.universe import Box, Universe


def common(a: Universe, b: Universe) -> Universe:
    """Every value, and every cut, of either."""
    if a.names != b.names:
        raise HypothesisError("Only hypotheses over the same attributes can be compared.")
    return Universe(tuple(map(_joined, a.scales, b.scales)))


def _joined(a: Scale, b: Scale) -> Scale:
    if isinstance(a, RealLine) and isinstance(b, RealLine):
        return RealLine(a.name, (), np.union1d(a.cuts, b.cuts))
    if isinstance(a, RealLine) or isinstance(b, RealLine):
        raise HypothesisError(f"Of these hypotheses, only one takes {a.name} as real numbers.")
    return Scale(a.name, tuple(dict.fromkeys((*a.values, *b.values))))


def carried(box: Box, old: Universe, new: Universe) -> Box:
    """The same box in a universe from `common`."""
    return tuple(map(_carried, box, old.scales, new.scales))


def _carried(mask: int, old: Scale, new: Scale) -> int:
    if mask == old.full:
        return new.full
    if isinstance(old, RealLine) and isinstance(new, RealLine):
        cells = np.zeros(new.size, np.intp)
        cells[1::2], cells[2::2] = old.cells(new.cuts), 2 * old.cuts.searchsorted(new.cuts, "right")
        return mask_of(flags_of(mask, old.size)[cells])
    return union(1 << new.values.index(old.values[cell]) for cell in bits_of(mask))
