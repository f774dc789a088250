"""`conceptlab tree`, and the same under `conceptlab fit`."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import click

from conceptlab.cli.learning import (
    SAVE,
    TABLE,
    WEIGHTS,
    choice,
    command,
    missing_option,
    model_from,
)
from conceptlab.cli.output import View, protect_inputs, remark, view_options
from conceptlab.cli.tables import table_options
from conceptlab.core.errors import OptionError
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.table import Table
from conceptlab.learning.training import TASKS
from conceptlab.show.document import Block
from conceptlab.show.dot import Graph
from conceptlab.show.result import Result
from trees.learners import learn
from trees.settings import ALGORITHMS, CRITERIA, PRUNINGS
from trees.tree import Tree, export_kind


def _algorithm(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    return name and name.lower().replace(".", "")


def _holdout(text: str) -> Any:
    try:
        return float(text) if "." in text else [int(row) for row in text.split(",")]
    except ValueError:
        raise OptionError(f"Write --holdout as 0.3 or as 4,5,8; not {text!r}.") from None


_ALGORITHM = click.option(
    "--algorithm", metavar=f"[{'|'.join(ALGORITHMS)}]", callback=_algorithm, help="[default: c45]"
)
_OPTIONS = (
    TABLE,
    choice("--task", TASKS, "For CART, when the target is whole numbers."),
    click.option("--plain", is_flag=True, default=None, help="The books' C4.5, unpruned."),
    choice("--criterion", CRITERIA, "CART's impurity.  [default: gini]"),
    click.option("--max-depth", metavar="N", type=int, help="The most tests on a path."),
    click.option("--min-leaf", metavar="N", type=float, help="The least weight on a branch."),
    click.option("--min-gain", metavar="X", type=float, help="The least gain of a test."),
    WEIGHTS,
    missing_option("fractional"),
    click.option("--prefer", metavar="COLUMNS", multiple=True, help="These columns win ties."),
    click.option("--prefer-class", metavar="LABEL", help="This class wins ties."),
    choice("--prune", PRUNINGS, "[default: pessimistic for C4.5, otherwise none]"),
    click.option("--validation", metavar="TABLE", help="Prune by the errors on these rows."),
    click.option(
        "--holdout",
        metavar="SHARE|ROWS",
        type=_holdout,
        help="Or on 0.3 of TABLE, or its rows 4,5,8.",
    ),
    click.option(
        "--confidence", metavar="X", type=float, help="Less prunes more.  [default: 0.25]"
    ),
    click.option(
        "--no-raising", "raising", flag_value=False, default=None, help="Raise no subtree."
    ),
    click.option("--alpha", metavar="X", type=float, help="A leaf's cost.  [default: validated]"),
    click.option("--folds", metavar="N", type=int, help="For choosing alpha.  [default: 10]"),
    click.option("--seed", type=int, help="For folds and --holdout.  [default: 0]"),
    click.option("--rules", is_flag=True, help="Print if-then rules."),
    click.option("--fold", metavar="N", type=click.IntRange(0), help="Show only N levels."),
    SAVE,
    click.option("--export", metavar="FILE", help="Write it as .sql or .py."),
    click.option(
        "--sql-table", metavar="NAME", default="data", help="The table that the SQL reads."
    ),
    view_options,
    table_options,
)


@dataclass(frozen=True)
class _Shown(Result):
    tree: Tree
    rules: bool
    fold: int | None

    def answer(self) -> Iterable[Block]:
        return self.tree.rules().answer() if self.rules else self.tree.answer(self.fold)

    def working(self) -> Iterable[Block]:
        return self.tree.working()

    def picture(self) -> Graph:
        return self.tree.picture(self.fold)

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        return (self.tree.rules() if self.rules else self.tree).to_json(steps)


def _run(
    source: str,
    rules: bool,
    fold: int | None,
    save: str | None,
    export: str | None,
    sql_table: str,
    view: View,
    reading: TableOptions,
    **options: Any,
) -> None:
    inputs = [source, options["validation"]]
    if export is not None:
        export_kind(export)
        protect_inputs(export, inputs)
    model = model_from(source, Tree, _learnt, options, reading, save)
    if export is not None:
        model.export(export, sql_table)
        remark(f"Wrote {export}.")
    view.show(_Shown(model, rules, fold), inputs)


def _learnt(table: Table, algorithm: str = "c45", **options: Any) -> Tree:
    return learn(table, algorithm, options)


tree = command(
    "tree",
    """Learn a decision tree from a table.

    TABLE is a file, - for standard input, a name from `conceptlab examples`, or a tree saved as
    .json. A COLUMN is a name or a position counted from 1.

    \b
    Example:  conceptlab tree playtennis --algorithm id3 --steps --draw tennis.png
    """,
    (_ALGORITHM, *_OPTIONS),
    _run,
)
id3, c45, cart = (
    command(name, f"A decision tree by {title}.", _OPTIONS, partial(_run, algorithm=name))
    for name, title in ALGORITHMS.items()
)
