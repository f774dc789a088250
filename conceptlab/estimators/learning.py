"""Estimators whose parameters are the options of a learner's function."""

import warnings
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from conceptlab.core.keywords import for_reader
from conceptlab.core.table import Floats
from conceptlab.estimators.adapter import Classifier, OfPoints, WithoutWeights, seed_of
from conceptlab.learning.training import Training

_RENAMED = {"random_state": "seed", "alpha": "ridge"}


class Learning(OfPoints):
    """Calls `_function` with its parameters, and warns of a fit that has no optimum."""

    _function: ClassVar[Callable[..., Any]]
    _fixed: ClassVar[dict[str, Any]] = {}
    model_: Any

    def _options(self) -> dict[str, Any]:
        parameters = self.get_params(deep=False)
        options = {_RENAMED.get(name, name): value for name, value in parameters.items()}
        if options.get("seed") is not None:
            options["seed"] = seed_of(options["seed"])
        return options | self._fixed

    def _learn(self, rows: Training) -> Any:
        if rows.classes:  # keep only those of rows with weight
            sizes = np.bincount(rows.targets.astype(int), minlength=rows.classes)
            self.classes_: Any = self.classes_[sizes > 0]
        model = type(self)._function(rows, **self._options())
        figures = getattr(model, "figures", {})
        if figures.get("converged") is False:
            warnings.warn(for_reader("; ".join(model.notes)), ConvergenceWarning, stacklevel=3)
        if (steps := figures.get("iterations", figures.get("epochs"))) is not None:
            self.n_iter_ = max(1, steps)
        return model


class Unweighted(WithoutWeights, Learning):
    pass


class WithProbabilities(Learning, Classifier):
    def predict_proba(self, X: Any) -> Floats:
        return self._shares(X)

    def predict_log_proba(self, X: Any) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self._shares(X))
