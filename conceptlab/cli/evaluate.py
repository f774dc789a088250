"""`conceptlab evaluate`."""

from typing import Any

import click

from conceptlab import evaluation
from conceptlab.cli.learning import TABLE, command
from conceptlab.cli.output import View
from conceptlab.cli.studies import SHARED, Study, brief_warnings, opened, progress_bar
from conceptlab.core.reading.options import TableOptions
from conceptlab.learning.options import given, refuse

_NOT_FOR_DECOMPOSING = ("method", "folds", "measure", "losses", "alpha", "beta")


def _run(
    learner: str,
    source: str,
    bias_variance: bool,
    view: View,
    reading: TableOptions,
    **options: Any,
) -> None:
    if bias_variance:
        refuse(options, _NOT_FOR_DECOMPOSING, "does not go with --bias-variance")
    else:
        refuse(options, ["truth", "size"], "is for --bias-variance")
    (table,) = opened([source], reading, view)
    run = evaluation.bias_variance if bias_variance else evaluation.evaluate
    with brief_warnings(), progress_bar() as progress:
        result = run(learner, table, progress=progress, **given(options, {}))
    view.show(result)


evaluate = command(
    "evaluate",
    """Score one learner: its error, confusion matrix, and ROC, P-R and cost curves.

    LEARNER is written as for `conceptlab compare`. With --bias-variance, values between bars,
    as in "cart:max_depth=1|2|4|8", are set side by side and not tuned.

    \b
    Example:  conceptlab evaluate naive-bayes watermelon-3.0-en --steps --draw curves.png
    """,
    [
        click.argument("learner"),
        TABLE,
        click.option("--beta", metavar="X", type=float, help="Of the F-score.  [default: 1]"),
        click.option("--bias-variance", is_flag=True, help="Split the error into its parts."),
        click.option("--truth", metavar="COLUMN", help="For that: the target without noise."),
        click.option("--size", metavar="ROWS", type=int, help="For that: of each training sample."),
        *SHARED,
    ],
    _run,
    Study,
)
