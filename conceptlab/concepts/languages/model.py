"""A version space as a classifier, which votes or abstains where its members disagree."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts import data, report
from conceptlab.concepts.languages.choice import Choice
from conceptlab.concepts.languages.concept import Concept
from conceptlab.concepts.languages.locating import kinds_of
from conceptlab.concepts.languages.problem import Problem
from conceptlab.concepts.languages.repair import Best, best_of
from conceptlab.concepts.languages.space import LanguageSpace
from conceptlab.concepts.training import Examples
from conceptlab.concepts.voting import Verdict, Vote
from conceptlab.concepts.wording import written
from conceptlab.core.budget import DEFAULT_BUDGET
from conceptlab.core.errors import OptionError, TableError
from conceptlab.core.labels import positive_labels
from conceptlab.core.reading.tables import read_table
from conceptlab.core.saving import (
    State,
    require,
    saved_numbers,
    saved_places,
    saved_text,
    saved_texts,
)
from conceptlab.core.table import Categorical, Column, Floats, Numeric, Table
from conceptlab.learning.model import Model
from conceptlab.learning.options import given, parted, whole
from conceptlab.learning.schema import Encoded, Schema
from conceptlab.learning.training import Training, prepare
from conceptlab.show.document import Block, Heading, Paragraph
from conceptlab.show.result import Picture, Result

ON_SPLIT = ("vote", "abstain")
UNDECIDED = "undecided"
_OPTIONS = ("language", "hierarchy", "tolerate", "on_split", "budget")


@dataclass(frozen=True, eq=False, repr=False)
class SpaceModel(Model):
    """If it `abstains`, its last class is `undecided`. `positive` is a class's number.

    The hypothesis with the fewest errors settles a tie, and any vote that cannot be counted.
    """

    kind = "version-space"
    schema: Schema
    space: LanguageSpace
    positive: int
    abstains: bool
    notes: tuple[str, ...] = ()

    def _codes(self, rows: Encoded) -> Any:
        table = rows if isinstance(rows, Table) else self.schema.read(rows)
        return self.space.engine.locate(table)

    def _by_best(self, codes: Any) -> NDArray[np.bool_]:
        engine, best = self.space.engine, self.space.best.hypothesis
        has_gap = (codes < 0).any(axis=0)
        covered = np.zeros(len(has_gap), np.bool_)
        covered[~has_gap] = engine.covered(best, codes[:, ~has_gap])
        covered[has_gap] = [
            engine.labels(best, tuple(x)) == {True} for x in codes.T[has_gap].tolist()
        ]
        return covered

    def _support(self, codes: Any) -> Floats:
        """The share of the members for the positive class; half of one that is unsure."""
        votes = self.space.votes(codes) if self.space.exact_size else []
        if not all(isinstance(vote, Vote) for vote in votes) or not votes:
            return self._by_best(codes).astype(np.float64)
        counts = [(2 * v.positive + v.unsure) for v in votes if isinstance(v, Vote)]
        return np.array([count / (2 * self.space.size) for count in counts])

    def answers(self, rows: Encoded) -> NDArray[Any]:
        codes = self._codes(rows)
        if self.abstains:
            classes = {"positive": self.positive, "negative": 1 - self.positive}
            return np.array([classes.get(word, 2) for word in self.space.verdicts(codes)], np.intp)
        support = self._support(codes)
        is_positive = support > 0.5
        is_positive[support == 0.5] = self._by_best(codes[:, support == 0.5])
        return np.where(is_positive, self.positive, 1 - self.positive)

    def shares(self, rows: Encoded) -> Floats | None:
        if self.abstains:
            return None
        support = self._support(self._codes(rows))
        return np.column_stack([1 - support, support][:: 1 if self.positive else -1])

    def reasons(self, row: Table) -> Result:
        return Ballot(self, row)

    def answer(self) -> Iterable[Block]:
        yield from self.space.answer()
        yield Paragraph(
            f"Where they disagree, it {'abstains' if self.abstains else 'takes a vote'}."
        )

    def working(self) -> Iterable[Block]:
        return self.space.working()

    def picture(self) -> Picture:
        return self.space.picture()

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        return self.space.to_json(steps) | {"on_split": ON_SPLIT[self.abstains]}

    def state(self) -> State:
        """The rows, from which the space is found again, and the best hypothesis found."""
        examples, choice = self.space.problem.examples, self.space.problem.choice
        if choice.own is not None:
            raise OptionError("A language of your own is code, so its model cannot be saved.")
        return {
            "language": choice.words,
            "hierarchy": choice.trees,
            "tolerate": self.space.tolerate,
            "budget": min(self.space.budget, 1e9),
            "positive": self.positive,
            "abstains": self.abstains,
            "columns": [_column_state(examples, n) for n in range(len(examples.codes))],
            "labels": examples.labels.tolist(),
            "best": _best_state(self.space.best),
        }

    @classmethod
    def from_state(cls, state: State, schema: Schema) -> Self:
        count, abstains = len(state["labels"]), bool(state["abstains"])
        classes = schema.classes or ()
        require(len(classes) == 2 + abstains, "its classes are not two")
        (positive,) = saved_places([state["positive"]], 1, 0, 2).tolist()
        labels = saved_places(state["labels"], count, 0, 2)
        pairs = zip(schema.names, state["columns"], strict=True)
        columns = [_saved_column(name, column, count) for name, column in pairs]
        target = Categorical(schema.target, classes[:2], labels if positive else 1 - labels)
        examples = Examples.read(Table(tuple(columns), target, positive=classes[positive]))
        choice = Choice.of(list(saved_texts(state["language"])), dict(state["hierarchy"]))
        space = LanguageSpace(Problem(examples, choice), state["tolerate"], state["budget"])
        require(isinstance(state["abstains"], bool), "abstains is not true or false")
        require(kinds_of(space.universe) == schema.kinds, "its columns are not its attributes")
        space.know(_saved_best(state["best"], space.problem))
        return cls(schema, space, positive, abstains)

    def __repr__(self) -> str:
        return repr(self.space)


def _best_state(best: Best) -> State:
    h: Concept = best.hypothesis
    boxes = [[f"{mask:x}" for mask in box] for box in h.boxes]
    return {"boxes": boxes, "negated": h.negated, "form": h.form, "proved": best.is_proved}


def _saved_best(state: State, problem: Problem) -> Best:
    whole = problem.universe.whole
    boxes = tuple(tuple(int(mask, 16) for mask in box) for box in state["boxes"])
    pairs = (pair for box in boxes for pair in zip(box, whole, strict=True))
    require(all(0 < mask <= full for mask, full in pairs), "a constraint is out of range")
    h = Concept(problem.universe, boxes, bool(state["negated"]), saved_text(state["form"]))
    return Best.of(h, problem, bool(state["proved"]))


def _column_state(examples: Examples, column: int) -> State:
    attributes = examples.attributes
    return {
        "values": attributes.seen[column],
        "declared": attributes.declared[column],
        "numeric": attributes.names[column] in examples.numeric,
        "codes": examples.codes[column].tolist(),
    }


def _saved_column(name: str, state: State, count: int) -> Column:
    values = saved_texts(state["values"])
    codes = saved_places(state["codes"], count, -1, len(values))
    if state["numeric"]:
        return Numeric(name, saved_numbers(values, len(values)), codes)
    return Categorical(name, values, codes, bool(state["declared"]))


@dataclass(frozen=True, eq=False)
class Ballot(Result):
    """How the members voted on one row."""

    model: SpaceModel
    row: Table

    @cached_property
    def vote(self) -> Vote | Verdict:
        return self.model.space.votes(self.model.space.engine.locate(self.row))[0]

    @property
    def prediction(self) -> Any:
        return self.model.schema.labels[self.model.answers(self.row)].tolist()[0]

    def answer(self) -> Iterable[Block]:
        yield Heading(f"Why {self.model.schema.target} = {self.prediction}")
        yield report.vote_grid(self.row, [self.vote])
        is_clear = self.vote.verdict in ("positive", "negative") or self.model.abstains
        if not is_clear and (
            isinstance(self.vote, Verdict) or self.vote.positive == self.vote.negative
        ):
            yield Paragraph(
                f"The best hypothesis decides: {written(self.model.space.best.hypothesis)}"
            )

    def picture(self) -> Picture:
        return self.model.picture()

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        return {"prediction": self.prediction, **data.vote_data(self.vote)}

    def __repr__(self) -> str:
        return str(self)


def fit_rows(rows: Training, positive: int, **options: Any) -> SpaceModel:
    """With no `tolerate`, allow as many errors as the best hypothesis makes."""
    options = given(options, {"tolerate": whole(0), "on_split": ON_SPLIT})
    schema, budget = rows.schema, options.get("budget", DEFAULT_BUDGET)
    classes, notes = schema.classes or (), list(rows.notes)
    if len(classes) != 2:
        raise TableError(
            f"A version space tells two classes apart, and {schema.target} has {len(classes)}. "
            "Name one to set against the rest with --positive."
        )
    target = Categorical(schema.target, classes, rows.targets.astype(np.int8))
    examples = Examples.read(Table(tuple(rows.columns), target, positive=classes[positive]))
    problem = Problem(examples, Choice.of(options.get("language"), options.get("hierarchy")))
    best = best_of(problem, budget)
    space = LanguageSpace(problem, options.get("tolerate", best.errors), budget)
    space.know(best)
    if "tolerate" not in options and best.errors:
        notes.append(f"no hypothesis fits every row, so --tolerate {best.errors} is used")
    abstains = options.get("on_split") == "abstain"
    undecided = next(name for n in range(3) if (name := UNDECIDED + "?" * n) not in classes)
    schema = replace(
        schema, kinds=kinds_of(problem.universe), classes=(*classes, *[undecided] * abstains)
    )
    return SpaceModel(schema, space, positive, abstains, (*problem.notes(), *notes))


def space_classifier(table: Any, **options: Any) -> SpaceModel:
    """The options are `language`, `hierarchy`, `tolerate`, `on_split`, `budget` and the reader's.

    >>> model = space_classifier("enjoysport", on_split="abstain")
    >>> model.predict([["Sunny", "Cold", "Normal", "Strong", "Warm", "Same"]]).tolist()
    ['undecided']
    """
    own, reading = parted(options, _OPTIONS)
    table = read_table(table, **reading)
    rows = prepare(table, "classify")
    classes = rows.schema.classes or ()
    labels = Categorical(rows.schema.target, classes, np.zeros(1, np.int8))
    positive = positive_labels(labels, table.positive)
    if len(classes) == 1:  # examples of one kind are enough for a version space
        rows = replace(rows, schema=replace(rows.schema, classes=(*classes, f"not {classes[0]}")))
    return fit_rows(rows, int(classes[0] not in positive), **own)
