"""Lengths of messages, in bits, for the minimum description length principle (Mitchell, 6.6)."""

import math
from typing import NamedTuple

_BITS_PER_NAT = 1 / math.log(2)


class Bits(NamedTuple):
    """L(h), and L(D | h) for a receiver who has the rows' attributes but not their labels."""

    hypothesis: float
    data: float

    @property
    def total(self) -> float:
        return self.hypothesis + self.data


def choice_bits(items: float, chosen: float) -> float:
    """To say which of the items are the chosen ones."""
    ways = math.lgamma(items + 1) - math.lgamma(chosen + 1) - math.lgamma(items - chosen + 1)
    return ways * _BITS_PER_NAT


def exception_bits(rows: float, errors: float, classes: int) -> float:
    """Say how many rows are wrong, then which, then each one's class (Quinlan and Rivest, 1989).

    >>> round(2 ** exception_bits(4, 2, classes=2))  # 5 counts, and 6 pairs
    30
    """
    return math.log2(rows + 1) + choice_bits(rows, errors) + errors * math.log2(max(1, classes - 1))
