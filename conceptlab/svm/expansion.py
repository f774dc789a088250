"""Sums of kernel values times coefficients, in blocks that stay in the processor's cache."""

from contextlib import AbstractContextManager, nullcontext

import numpy as np

from conceptlab.core.table import Floats
from conceptlab.core.threads import cores, in_threads, one_blas_thread
from conceptlab.svm.kernels import Kernel, Linear, Points, Precomputed

_BLOCK_CELLS, _BLOCK_WIDTH = 2**16, 512
_LEAST_HEIGHT = 96
_CELLS_WORTH_THREADS = 250_000
_CELLS_A_JOB = 2**24  # Ctrl-C waits for a job


def expansion(
    kernel: Kernel, x: Points, z: Points, coefficients: Floats, threaded: bool = True
) -> Floats:
    """K(x, z) @ coefficients, for lifted points, without ever holding K."""
    if isinstance(kernel, Linear):
        return np.asarray(x @ (z.T @ coefficients))
    sums, coefficients = np.zeros((len(x), *coefficients.shape[1:])), coefficients.astype(x.dtype)
    height = max(_BLOCK_CELLS // max(1, min(len(z), _BLOCK_WIDTH)), _least_height(x))

    def add(rows: range) -> None:
        for left in range(0, len(z), _BLOCK_WIDTH):
            others = slice(left, left + _BLOCK_WIDTH)
            block = kernel.against(z[others])
            for top in rows[::height]:
                part = slice(top, min(top + height, rows.stop))
                sums[part] += block(x[part]) @ coefficients[others]

    cells = len(x) * len(z)
    if threaded and not kernel.has_function and cells >= _CELLS_WORTH_THREADS:
        size = -(-len(x) // max(cores(), cells // _CELLS_A_JOB))
        in_threads(add, (range(top, min(top + size, len(x))) for top in range(0, len(x), size)))
    else:
        add(range(len(x)))
    return sums


def gram_matrix(kernel: Kernel, points: Points, threaded: bool) -> Points:
    height = max(_BLOCK_CELLS // len(points), _least_height(points))
    if len(points) <= height:
        return np.ascontiguousarray(kernel.block(points, points), points.dtype)
    gram = np.empty((len(points),) * 2, points.dtype)
    # In many columns, a value is quicker to copy across the diagonal than to work out.
    is_wide = points.shape[1] > _LEAST_HEIGHT and not isinstance(kernel, Precomputed)
    block = None if is_wide else kernel.against(points)

    def fill(tops: range) -> None:
        for top in tops:
            rows = slice(top, top + height)
            if block is None:
                gram[top:, rows] = strip = kernel.block(points[top:], points[rows])
                gram[rows, top:] = strip.T
            else:
                gram[rows] = block(points[rows])

    tops = range(0, len(points), height)
    parts = (
        cores() if threaded and not kernel.has_function and gram.size >= _CELLS_WORTH_THREADS else 1
    )
    in_threads(fill, (tops[part::parts] for part in range(parts)), parts > 1)
    return gram


def _least_height(points: Points) -> int:
    """BLAS copies the other side for each block, which in many columns only a tall one repays."""
    return max(_LEAST_HEIGHT, min(points.shape[1], _BLOCK_WIDTH // 2))


def own_threads(cells: int) -> AbstractContextManager[None]:
    """Keep BLAS to one thread for a large job, since its idle threads would spin beside ours."""
    return one_blas_thread if cells >= _CELLS_WORTH_THREADS else nullcontext()
