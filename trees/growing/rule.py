"""Everything in which the growing of ID3, C4.5 and CART differs."""

from typing import NamedTuple

ENTROPY, GINI, SQUARED_ERROR = 0, 1, 2
TOLERANCE = 1e-12  # on gains, which are all of order 1
RELEASE_8_TOLERANCE = 1e-6


class SplitRule(NamedTuple):
    """How tests are formed, allowed and chosen. Sizes are sums of row weights.

    A node is divided if it weighs `least_node` and its minority outweighs `crumb`. A test is
    allowed if each branch weighs `least_branch`; release 8 asks that of two branches only. Each
    side of a cut also needs `least_rows`, whatever they weigh.
    Unless `thorough`, a column may be dropped as soon as it is seen to lose.
    """

    impurity: int
    subsets: bool
    by_ratio: bool
    release_8: bool
    least_node: float
    least_branch: float
    least_rows: int
    crumb: float
    least_gain: float
    most_depth: int
    tolerance: float
    thorough: bool = False
