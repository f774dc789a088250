"""A version space is saved as its rows, from which it is found again, and its best member."""

from conceptlab.concepts.language_space import LanguageSpace
from conceptlab.concepts.languages.answers.best import Best
from conceptlab.concepts.languages.answers.problem import Problem
from conceptlab.concepts.languages.cells.concept import Concept
from conceptlab.concepts.languages.cells.locating import kinds_of
from conceptlab.concepts.languages.choice import Choice
from conceptlab.concepts.training import Examples
from conceptlab.core.errors import OptionError
from conceptlab.core.saving import (
    State,
    require,
    saved_numbers,
    saved_places,
    saved_text,
    saved_texts,
)
from conceptlab.core.table import Categorical, Column, Numeric, Table
from conceptlab.learning.schema import Schema


def space_state(space: LanguageSpace) -> State:
    examples, choice = space.examples, space.problem.choice
    if choice.own is not None:
        raise OptionError("A language of your own is code, so its model cannot be saved.")
    return {
        "language": choice.words,
        "hierarchy": choice.trees,
        "tolerate": space.tolerate,
        "budget": min(space.budget, 1e9),
        "columns": [_column_state(examples, n) for n in range(len(examples.codes))],
        "labels": examples.labels.tolist(),
        "best": _best_state(space.best),
    }


def saved_space(state: State, schema: Schema, negative: str, positive: str) -> LanguageSpace:
    count = len(state["labels"])
    labels = saved_places(state["labels"], count, -1, 2)
    pairs = zip(schema.names, state["columns"], strict=True)
    columns = tuple(_saved_column(name, column, count) for name, column in pairs)
    target = Categorical(schema.target, (negative, positive), labels)
    choice = Choice.of(list(saved_texts(state["language"])), dict(state["hierarchy"]))
    problem = Problem(Examples.read(Table(columns, target, positive=positive)), choice)
    require(kinds_of(problem.universe) == schema.kinds, "its columns are not its attributes")
    best = _saved_best(state["best"], problem)
    return LanguageSpace(problem, state["tolerate"], state["budget"], best)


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
