"""What every learnt model can do: predict, give its reasons, and be saved and opened."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import FileError, OptionError, TableError
from conceptlab.core.files import PathLike
from conceptlab.core.reading.frames import is_row
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.saving import State, load_state, reporting_damage, save_state, saved_text
from conceptlab.core.table import Floats, Table
from conceptlab.learning.schema import Encoded, Schema
from conceptlab.show.result import Result


class Model(Result):
    """A package adds a kind of model as a `conceptlab.models` entry point named by `kind`."""

    kind: ClassVar[str]
    schema: Schema
    notes: tuple[str, ...]  # what the learner had to decide
    abstains: bool = False  # if so, the last class stands for no answer

    @abstractmethod
    def answers(self, rows: Encoded) -> NDArray[Any]:
        """A class number or a number for each row that `Schema.encoded` or `Schema.read` gave."""

    def shares(self, rows: Encoded) -> Floats | None:
        """The probability of each class for each such row, if this model has any."""
        return None

    @abstractmethod
    def reasons(self, row: Table) -> Result:
        """Why one row from `Schema.read` gets its answer."""

    @abstractmethod
    def state(self) -> State: ...

    @classmethod
    @abstractmethod
    def from_state(cls, state: State, schema: Schema) -> Self:
        """Trust nothing in the state: raise ValueError if it is not one that `state` could give."""

    @property
    def new_value_rule(self) -> str:
        """What values that training never met do, to end a sentence about them."""
        return "count as missing"

    @property
    def classes(self) -> list[Any]:
        """The labels, in the order of the columns of `probabilities`; none for a regression."""
        return list(self.schema.labels.tolist())

    def predict(self, rows: Any, **options: Unpack[TableOptions]) -> NDArray[Any]:
        """A label or a number for each row of any table. Columns are matched by name."""
        answers = self.answers(self.schema.encoded(rows, **options))
        return self.schema.labels.take(answers) if self.schema.classes else finite(answers)

    def probabilities(self, rows: Any, **options: Unpack[TableOptions]) -> Floats:
        """An array of rows by `classes`."""
        if (shares := self.shares(self.schema.encoded(rows, **options))) is None:
            raise OptionError(f"This model of {self.schema.target} gives no probabilities.")
        return finite(shares)

    def decide(self, rows: Any, losses: Any, **options: Unpack[TableOptions]) -> NDArray[Any]:
        """For each row, the action with the least expected loss. See `Losses.of`."""
        from conceptlab.learning.decisions import Losses

        shares = self.probabilities(rows, **options)
        table = Losses.of(losses, self.schema.classes or (), self.classes == sorted(self.classes))
        are_classes = table.actions == self.schema.classes
        actions = self.schema.labels if are_classes else np.array(table.actions, object)
        return np.asarray(actions[table.choices(table.risks(shares))])

    def why(self, row: Any) -> Result:
        """The reasons for one prediction. A row is a dict, a list of cells or a one-row table."""
        is_cells = isinstance(row, list | tuple | np.ndarray) and not any(map(is_row, row))
        row = dict(row) if hasattr(row, "keys") and getattr(row, "ndim", 1) == 1 else row
        is_dict = isinstance(row, Mapping) and not any(map(is_row, row.values()))
        table = self.schema.read([row] if is_cells or is_dict else row)
        if len(table) != 1:
            raise TableError(f"why takes one row, not {len(table):,}.")
        return self.reasons(table)

    def save(self, path: PathLike) -> None:
        """Write versioned JSON, whole or not at all. `conceptlab.load` opens it."""
        save_state(path, self.kind, {**self.schema.state(), "model": self.state()})


def finite(numbers: NDArray[Any]) -> NDArray[Any]:
    """A model's answers or shares for some rows, unless its arithmetic overflowed."""
    if numbers.dtype.kind == "f" and not (is_finite := np.isfinite(numbers)).all():
        raise TableError(
            f"The answer for row {np.argwhere(~is_finite)[0, 0] + 1} is too large for a number. "
            "Check that the row is on the scale of the training rows."
        )
    return numbers


@cache
def _class_of(kind: str) -> Any:
    from importlib.metadata import entry_points

    return next(
        (point.load() for point in entry_points(group="conceptlab.models", name=kind)), None
    )


def restored(state: State) -> Any:
    """The model that a saved state describes, or None if no package knows its kind."""
    kind = _class_of(saved_text(state["kind"]))
    return None if kind is None else kind.from_state(state["model"], Schema.from_state(state))


def load(path: PathLike) -> Any:
    """Open a model of any kind that `save` wrote."""
    state = load_state(path)
    with reporting_damage(path):
        if (model := restored(state)) is not None:
            return model
    raise FileError(f"{path} holds a {state['kind']!r}, which no installed package can open.")
