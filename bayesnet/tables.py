"""From the forms in which people write a node's table to one array."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np

from bayesnet.entries import Array, as_entries
from bayesnet.errors import NetworkError
from bayesnet.node import Node, States, as_name, assignment_text, state_index
from conceptlab.core.errors import LimitError
from conceptlab.core.phrases import listed

MAX_TABLE_CELLS = 2**24
MAX_PARENTS = 60
Values = Mapping[str, Sequence[Any]]


class Rule(ABC):
    """A short way to give a whole table."""

    @abstractmethod
    def table_for(self, node: Node, values: Values) -> Any:
        """The table, given each parent's states as they were declared."""


def table_shape(name: str, sizes: Sequence[int]) -> tuple[int, ...]:
    """Check, before anything is allocated, that a table with these axes is within the limits."""
    if len(sizes) > MAX_PARENTS + 1 or prod(sizes) > MAX_TABLE_CELLS:
        raise LimitError(
            f"The table of {name} is too large: the limits are {MAX_TABLE_CELLS:,} entries and "
            f"{MAX_PARENTS} parents. Put nodes between it and its parents."
        )
    return tuple(sizes)


def table_of(node: Node, states: States, values: Values) -> Array:
    """An array with an axis for each parent and a last one for the node."""
    shape = table_shape(
        node.name, [*map(len, map(states.__getitem__, node.parents)), len(node.states)]
    )
    given = node.table
    if type(given) is np.ndarray and given.shape == shape and given.dtype == np.float64:
        return given
    if not isinstance(given, np.ndarray):
        if isinstance(given, Rule):
            given = given.table_for(node, values)
        elif hasattr(type(given), "columns"):
            given = _rows_of_frame(node, given)
        if hasattr(given, "keys"):
            given = _rows_of_dict(node, states, given)
    table = as_entries(given, f"The table of {node.name}")
    if table.shape != shape and table.shape != (prod(shape[:-1]), shape[-1]):
        raise NetworkError(
            f"The table of {node.name} has shape {table.shape}, but needs {shape}: a row of "
            f"{shape[-1]} for each combination of its parents ({listed(node.parents) or 'none'})."
        )
    return table.reshape(shape)


def row_name(node: Node, states: States, row: Sequence[int]) -> str:
    chosen = [states[parent][code] for parent, code in zip(node.parents, row, strict=True)]
    where = f"row for {assignment_text(node.parents, chosen)}" if node.parents else "table"
    return f"{node.name}'s {where}"


def distribution(name: str, states: Sequence[str], given: Any, where: str) -> list[Any]:
    """A list with an entry for each state, from a list or from a dict that may leave out zeros."""
    if hasattr(given, "keys"):
        named = {state_index(name, states, state): entry for state, entry in given.items()}
        if len(named) < len(given):
            raise NetworkError(f"{where} names a state twice: {listed(list(given.keys()))}.")
        return [named.get(code, 0) for code in range(len(states))]
    if isinstance(given, str) or not hasattr(given, "__len__") or len(given) != len(states):
        raise NetworkError(f"{where} needs a number for each of: {listed(states)}.")
    return list(given)


def _rows_of_dict(node: Node, states: States, given: Any) -> list[Any]:
    if not node.parents:
        return distribution(node.name, node.states, given, row_name(node, states, ()))
    rows = {}
    for key, row in given.items():
        chosen = key if isinstance(key, tuple) else (key,)
        if len(chosen) != len(node.parents):
            raise NetworkError(
                f"Each key of {node.name}'s table must give a state for each of "
                f"{listed(node.parents)}, not {key!r}."
            )
        codes = tuple(
            state_index(p, states[p], s) for p, s in zip(node.parents, chosen, strict=True)
        )
        if codes in rows:
            raise NetworkError(f"{row_name(node, states, codes)} is given twice.")
        rows[codes] = distribution(node.name, node.states, row, row_name(node, states, codes))
    wanted = list(product(*(range(len(states[parent])) for parent in node.parents)))
    if absent := [codes for codes in wanted if codes not in rows]:
        raise NetworkError(f"{row_name(node, states, absent[0])} is missing.")
    return [rows[codes] for codes in wanted]


def _rows_of_frame(node: Node, source: Any) -> Mapping[Any, Any]:
    """Read a column for each parent, and then one for each state, or the node's and a number."""
    import narwhals as nw

    frame = nw.from_native(source, eager_only=True)
    records = [{as_name(k): v for k, v in row.items()} for row in frame.iter_rows(named=True)]
    if hasattr(source, "index") and records and not records[0].keys() & {*node.parents}:
        for record, key in zip(records, source.index, strict=True):
            names = source.index.names if all(source.index.names) else node.parents
            record.update(zip(names, key if isinstance(key, tuple) else [key], strict=False))
    columns = list(records[0]) if records else []
    others = [name for name in columns if name not in node.parents]
    is_long = node.name in others and len(others) == 2
    if not {*node.parents} <= {*columns} or not (is_long or {*others} == {*node.states}):
        raise NetworkError(
            f"The frame for {node.name} needs the columns {listed([*node.parents, *node.states])}; "
            f"or its parents, {node.name} and a probability. It has: {listed(columns)}."
        )
    rows: dict[tuple[Any, ...], dict[Any, Any]] = {}
    for record in records:
        key = tuple(record.pop(parent) for parent in node.parents)
        entries = {record.pop(node.name): record.popitem()[1]} if is_long else record
        if entries.keys() & rows.setdefault(key, {}).keys():
            raise NetworkError(f"The frame for {node.name} has two rows for {listed(key)}.")
        rows[key] |= entries
    return rows if node.parents else rows[()]
