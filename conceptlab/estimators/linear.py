"""Linear models and the wrappers around any learner. Their parameters are the learners' options."""

import warnings
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.exceptions import ConvergenceWarning

from conceptlab import linear
from conceptlab.core.errors import OptionError
from conceptlab.core.table import Floats
from conceptlab.estimators.adapter import Adapter, Classifier, Regressor
from conceptlab.learning.training import Training

_RENAMED = {"random_state": "seed", "alpha": "ridge"}


class Learning(Adapter):
    """Calls `_function` with its parameters, and warns of a fit that has no optimum."""

    _function: ClassVar[Callable[..., Any]]
    _fixed: ClassVar[dict[str, Any]] = {}
    model_: Any

    def _learn(self, rows: Training) -> Any:
        options = {
            _RENAMED.get(name, name): value for name, value in self.get_params(deep=False).items()
        }
        if rows.classes:  # keep only those of rows with weight
            sizes = np.bincount(rows.targets.astype(int), minlength=rows.classes)
            self.classes_: Any = self.classes_[sizes > 0]
        model = type(self)._function(rows, **options, **self._fixed)
        figures = getattr(model, "figures", {})
        if figures.get("converged") is False:
            warnings.warn("; ".join(model.notes), ConvergenceWarning, stacklevel=3)
        if (steps := figures.get("iterations", figures.get("epochs"))) is not None:
            self.n_iter_ = max(1, steps)
        return model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.get_params(deep=False).get("missing") is not None
        return tags


class Unweighted(Learning):
    def fit(self, X: Any, y: Any) -> Self:  # type: ignore[override]
        return super().fit(X, y)


class WithProbabilities(Learning, Classifier):
    def predict_proba(self, X: Any) -> Floats:
        rows = self._encoded(X)
        if (shares := self.model_.shares(rows)) is None:
            raise OptionError("The learner inside gives no probabilities.")
        return np.asarray(shares)


class Linear(Learning):
    """`coef_` and `intercept_` are in the units of X, with a coefficient for each category."""

    coef_: Floats
    intercept_: Any

    def _learn(self, rows: Training) -> Any:
        model = super()._learn(rows)
        encoding, w, b = model.encoding, model.weights[1:].T, model.weights[0]
        if encoding.spreads is not None:
            w = w / encoding.spreads
            b = b - w @ encoding.centres
        self.coef_, self.intercept_ = (w, b) if rows.classes else (w[0], float(b[0]))
        return model


class LinearClassifier(Linear, Classifier):
    def decision_function(self, X: Any) -> Floats:
        rows = self._encoded(X)
        return np.asarray(self.model_.decision(rows))


class LinearRegression(Linear, Regressor):
    """Least squares. A column that earlier ones fix gets no weight."""

    _function = linear.least_squares
    _fixed: ClassVar[dict[str, Any]] = {"exact": False}

    def __init__(self, *, missing: str | None = None) -> None:
        self._keep(locals())


class Ridge(LinearRegression):
    def __init__(
        self, alpha: float = 1.0, *, scale: bool = False, missing: str | None = None
    ) -> None:
        self._keep(locals())


class LogLinearRegression(Linear, Regressor):
    _function = linear.log_linear

    def __init__(
        self, *, ridge: float = 0.0, scale: bool = False, missing: str | None = None
    ) -> None:
        self._keep(locals())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags


class GLMRegressor(Linear, Regressor):
    _function = linear.glm
    _fixed: ClassVar[dict[str, Any]] = {"standard_errors": False}

    def __init__(
        self,
        *,
        family: str = "gaussian",
        link: str | None = None,
        ridge: float = 0.0,
        max_iter: int = 200,
        scale: bool = False,
        missing: str | None = None,
    ) -> None:
        self._keep(locals())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.get_params(deep=False)["family"] != "gaussian"
        return tags


class LogisticRegression(LinearClassifier, WithProbabilities):
    """Unpenalised by default. A ridge is scikit-learn's 1 / C."""

    _function = linear.logistic
    _fixed: ClassVar[dict[str, Any]] = {"standard_errors": False}

    def __init__(
        self,
        *,
        ridge: float = 0.0,
        method: str | None = None,
        rate: float | None = None,
        max_iter: int | None = None,
        scale: bool = False,
        missing: str | None = None,
    ) -> None:
        self._keep(locals())


class LinearDiscriminantAnalysis(TransformerMixin, LinearClassifier, WithProbabilities):  # type: ignore[misc]
    _function = linear.lda

    def __init__(
        self,
        *,
        priors: str = "observed",
        ridge: float = 0.0,
        scale: bool = False,
        missing: str | None = None,
    ) -> None:
        self._keep(locals())

    def transform(self, X: Any) -> Floats:
        rows = self._encoded(X)
        return np.asarray(self.model_.project(rows))


class OneVsOneClassifier(Unweighted, Classifier):
    """`learner` is a name with any options, such as "svm:C=10", or a function of a table."""

    _function = linear.one_vs_one

    def __init__(self, learner: Any = "logistic") -> None:
        self._keep(locals())


class OneVsRestClassifier(OneVsOneClassifier):
    _function = linear.one_vs_rest


class OutputCodeClassifier(Unweighted, Classifier):
    _function = linear.ecoc

    def __init__(
        self,
        learner: Any = "logistic",
        *,
        code: Any = "binary",
        length: int | None = None,
        distance: str = "hamming",
        random_state: int | None = None,
    ) -> None:
        self._keep(locals())


class UndersamplingClassifier(Unweighted, WithProbabilities):
    _function = linear.undersample

    def __init__(self, learner: Any = "logistic", *, random_state: int | None = None) -> None:
        self._keep(locals())


class EasyEnsembleClassifier(Unweighted, WithProbabilities):
    _function = linear.easy_ensemble

    def __init__(
        self, learner: Any = "logistic", *, subsets: int = 10, random_state: int | None = None
    ) -> None:
        self._keep(locals())


class SMOTEClassifier(Unweighted, WithProbabilities):
    _function = linear.smote

    def __init__(
        self, learner: Any = "logistic", *, neighbours: int = 5, random_state: int | None = None
    ) -> None:
        self._keep(locals())


class ThresholdMovingClassifier(Unweighted, WithProbabilities):
    _function = linear.threshold_moving

    def __init__(self, learner: Any = "logistic", *, losses: Any = None) -> None:
        self._keep(locals())
