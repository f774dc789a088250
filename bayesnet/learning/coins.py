"""The three-coin model (Li Hang, example 9.1), which is a network of two variables."""

from collections.abc import Sequence
from typing import Any

from bayesnet.entries import exact_entry
from bayesnet.learning.fit import Fit
from bayesnet.learning.learners import em
from bayesnet.network import Network
from bayesnet.node import Node
from conceptlab.core.errors import OptionError


def three_coins(tosses: Sequence[int], start: Sequence[Any], **options: Any) -> Fit:
    """Coin A lands heads with probability pi, and picks B, whose is p, or else C, whose is q.

    Only the second toss is seen, as 1 or 0. EM starts from (pi, p, q), and runs in fractions.

    >>> fit = three_coins([1, 1, 0, 1, 0, 0, 1, 0, 1, 1], (0.4, 0.6, 0.7))
    >>> print(fit.network["Coin"].table[0], *fit.network["Toss"].table[:, 0])
    76/187 51/95 119/185
    """
    try:
        pi, p, q = map(exact_entry, start)
    except (TypeError, ValueError, ArithmeticError):
        raise OptionError(f"start takes three probabilities, (pi, p, q), not {start!r}.") from None
    nodes = (
        Node("Coin", ["B", "C"], [pi, 1 - pi]),
        Node("Toss", [1, 0], [[p, 1 - p], [q, 1 - q]], ["Coin"]),
    )
    usual = {"hidden": "Coin", "exact": not options.get("restarts")}
    return em(Network(nodes, "three coins"), {"Toss": tosses}, **usual | options)
