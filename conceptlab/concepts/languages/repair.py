"""What to do about an empty version space: drop some rows, or change the language."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from conceptlab.concepts.data import Data, hypothesis_data
from conceptlab.concepts.languages.census import gathered
from conceptlab.concepts.languages.choice import Choice
from conceptlab.concepts.languages.concept import Concept
from conceptlab.concepts.languages.problem import Problem
from conceptlab.concepts.languages.rows import Rows
from conceptlab.concepts.languages.universe import largest, narrowed
from conceptlab.concepts.wording import written_rows
from conceptlab.core.budget import Deadline
from conceptlab.core.errors import BudgetError, LimitError, TableError
from conceptlab.core.phrases import counted, listed
from conceptlab.core.table import ABSENT
from conceptlab.show.document import Block, Grid, Heading

_MOST_TERMS, _MOST_CODES = 12, 12


@dataclass(frozen=True)
class Best:
    """The hypothesis with the fewest errors; without its wrong `rows` the space is not empty.

    `is_proved` is False if the budget ended before a better one was ruled out.
    """

    hypothesis: Any
    rows: tuple[int, ...]
    is_proved: bool

    @classmethod
    def of(cls, h: Any, problem: Problem, is_proved: bool) -> "Best":
        wrong = problem.engine.wrong(h, problem.rows)
        return cls(h, tuple(problem.rows.numbers[wrong].tolist()), is_proved)

    @property
    def errors(self) -> int:
        return len(self.rows)

    def data(self) -> Data:
        return {
            "hypothesis": hypothesis_data(self.hypothesis),
            "text": str(self.hypothesis),
            "errors": self.errors,
            "rows": list(self.rows),
            "proved": self.is_proved,
        }


def best_of(problem: Problem, seconds: float) -> Best:
    engine, rows = problem.engine, problem.rows
    found, is_proved = gathered(engine.improvements(rows, len(rows), Deadline(seconds)))
    return Best.of(found[-1] if found else next(iter(engine.most_general())), problem, is_proved)


@dataclass(frozen=True)
class Simplest:
    """`language` is None if two rows contradict. The `unsettled` are smaller, and might fit."""

    language: str | None
    hypothesis: Any = None
    unsettled: tuple[str, ...] = ()
    contradiction: tuple[int, ...] = ()


def simplest_language(problem: Problem, seconds: float) -> Simplest:
    """Climb from the languages with few hypotheses to those with many."""
    if pair := contradiction(problem.rows):
        return Simplest(None, contradiction=pair)
    deadline, unsettled = Deadline(seconds), list[str]()
    for rung in _ladder(problem):
        name = rung.choice.name.replace(", ", ",")
        try:
            deadline.check()
            if (h := rung.engine.fit(rung.rows, 0, Deadline(seconds / 3))) is not None:
                return Simplest(name, _shortened(h, rung.rows), tuple(unsettled))
        except BudgetError:
            unsettled.append(name)
    pair = contradiction(replace(problem.rows, codes=problem.rows.codes + 1))
    return Simplest(None if pair else "power-set", None, tuple(unsettled), pair)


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


def _ladder(problem: Problem) -> Iterator[Problem]:
    examples = problem.examples
    pairs = zip(examples.attributes.names, examples.attributes.seen, strict=True)
    # A few whole numbers are likely to be codes; anything else is measured.
    is_measured = any(
        name in examples.numeric and (len(seen) > _MOST_CODES or not all(map(str.isdigit, seen)))
        for name, seen in pairs
    )
    single = ["intervals"] if is_measured else ["conjunctions", "value-sets", "intervals"]
    joined = [f"{k}-term-dnf{',intervals' * is_measured}" for k in range(2, _MOST_TERMS + 1)]
    for names in (single, joined if is_measured else [*joined, "2-cnf", "3-cnf"]):
        rungs = []
        for name in names:
            with suppress(LimitError, TableError):
                rung = Problem(examples, Choice.of(name))
                rungs.append((rung.engine.most_concepts if names is not single else 0, rung))
        yield from (rung for _, rung in sorted(rungs, key=lambda pair: pair[0]))


def contradiction(rows: Rows) -> tuple[int, ...]:
    """Two rows without gaps that differ only in their label, if there are any."""
    rows = rows.take((rows.codes != ABSENT).all(axis=0))
    keys, span = np.zeros(len(rows), np.int64), 1
    for cells, size in zip(rows.codes, rows.universe.sizes, strict=True):
        if span * (size + 1) >= 2**63:
            keys, span = np.unique(keys, return_inverse=True)[1], len(rows)
        keys, span = keys * (size + 1) + cells, span * (size + 1)
    shared = np.intersect1d(keys[rows.labels], keys[~rows.labels])
    if not len(shared):
        return ()
    same = keys == keys[np.isin(keys, shared).argmax()]
    return tuple(sorted(int(rows.numbers[same & (rows.labels == b)][0]) for b in (True, False)))


@dataclass(frozen=True, eq=False, repr=False)
class Repair:
    """Each of the two searches gets a third of the budget."""

    problem: Problem
    budget: float

    @cached_property
    def best(self) -> Best:
        return best_of(self.problem, self.budget / 3)

    @cached_property
    def simplest(self) -> Simplest:
        return simplest_language(self.problem, self.budget / 3)

    def blocks(self) -> Iterator[Block]:
        best, simplest = self.best, self.simplest
        doubt = "the fewest" if best.is_proved else "the fewest found within the budget"
        rows = [
            *written_rows("Best", best.hypothesis),
            ["Remove", f"{counted(best.errors, 'row')}, {doubt}: {listed(best.rows, 20)}"],
            ["Or allow", f"--tolerate {best.errors}"],
        ]
        if simplest.language is None:
            why = f"rows {listed(simplest.contradiction)} differ only in their label"
            rows.append(["No language", f"fits, as {why}"])
        else:
            fits = "found to fit" if simplest.unsettled else "that fits"
            rows.append(["Or choose", f"--language {simplest.language}, the simplest {fits}"])
        if simplest.hypothesis is not None:
            rows += written_rows("", simplest.hypothesis)
        if simplest.unsettled:
            rows.append(["", f"not settled within the budget: {listed(simplest.unsettled, 3)}"])
        yield from (Heading("To revive it"), Grid(rows))

    def data(self) -> Data:
        simplest = self.simplest
        return {
            "best": self.best.data(),
            "simplest_language": simplest.language,
            "unsettled_languages": list(simplest.unsettled),
            "contradiction": list(simplest.contradiction) or None,
        }

    def __repr__(self) -> str:
        return f"<Repair: remove rows {listed(self.best.rows)}, or use {self.simplest.language}>"
