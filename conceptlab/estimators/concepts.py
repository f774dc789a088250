"""Version spaces and rule sets, with scikit-learn's conventions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.metaestimators import available_if

from conceptlab.concepts.classifier.fitting import fit_rows
from conceptlab.concepts.classifier.model import SpaceModel
from conceptlab.concepts.rules import fitting, rule_set
from conceptlab.core.budget import DEFAULT_BUDGET
from conceptlab.core.errors import OptionError
from conceptlab.core.table import Floats
from conceptlab.estimators.adapter import Classifier, TakingGaps, WithoutWeights, seed_of
from conceptlab.learning.training import Training


class _ConceptEstimator(WithoutWeights, TakingGaps, Classifier):
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags


class VersionSpaceClassifier(_ConceptEstimator):
    """The hypotheses describe `positive`, by default the class that one of them fits best.

    With `tolerate=None`, as many errors are allowed as the best hypothesis makes. With
    `on_split="abstain"`, `predict` gives `undecided` wherever the hypotheses disagree.
    """

    model_: SpaceModel

    def __init__(
        self,
        language: Any = "intervals",
        *,
        tolerate: int | None = None,
        on_split: str = "vote",
        undecided: Any = None,
        positive: Any = None,
        hierarchy: Any = None,
        budget: float = DEFAULT_BUDGET,
    ) -> None:
        self._keep(locals())

    def _learn(self, rows: Training) -> SpaceModel:
        options, classes = self.get_params(), self.classes_.tolist()
        if len(classes) != 2:
            count = "one class" if len(classes) == 1 else f"{len(classes)} classes"
            raise OptionError(f"Only binary classification is supported, but y has {count}.")
        positive = options.pop("positive")
        if positive is not None and positive not in classes:
            raise OptionError(f"positive must be one of {classes}, not {positive!r}.")
        return fit_rows(rows, None if positive is None else classes.index(positive), **options)

    @property
    def positive_(self) -> Any:
        """The class that the hypotheses describe."""
        return self.classes_[self.model_.positive]

    def predict(self, X: Any) -> NDArray[Any]:
        rows = self._encoded(X)
        if not self.model_.abstains:
            return np.asarray(self.classes_.take(self.model_.answers(rows)))
        labels = np.array([*self.classes_.tolist(), self.undecided], object)
        return labels.take(self.model_.answers(rows))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, in which an abstention is not right."""
        return float(np.average(self.predict(X) == np.ravel(y), weights=sample_weight))

    @available_if(lambda self: self.on_split == "vote")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Each class's share of the vote; where it cannot be counted, 2/3 unless all agree."""
        return self._shares(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class RuleSetClassifier(_ConceptEstimator):
    """Sequential covering. With `prune=None`, rules are pruned only if many would be needed."""

    model_: rule_set.RuleSet

    def __init__(
        self,
        language: str = "conjunctions",
        *,
        prune: bool | None = None,
        beam: int = 3,
        random_state: int | None = 0,
    ) -> None:
        self._keep(locals())

    def _learn(self, rows: Training) -> rule_set.RuleSet:
        options = self.get_params()
        seed = options.pop("random_state")
        return fitting.fit_rows(rows, seed=None if seed is None else seed_of(seed), **options)

    def predict_proba(self, X: Any) -> Floats:
        return self._shares(X)
