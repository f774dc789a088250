"""Candidate elimination in any language (Mitchell, table 2.5).

S and G are mirror images, so one routine serves both: `rising` is true for S, which positives
move up. A row is the list of its fillings, and any one of them may be fitted.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from conceptlab.concepts.languages.protocol import Language
from conceptlab.core.budget import Deadline

Row = tuple[Sequence[Any], bool]
Boundary = list[Any]


def eliminate(
    language: Language, rows: Iterable[Row], deadline: Deadline
) -> Iterator[tuple[Boundary, Boundary]]:
    """S and G at the start and after each row."""
    S, G = list(language.most_specific()), list(language.most_general())
    yield S, G

    def is_below_g(s: Any) -> bool:
        return any(language.is_more_general(g, s) for g in G)

    def is_above_s(g: Any) -> bool:
        return any(language.is_more_general(g, s) for s in S)

    for row in rows:
        if row[1]:
            G = [g for g in G if _fits(language, g, row)]
            S = _moved(language, S, row, is_below_g, deadline)
        else:
            S = [s for s in S if _fits(language, s, row)]
            G = _moved(language, G, row, is_above_s, deadline)
        yield S, G


def one_boundary(
    language: Language,
    rows: Iterable[Row],
    rising: bool,
    is_viable: Callable[[Any], bool],
    deadline: Deadline,
) -> Boundary:
    """S or G alone. In the other's place, `is_viable` consults the rows that would move it."""
    start = language.most_specific() if rising else language.most_general()
    boundary = list(filter(is_viable, start))
    for row in rows:
        boundary = _moved(language, boundary, row, is_viable, deadline)
    return boundary


def _fits(language: Language, h: Any, row: Row) -> bool:
    return any(bool(language.covers(h, x)) == row[1] for x in row[0])


def _moved(
    language: Language,
    boundary: Boundary,
    row: Row,
    is_viable: Callable[[Any], bool],
    deadline: Deadline,
) -> Boundary:
    """Replace each member that the row refutes by its least moves, and drop any that are spare."""
    fillings, rising = row
    move = language.generalise if rising else language.specialise
    kept, moves = [], {}
    for h in boundary:
        deadline.check()
        if _fits(language, h, row):
            kept.append(h)
            continue
        for new in (new for x in fillings for new in move(h, x)):
            deadline.check()
            if new not in moves:
                moves[new] = is_viable(new)
    viable = (h for h, is_kept in moves.items() if is_kept)
    return extremes(viable, language.is_more_general, rising, deadline, kept)


def extremes(
    candidates: Iterable[Any],
    includes: Callable[[Any, Any], bool],
    rising: bool,
    deadline: Deadline,
    settled: Sequence[Any] = (),
) -> Boundary:
    """The most specific, or the most general. No candidate can displace one that is settled."""

    def is_spare_beside(h: Any, other: Any) -> bool:
        return includes(h, other) if rising else includes(other, h)

    found: Boundary = []
    for h in candidates:
        deadline.check()
        if not any(map(partial(is_spare_beside, h), (*settled, *found))):
            found = [other for other in found if not is_spare_beside(other, h)] + [h]
    return [*settled, *found]
