"""Linear models (Zhou, 3), and the ways round many classes and rare ones for any learner."""

from conceptlab.linear.discriminant import LDA, lda
from conceptlab.linear.generalised import glm, logistic
from conceptlab.linear.model import LinearModel
from conceptlab.linear.ratio import likelihood_ratio
from conceptlab.linear.squares import least_squares, log_linear, ridge
from conceptlab.linear.wrappers.decoding import decode
from conceptlab.linear.wrappers.imbalance import easy_ensemble, smote, threshold_moving, undersample
from conceptlab.linear.wrappers.multiclass import ecoc, one_vs_one, one_vs_rest

__all__ = [
    "LDA",
    "LinearModel",
    "decode",
    "easy_ensemble",
    "ecoc",
    "glm",
    "lda",
    "least_squares",
    "likelihood_ratio",
    "log_linear",
    "logistic",
    "one_vs_one",
    "one_vs_rest",
    "ridge",
    "smote",
    "threshold_moving",
    "undersample",
]
