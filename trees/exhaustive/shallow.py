"""The best trees of two levels, all found from one count of every pair of values.

This follows MurTree (Demirović and others, 2022). A tree costs `error_cost` for each error and 1
for each test. An attribute's last value is never counted, since it has what the others leave.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.kernel import inner_kernel, kernel

Ints = NDArray[Any]
Words = NDArray[np.uint64]
_ONES, _PAIRS, _NIBBLES, _BYTES = (
    np.uint64(int(digits * 8, 16)) for digits in ("55", "33", "0f", "01")
)
_1, _2, _4, _56 = (np.uint64(shift) for shift in (1, 2, 4, 56))


@inner_kernel
def _bits(word: np.uint64) -> np.int32:
    """The compiler knows this form, and makes it one instruction."""
    word = word - ((word >> _1) & _ONES)
    word = (word & _PAIRS) + ((word >> _2) & _PAIRS)
    return np.int32((((word + (word >> _4)) & _NIBBLES) * _BYTES) >> _56)


@kernel
def solve_all(
    counted: Words, owners: Ints, class_starts: Ints, sets: Words, error_cost: Any, answers: Ints
) -> None:
    """For each set of rows, write the least cost and the root's attribute, or -1 for a leaf.

    `counted` is words by the counted values, whose attributes are `owners`. Every attribute that
    has a second value has a counted one.
    """
    classes, values = len(class_starts) - 1, len(owners)
    pairs, totals = np.empty((values, classes, values), np.int32), np.empty(classes, np.int32)
    singles, inside = np.empty((classes, values), np.int32), np.empty((classes, values), np.int32)
    rest, sizes = np.empty((classes, values), np.int32), np.empty((2, classes), np.int32)
    room = np.empty((2, values), np.int32)
    for number in range(len(sets)):
        _count(counted, class_starts, sets[number], pairs, singles, totals)
        least, root = error_cost * _errors(totals), -1
        cost = 1
        for value in range(values if least else 0):
            if value == 0 or owners[value] != owners[value - 1]:
                cost = 1
                _copy(singles, totals, rest, sizes[1])
            for label in range(classes):
                sizes[0, label] = singles[label, value]
                sizes[1, label] -= singles[label, value]
                for other in range(values):
                    rest[label, other] -= pairs[value, label, other]
            cost += _one_level(pairs[value], sizes[0], owners, error_cost, inside, room)
            if (value + 1 == values or owners[value] != owners[value + 1]) and cost < least:
                cost += _one_level(rest, sizes[1], owners, error_cost, inside, room)
                if cost < least:
                    least, root = cost, owners[value]
        answers[number, 0], answers[number, 1] = least, root


@inner_kernel
def _count(
    counted: Words, class_starts: Ints, rows: Words, pairs: Ints, singles: Ints, totals: Ints
) -> None:
    values = counted.shape[1]
    for label in range(len(totals)):
        totals[label] = 0
        for word in range(class_starts[label], class_starts[label + 1]):
            totals[label] += _bits(rows[word])
        for value in range(values):
            both = pairs[value, label]
            for other in range(values):
                both[other] = 0
            for word in range(class_starts[label], class_starts[label + 1]):
                own, others = rows[word] & counted[word, value], counted[word]
                if own:
                    for other in range(values):
                        both[other] += _bits(own & others[other])
            singles[label, value] = both[value]


@inner_kernel
def _copy(counts: Ints, totals: Ints, other_counts: Ints, other_totals: Ints) -> None:
    for label in range(len(totals)):
        other_totals[label] = totals[label]
        for value in range(counts.shape[1]):
            other_counts[label, value] = counts[label, value]


@inner_kernel
def _errors(totals: Ints) -> int:
    whole = most = 0
    for total in totals:
        whole, most = whole + total, max(most, total)
    return int(whole - most)


@inner_kernel
def _one_level(
    counts: Ints, totals: Ints, owners: Ints, error_cost: Any, left: Ints, room: Ints
) -> int:
    """The least cost of a leaf or one test, given classes by counted values."""
    errors, values = _errors(totals), len(owners)
    if errors == 0:
        return 0
    right, right_in_rest, whole = room[0], room[1], 0
    is_binary = owners[values - 1] - owners[0] == values - 1
    for label in range(len(totals)):
        own, remaining, total = counts[label], left[label], totals[label]
        whole += total
        if is_binary:
            for value in range(values):
                remaining[value] = total - own[value]
        else:
            for value in range(values):
                total = total if value and owners[value] == owners[value - 1] else totals[label]
                remaining[value] = total = total - own[value]
        for value in range(values):
            right[value] = max(right[value] if label else 0, own[value])
            right_in_rest[value] = max(right_in_rest[value] if label else 0, remaining[value])
    # Stopping short of an attribute's last counted value merges branches, which never helps.
    most = so_far = 0
    for value in range(values):
        is_later = not is_binary and value > 0 and owners[value] == owners[value - 1]
        so_far = (so_far if is_later else 0) + right[value]
        most = max(most, so_far + right_in_rest[value])
    return int(min(error_cost * errors, error_cost * (whole - most) + 1))
