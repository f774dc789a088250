"""Learning a version space that predicts."""

from dataclasses import replace
from typing import Any

import numpy as np

from conceptlab.concepts.any_space import Space
from conceptlab.concepts.classifier.model import ON_SPLIT, SpaceModel
from conceptlab.concepts.language_space import LanguageSpace
from conceptlab.concepts.languages.answers.best import best_of
from conceptlab.concepts.languages.answers.problem import Problem
from conceptlab.concepts.languages.cells.locating import kinds_of
from conceptlab.concepts.languages.choice import Choice
from conceptlab.concepts.training import Examples
from conceptlab.core.budget import DEFAULT_BUDGET
from conceptlab.core.errors import TableError
from conceptlab.core.labels import positive_labels
from conceptlab.core.reading.tables import read_table
from conceptlab.core.table import Categorical, Table
from conceptlab.learning.options import given, parted, whole
from conceptlab.learning.training import Training, prepare

_OPTIONS = ("language", "hierarchy", "tolerate", "on_split", "budget")


def fit_rows(rows: Training, positive: int | None, **options: Any) -> SpaceModel:
    """With no `tolerate`, allow as many errors as the best hypothesis makes.

    With no `positive`, describe the class that a hypothesis fits best; in a tie the smaller class,
    and then the first row's.
    """
    options = given(options, {"tolerate": whole(0), "on_split": ON_SPLIT})
    choice = Choice.of(options.get("language"), options.get("hierarchy"))
    budget, fits = options.get("budget", DEFAULT_BUDGET), []
    for candidate in _smaller_first(rows) if positive is None else [positive]:
        problem = Problem(_examples(rows, candidate), choice)
        fits.append((best := best_of(problem, budget), problem, candidate))
        if not best.errors:
            break
    best, problem, positive = min(fits, key=lambda fit: fit[0].errors)
    space = LanguageSpace(problem, options.get("tolerate", best.errors), budget, best)
    model = _model(rows, space, positive, abstains=options.get("on_split") == "abstain")
    if "tolerate" in options or not best.errors:
        return model
    note = f"the best hypothesis does not fit every row, so --tolerate {best.errors} is used"
    return replace(model, notes=(*model.notes, note))


def _smaller_first(rows: Training) -> list[int]:
    sizes = np.bincount(rows.targets.astype(np.intp), minlength=2)
    return sorted((0, 1), key=lambda label: (sizes[label], label != rows.targets[0]))


def _two_classes(rows: Training) -> tuple[str, ...]:
    classes = rows.schema.classes or ()
    if len(classes) == 1:  # examples of one kind are enough for a version space
        return (*classes, f"not {classes[0]}")
    if len(classes) != 2:
        raise TableError(
            f"A version space tells two classes apart, and {rows.schema.target} has "
            f"{len(classes)}. Name one to set against the rest with --positive."
        )
    return classes


def _examples(rows: Training, positive: int) -> Examples:
    classes = _two_classes(rows)
    target = Categorical(rows.schema.target, classes, rows.targets.astype(np.int8))
    return Examples.read(Table(tuple(rows.columns), target, positive=classes[positive]))


def _model(rows: Training, space: LanguageSpace, positive: int, abstains: bool) -> SpaceModel:
    classes = _two_classes(rows)
    if abstains:
        names = ("undecided", "undecided?", "undecided??")
        classes = (*classes, next(name for name in names if name not in classes))
    schema = replace(rows.schema, kinds=kinds_of(space.universe), classes=classes)
    return SpaceModel(schema, space, positive, abstains, (*space.notes(), *rows.notes))


def _prepared(table: Table) -> tuple[Training, int]:
    """The rows, and the number of the positive class."""
    rows = prepare(table, "classify")
    classes = rows.schema.classes or ()
    labels = Categorical(rows.schema.target, classes, np.zeros(1, np.int8))
    return rows, int(classes[0] not in positive_labels(labels, table.positive))


def voter_of(space: Space, table: Table) -> SpaceModel:
    """The model in which the members of a table's space vote. No search is run again."""
    rows, positive = _prepared(table)
    voters = LanguageSpace(space.problem, space.tolerate, space.budget, space.best)
    return _model(rows, voters, positive, abstains=False)


def space_classifier(table: Any, **options: Any) -> SpaceModel:
    """The options are `language`, `hierarchy`, `tolerate`, `on_split`, `budget` and the reader's.

    >>> model = space_classifier("enjoysport", on_split="abstain")
    >>> model.predict([["Sunny", "Cold", "Normal", "Strong", "Warm", "Same"]]).tolist()
    ['undecided']
    """
    own, reading = parted(options, _OPTIONS)
    return fit_rows(*_prepared(read_table(table, **reading)), **own)
