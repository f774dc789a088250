"""`conceptlab tree`, and the same under `conceptlab fit`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import click

from conceptlab.cli.output import Command, View, protect_inputs, remark, view_options
from conceptlab.cli.tables import say_how_read, table_options
from conceptlab.core.errors import OptionError
from conceptlab.core.files import naming_errors
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.reading.tables import read_table
from conceptlab.core.saving import check_model_name, is_model_name
from conceptlab.learning.model import load
from conceptlab.learning.training import TASKS
from conceptlab.show.document import Block
from conceptlab.show.dot import Graph
from conceptlab.show.result import Result
from trees.learners import learn
from trees.settings import ALGORITHMS, CRITERIA, PRUNINGS, checked
from trees.tree import Tree, export_kind


def _choice(name: str, choices: Iterable[str], help: str) -> Any:
    return click.option(name, type=click.Choice(list(choices), case_sensitive=False), help=help)


def _algorithm(ctx: click.Context, param: click.Parameter, name: str | None) -> str | None:
    return name and name.lower().replace(".", "")


_ALGORITHM = click.option(
    "--algorithm", metavar=f"[{'|'.join(ALGORITHMS)}]", callback=_algorithm, help="[default: c45]"
)
_OPTIONS = (
    click.argument("source", metavar="TABLE"),
    _choice("--task", TASKS, "For CART, when the target is whole numbers."),
    click.option("--plain", is_flag=True, default=None, help="The books' C4.5, unpruned."),
    _choice("--criterion", CRITERIA, "CART's impurity.  [default: gini]"),
    click.option("--max-depth", metavar="N", type=int, help="The most tests on a path."),
    click.option("--min-leaf", metavar="N", type=float, help="The least weight on a branch."),
    click.option("--min-gain", metavar="X", type=float, help="The least gain of a test."),
    click.option("--weights", metavar="COLUMN", help="The column of row weights."),
    click.option(
        "--missing",
        metavar="FILLS",
        help="mode or correlated for categories, median or regression for numbers; as in "
        "mode,median.  [default: fractional]",
    ),
    click.option("--prefer", metavar="COLUMNS", multiple=True, help="These columns win ties."),
    click.option("--prefer-class", metavar="LABEL", help="This class wins ties."),
    _choice("--prune", PRUNINGS, "[default: pessimistic for C4.5, otherwise none]"),
    click.option("--validation", metavar="TABLE", help="Prune by the errors on these rows."),
    click.option("--holdout", metavar="SHARE|ROWS", help="Or on 0.3 of TABLE, or its rows 4,5,8."),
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
    click.option("--save", metavar="FILE", help="Save the model as .json, for predict."),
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
    options = {name: value for name, value in options.items() if value not in (None, ())}
    inputs = [source, options.get("validation")]
    for output, check in ((save, check_model_name), (export, export_kind)):
        if output is not None:
            check(output)
            protect_inputs(output, inputs)
    model = _opened(source, options) if is_model_name(source) else _learnt(source, options, reading)
    # Files come first: a reader that closes the pipe early must not lose them.
    if save is not None:
        model.save(save)
        remark(f"Saved {save}.")
    if export is not None:
        model.export(export, sql_table)
        remark(f"Wrote {export}.")
    view.show(_Shown(model, rules, fold), inputs)


def _learnt(source: str, options: dict[str, Any], reading: TableOptions) -> Tree:
    if "holdout" in options:
        options["holdout"] = _holdout(options["holdout"])
    checked(**options)  # before a large table is read
    table = read_table(source, **reading)
    say_how_read(table)
    with naming_errors(table.name):
        model = learn(table, options.pop("algorithm", "c45"), options)
    if model.notes:
        remark(f"  ({'; '.join(model.notes)})")
    return model


def _opened(path: str, options: dict[str, Any]) -> Tree:
    if options:
        raise OptionError(
            f"{path} is learnt already. Leave out --{min(options).replace('_', '-')}."
        )
    if not isinstance(model := load(path), Tree):
        raise OptionError(f"{path} holds a {model.kind}, not a tree.")
    return model


def _holdout(text: str) -> Any:
    try:
        return float(text) if "." in text else [int(row) for row in text.split(",")]
    except ValueError:
        raise OptionError(f"Write --holdout as 0.3 or as 4,5,8; not {text!r}.") from None


def _command(name: str, help: str, **fixed: Any) -> click.Command:
    def run(**given: Any) -> None:
        _run(**given, **fixed)

    command: Command = run
    for option in reversed(_OPTIONS if fixed else (_ALGORITHM, *_OPTIONS)):
        command = option(command)
    return click.command(name, help=help)(command)


tree = _command(
    "tree",
    """Learn a decision tree from a table.

    TABLE is a file, - for standard input, a name from `conceptlab examples`, or a tree saved as
    .json. A COLUMN is a name or a position counted from 1.

    \b
    Example:  conceptlab tree playtennis --algorithm id3 --steps --draw tennis.png
    """,
)
id3, c45, cart = (
    _command(name, f"A decision tree by {title}.", algorithm=name)
    for name, title in ALGORITHMS.items()
)
