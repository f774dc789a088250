"""Lining up a factor or a message with a bucket's table, to multiply it in or to sum onto it."""

from typing import NamedTuple

import numpy as np

from bayesnet.engine.buckets import Bucket
from bayesnet.engine.factors import HIDDEN, Factors, Ints
from bayesnet.entries import Array
from conceptlab.core.kernel import inner_kernel

_SHORTEST_ROW, _LONG_ROW = 8, 40


class Walk(NamedTuple):
    """Room for lining up a smaller table with a bucket's table, seen as rows by columns.

    The entry that belongs to row r and column c is at rows[r] + columns[c].
    """

    strides: Ints
    rows: Array
    columns: Array

    @classmethod
    def room(cls, variables: int, largest_table: int) -> "Walk":
        rows = np.empty(largest_table // _SHORTEST_ROW + 1, np.uint32)
        return cls(np.zeros(variables, np.int64), rows, np.empty(largest_table, np.uint32))


@inner_kernel
def set_factor_strides(factors: Factors, factor: int, observed: Ints, strides: Ints) -> int:
    """Note the strides of the factor's hidden variables; return where its observed slice starts."""
    sizes, scopes, scope_starts, entry_starts = factors
    start: int = entry_starts[factor]
    stride = 1
    for slot in range(scope_starts[factor + 1] - 1, scope_starts[factor] - 1, -1):
        variable = scopes[slot]
        if observed[variable] == HIDDEN:
            strides[variable] = stride
        else:
            start += stride * observed[variable]
        stride *= sizes[variable]
    return start


@inner_kernel
def set_message_strides(sender: Bucket, scopes: Ints, sizes: Ints, strides: Ints) -> None:
    stride = 1
    for slot in range(sender["scope_end"] - 1, sender["scope"], -1):
        strides[scopes[slot]] = stride
        stride *= sizes[scopes[slot]]


@inner_kernel
def _line_up(scope: Ints, sizes: Ints, walk: Walk) -> tuple[int, int]:
    """Turn the noted strides into offsets, clear them, and count the rows and the columns."""
    rows = columns = 1
    walk.rows[0] = walk.columns[0] = 0
    for slot in range(len(scope) - 1, -1, -1):
        variable = scope[slot]
        stride, size = walk.strides[variable], sizes[variable]
        walk.strides[variable] = 0
        if columns < _SHORTEST_ROW or (columns < _LONG_ROW and slot >= len(scope) // 2):
            for cell in range(columns, columns * size):
                walk.columns[cell] = walk.columns[cell - columns] + stride
            columns *= size
        else:
            for cell in range(rows, rows * size):
                walk.rows[cell] = walk.rows[cell - rows] + stride
            rows *= size
    return rows, columns


@inner_kernel
def multiply(table: Array, scope: Ints, source: Array, sizes: Ints, walk: Walk, logs: bool) -> None:
    rows, columns = _line_up(scope, sizes, walk)
    for row in range(rows):
        cells, theirs = table[row * columns :], source[walk.rows[row] :]
        if logs:
            for column in range(columns):
                cells[column] += theirs[walk.columns[column]]
        else:
            for column in range(columns):
                cells[column] *= theirs[walk.columns[column]]


@inner_kernel
def add_up(table: Array, scope: Ints, sums: Array, sizes: Ints, walk: Walk) -> None:
    rows, columns = _line_up(scope, sizes, walk)
    for row in range(rows):
        cells, theirs = table[row * columns :], sums[walk.rows[row] :]
        for column in range(columns):
            theirs[walk.columns[column]] += cells[column]
