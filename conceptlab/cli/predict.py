"""`conceptlab predict`."""

from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from conceptlab.cli.output import View, emit_table, print_json, remark, view_options
from conceptlab.cli.tables import format_options, say_how_read
from conceptlab.core.errors import TableError
from conceptlab.core.phrases import counted, listed
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.table import Categorical, Column, Numeric, Table
from conceptlab.core.writing import check_table_name
from conceptlab.learning.decisions import Losses, decide
from conceptlab.learning.model import Model, finite, load
from conceptlab.show.document import Block, Heading
from conceptlab.show.result import Result

_MOST_EXPLAINED = 50


@click.command()
@click.argument("saved", metavar="MODEL")
@click.argument("source", metavar="TABLE")
@click.option("--probabilities", is_flag=True, help="Add each class's probability.")
@click.option("--losses", metavar="TABLE", help="Add the action of least risk, and each one's.")
@click.option("--row", metavar="N", type=click.IntRange(1), help="Give the reasons for row N.")
@click.option("--save", metavar="FILE", help="Write the predictions as .csv.")
@view_options
@format_options
def predict(
    saved: str,
    source: str,
    probabilities: bool,
    losses: str | None,
    row: int | None,
    save: str | None,
    view: View,
    reading: TableOptions,
) -> None:
    """Predict each row of a table with a saved model, as CSV.

    Columns are matched by name. Ids are repeated, and if the table has the target, the
    predictions are scored. --steps gives the reasons for the first rows, and --draw for one.

    \b
    Examples:  conceptlab fit c45 playtennis --save tennis.json
               conceptlab predict tennis.json playtennis --row 1 --draw path.png
    """
    if save is not None:
        check_table_name(save)
    model: Model = load(saved)
    table = model.schema.read(source, labelled=True, **reading)
    unseen = list(model.schema.unseen(table))
    say_how_read(
        table, [f"new values {model.new_value_rule}: {listed(unseen, 5)}"] if unseen else []
    )
    is_explained = row is not None or view.draw is not None
    if is_explained and (row or 1) > len(table):
        raise TableError(f"There is no row {row or 1}: {table.name} has {len(table):,}.")
    answers = finite(model.answers(table))
    decisions = [] if losses is None else _decisions(model, table, losses)
    if (score := _score(model, table, answers)) and row is None:
        remark(score)
    if save is not None or not (row or view.steps or view.as_json or view.is_typeset):
        emit_table(_predictions(model, table, answers, probabilities, decisions), save)
    if row is not None:
        view.show(_explained(model, table.take([row - 1]), losses))
        return
    if view.as_json:
        extra = {"decisions": list(Table(tuple(decisions)))} if decisions else {}
        print_json(_as_json(model, table, answers, view.steps) | extra)
    elif view.steps or view.is_typeset:
        view.print(lambda: _reasons(model, table), dict)
    if view.draw is not None:
        model.reasons(table.take([0])).draw(view.draw)
        remark(f"Drew row 1 to {view.draw}.")


def _explained(model: Model, row: Table, losses: str | None) -> Result:
    if losses is None:
        return model.reasons(row)
    shares = zip(model.schema.classes or (), model.probabilities(row)[0], strict=True)
    return decide(dict(shares), losses)


def _score(model: Model, table: Table, answers: NDArray[Any]) -> str:
    if table.target is None or (gaps := table.target.missing).all():
        return ""
    misses = answers[~gaps] - table.target.at(~gaps)
    if not model.schema.classes:
        error = np.hypot.reduce(misses / np.sqrt(len(misses)), initial=0)
        return f"Root mean square error {error:.6g}, on {counted(len(misses), 'row')}."
    if not model.abstains:
        return _right_on(misses, "row")
    is_decided = answers[~gaps] != len(model.schema.classes) - 1
    undecided = f"Undecided on {np.count_nonzero(~is_decided):,} of {counted(len(misses), 'row')}."
    if not is_decided.any():
        return undecided
    return f"{_right_on(misses[is_decided], 'decided row')} {undecided}"


def _right_on(misses: NDArray[Any], noun: str) -> str:
    right = np.count_nonzero(misses == 0)
    return f"Right on {right:,} of {counted(len(misses), noun)} ({right / len(misses):.1%})."


def _decisions(model: Model, table: Table, source: str) -> list[Column]:
    shares = model.probabilities(table)
    losses = Losses.of(source, model.schema.classes or ())
    risks = losses.risks(shares)
    each = zip(losses.actions, risks.round(12).T, strict=True)
    chosen = Categorical("least risk", losses.actions, losses.choices(risks))
    return [chosen, *(Numeric(f"risk({action})", column) for action, column in each)]


def _predictions(
    model: Model, table: Table, answers: NDArray[Any], with_shares: bool, decisions: list[Column]
) -> Table:
    target, classes = model.schema.target, model.schema.classes
    columns: list[Column] = [
        Categorical(target, classes, answers) if classes else Numeric(target, answers)
    ]
    if with_shares:
        shares = zip(classes or (), model.probabilities(table).round(12).T, strict=True)
        columns += [Numeric(f"P({target}={label})", column) for label, column in shares]
    return Table((*table.ids, *columns, *decisions))


def _reasons(model: Model, table: Table) -> list[Block]:
    blocks: list[Block] = []
    for row in range(min(len(table), _MOST_EXPLAINED)):
        blocks += [
            Heading(f"Row {row + 1}: {block.text}") if isinstance(block, Heading) else block
            for block in model.reasons(table.take([row])).answer()
        ]
    if len(table) > _MOST_EXPLAINED:
        blocks.append(Heading(f"... and {len(table) - _MOST_EXPLAINED:,} more rows; see --row"))
    return blocks


def _as_json(model: Model, table: Table, answers: NDArray[Any], steps: bool) -> dict[str, Any]:
    schema = model.schema
    found: dict[str, Any] = {
        "rows": len(table),
        "attributes": schema.names,
        "target": schema.target,
        "predictions": (schema.labels[answers] if schema.classes else answers).tolist(),
    }
    if (shares := model.shares(table)) is not None:
        found |= {"classes": model.classes, "probabilities": finite(shares).tolist()}
    if steps:
        rows = range(min(len(table), _MOST_EXPLAINED))
        found["steps"] = [model.reasons(table.take([row])).to_json() for row in rows]
    return found
