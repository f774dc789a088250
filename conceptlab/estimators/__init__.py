"""scikit-learn estimators, which only adapt the learners."""

from conceptlab.estimators.concepts import RuleSetClassifier, VersionSpaceClassifier
from conceptlab.estimators.linear import (
    EasyEnsembleClassifier,
    GLMRegressor,
    LinearDiscriminantAnalysis,
    LinearRegression,
    LogisticRegression,
    LogLinearRegression,
    OneVsOneClassifier,
    OneVsRestClassifier,
    OutputCodeClassifier,
    Ridge,
    SMOTEClassifier,
    ThresholdMovingClassifier,
    UndersamplingClassifier,
)
from conceptlab.estimators.neural import (
    BackpropClassifier,
    BackpropRegressor,
    DeltaRuleClassifier,
    DeltaRuleRegressor,
    Perceptron,
)
from conceptlab.estimators.svm import SVC, SVR

__all__ = [
    "SVC",
    "SVR",
    "BackpropClassifier",
    "BackpropRegressor",
    "DeltaRuleClassifier",
    "DeltaRuleRegressor",
    "EasyEnsembleClassifier",
    "GLMRegressor",
    "LinearDiscriminantAnalysis",
    "LinearRegression",
    "LogLinearRegression",
    "LogisticRegression",
    "OneVsOneClassifier",
    "OneVsRestClassifier",
    "OutputCodeClassifier",
    "Perceptron",
    "Ridge",
    "RuleSetClassifier",
    "SMOTEClassifier",
    "ThresholdMovingClassifier",
    "UndersamplingClassifier",
    "VersionSpaceClassifier",
]
