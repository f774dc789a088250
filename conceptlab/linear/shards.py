"""Work on many rows: in shards for the threads, each in blocks that stay in the cache."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from conceptlab.core.table import Floats
from conceptlab.core.threads import in_threads

_BLOCK_CELLS, _LEAST_ROWS = 2**15, 512
_SHARD_CELLS, _MOST_SHARDS = 500_000, 8
_NARROW = 8  # numpy is slow along rows as short as this


def over_shards(work: Callable[[Sequence[slice]], Any], rows: int, width: int) -> list[Any]:
    """The shards do not depend on the number of cores, so neither does a sum's rounding."""
    height = max(_BLOCK_CELLS // max(width, 1), _LEAST_ROWS, 2 * width)
    parts = [slice(top, min(top + height, rows)) for top in range(0, rows, height)]
    count = max(1, min(rows * width // _SHARD_CELLS, _MOST_SHARDS, len(parts)))
    return in_threads(work, (parts[first::count] for first in range(count)), count > 1)


def is_sparse(points: Any) -> bool:
    return not isinstance(points, np.ndarray)


def dense(cells: Any) -> Floats:
    return np.asarray(cells.toarray() if is_sparse(cells) else cells)


def blocks(
    shard: Sequence[slice],
    points: Any,
    shift: Floats,
    y: Floats | None = None,
    roots: Floats | None = None,
) -> Iterator[Floats]:
    """Rows of [1, points - shift, y], each times the root of its weight, in one buffer."""
    is_by_rows = is_sparse(points) or points.flags.c_contiguous
    order: Any = "C" if is_by_rows and len(shift) > _NARROW else "F"
    buffer = np.zeros((shard[0].stop - shard[0].start, len(shift) + 2), order=order)
    for rows in shard:
        block = buffer[: rows.stop - rows.start]
        block[:, 0], block[:, 1:-1] = 1, dense(points[rows])
        if shift.any():
            block[:, 1:-1] -= shift
        if y is not None:
            block[:, -1] = y[rows]
        if roots is not None:
            block *= roots[rows, None]
        yield block


def squares_of(points: Any, shift: Floats, y: Floats | None, roots: Floats | None) -> Any:
    """A'A, where A is all the `blocks`. It is sparse if the points are."""
    if is_sparse(points):
        from scipy.sparse import csr_array, hstack

        ones = csr_array(np.ones((points.shape[0], 1)))
        last = ones * 0 if y is None else csr_array(y[:, None])
        whole = hstack([ones, points - ones @ csr_array(shift[None]), last], "csr")
        if roots is not None:
            whole.data *= roots.repeat(np.diff(whole.indptr))
        return whole.T @ whole

    def squared(shard: Sequence[slice]) -> Any:
        return sum(block.T @ block for block in blocks(shard, points, shift, y, roots))

    return np.asarray(sum(over_shards(squared, *points.shape)))
