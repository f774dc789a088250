"""Sets of small numbers held as the bits of a Python int."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import accumulate
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MANY_BITS = 64


def bits_of(mask: int) -> Iterator[int]:
    """The positions of the set bits, lowest first.

    >>> list(bits_of(0b1010))
    [1, 3]
    """
    if mask.bit_count() > _MANY_BITS:  # each turn of the loop below copies the whole mask
        yield from np.flatnonzero(flags_of(mask, mask.bit_length())).tolist()
        return
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def mask_with(positions: Iterable[int | None]) -> int:
    """The mask of some different positions; None stands for no position."""
    return sum(1 << position for position in positions if position is not None)


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def irredundant(masks: Sequence[int]) -> list[int]:
    """The places that are left after dropping each mask, from the last, that the others cover.

    >>> irredundant([0b011, 0b110, 0b010])
    [0, 1]
    """
    kept: list[int] = []
    earlier, later = [*accumulate(masks, or_, initial=0)], 0
    for place in reversed(range(len(masks))):
        if masks[place] & ~(earlier[place] | later):
            kept.append(place)
            later |= masks[place]
    return kept[::-1]


def bit_matrix(masks: Sequence[int], width: int) -> NDArray[np.uint8]:
    """A row of zeros and ones for each mask."""
    length = 8 if width <= 64 else (width + 7) // 8
    if width <= 64:
        packed = np.array(masks, "<u8").view(np.uint8)
    else:
        packed = np.frombuffer(b"".join(m.to_bytes(length, "little") for m in masks), np.uint8)
    return np.unpackbits(packed.reshape(-1, length), axis=1, count=width, bitorder="little")


def packed(masks: Sequence[int], positions: Sequence[int]) -> NDArray[np.int64]:
    """Each mask's bits at these positions, at most 63, in this order.

    >>> packed([0b1001, 0b1100], [0, 2, 3]).tolist()
    [5, 6]
    """
    chosen, width = np.zeros((len(masks), 64), np.uint8), max(positions, default=0) + 1
    chosen[:, : len(positions)] = bit_matrix(masks, width)[:, positions]
    return np.packbits(chosen.ravel(), bitorder="little").view("<i8")


def transposed(masks: Sequence[int], width: int) -> list[int]:
    """For each bit position, the set of masks that have it."""
    return masks_of(bit_matrix(masks, width).T)


def masks_of(flags: NDArray[Any]) -> list[int]:
    """`mask_of` each row."""
    rows = np.packbits(flags, axis=1, bitorder="little")
    if rows.shape[1] > 8:
        return [int.from_bytes(row.tobytes(), "little") for row in rows]
    words = np.zeros((len(rows), 8), np.uint8)
    words[:, : rows.shape[1]] = rows
    return list(words.view("<u8").ravel().tolist())


def mask_of(flags: NDArray[np.bool_]) -> int:
    """The mask whose bit i is flags[i]."""
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def flags_of(mask: int, width: int) -> NDArray[np.bool_]:
    packed = np.frombuffer(mask.to_bytes((width + 7) // 8, "little"), np.uint8)
    return np.unpackbits(packed, count=width, bitorder="little").view(np.bool_)
