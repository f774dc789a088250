"""`conceptlab check`, whose subcommands are the `conceptlab.checks` entry points."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from conceptlab.cli.output import Command, View, remark, view_options
from conceptlab.cli.plugins import Plugins
from conceptlab.cli.tables import say_how_read, table_options
from conceptlab.core.errors import OptionError
from conceptlab.core.files import naming_errors
from conceptlab.core.outputs import check_output, write_file
from conceptlab.core.reading.tables import read_table
from conceptlab.core.status import REFUTED
from conceptlab.core.table import Table
from conceptlab.core.writing import csv_cell
from conceptlab.marking.answers import tidy
from conceptlab.marking.marks import Mark, Marks
from conceptlab.marking.numbers import number
from conceptlab.marking.problems import Problem, answer_files

UNREADABLE = 2
TABLE = click.argument("source", metavar="TABLE")
FILES = click.argument("files", metavar="[ANSWER]...", nargs=-1)
LINES = click.option(
    "-a", "--answer", "lines", metavar="TEXT", multiple=True, help="A line, instead of a file."
)


@click.group(
    cls=Plugins, points="conceptlab.checks", subcommand_metavar="KIND TABLE|NETWORK [ANSWER]..."
)
def check() -> None:
    """Mark a student's answer, and say where it first goes wrong.

    An ANSWER is a text file, a folder of them, or - for standard input. The exit status is 0 if
    all are right, 1 if one is wrong or incomplete, and 2 if one cannot be read.

    \b
    Example:  conceptlab check gains playtennis -a "Outlook = 0.246" -a "Wind = 0.033"
    """


def report(
    problem: Problem,
    files: Sequence[str],
    lines: Sequence[str],
    complete: bool,
    save: str | None,
    view: View,
) -> None:
    """Mark the answers, show the verdicts, and exit with the worst."""
    if bool(files) == bool(lines):
        raise OptionError(f'Give either answer files, or lines with -a "...". {problem.form()}')
    answers: Mapping[str, Any] = dict(answer_files(files)) or {"answer": "\n".join(lines)}
    result = None
    if save is not None:
        if not save.lower().endswith(".csv"):
            raise OptionError(f"Cannot write the marks to {save}. End the name with .csv.")
        check_output(save)
        if any(Path(os.path.realpath(save)).is_relative_to(os.path.realpath(f)) for f in files):
            raise OptionError(f"{save} is among the answers. Save the marks outside their folder.")
    elif len(files) < 2 and not any(map(os.path.isdir, files)):
        with naming_errors("".join(files)):
            result = problem.check(Path(files[0]) if files else answers["answer"], complete)
    shown: Mark | Marks = problem.check_all(answers, complete) if result is None else result
    view.show(shown)
    if save is not None and isinstance(shown, Marks):
        grid = shown.grid()
        rows = (",".join(map(csv_cell, row)) + "\n" for row in (grid.header, *grid.rows))
        write_file(save, "".join(rows).encode("utf-8-sig", "backslashreplace"))
        remark(f"Wrote the marks to {save}.")
    if not shown:
        raise SystemExit(UNREADABLE if shown.verdict == "unreadable" else REFUTED)


def marks_answers(**parts: str) -> Callable[[Callable[..., Problem]], Command]:
    """Make a command of a function that sets a problem. `parts` get short options of their own."""

    def decorate(setter: Callable[..., Problem]) -> Command:
        @FILES
        @LINES
        @click.option("--complete", is_flag=True, help="Fail an answer that leaves a part out.")
        @click.option("--save", metavar="FILE", help="Write the marks as .csv.")
        @view_options
        @wraps(setter)
        def command(
            files: Sequence[str],
            lines: Sequence[str],
            complete: bool,
            save: str | None,
            view: View,
            **rest: Any,
        ) -> None:
            short = [f"{part} = {text}" for part in parts for text in rest.pop(part.lower())]
            report(setter(**rest), files, [*lines, *short], complete, save, view)

        for part, words in reversed(parts.items()):
            flag = ("-" if len(part) == 1 else "--") + part
            click.option(flag, part.lower(), metavar="TEXT", multiple=True, help=words)(command)
        return command

    return decorate


def table_read(source: str, reading: Any) -> Table:
    table = read_table(source, **reading)
    say_how_read(table)
    return table


@click.command()
@TABLE
@click.option("--each-row", is_flag=True, help="A complete answer has S1, G1, S2 and so on.")
@table_options
@marks_answers(S="The members of S.", G="The members of G.", size="How many hypotheses fit.")
def space(source: str, each_row: bool, reading: Any) -> Problem:
    """S, G and the size of a version space.

    \b
    Example:  conceptlab check space enjoysport -G "<Sunny,?,?,?,?,?>" --size 6
    """
    from conceptlab.marking.spaces import SpaceProblem

    return SpaceProblem(table_read(source, reading), each_row)


def _real(text: str) -> float:
    found = number(tidy(text))
    return float(text) if found is None else found.value


@click.command()
@TABLE
@click.option("-C", "--C", "C", metavar="NUMBER", type=_real, help="[default: a hard margin]")
@click.option("--kernel", metavar="K", help="As for `conceptlab svm`.  [default: linear]")
@click.option("--gamma", metavar="X", type=_real)
@click.option("--degree", metavar="N", type=int)
@click.option("--coef0", metavar="X", type=_real)
@table_options
@marks_answers(
    alpha="A multiplier for each row.",
    support="The support vectors' rows.",
    w="The weights.",
    b="The b of w·x + b.",
    margin="The width 2/|w|.",
)
def svm(source: str, reading: Any, **options: Any) -> Problem:
    """Any of an SVM's alpha, support vectors, w, b and margin.

    \b
    Example:  conceptlab check svm lihang-points -w "1/2, 1/2" -b -2
    """
    from conceptlab.marking.machines import MachineProblem

    return MachineProblem(table_read(source, reading), **options)
