"""The answer and working of a version space in any language, as blocks and as JSON."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from conceptlab.concepts.data import Data, examples_data, hypotheses_data
from conceptlab.concepts.languages.boundary import Boundary
from conceptlab.concepts.languages.power_set import Subsets
from conceptlab.concepts.languages.solutions import Solutions
from conceptlab.concepts.languages.steps import Step
from conceptlab.concepts.wording import (
    LISTED_MEMBERS,
    hypotheses,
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
    errors = f", with at most {counted(space.tolerate, 'error')}" * bool(space.tolerate)
    return (
        f"Version space of {space.problem.examples.concept} in {space.problem.choice.name}{errors}"
    )


def size_text(space: Solutions) -> str:
    """A bare count, or what is known of it."""
    size, census = space.size_bounds, space.census
    if size is None or (isinstance(census, Subsets) and size.low > _LARGEST_SPELT):
        return census.size_words
    return "at least " * (size.exact is None) + count_text(size.low)


def size_phrase(space: Solutions) -> str:
    text = size_text(space)
    return f"{text} {'hypothesis' if text in ('1', 'at least 1') else 'hypotheses'}"


def ranked(space: Solutions, limit: int) -> list[tuple[int, Any]]:
    """Members with their errors; the best of all if they are few, or else of the first."""
    is_few = (space.exact_size or _MOST_RANKED) < _MOST_RANKED and len(space.rows) < _MOST_RANKED
    members = space.first(_MOST_RANKED if is_few else limit)
    scored = [(space.errors(h), h) for h in members]
    return sorted(scored, key=lambda pair: (pair[0], space.engine.rank(pair[1])))[:limit]


def _member_rows(name: str, members: Sequence[Any], limit: int, is_all: bool) -> list[list[str]]:
    shown = members[:limit]
    lines = [line for h in shown for _, line in written_rows("", h)]
    if not is_all and not members:
        lines.append("(not found within the budget)")
    elif not is_all or len(members) > limit:
        lines.append(
            f"... the first {len(shown):,} of {'at least ' * (not is_all)}{len(members):,}"
        )
    return [["" if n else name, line] for n, line in enumerate(lines or ["(none)"])]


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
        yield Paragraph(
            f"Empty: every hypothesis makes more than {counted(space.tolerate, 'error')}."
        )
        return
    yield Paragraph(f"Empty from row {conflict.emptied_at} on: no hypothesis fits the examples.")
    yield Paragraph(f"Rows {listed(conflict.rows, 50)} conflict; without any one, the others fit.")
    yield rows_grid(space.problem.examples, conflict.rows[:50])


def _member_blocks(space: Solutions, limit: int) -> Iterator[Block]:
    rows = []
    for name, boundary in _boundaries(space).items():
        rows += _member_rows(name, boundary.members, limit, boundary.is_complete)
    if space.tolerate:
        best = space.best
        rows += written_rows("Best" if best.is_proved else "Best found", best.hypothesis)
        rows.append(
            ["Errors", f"{best.errors:,}" + f", in rows {listed(best.rows, 20)}" * bool(best.rows)]
        )
    elif not all(boundary.members for boundary in _boundaries(space).values()):
        rows += written_rows("A member", space.witness)
    is_open = (
        space.size_bounds is not None and space.exact_size is None and space.size_bounds.low < 2
    )
    state = "" if is_open else "; converged" if space.converged else "; not converged"
    yield Grid([*rows, ["Size", size_phrase(space) + state]])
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
        yield from (Heading("Start"), _step_grid(steps[0]))
        for before, step in pairwise(steps):
            label = examples.label(step.row - 1)
            yield Heading(row_title(step.row, examples.instance(step.row - 1), label))
            changes = list(_changes(space, before, step))
            yield Bullets(changes or ["Every member of S and G already fits this row."])
            yield _step_grid(step)
    if is_cut_short(space, steps):
        yield from stopping_notice(steps[-1].row, len(examples))


def is_cut_short(space: Solutions, steps: Sequence[Step]) -> bool:
    return len(steps) <= len(space.rows) and not (steps and steps[-1].size == 0)


def _step_grid(step: Step) -> Grid:
    rows = _member_rows(f"S{step.row}", step.specific or (), LISTED_MEMBERS, True)
    rows += _member_rows(f"G{step.row}", step.general or (), LISTED_MEMBERS, True)
    return Grid(rows if step.size is None else [*rows, ["Left", hypotheses(step.size)]])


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


def space_data(space: Solutions, limit: int) -> Data:
    data = examples_data(space.problem.examples)
    data["domains"] = {s.name: list(s.values) or None for s in space.universe.scales}
    data |= {"language": space.problem.choice.name, "tolerate": space.tolerate}
    for key, name in (("specific", "S"), ("general", "G")):
        data |= _boundary_data(key, _boundaries(space).get(name), limit)
    size, conflict = space.size_bounds, space.conflict
    data |= {"size": space.exact_size, "size_text": size_text(space), "converged": space.converged}
    if size is not None and size.exact is None:
        data["size_bounds"] = [size.low, size.high if size.high < 10**1000 else None]
    data |= {
        "consistent": None if space.is_empty is None else not space.is_empty,
        "witness": None if space.witness is None else str(space.witness),
        "complete": is_settled(space),
        "emptied_at": conflict and conflict.emptied_at,
        "conflict": conflict and list(conflict.rows),
    }
    if space.repair is not None:
        return data | space.repair.data()
    if space.tolerate and space.witness is not None:
        errors, members = zip(*ranked(space, max(1, limit)), strict=True)
        data |= {"best": space.best.data(), "members": hypotheses_data(members[:limit])}
        data["member_errors"] = list(errors[:limit])
    return data


def _boundary_data(key: str, boundary: Boundary | None, limit: int) -> Data:
    if boundary is None:
        return {key: None, f"{key}_count": None}
    members = boundary.first(limit)
    count = len(boundary) if boundary.is_complete else None
    return {
        key: hypotheses_data(members),
        f"{key}_text": list(map(str, members)),
        f"{key}_count": count,
        f"{key}_truncated": len(members) != count,
    }


def step_data(step: Step, limit: int) -> Data:
    sides = {"specific": step.specific, "general": step.general}
    return {"row": step.row, "size": step.size} | {
        key: None if side is None else hypotheses_data(side[:limit]) for key, side in sides.items()
    }
