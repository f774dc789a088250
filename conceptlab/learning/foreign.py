"""A scikit-learn estimator as a learner. scikit-learn is imported only when one is named."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import shortened
from conceptlab.core.saving import State
from conceptlab.core.spelling import spell
from conceptlab.core.table import Floats, Table
from conceptlab.learning.encoding import Encoding
from conceptlab.learning.fills import filled, learn_fills
from conceptlab.learning.model import Model
from conceptlab.learning.options import check_known
from conceptlab.learning.schema import Encoded, Schema
from conceptlab.learning.training import Training, prepare
from conceptlab.show.document import Block, Heading


def is_estimator(given: Any) -> bool:
    return hasattr(given, "fit") and hasattr(given, "get_params") and not isinstance(given, type)


def name_of(estimator: Any) -> str:
    return shortened(" ".join(repr(estimator).split()), 40)


def function_of(estimator: Any) -> Callable[..., "FittedEstimator"]:
    if not hasattr(estimator, "predict"):
        raise OptionError(
            f"{name_of(estimator)} does not predict. Give a classifier or a regressor."
        )
    return partial(_fit, estimator)


def task_of(function: Any) -> str | None:
    """Of a function from `function_of`; None for any other."""
    if not isinstance(function, partial) or function.func is not _fit:
        return None
    from sklearn.base import is_classifier, is_regressor

    with suppress(AttributeError):  # an estimator need not have tags
        if is_classifier(estimator := function.args[0]) or is_regressor(estimator):
            return "classify" if is_classifier(estimator) else "regress"
    return None


def named_estimator(path: str) -> Any:
    """From a name such as sklearn.svm.SVC. Only scikit-learn's public modules are imported."""
    import sklearn
    from sklearn.base import BaseEstimator

    module, _, name = path.removeprefix("sklearn.").partition(".")
    if module in sklearn.__all__:
        with suppress(ImportError, AttributeError, TypeError):
            if issubclass(kind := getattr(import_module(f"sklearn.{module}"), name), BaseEstimator):
                return kind()
    raise OptionError(
        f"{shortened(path)} is not an estimator that can be made from its name alone. "
        "Write it as in sklearn.ensemble.RandomForestClassifier."
    )


@dataclass(frozen=True, eq=False)
class Inputs:
    """Turns rows into an estimator's X, knowing only the training rows."""

    rows: Training
    takes_frames: bool
    takes_gaps: bool

    @classmethod
    def of(cls, estimator: Any, rows: Training) -> "Inputs":
        from sklearn.compose import ColumnTransformer
        from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder
        from sklearn.utils import get_tags

        parts = [estimator, *filter(is_estimator, estimator.get_params().values())]
        readers = ColumnTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder
        takes_frames = any(isinstance(p, readers) or hasattr(p, "takes_frames") for p in parts)
        # Imputers have no public base class, but all have this parameter.
        imputes = any(hasattr(part, "add_indicator") for part in parts)
        return cls(rows, takes_frames, imputes or get_tags(estimator).input_tags.allow_nan)

    def __call__(self, rows: Encoded) -> Any:
        table = rows if isinstance(rows, Table) else self.rows.schema.read(rows)
        if self.takes_frames:
            return Table(table.attributes).to_frame("pandas" if find_spec("pandas") else "polars")
        columns = self.rows.schema.columns(table)
        if not self.takes_gaps:
            gappy = [position for position, column in enumerate(columns) if column.missing.any()]
            fills = learn_fills(self.rows.columns, self.rows.weights, ["median"], gappy)
            columns = filled(columns, fills)
        return Encoding(self.rows.schema).laid_out(columns)

    @property
    def notes(self) -> tuple[str, ...]:
        if self.takes_frames:
            return ()
        numeric = [c for c in self.rows.columns if self.rows.schema.kinds[c.name] is None]
        notes = []
        if len(numeric) < len(self.rows.columns):
            notes.append("each category became a column of 0 and 1")
        if not self.takes_gaps and any(column.missing.any() for column in numeric):
            notes.append("missing numbers became the training rows' median")
        return tuple(notes)


@dataclass(frozen=True, eq=False, repr=False)
class FittedEstimator(Model):
    """It predicts as any model does, but cannot explain itself or be saved."""

    kind = "estimator"
    estimator: Any
    schema: Schema
    inputs: Inputs
    notes: tuple[str, ...]

    def answers(self, rows: Encoded) -> NDArray[Any]:
        answers = np.ravel(self.estimator.predict(self.inputs(rows)))
        if not self.schema.classes:
            return answers
        distinct, places = np.unique(answers, return_inverse=True)
        return self._codes(distinct)[places]

    def shares(self, rows: Encoded) -> Floats | None:
        if not hasattr(self.estimator, "predict_proba"):
            return None
        order = self._codes(self.estimator.classes_).argsort()
        return np.asarray(self.estimator.predict_proba(self.inputs(rows))[:, order])

    def decision(self, rows: Encoded) -> Floats | None:
        if not hasattr(self.estimator, "decision_function"):
            return None
        return np.asarray(self.estimator.decision_function(self.inputs(rows)))

    def _codes(self, labels: NDArray[Any]) -> NDArray[Any]:
        classes = self.schema.classes or ()
        return np.array([classes.index(spell(label)) for label in labels.tolist()])

    def answer(self) -> Iterator[Block]:
        yield Heading(name_of(self.estimator))

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        return {"estimator": repr(self.estimator), "notes": list(self.notes)}

    def picture(self) -> NoReturn:
        raise OptionError(f"{name_of(self.estimator)} is an estimator, and cannot be drawn.")

    def reasons(self, row: Table) -> NoReturn:
        raise OptionError(f"{name_of(self.estimator)} is an estimator, and gives no reasons.")

    def state(self) -> NoReturn:
        raise OptionError(
            f"{name_of(self.estimator)} is an estimator, and has no saved form. "
            "Name one of conceptlab's learners, or in Python use pickle."
        )

    @classmethod
    def from_state(cls, state: State, schema: Schema) -> NoReturn:
        raise ValueError("an estimator has no saved form")


def _fit(template: Any, table: Table, **parameters: Any) -> FittedEstimator:
    """An array of `weights` is for the rows; some estimators have a parameter of that name too."""
    from sklearn.base import clone, is_classifier, is_regressor
    from sklearn.utils.validation import has_fit_parameter

    weights = (
        parameters.pop("weights") if isinstance(parameters.get("weights"), np.ndarray) else None
    )
    if weights is not None and not has_fit_parameter(template, "sample_weight"):
        raise OptionError(f"{name_of(template)} takes no weights of rows. Leave out --weights.")
    check_known(parameters, template.get_params())
    estimator = clone(template).set_params(**parameters)
    for name, value in estimator.get_params().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            estimator.set_params(**{name: 0})  # or no two runs would agree
    rows = prepare(table, None, weights).without_empty_classes()
    if not (is_classifier if rows.classes else is_regressor)(estimator):
        wanted = (
            "classes, and needs a classifier" if rows.classes else "numbers, and needs a regressor"
        )
        raise OptionError(f"{rows.schema.target} holds {wanted}. If it does not, give --task.")
    inputs = Inputs.of(estimator, rows)
    weighing = {} if weights is None else {"sample_weight": rows.weights}
    try:
        estimator.fit(inputs(Table(tuple(rows.columns))), _targets(rows), **weighing)
    except ValueError as error:
        raise OptionError(str(error)) from error
    return FittedEstimator(estimator, rows.schema, inputs, (*inputs.notes, *_unfinished(estimator)))


def _unfinished(estimator: Any) -> Iterator[str]:
    """Warnings cannot be caught fit by fit among threads, so look at the count of iterations."""
    last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    most, used = getattr(last, "max_iter", None), getattr(last, "n_iter_", None)
    if most and used is not None and 0 < most <= np.max(used):
        yield f"it used all of its max_iter={most} iterations, and may not have converged"


def _targets(rows: Training) -> NDArray[Any]:
    """Labels keep their own spelling, for parameters such as class_weight."""
    if not rows.classes:
        return rows.targets
    labels = rows.schema.labels
    if labels.dtype.kind == "f":  # scikit-learn would take these for a regression
        labels = np.array(rows.schema.classes, object)
    return np.asarray(labels[rows.targets.astype(int)])
