"""The tree learners as scikit-learn estimators.

The parameters are those of `trees.c45` and the others, under scikit-learn's names where it has
one: `random_state` is `seed`, and for CART `ccp_alpha` is `alpha` and `min_samples_leaf` is
`min_rows`.
"""

import math
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from conceptlab.core.table import Floats
from conceptlab.estimators.adapter import Adapter, Classifier, Regressor
from conceptlab.learning.training import Training
from trees.learners import fit
from trees.settings import checked
from trees.tree import Tree

_OUR_NAMES = {"min_samples_leaf": "min_rows", "ccp_alpha": "alpha", "random_state": "seed"}


class _TreeEstimator(Adapter):
    _algorithm: ClassVar[str]
    model_: Tree

    def _learn(self, rows: Training) -> Tree:
        """The history is dropped: it holds the training rows, which a pickle would give away."""
        options = {_OUR_NAMES.get(name, name): value for name, value in self.get_params().items()}
        if not isinstance(options["seed"], Integral):
            options["seed"] = check_random_state(options["seed"]).randint(2**31)
        if options.get("criterion") == "squared_error" and not rows.classes:
            options["criterion"] = None
        if isinstance(least := options.get("min_rows"), float) and 0 < least < 1:
            options["min_rows"] = math.ceil(least * len(rows))
        return replace(fit(rows, checked(algorithm=self._algorithm, **options)), history=None)

    @property
    def tree_(self) -> Tree:
        check_is_fitted(self, "model_")
        return self.model_

    @property
    def feature_importances_(self) -> Floats:
        return np.array(list(self.tree_.importances.values()))

    def get_depth(self) -> int:
        return self.tree_.depth

    def get_n_leaves(self) -> int:
        return self.tree_.leaves

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class _TreeClassifier(_TreeEstimator, Classifier):
    def predict_proba(self, X: Any) -> Floats:
        rows = self._encoded(X)
        return np.asarray(self.model_.shares(rows))


class ID3Classifier(_TreeClassifier):
    """Information gain and a branch for each value; unpruned by default."""

    _algorithm = "id3"

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        min_leaf: float | None = None,
        min_gain: float = 0.0,
        missing: str = "fractional",
        prefer: Any = None,
        prune: str | None = None,
        holdout: float | None = None,
        confidence: float | None = None,
        alpha: float | None = None,
        folds: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class C45Classifier(_TreeClassifier):
    """C4.5 release 8, as Weka's J48; pruned by default."""

    _algorithm = "c45"

    def __init__(
        self,
        *,
        plain: bool = False,
        max_depth: int | None = None,
        min_leaf: float | None = None,
        min_gain: float = 0.0,
        missing: str = "fractional",
        prefer: Any = None,
        prune: str | None = None,
        holdout: float | None = None,
        confidence: float | None = None,
        raising: bool | None = None,
        alpha: float | None = None,
        folds: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class _CART(_TreeEstimator):
    _algorithm = "cart"

    def __init__(
        self,
        *,
        criterion: str | None = None,
        max_depth: int | None = None,
        min_samples_leaf: float = 1,
        min_gain: float = 0.0,
        missing: str = "fractional",
        prefer: Any = None,
        prune: str | None = None,
        holdout: float | None = None,
        ccp_alpha: float | None = None,
        folds: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self._keep(locals())


class CARTClassifier(_CART, _TreeClassifier):
    """Two-way tests by the Gini index, or by criterion="entropy"; grown fully by default."""


class CARTRegressor(_CART, Regressor):
    """Two-way tests by squared error; grown fully by default."""
