"""Support vector machines, with scikit-learn's parameters, defaults and attributes."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from conceptlab.core.errors import OptionError
from conceptlab.core.table import Floats
from conceptlab.estimators.adapter import Classifier, OfPoints, Regressor
from conceptlab.learning.encoding import Encoding
from conceptlab.learning.training import Training
from conceptlab.svm.kernels import Function, Kernel, Linear
from conceptlab.svm.learner import class_weights, fit_rows
from conceptlab.svm.model import SVM
from conceptlab.svm.settings import KERNELS, checked, names_of


class _Machine(OfPoints):
    """`shrinking` and `random_state` are accepted, and change nothing."""

    model_: SVM
    kernel: Any

    def _learn(self, rows: Training) -> SVM:
        """Only a `max_iter` that the user set may leave a model unfinished, and with a warning."""
        given = self.get_params()
        options = {
            name: given.get(name) for name in ("C", "epsilon", "class_weight", "tol", "missing")
        }
        options |= {"cache": given["cache_size"], "progress": print if given["verbose"] else None}
        most = None if given["max_iter"] == -1 else given["max_iter"]
        settings = checked(kernel=self._kernel(rows, given), scale=False, max_iter=most, **options)
        model = fit_rows(rows, settings, unfinished=most is not None)
        self.fit_status_ = int(not all(machine.converged for machine in model.machines))
        if self.fit_status_:
            message = (
                f"Stopped at max_iter={most}, with a KKT violation of {model.kkt_violation:.3g}."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.shape_fit_ = (rows.table_rows, len(rows.columns))
        return replace(model, history=None)

    def _kernel(self, rows: Training, given: dict[str, Any]) -> Kernel:
        if callable(kernel := given["kernel"]):
            return kernel if isinstance(kernel, Kernel) else Function(kernel)
        if not isinstance(kernel, str) or kernel not in KERNELS:
            raise OptionError(
                f"kernel is a function or one of {', '.join(KERNELS)}; not {kernel!r}."
            )
        if isinstance(given["gamma"], str):
            usual = {"scale": None, "auto": 1 / len(Encoding(rows.schema).names)}
            given["gamma"] = usual.get(given["gamma"], given["gamma"])
        return KERNELS[kernel](**{name: given[name] for name in names_of(KERNELS[kernel])})  # type: ignore[no-any-return]

    @property
    def _fitted(self) -> SVM:
        check_is_fitted(self, "model_")
        return self.model_

    @property
    def support_(self) -> NDArray[np.int32]:
        return np.asarray(self._fitted.numbers - 1, np.int32)

    @property
    def support_vectors_(self) -> Floats:
        return self._fitted.vectors

    @property
    def dual_coef_(self) -> Floats:
        return self._fitted.by_rival

    @property
    def intercept_(self) -> Floats:
        return np.array([machine.certificate.b for machine in self._fitted.machines])

    @property
    def coef_(self) -> Floats:
        if not isinstance(self._fitted.kernel, Linear):
            raise AttributeError("coef_ is only available when using a linear kernel")
        return self.model_.normals

    @property
    def kkt_violation_(self) -> float:
        return float(self._fitted.kkt_violation)

    @property
    def duality_gap_(self) -> float:
        return float(self._fitted.duality_gap)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = isinstance(self.kernel, str) and self.kernel == "precomputed"
        return tags


class SVC(_Machine, Classifier):
    """One machine for each pair of classes. C may be inf."""

    decision_function_shape: str
    break_ties: bool

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: Any = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Any = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
        missing: str | None = None,
    ) -> None:
        self._keep(locals())

    def _learn(self, rows: Training) -> SVM:
        if self.get_params()["probability"]:
            raise OptionError("An SVM gives no probabilities. Wrap it in CalibratedClassifierCV.")
        if self.decision_function_shape not in ("ovr", "ovo"):
            raise OptionError("decision_function_shape is 'ovr' or 'ovo'.")
        self.classes_ = self.classes_[np.unique(rows.targets).astype(int)]  # of rows with weight
        model = super()._learn(rows := rows.without_empty_classes())
        self.class_weight_ = class_weights(rows, self.get_params()["class_weight"])
        self.n_iter_ = np.array([machine.steps for machine in model.machines])
        self.n_support_ = np.bincount(model.targets.astype(int), minlength=rows.classes).astype(
            np.int32
        )
        return model

    def decision_function(self, X: Any) -> Floats:
        """For "ovr", each class's votes, plus its confidence shrunk to less than a third."""
        rows, model = self._encoded(X), self.model_
        decisions = model.decisions_at(model.encoding.points(rows))
        if len(model.machines) == 1 or self.decision_function_shape == "ovo":
            return decisions[:, 0] if len(model.machines) == 1 else decisions
        confidence = decisions @ (model.sides[0] - model.sides[1])
        return np.asarray(model.votes(decisions) + confidence / (3 * (np.abs(confidence) + 1)))

    def predict(self, X: Any) -> NDArray[Any]:
        if self.break_ties and self.decision_function_shape == "ovo":
            raise OptionError("break_ties must be False when decision_function_shape is 'ovo'.")
        if self.break_ties and len(self._fitted.machines) > 1:
            return np.asarray(self.classes_[self.decision_function(X).argmax(axis=1)])
        return super().predict(X)


class SVR(_Machine, Regressor):
    """Regression within a tube of half-width epsilon."""

    def __init__(
        self,
        *,
        kernel: Any = "rbf",
        degree: int = 3,
        gamma: Any = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        missing: str | None = None,
    ) -> None:
        self._keep(locals())

    def _learn(self, rows: Training) -> SVM:
        model = super()._learn(rows)
        self.n_iter_, self.n_support_ = model.machines[0].steps, np.array([len(model.vectors)])
        return model
