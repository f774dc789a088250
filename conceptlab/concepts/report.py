"""A version space's answer and working, as blocks of a document."""

from collections.abc import Iterable, Iterator, Sequence

from conceptlab.concepts.asking import Query
from conceptlab.concepts.conflict import Conflict
from conceptlab.concepts.elimination import EXPLAINED_MEMBERS, Change, Reason, Step
from conceptlab.concepts.hypothesis import Hypothesis
from conceptlab.concepts.members import Consistent
from conceptlab.concepts.training import Examples
from conceptlab.concepts.voting import Verdict, Vote
from conceptlab.concepts.wording import (
    LISTED_MEMBERS,
    WIDE,
    constraints_of,
    hypotheses,
    instance_text,
    legend,
    row_title,
    rows_grid,
    stopping_notice,
    written,
)
from conceptlab.core.phrases import listed
from conceptlab.core.spelling import spell
from conceptlab.core.table import Table
from conceptlab.show.document import Block, Bullets, Grid, Heading, Paragraph, count_text


def answer_blocks(space: Consistent, conflict: Conflict | None, limit: int) -> Iterator[Block]:
    examples = space.constraints.examples
    yield Heading(f"Version space of {examples.concept}")
    if conflict is not None:
        yield from _conflict_blocks(examples, conflict)
        return
    size = f"{count_text(space.size_bounds)} of {hypotheses(examples.attributes.hypothesis_count)}"
    state = "converged" if space.converged else "not converged"
    yield Grid([*legend(examples), *_boundaries(space, limit), ["Size", f"{size}; {state}"]])
    if None in (space.size_bounds.exact, space.general.size_bounds.exact):
        yield Paragraph(
            f"Incomplete: counting stopped at the budget of {space.budget:g} s. S, the members "
            "shown and the bounds are certain. Allow more time with --budget."
        )


def _boundaries(space: Consistent, limit: int, suffix: str = "") -> list[list[str]]:
    return [
        row
        for boundary in (space.specific, space.general)
        for row in boundary.listing(limit).rows(boundary.title + suffix)
    ]


def _conflict_blocks(examples: Examples, conflict: Conflict) -> Iterator[Block]:
    yield Paragraph(f"Empty from row {conflict.emptied_at} on: no conjunction fits the examples.")
    yield Paragraph(f"Rows {listed(conflict.rows, 50)} conflict; without any one, the others fit.")
    yield rows_grid(examples, conflict.rows[:50])
    yield Paragraph("A conjunction that covers the positives here also covers a negative.")


def working_blocks(steps: Sequence[Step], start: Consistent, rows: int) -> Iterator[Block]:
    yield Heading(f"Start: all {hypotheses(start.size)}")
    yield Grid([*legend(start.constraints.examples), *_boundaries(start, 1, "0")])
    for step in steps:
        yield Heading(row_title(step.row, step.instance, step.positive))
        sentences = [sentence for change in step.changes for sentence in _sentences(change)]
        if max(step.before.specific.size, step.before.general.size_bounds.high) > EXPLAINED_MEMBERS:
            sentences.append(f"Only the first {EXPLAINED_MEMBERS} of S and of G are followed here.")
        yield Bullets(sentences or ["Every member of S and G already fits this row."])
        left = ["Left", hypotheses(step.after.size_bounds)]
        yield Grid([*_boundaries(step.after, LISTED_MEMBERS, str(step.row)), left])
    yield from stopping_notice(len(steps), rows)


def _sentences(change: Change) -> Iterator[str]:
    name, old = change.boundary, change.hypothesis
    fault = f"{name}: {written(old)} {change.reason}"

    def moves(candidates: Iterable[Hypothesis]) -> str:
        if name == "S":
            return "to " + " or ".join(map(written, candidates))
        return "by adding " + " or ".join(_added(h, old) for h in candidates)

    verb, doing = ("generalise", "generalising") if name == "S" else ("specialise", "specialising")
    yield (
        f"{fault}, so {verb} it {moves(change.kept)}." if change.kept else f"{fault}, so remove it."
    )
    for reason in Reason:
        if dropped := [h for h, why in change.dropped if why is reason]:
            yield f"{name}: {doing} {moves(dropped)} fails: the result is {reason}."
    if not change.is_complete:
        yield f"{name}: further candidates are not shown."


def _added(narrower: Hypothesis, wider: Hypothesis) -> str:
    """The one constraint by which a specialisation differs."""
    if narrower.values is None:
        return "∅"
    return next(c for c in constraints_of(narrower) if c not in constraints_of(wider))


def vote_blocks(instances: Table, votes: Sequence[Vote | Verdict]) -> Iterator[Block]:
    yield Heading(f"Votes on {instances.name}")
    yield vote_grid(instances, votes)


def vote_grid(instances: Table, votes: Sequence[Vote | Verdict]) -> Grid:
    shown = instances.attributes if len(instances.attributes) <= WIDE else ()
    counts = [
        (vote.positive_bounds, vote.negative_bounds, vote.unsure_bounds)
        if isinstance(vote, Vote)
        else ()
        for vote in votes
    ]
    kinds = 0 if not all(counts) else 2 + any(bounds.high for each in counts for bounds in each[2:])
    header = ["row", *(c.name for c in shown), *("for", "against", "unsure")[:kinds], "verdict"]
    rows = [
        [
            str(row + 1),
            *(spell(column[row]) or "?" for column in shown),
            *map(count_text, counts[row][:kinds]),
            vote.verdict,
        ]
        for row, vote in enumerate(votes)
    ]
    return Grid(rows, header)


def query_blocks(query: Query | None, is_tolerant: bool = False) -> Iterator[Block]:
    yield Heading("The instance to ask about next")
    if query is None:
        yield Paragraph("None: no instance divides the hypotheses that are left.")
        return
    yield Paragraph(instance_text(query.instance))
    if isinstance(query.vote, Vote):
        yield Paragraph(
            f"Of the hypotheses, {count_text(query.vote.positive_bounds)} call it positive and "
            f"{count_text(query.vote.negative_bounds)} negative."
            if is_tolerant
            else f"A positive label leaves {hypotheses(query.vote.positive_bounds)}; "
            f"a negative one leaves {count_text(query.vote.negative_bounds)}."
        )
    else:
        yield Paragraph("The hypotheses disagree on it, but cannot be counted.")
    if not query.is_best:
        yield Paragraph("Incomplete: this is the best found within the budget.")
