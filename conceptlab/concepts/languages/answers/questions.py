"""The instance that is most worth asking about, in any language."""

from itertools import combinations, islice, product

import numpy as np

from conceptlab.concepts.asking import Query
from conceptlab.concepts.languages.answers.solutions import Solutions
from conceptlab.concepts.languages.cells.concept import INSTANCES, Concept
from conceptlab.concepts.languages.cells.universe import MOST_LISTED, Point, corner
from conceptlab.concepts.languages.search.census import gathered
from conceptlab.concepts.voting import Verdict, Vote
from conceptlab.core.budget import Deadline
from conceptlab.core.errors import BudgetError

_COMPARED = 12


def query_of(space: Solutions) -> Query | None:
    """The instance that splits the members most evenly, or None if none splits them.

    Where they cannot be counted on every instance, it is one that splits them somehow.
    """
    if not space or space.converged:
        return None
    if space.problem.choice.own is not None:
        space.universe.require(MOST_LISTED, "Asking in a language of your own")
    is_whole = space.universe.is_small and space.exact_size is not None
    points = space.universe.codes if is_whole else np.array(_disputed(space)).T
    split = [(n, vote) for n, vote in enumerate(space.votes(points)) if vote.verdict == "split"]
    if not split:
        if is_whole:
            return None
        raise BudgetError("No instance was found to split the hypotheses within the budget.")
    place, vote = min(split, key=lambda pair: _lead(pair[1]))
    is_best = space.size_bounds is None or (isinstance(vote, Vote) and is_whole) or _lead(vote) < 2
    return Query(space.universe.instance(tuple(points[:, place].tolist())), vote, is_best)


def _disputed(space: Solutions) -> list[Point]:
    """Points on which some two members differ, and some that no row shows."""
    members = space.first(_COMPARED)
    if not space.tolerate:
        members = [*space.general.first(_COMPARED), *space.specific.first(1), *members]
    concepts = [h for h in members if isinstance(h, Concept) and h.form != INSTANCES]
    seen = {point for point, _ in space.rows}
    deadline = Deadline(space.budget)
    pairs = (p for a, b in combinations(concepts, 2) for p in ((a, b), (b, a)))
    points, _ = gathered(a.beyond(b, deadline) for a, b in islice(pairs, 4 * _COMPARED))
    unseen = (x for x in product(*map(range, space.universe.sizes)) if x not in seen)
    return [*filter(None, points), *islice(unseen, _COMPARED), corner(space.universe.whole)]


def _lead(vote: Vote | Verdict) -> float:
    return abs(vote.positive - vote.negative) if isinstance(vote, Vote) else float("inf")
