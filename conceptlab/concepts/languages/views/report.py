"""The answer and working of a version space in any language, as blocks and as JSON."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from conceptlab.concepts.data import Data, hypotheses_data
from conceptlab.concepts.languages.answers.boundary import Boundary
from conceptlab.concepts.languages.answers.solutions import Solutions
from conceptlab.concepts.languages.answers.steps import Step
from conceptlab.concepts.languages.search.census import Uncounted
from conceptlab.concepts.wording import (
    LISTED_MEMBERS,
    at_least,
    row_title,
    rows_grid,
    stopping_notice,
    written,
    written_rows,
)
from conceptlab.core.phrases import counted, listed
from conceptlab.show.document import Block, Bullets, Grid, Heading, Paragraph, count_text

_MOST_RANKED, _LARGEST_SPELT = 5000, 10**9


def title(space: Solutions) -> str:
    text = f"Version space of {space.problem.examples.concept} in {space.problem.choice.name}"
    return f"{text}, with at most {counted(space.tolerate, 'error')}" if space.tolerate else text


def size_text(space: Solutions) -> str:
    """A bare count, or what is known of it."""
    size, census = space.size_bounds, space.census
    if size is None or (census.is_power and size.low > _LARGEST_SPELT):
        return census.size_words
    return at_least(size.low) if size.exact is None else count_text(size.low)


def size_phrase(space: Solutions) -> str:
    text = size_text(space)
    return f"{text} {'hypothesis' if text in ('1', 'at least 1') else 'hypotheses'}"


def ranked(space: Solutions, limit: int) -> list[tuple[int, Any]]:
    """Members with their errors; the best of all if they are few, or else of the first."""
    is_few = (space.exact_size or _MOST_RANKED) < _MOST_RANKED and len(space.rows) < _MOST_RANKED
    members = space.first(_MOST_RANKED if is_few else limit)
    scored = [(space.errors(h), h) for h in members]
    return sorted(scored, key=lambda pair: (pair[0], space.engine.rank(pair[1])))[:limit]


def _boundaries(space: Solutions) -> dict[str, Boundary]:
    return {} if space.tolerate else {"S": space.specific, "G": space.general}


def is_settled(space: Solutions) -> bool:
    if space.witness is None:
        return space.is_empty is not None
    is_counted = space.size_bounds is None or space.exact_size is not None
    is_bounded = all(boundary.is_complete for boundary in _boundaries(space).values())
    return is_counted and is_bounded and (not space.tolerate or space.best.is_proved)


def answer_blocks(space: Solutions, limit: int) -> Iterator[Block]:
    yield Heading(title(space))
    if space.repair is not None:
        yield from _empty_blocks(space)
        yield from space.repair.blocks()
    elif space.witness is None:
        yield Paragraph("No hypothesis was found to fit, but none was ruled out.")
    else:
        yield from _member_blocks(space, limit)
    if not is_settled(space):
        yield Paragraph(
            f"Incomplete: a search needs over {space.budget:g} s, or too much memory. What is "
            "shown is certain. A larger --budget may finish it."
        )


def _empty_blocks(space: Solutions) -> Iterator[Block]:
    if (conflict := space.conflict) is None:
        within = f"with at most {counted(space.tolerate, 'error')}" if space.tolerate else "exactly"
        yield Paragraph(f"Empty: no hypothesis fits the examples {within}.")
        return
    yield Paragraph(f"Empty from row {conflict.emptied_at} on: no hypothesis fits the examples.")
    yield Paragraph(f"Rows {listed(conflict.rows, 50)} conflict; without any one, the others fit.")
    yield rows_grid(space.problem.examples, conflict.rows[:50])


def _member_blocks(space: Solutions, limit: int) -> Iterator[Block]:
    rows = []
    for name, boundary in _boundaries(space).items():
        rows += boundary.listing(limit).rows(name)
    if space.tolerate:
        best = space.best
        where = f", in rows {listed(best.rows, 20)}" if best.rows else ""
        rows += [*written_rows(best.title, best.hypothesis), ["Errors", f"{best.errors:,}{where}"]]
    elif not all(boundary.members for boundary in _boundaries(space).values()):
        rows += written_rows("A member", space.witness)
    is_open = (
        space.size_bounds is not None and space.exact_size is None and space.size_bounds.low < 2
    )
    state = "" if is_open else "; converged" if space.converged else "; not converged"
    yield Grid([*rows, ["Size", size_phrase(space) + state]])
    if isinstance(space.census, Uncounted):
        yield Paragraph("To count them, give each column of numbers its values with domains=.")
    if space.tolerate and space.size_bounds and not space.converged and limit:
        members = ranked(space, limit)
        yield Heading("Members" if len(members) == space.exact_size else "Some members")
        yield Grid([[str(errors), written(h)] for errors, h in members], ["errors", "hypothesis"])


def working_blocks(space: Solutions, steps: Sequence[Step]) -> Iterator[Block]:
    examples = space.problem.examples
    if not steps:
        yield Heading("The working would not fit in the budget.")
        return
    if space.tolerate:
        yield Heading(f"Hypotheses with at most {counted(space.tolerate, 'error')} so far")
        left = [
            [str(s.row or "start"), "-" if s.size is None else count_text(s.size)] for s in steps
        ]
        yield Grid(left, ["after row", "left"])
    else:
        yield from (Heading("Start"), steps[0].grid())
        for before, step in pairwise(steps):
            yield Heading(row_title(step.row, step.instance, step.positive))
            changes = list(_changes(space, before, step))
            yield Bullets(changes or ["Every member of S and G already fits this row."])
            yield step.grid()
    if is_cut_short(space, steps):
        yield from stopping_notice(steps[-1].row, len(examples))


def is_cut_short(space: Solutions, steps: Sequence[Step]) -> bool:
    return len(steps) <= len(space.rows) and not (steps and steps[-1].size == 0)


def _changes(space: Solutions, before: Step, after: Step) -> Iterator[str]:
    row = space.rows.take(space.rows.numbers == after.row)
    positive = bool(row.labels[0])
    fault = "does not cover this positive" if positive else "covers this negative"
    moves = {
        "S": "generalise it as little as G allows" if positive else "remove it",
        "G": "remove it" if positive else "specialise it as little as S allows",
    }
    for name, old in (("S", before.specific), ("G", before.general)):
        refuted = [h for h in old or () if not space.engine.fits(h, row, 0)]
        for h in refuted[:LISTED_MEMBERS]:
            yield f"{name}: [{written(h)}] {fault}, so {moves[name]}."
        if len(refuted) > LISTED_MEMBERS:
            yield f"{name}: and likewise {len(refuted) - LISTED_MEMBERS:,} more."


def members_data(space: Solutions, limit: int) -> Data:
    """What only these languages have to say."""
    domains = {s.name: list(s.values) or None for s in space.universe.scales}
    data: Data = {"domains": domains, "size_text": size_text(space)}
    if space.tolerate and space.witness is not None:
        members = ranked(space, limit)
        data["best"] = space.best.data()
        data["members"] = hypotheses_data(h for _, h in members)
        data["member_errors"] = [errors for errors, _ in members]
    return data


def step_data(step: Step, limit: int) -> Data:
    sides = {"specific": step.specific, "general": step.general}
    return {"row": step.row, "size": step.size} | {
        key: None if side is None else hypotheses_data(side[:limit]) for key, side in sides.items()
    }
