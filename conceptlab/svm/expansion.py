"""Sums of kernel values times coefficients, in blocks that stay in the processor's cache."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from conceptlab.core.table import Floats
from conceptlab.core.threads import cores, in_threads
from conceptlab.svm.kernels import Function, Kernel, Linear, Points

_BLOCK_CELLS, _BLOCK_WIDTH = 2**16, 512
_CELLS_WORTH_THREADS = 500_000
_CELLS_A_JOB = 2**24  # Ctrl-C waits for a job


def expansion(
    kernel: Kernel, x: Points, z: Points, coefficients: Floats, threaded: bool = True
) -> Floats:
    """K(x, z) @ coefficients, for lifted points, without ever holding K."""
    if isinstance(kernel, Linear):
        return np.asarray(x @ (z.T @ coefficients))
    sums, coefficients = np.zeros((len(x), *coefficients.shape[1:])), coefficients.astype(x.dtype)
    height = _BLOCK_CELLS // max(1, min(len(z), _BLOCK_WIDTH))

    def add(rows: range) -> None:
        for left in range(0, len(z), _BLOCK_WIDTH):
            others = slice(left, left + _BLOCK_WIDTH)
            block = kernel.against(z[others])
            for top in rows[::height]:
                part = slice(top, min(top + height, rows.stop))
                sums[part] += block(x[part]) @ coefficients[others]

    cells, is_ours = len(x) * len(z), not any(isinstance(k, Function) for k in kernel.parts)
    if threaded and is_ours and cells >= _CELLS_WORTH_THREADS:
        size = -(-len(x) // max(cores(), cells // _CELLS_A_JOB))
        in_threads(add, (range(top, min(top + size, len(x))) for top in range(0, len(x), size)))
    else:
        add(range(len(x)))
    return sums


@contextmanager
def own_threads(cells: int) -> Iterator[None]:
    """Keep BLAS to one thread for a large job, since its idle threads would spin beside ours."""
    if cells < _CELLS_WORTH_THREADS:
        yield
        return
    with _controller().limit(limits=1, user_api="blas"):
        yield


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
