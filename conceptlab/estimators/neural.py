"""Neural units and networks. Their parameters are the learners' options."""

from typing import Any

from conceptlab import neural
from conceptlab.estimators.adapter import Regressor
from conceptlab.estimators.learning import Unweighted, WithProbabilities
from conceptlab.estimators.linear import Linear, LinearClassifier


class _Binary(Unweighted, LinearClassifier):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class Perceptron(_Binary):
    """It warns if `epochs` end first. With epochs=None, inseparable classes are an error."""

    _function = neural.perceptron

    def __init__(
        self,
        *,
        rate: float = 1.0,
        dual: bool = False,
        epochs: int | None = 100,
        scale: bool | None = None,
        missing: str | None = None,
    ) -> None:
        self._keep(locals())


class _Delta(Unweighted, Linear):
    _function = neural.delta_rule

    def __init__(
        self,
        *,
        unit: str = "linear",
        stochastic: bool = False,
        rate: float | None = None,
        epochs: int | None = None,
        scale: bool | None = None,
        missing: str | None = None,
        random_state: int | None = None,
    ) -> None:
        self._keep(locals())


class DeltaRuleClassifier(_Delta, _Binary):
    pass


class DeltaRuleRegressor(_Delta, Regressor):
    pass


class _Backprop(Unweighted):
    _function = neural.backprop

    def __init__(
        self,
        hidden: Any = None,
        *,
        rate: float | None = None,
        momentum: float = 0.0,
        epochs: int | None = None,
        scale: bool | None = None,
        missing: str | None = None,
        random_state: int | None = None,
    ) -> None:
        self._keep(locals())


class BackpropClassifier(_Backprop, WithProbabilities):
    pass


class BackpropRegressor(_Backprop, Regressor):
    pass
