"""Linear models and the wrappers around any learner. Their parameters are the learners' options."""

from typing import Any, ClassVar

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from conceptlab import linear
from conceptlab.core.table import Floats
from conceptlab.estimators.adapter import Classifier, Regressor
from conceptlab.estimators.learning import Learning, Unweighted, WithProbabilities
from conceptlab.learning.options import given, whole
from conceptlab.learning.training import Training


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
    """Least squares. Of equally good fits it takes the shortest w."""

    _function = linear.least_squares
    _fixed: ClassVar[dict[str, Any]] = {"exact": False}

    def __init__(self, *, scale: bool = False, missing: str | None = None) -> None:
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
        max_iter: int | None = None,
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


class LinearDiscriminantAnalysis(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    LinearClassifier,
    WithProbabilities,
):
    n_components: int | None
    _function = linear.lda

    def __init__(
        self,
        *,
        priors: str = "observed",
        n_components: int | None = None,
        ridge: float | None = None,
        scale: bool | None = None,
        missing: str | None = None,
    ) -> None:
        self._keep(locals())

    def _options(self) -> dict[str, Any]:
        return {name: value for name, value in super()._options().items() if name != "n_components"}

    def _learn(self, rows: Training) -> Any:
        model = super()._learn(rows)
        most = model.directions.shape[1]
        given({"n_components": self.n_components}, {"n_components": whole(1, most)})
        self._n_features_out = self.n_components or most
        self.means_ = model.encoding.unscaled(np.array(model.figures["means"]))
        return model

    def transform(self, X: Any) -> Floats:
        rows = self._encoded(X)
        return np.asarray(self.model_.project(rows)[:, : self._n_features_out])


class OneVsOneClassifier(Learning, Classifier):
    """`learner` is a name with any options, such as "svm:C=10", a function or an estimator."""

    _function = linear.one_vs_one

    def __init__(self, learner: Any = "logistic", *, missing: str | None = None) -> None:
        self._keep(locals())


class OneVsRestClassifier(OneVsOneClassifier):
    _function = linear.one_vs_rest


class OutputCodeClassifier(Learning, Classifier):
    _function = linear.ecoc

    def __init__(
        self,
        learner: Any = "logistic",
        *,
        code: Any = "binary",
        length: int | None = None,
        distance: str = "hamming",
        missing: str | None = None,
        random_state: int | None = None,
    ) -> None:
        self._keep(locals())


class UndersamplingClassifier(Unweighted, WithProbabilities):
    _function = linear.undersample

    def __init__(
        self,
        learner: Any = "logistic",
        *,
        missing: str | None = None,
        random_state: int | None = None,
    ) -> None:
        self._keep(locals())


class EasyEnsembleClassifier(Unweighted, WithProbabilities):
    _function = linear.easy_ensemble

    def __init__(
        self,
        learner: Any = "logistic",
        *,
        subsets: int = 10,
        missing: str | None = None,
        random_state: int | None = None,
    ) -> None:
        self._keep(locals())


class SMOTEClassifier(Unweighted, WithProbabilities):
    _function = linear.smote

    def __init__(
        self,
        learner: Any = "logistic",
        *,
        neighbours: int = 5,
        missing: str | None = None,
        random_state: int | None = None,
    ) -> None:
        self._keep(locals())


class ThresholdMovingClassifier(WithProbabilities):
    _function = linear.threshold_moving

    def __init__(
        self, learner: Any = "logistic", *, losses: Any = None, missing: str | None = None
    ) -> None:
        self._keep(locals())
