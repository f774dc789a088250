"""Finding the cells of new rows."""

from typing import Any, Unpack

import numpy as np

from conceptlab.concepts.hypothesis import Instance, instance_values
from conceptlab.concepts.languages.cells.scales import RealLine, Scale
from conceptlab.concepts.languages.cells.universe import Point, Universe
from conceptlab.core.reading.instances import Kinds, Origin, read_instances
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.table import ABSENT, Codes, Column, Numeric, Table


def kinds_of(universe: Universe) -> Kinds:
    return {s.name: None if isinstance(s, RealLine) else s.values for s in universe.scales}


def read_rows(
    universe: Universe, rows: Any, origin: Origin | None = None, **options: Unpack[TableOptions]
) -> Table:
    return read_instances(rows, kinds_of(universe), origin, **options)


def cells_of(scale: Scale, column: Column, unknown: int = ABSENT) -> Codes:
    """`unknown` is the cell for a value that the scale does not have."""
    if isinstance(scale, RealLine) and isinstance(column, Numeric) and column.pool.itemsize == 8:
        numbers = column.numbers  # narrower floats mean what they are spelt as
        return np.where(np.isnan(numbers), scale.gap, scale.cells(numbers)).astype(np.int32)
    known = column.categorical()
    if isinstance(scale, RealLine):
        cells = scale.cells(np.array(known.values, np.float64)).tolist()
    else:
        cells = [unknown if c is None else c for c in map(scale.domain.code, known.values)]
    return np.array([*cells, scale.gap], np.int32).take(known.codes)


def codes_of(universe: Universe, table: Table, in_conjunction: bool = False) -> Codes:
    """In a conjunction, only ? covers a new value of a plain column. Others count as missing."""
    return np.stack(
        [
            cells_of(scale, column, scale.size if in_conjunction and scale.is_plain else ABSENT)
            for scale, column in zip(universe.scales, table.attributes, strict=True)
        ]
    )


def one_row(universe: Universe, instance: Instance) -> Table:
    values = instance_values(instance, universe.names)
    return read_rows(universe, [dict(zip(universe.names, values, strict=True))])


def point_of(universe: Universe, instance: Instance, in_conjunction: bool = False) -> Point:
    return tuple(codes_of(universe, one_row(universe, instance), in_conjunction)[:, 0].tolist())
