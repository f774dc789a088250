"""A table whose task and classes are settled once, so that they are the same in every split."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import TableError
from conceptlab.core.files import naming_errors
from conceptlab.core.phrases import counted
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.reading.tables import read_table
from conceptlab.core.table import Categorical, Column, Numeric, Table, code_type
from conceptlab.evaluation.inputs import positive_class
from conceptlab.evaluation.tasks import implied_task
from conceptlab.learning.fills import filled, learn_fills
from conceptlab.learning.folds import originals
from conceptlab.learning.learner import Learner
from conceptlab.learning.options import fill_methods, given
from conceptlab.learning.training import TASKS, Training, prepare

DATA_OPTIONS = ("task", "missing")


@dataclass(frozen=True, eq=False)
class Dataset:
    """`table` has only the rows with a target. `missing` names the fills that each split learns."""

    table: Table
    rows: Training
    positive: int | None
    missing: tuple[str, ...]

    @classmethod
    def of(
        cls,
        source: Any,
        options: dict[str, Any],
        reading: TableOptions,
        learners: Iterable[Learner] = (),
    ) -> "Dataset":
        table = read_table(source, **reading)
        task = given(options, {"task": TASKS}).get("task")
        with naming_errors(table.name):
            rows = prepare(
                table, task, implied=implied_task(learners, options)
            ).without_empty_classes()
            schema, classes = rows.schema, rows.schema.classes
            if originals(rows).max() < 1:
                raise TableError("An evaluation needs at least two rows with a target.")
            if rows.classes == 1:
                raise TableError(
                    f"Every row has one class of {schema.target}. Name another with --target."
                )
            positive = positive_class(classes, table.positive, schema.target) if classes else None
        target: Column = Numeric(schema.target, rows.targets)
        if classes:
            target = Categorical(target.name, classes, rows.targets.astype(code_type(len(classes))))
        settled = replace(
            table,
            attributes=tuple(rows.columns),
            target=target,
            ids=(),
            origins=rows.origins,
            task="classify" if classes else "regress",
        )
        return cls(settled, rows, positive, fill_methods(options.get("missing") or ()))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.rows.schema.classes or ()

    @cached_property
    def truth(self) -> NDArray[Any]:
        """A class number or a number for each row."""
        return self.rows.targets.astype(np.intp) if self.classes else self.rows.targets

    @cached_property
    def originals(self) -> NDArray[Any]:
        return originals(self.rows)

    @property
    def distinct_rows(self) -> int:
        return int(self.originals.max()) + 1

    @cached_property
    def scored(self) -> int | None:
        """The class that curves are drawn for: of two, the positive one or else the rarer."""
        if len(self.classes) != 2:
            return None
        rarer = int(2 * self.truth.sum() <= len(self))
        return rarer if self.positive is None else self.positive

    def parts(self, train: NDArray[Any], test: NDArray[Any]) -> tuple[Table, Table]:
        """The test rows go without their target, and their gaps are filled as training says."""
        assert self.table.target is not None
        known = [column.take(train) for column in self.table.attributes]
        unknown = [column.take(test) for column in self.table.attributes]
        if self.missing:
            gappy = [n for n, column in enumerate(self.table.attributes) if column.missing.any()]
            fills = list(learn_fills(known, np.ones(len(train)), self.missing, gappy))
            known, unknown = filled(known, fills), filled(unknown, fills)
        has_positive = self.positive is not None and (self.truth[train] == self.positive).any()
        origins = self.originals[train]
        training = replace(
            self.table,
            attributes=tuple(known),
            target=self.table.target.take(train),
            positive=self.table.positive if has_positive else None,
            origins=origins if np.bincount(origins).max() > 1 else None,
        )
        return training, replace(training, attributes=tuple(unknown), target=None, origins=None)

    def summary(self) -> str:
        kind = counted(len(self.classes), "class", "classes") if self.classes else "a number"
        return f"{counted(len(self), 'row')}; {self.rows.schema.target}, {kind}"

    def about(self) -> dict[str, Any]:
        """The keys of JSON that every result of a table has."""
        return {
            "table": self.table.name,
            "rows": len(self),
            "attributes": list(self.table.attribute_names),
            "target": self.rows.schema.target,
            "classes": list(self.classes) or None,
            "positive": None if self.scored is None else self.classes[self.scored],
        }
