"""The linear models under `conceptlab fit`, and the wrappers for many classes and rare ones."""

from functools import partial

import click

from conceptlab import linear
from conceptlab.cli.learning import (
    POINTS,
    SEED,
    TASK,
    WEIGHTS,
    choice,
    count,
    learner,
    missing_option,
    number,
    switch,
)
from conceptlab.cli.output import remark
from conceptlab.linear.ascent import METHODS
from conceptlab.linear.discriminant import PRIORS
from conceptlab.linear.likelihoods import FAMILIES
from conceptlab.linear.links import LINKS
from conceptlab.linear.wrappers.codes import DISTANCES
from conceptlab.linear.wrappers.multiclass import OutputCodes
from conceptlab.linear.wrappers.rebalanced import Rebalanced

_FIT = (number("--ridge", "The penalty on the squared weights."), WEIGHTS, *POINTS)
_EXACT = switch("--exact/--no-exact", "Solve in fractions.  [default: on a small table]")
_MAX_ITER = count("--max-iter", "Stop after so many steps, even short of the top.")
_LEARNER = click.option(
    "--learner", metavar="NAME", help="Any learner, as in svm:kernel=rbf:C=10.  [default: logistic]"
)
_INNER = (_LEARNER, missing_option("the learner's own way"))

least_squares = learner(
    "least-squares", "Linear regression.", linear.LinearModel, linear.least_squares, [_EXACT, *_FIT]
)
ridge = learner(
    "ridge",
    "Least squares with a --ridge, of 1 by default.",
    linear.LinearModel,
    linear.ridge,
    [_EXACT, *_FIT],
)
log_linear = learner(
    "log-linear",
    "Least squares on the target's logarithm.",
    linear.LinearModel,
    linear.log_linear,
    _FIT,
)
glm = learner(
    "glm",
    "A generalised linear model, with a chosen link.",
    linear.LinearModel,
    partial(linear.glm, progress=remark),
    [
        choice(
            "--family", FAMILIES, "binomial for classes.  [default: gaussian, or as the link needs]"
        ),
        choice("--link", LINKS, "[default: the family's usual one]"),
        TASK,
        _MAX_ITER,
        *_FIT,
    ],
)
logistic = learner(
    "logistic",
    "Logistic regression, with no penalty unless asked.",
    linear.LinearModel,
    partial(linear.logistic, progress=remark),
    [
        choice("--method", METHODS, "[default: newton]"),
        number("--rate", "A fixed rate for gradient ascent."),
        _MAX_ITER,
        *_FIT,
    ],
)
lda = learner(
    "lda",
    "Linear discriminant analysis.",
    linear.LDA,
    linear.lda,
    [choice("--priors", PRIORS, "equal cuts at the midpoint.  [default: observed]"), *_FIT],
)
one_vs_one = learner(
    "one-vs-one",
    "A classifier for each pair of classes.",
    OutputCodes,
    partial(linear.one_vs_one, progress=remark),
    [*_INNER, WEIGHTS],
)
one_vs_rest = learner(
    "one-vs-rest",
    "A classifier for each class against the rest.",
    OutputCodes,
    partial(linear.one_vs_rest, progress=remark),
    [*_INNER, WEIGHTS],
)
ecoc = learner(
    "ecoc",
    "Error-correcting output codes.",
    OutputCodes,
    partial(linear.ecoc, progress=remark),
    [
        *_INNER,
        WEIGHTS,
        click.option(
            "--code", help="binary, ternary, or as in a=+-0,b=-+-,c=0-+.  [default: binary]"
        ),
        count("--length", "The number of classifiers."),
        choice("--distance", DISTANCES, "[default: hamming]"),
        SEED,
    ],
)
undersample = learner(
    "undersample",
    "Cut each class to the size of the smallest.",
    Rebalanced,
    linear.undersample,
    [*_INNER, SEED],
)
easy_ensemble = learner(
    "easy-ensemble",
    "Average the models of several undersamples.",
    Rebalanced,
    linear.easy_ensemble,
    [*_INNER, count("--subsets", "[default: 10]"), SEED],
)
smote = learner(
    "smote",
    "Make new rows of the rarer classes.",
    Rebalanced,
    linear.smote,
    [*_INNER, count("--neighbours", "[default: 5]"), SEED],
)
threshold_moving = learner(
    "threshold-moving",
    "Rescale the odds for rare classes, or by costs.",
    Rebalanced,
    linear.threshold_moving,
    [
        *_INNER,
        WEIGHTS,
        click.option(
            "--losses", metavar="TABLE", help="A row for each answer, and a column for each class."
        ),
    ],
)
