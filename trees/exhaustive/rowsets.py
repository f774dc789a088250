"""Sets of rows as the bits of an int, for searches that divide a table in every way."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from conceptlab.core.errors import LimitError
from conceptlab.core.table import Floats
from conceptlab.learning.training import Training

MOST_ATTRIBUTES, MOST_VALUES, WORD = 400, 2000, 64
_SAMPLED_WORDS = 8
_BLOCK = 64  # values, whose rows take three bytes each until they are packed


class RowSets:
    """Each class's rows have whole words to themselves, from `class_starts`.

    `words` is values by words, with each attribute's values from `value_starts`.
    """

    def __init__(self, rows: Training) -> None:
        columns, labels = [c.categorical() for c in rows.columns], rows.targets.astype(np.intp)
        arities = np.array([len(column.values) for column in columns])
        if len(arities) > MOST_ATTRIBUTES or arities.sum() > MOST_VALUES:
            raise LimitError(
                f"A search over all trees takes {MOST_ATTRIBUTES} attributes with {MOST_VALUES:,} "
                "values in all. Leave some columns out with --ignore."
            )
        sizes = np.bincount(labels, minlength=rows.classes)
        self.class_starts = np.append(0, (-(-sizes // WORD)).cumsum())
        self._first_words = self.class_starts[:-1][sizes > 0]
        self.value_starts = np.append(0, arities.cumsum())
        order = labels.argsort(kind="stable")
        padding = (self.class_starts[:-1] * WORD - (sizes.cumsum() - sizes)).repeat(sizes)
        self._row_at = np.full(self.class_starts[-1] * WORD, -1)
        self._row_at[np.arange(len(order)) + padding] = order
        codes = np.array([column.codes for column in columns], np.int16).take(self._row_at, axis=1)
        codes[:, self._row_at < 0] = -1
        owners = np.arange(len(arities)).repeat(arities)
        values = (np.arange(len(owners)) - self.value_starts[owners]).astype(np.int16)[:, None]
        self.words = np.empty((len(owners), self.class_starts[-1]), "<u8")
        for block in (slice(first, first + _BLOCK) for first in range(0, len(owners), _BLOCK)):
            has_value = codes[owners[block]] == values[block]
            self.words[block] = np.packbits(has_value, axis=1, bitorder="little").view("<u8")
        masks = [int.from_bytes(row.tobytes(), "little") for row in self.words]
        self.values = [masks[a:b] for a, b in pairwise(self.value_starts.tolist())]
        starts = (self.class_starts[:-1] * WORD).tolist()
        self.classes = [
            ((1 << n) - 1) << start for n, start in zip(sizes.tolist(), starts, strict=True)
        ]

    @cached_property
    def everything(self) -> int:
        return sum(self.classes)

    @cached_property
    def sample(self) -> int:
        """The rows in a few words of each class, evenly spread."""
        words = np.zeros(self.words.shape[1], "<u8")
        for first, last in pairwise(self.class_starts.tolist()):
            words[first : last : 1 + (last - first) // _SAMPLED_WORDS] = 2**WORD - 1
        return self.everything & int.from_bytes(words.tobytes(), "little")

    def counts(self, rows: int) -> list[int]:
        return [(rows & members).bit_count() for members in self.classes]

    def stats(self, rows: int) -> Floats:
        return np.array(self.counts(rows), np.float64)

    def errors(self, rows: int) -> int:
        """As a leaf."""
        counts = self.counts(rows)
        return sum(counts) - max(counts)

    def parts(self, rows: int, attribute: int) -> list[int]:
        """The rows with each value that some have."""
        return [part for mask in self.values[attribute] if (part := rows & mask)]

    def best_attribute(self, rows: int) -> tuple[int, int]:
        """The first attribute whose branches, as leaves, get the most rows right; and how many."""
        ones = np.bitwise_count(self.words & self.as_words([rows]))
        by_class = np.add.reduceat(ones, self._first_words, axis=1, dtype=np.int64)
        right = np.add.reduceat(by_class.max(axis=1), self.value_starts[:-1])
        return int(right.argmax()), int(right.max())

    def as_words(self, sets: Sequence[int]) -> np.ndarray:
        length = self.words.shape[1] * 8
        packed = bytearray().join(rows.to_bytes(length, "little") for rows in sets)
        return np.frombuffer(packed, "<u8").reshape(len(sets), -1)
