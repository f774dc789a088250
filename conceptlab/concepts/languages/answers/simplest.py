"""The simplest language in which some hypothesis fits every row."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from conceptlab.concepts.languages.answers.problem import MOST_VALUES, Problem
from conceptlab.concepts.languages.cells.concept import Concept
from conceptlab.concepts.languages.cells.rows import Rows
from conceptlab.concepts.languages.cells.universe import largest, narrowed
from conceptlab.concepts.languages.choice import POWER_SET, Choice
from conceptlab.concepts.training import Examples
from conceptlab.core.budget import Deadline
from conceptlab.core.errors import BudgetError, LimitError, TableError

_MOST_TERMS, _MOST_CODES = 12, 12


@dataclass(frozen=True)
class Simplest:
    """`language` is None if none was found to fit. The `unsettled` are smaller, and might."""

    language: str | None
    hypothesis: Any = None
    unsettled: tuple[str, ...] = ()
    contradiction: tuple[int, ...] = ()


def simplest_language(problem: Problem, seconds: float) -> Simplest:
    """Climb from the languages with few hypotheses to those with many."""
    deadline, unsettled = Deadline(seconds), list[str]()
    if pair := problem.rows.without_gaps().contradiction():
        return Simplest(None, contradiction=pair)
    for name in _ladder(problem.examples):
        rung = Problem(problem.examples, Choice.of(name))
        try:
            deadline.check()
            if (h := rung.engine.fit(rung.rows, 0, Deadline(seconds / 3))) is not None:
                return Simplest(name, _shortened(h, rung.rows), tuple(unsettled))
        except BudgetError:
            unsettled.append(name)
        except (LimitError, TableError):
            continue  # the table is past this language's limits
    pair = problem.rows.contradiction() if problem.rows.has_gaps else ()  # now a gap is a value
    fits = not pair and max(map(len, problem.examples.attributes.values)) <= MOST_VALUES
    return Simplest(POWER_SET if fits else None, None, tuple(unsettled), pair)


def _shortened(h: Concept, rows: Rows) -> Concept:
    """Drop each constraint, from the last, that shuts out no negative by itself."""
    if h.negated:
        return h
    whole, negatives, boxes = h.universe.whole, rows.take(~rows.labels), []
    for box in h.boxes:
        for column in reversed(range(len(box))):
            wider = narrowed(box, column, whole[column])
            box = box if wider == box or negatives.within(wider) else wider
        boxes.append(box)
    return replace(h, boxes=largest(boxes))


def _ladder(examples: Examples) -> Iterator[str]:
    pairs = zip(examples.attributes.names, examples.attributes.seen, strict=True)
    dnfs = [f"{k}-term-dnf" for k in range(2, _MOST_TERMS + 1)]
    if any(name in examples.numeric and _is_measured(seen) for name, seen in pairs):
        yield from ("intervals", *(f"{dnf},intervals" for dnf in dnfs))
    else:
        yield from ("conjunctions", "value-sets", "intervals")
        yield from sorted([*dnfs, "2-cnf", "3-cnf"], key=partial(_most_concepts, examples))


def _is_measured(numerals: Sequence[str]) -> bool:
    """A few whole numbers are likely to be codes instead."""
    return len(numerals) > _MOST_CODES or not all(map(str.isdigit, numerals))


def _most_concepts(examples: Examples, language: str) -> int:
    with suppress(LimitError):
        return Problem(examples, Choice.of(language)).engine.most_concepts
    return 0
