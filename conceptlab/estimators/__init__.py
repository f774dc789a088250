"""scikit-learn estimators, which only adapt the learners."""

from conceptlab.estimators.concepts import RuleSetClassifier, VersionSpaceClassifier
from conceptlab.estimators.svm import SVC, SVR

__all__ = ["SVC", "SVR", "RuleSetClassifier", "VersionSpaceClassifier"]
