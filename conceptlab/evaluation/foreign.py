"""A scikit-learn estimator as a learner. scikit-learn is imported only when one is named."""

from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import shortened
from conceptlab.core.spelling import spell
from conceptlab.core.table import Floats, Table
from conceptlab.evaluation.inputs import codes_among
from conceptlab.learning.encoding import Encoding
from conceptlab.learning.fills import filled, learn_fills
from conceptlab.learning.learner import Learner, name_and_options
from conceptlab.learning.options import check_known
from conceptlab.learning.schema import Schema
from conceptlab.learning.training import Training, prepare


def is_estimator(given: Any) -> bool:
    return hasattr(given, "fit") and hasattr(given, "get_params") and not isinstance(given, type)


def estimator_learner(estimator: Any) -> Learner:
    name = shortened(" ".join(repr(estimator).split()), 40)
    if not hasattr(estimator, "predict"):
        raise OptionError(f"{name} does not predict. Give a classifier or a regressor.")
    return Learner(name, partial(_fit, estimator))


def named_estimator(text: str) -> Learner:
    """From a name such as sklearn.svm.SVC:C=10."""
    path, options = name_and_options(text)
    module, _, name = path.rpartition(".")
    from sklearn.base import BaseEstimator

    try:
        kind = getattr(import_module(module), name)
        estimator = kind() if issubclass(kind, BaseEstimator) else None
    except (ImportError, AttributeError, TypeError):
        estimator = None
    if estimator is None:
        raise OptionError(
            f"{shortened(path)} is not an estimator that can be made from its name alone. "
            "Write it as in sklearn.ensemble.RandomForestClassifier."
        )
    options = {key: None if value == "None" else value for key, value in options.items()}
    return Learner(text.removeprefix(f"{module}."), estimator_learner(estimator).function, options)


@dataclass(frozen=True, eq=False)
class Inputs:
    """Turns rows into an estimator's X, knowing only the training rows."""

    rows: Training
    takes_frames: bool
    takes_gaps: bool

    @classmethod
    def of(cls, estimator: Any, rows: Training) -> "Inputs":
        from sklearn.utils import get_tags

        parts = [estimator, *filter(is_estimator, estimator.get_params().values())]
        kinds = [kind for part in parts for kind in type(part).__mro__]
        readers = {"ColumnTransformer", "_BaseEncoder", "Adapter"}
        takes_frames = any(kind.__name__ in readers for kind in kinds)
        imputes = any(kind.__name__.endswith("Imputer") for kind in kinds)
        return cls(rows, takes_frames, imputes or get_tags(estimator).input_tags.allow_nan)

    def __call__(self, table: Table) -> Any:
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


@dataclass(frozen=True, eq=False)
class FittedEstimator:
    """As much of `Model` as evaluation asks for."""

    estimator: Any
    inputs: Inputs
    notes: tuple[str, ...]

    @property
    def schema(self) -> Schema:
        return self.inputs.rows.schema

    def predict(self, rows: Any) -> NDArray[Any]:
        return np.asarray(self.estimator.predict(self.inputs(self.schema.read(rows))))

    def answers(self, rows: Table) -> NDArray[Any]:
        answers = np.ravel(self.estimator.predict(self.inputs(rows)))
        if not self.schema.classes:
            return answers
        distinct, places = np.unique(answers, return_inverse=True)
        return self._codes(distinct)[places]

    def shares(self, rows: Table) -> Floats | None:
        if not hasattr(self.estimator, "predict_proba"):
            return None
        order = self._codes(self.estimator.classes_).argsort()
        return np.asarray(self.estimator.predict_proba(self.inputs(rows))[:, order])

    def decision(self, rows: Table) -> Floats | None:
        if not hasattr(self.estimator, "decision_function"):
            return None
        return np.asarray(self.estimator.decision_function(self.inputs(rows)))

    def _codes(self, labels: NDArray[Any]) -> NDArray[Any]:
        return codes_among(self.schema.classes or (), map(spell, labels.tolist()))


def _fit(template: Any, table: Table, **parameters: Any) -> FittedEstimator:
    from sklearn.base import clone, is_classifier, is_regressor

    check_known(parameters, template.get_params())
    estimator = clone(template).set_params(**parameters)
    for name, value in estimator.get_params().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            estimator.set_params(**{name: 0})  # or no two runs would agree
    rows = prepare(table, None).without_empty_classes()
    if not (is_classifier if rows.classes else is_regressor)(estimator):
        wanted = (
            "classes, and needs a classifier" if rows.classes else "numbers, and needs a regressor"
        )
        raise OptionError(f"{rows.schema.target} holds {wanted}. If it does not, give --task.")
    inputs = Inputs.of(estimator, rows)
    estimator.fit(inputs(Table(tuple(rows.columns))), _targets(rows))
    return FittedEstimator(estimator, inputs, inputs.notes)


def _targets(rows: Training) -> NDArray[Any]:
    """Labels keep their own spelling, for parameters such as class_weight."""
    if not rows.classes:
        return rows.targets
    labels = rows.schema.labels
    if labels.dtype.kind == "f":  # scikit-learn would take these for a regression
        labels = np.array(rows.schema.classes, object)
    return np.asarray(labels[rows.targets.astype(int)])
