"""Honest evaluation of any learner: ours, a function of a table, or a scikit-learn estimator."""

from conceptlab.evaluation.comparison import Comparison, Study, compare
from conceptlab.evaluation.confusion import Averages, Confusion, Counts, confusion
from conceptlab.evaluation.decomposition import TradeOff, bias_variance, decompose
from conceptlab.evaluation.fitting import LearnerError
from conceptlab.evaluation.friedman import Friedman, friedman
from conceptlab.evaluation.intervals import Interval, difference_interval, error_interval
from conceptlab.evaluation.ranking import Ranking, ranking
from conceptlab.evaluation.significance import (
    Significance,
    binomial_test,
    five_by_two,
    holm,
    mcnemar,
    paired_t,
)
from conceptlab.evaluation.single import Evaluation, evaluate
from conceptlab.evaluation.splits import splits
from conceptlab.evaluation.tuning import Tuning, tune, tuned

__all__ = [
    "Averages",
    "Comparison",
    "Confusion",
    "Counts",
    "Evaluation",
    "Friedman",
    "Interval",
    "LearnerError",
    "Ranking",
    "Significance",
    "Study",
    "TradeOff",
    "Tuning",
    "bias_variance",
    "binomial_test",
    "compare",
    "confusion",
    "decompose",
    "difference_interval",
    "error_interval",
    "evaluate",
    "five_by_two",
    "friedman",
    "holm",
    "mcnemar",
    "paired_t",
    "ranking",
    "splits",
    "tune",
    "tuned",
]
