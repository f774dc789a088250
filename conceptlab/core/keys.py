"""Telling equal rows of codes by one number each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def row_keys(columns: NDArray[Any]) -> NDArray[np.int64]:
    """Keys that sort as the rows do. As many columns as fit make the digits of one key.

    >>> row_keys(np.array([[1, 0, 1], [-1, 2, -1]])).tolist()
    [3, 2, 3]
    """
    keys, count = np.zeros(columns.shape[1], np.int64), 1
    for codes in columns:
        base = int(codes.max(initial=0)) + 2  # a gap is -1
        if count * base >= 2**62:
            seen, keys = np.unique(keys, return_inverse=True)
            if (count := len(seen)) == len(keys):
                break
        keys *= base
        keys += codes
        count *= base
    return keys
