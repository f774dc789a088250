"""Every set of a few literals at once, one bit for each, 64 to a word."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.bits import bits_of, packed

MAX_LITERALS = 28
Bitmap = NDArray[np.uint64]

_IN_WORD = 6
# For each of the first six literals, the places within a word whose sets lack it.
_LACKING = [
    np.uint64(sum(1 << place for place in range(64) if not place >> literal & 1))
    for literal in range(_IN_WORD)
]
_SUBSETS = np.array([sum(1 << n for n in range(64) if n | top == top) for top in range(64)], "u8")


class TruthTable:
    """Bit i of `alive` says whether the i-th subset of the literals hits every clause.

    >>> TruthTable(0b111, [0b011, 0b110]).count()
    5
    """

    def __init__(self, literals: int, clauses: Sequence[int]) -> None:
        self._positions = list(bits_of(literals))
        self._width = max(len(self._positions), _IN_WORD)
        # The largest set that misses a clause is its complement, and its subsets miss it too.
        missing = ~packed(clauses, self._positions) & ((1 << self._width) - 1)
        dead = np.zeros(1 << (self._width - _IN_WORD), np.uint64)
        np.bitwise_or.at(dead, missing >> _IN_WORD, _SUBSETS[missing & 63])
        for without, with_ in _halves(dead):
            without |= with_
        self.alive: Bitmap = np.invert(dead, out=dead)

    def count(self) -> int:
        return int(np.bitwise_count(self.alive).sum()) >> (self._width - len(self._positions))

    @cached_property
    def _minimal(self) -> tuple[Bitmap, NDArray[np.int64]]:
        """The sets that hit every clause with no literal to spare, and their running count."""
        spare = np.zeros_like(self.alive)
        for literal, lacking in enumerate(_LACKING):
            spare |= (self.alive & lacking) << np.uint64(1 << literal)
        for (_, larger), (smaller, _) in zip(_halves(spare), _halves(self.alive), strict=True):
            larger |= smaller
        minimal = self.alive & ~spare
        return minimal, np.bitwise_count(minimal).cumsum(dtype=np.int64)

    def minimal_count(self) -> int:
        return int(self._minimal[1][-1])

    def minimal_at(self, rank: int) -> int:
        minimal, running = self._minimal
        word = int(running.searchsorted(rank, side="right"))
        place = list(bits_of(int(minimal[word])))[rank - int(running[word])]
        return sum(1 << self._positions[n] for n in bits_of(word << _IN_WORD | place))

    def counts_within(self, masks: Sequence[int]) -> list[int]:
        """For each mask, how many of its subsets hit every clause."""
        bits = np.unpackbits(self.alive.astype("<u8").view(np.uint8), bitorder="little")
        sums = bits.astype(np.int32)
        for without, with_ in _halves(sums):
            with_ += without
        return list(sums[packed(masks, self._positions)].tolist())


def _halves(table: NDArray[np.generic]) -> Iterator[tuple[Bitmap, Bitmap]]:
    """For each bit of the index, views of the entries without it and of their partners with it."""
    for bit in range(len(table).bit_length() - 1):
        pairs = table.reshape(-1, 2, 1 << bit)
        # numpy is slow over many short runs, so those are walked with a stride instead.
        for run in range(1 << bit) if bit < 3 else [slice(None)]:
            yield pairs[:, 0, run], pairs[:, 1, run]  # type: ignore[misc, call-overload, unused-ignore]
