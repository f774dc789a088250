"""Hypotheses that give whole regions a label, and the least reasons why there are none."""

from collections.abc import Iterator, Sequence

from conceptlab.concepts.languages.cells.concept import Concept
from conceptlab.concepts.languages.cells.rows import Example, Rows
from conceptlab.concepts.languages.cells.scales import ends
from conceptlab.concepts.languages.cells.universe import Point, corner
from conceptlab.concepts.languages.engines.engine import Engine
from conceptlab.core.budget import Deadline

Claim = tuple[Concept, bool]  # every point of a region has this label


def obeying(
    engine: Engine, rows: Rows, claims: Sequence[Claim], deadline: Deadline
) -> tuple[object | None, list[Example]]:
    """A consistent hypothesis that obeys the claims, or None; and the points that decided it.

    Each candidate's counterexamples become demands on the next, so no region is ever listed.
    """
    find, demands = engine.finder(rows, 0, deadline), list[Example]()
    while (h := find(demands)) is not None:
        deadline.check()
        if engine.is_unbiased and claims:
            return _least_set(h, rows, claims, deadline), []
        wrong = [(x, claim[1]) for claim in claims for x in _against(engine, h, claim, deadline)]
        if not wrong:
            break
        demands += dict.fromkeys(wrong)
    return h, demands


def _against(engine: Engine, h: object, claim: Claim, deadline: Deadline) -> Iterator[Point]:
    region, label = claim
    if isinstance(h, Concept):
        if box := next(region.minus(h if label else ~h, deadline), None):
            yield from (corner(box), tuple(ends(mask)[1] for mask in box))
    elif wrong := region.extension & (~engine.extension(h) if label else engine.extension(h)):
        yield engine.universe.point(ends(wrong)[0])


def _least_set(
    positives: Concept, rows: Rows, claims: Sequence[Claim], deadline: Deadline
) -> Concept | None:
    """With no bias, cover what must be covered; if that fails, so does everything."""
    claimed = (box for region, label in claims if label for box in region.boxes)
    h = Concept(rows.universe, (*claimed, *positives.boxes))
    is_clear = all(label or region.beyond(~h, deadline) is None for region, label in claims)
    return h if is_clear and (h.covered(rows.codes) == rows.labels).all() else None
