"""`conceptlab check gains` and `conceptlab check tree`."""

from collections.abc import Callable
from typing import Any

import click

from conceptlab.cli.check import TABLE, marks_answers, table_read
from conceptlab.cli.output import Command
from conceptlab.cli.tables import table_options
from trees.marking.gains import GainsProblem
from trees.marking.growing import TreeProblem


def _choice(flag: str, choices: tuple[str, ...]) -> Callable[[Command], Command]:
    kind = click.Choice(choices, case_sensitive=False)
    return click.option(flag, type=kind, default=choices[0], show_default=True)


@click.command()
@TABLE
@_choice("--measure", GainsProblem.variants)
@click.option("--at", metavar="PATH", multiple=True, help="Below the root, as in Outlook=Sunny.")
@table_options
@marks_answers(best="The attribute to test.")
def gains(source: str, measure: str, at: tuple[str, ...], reading: Any) -> GainsProblem:
    """The gain, gain ratio or Gini index of each attribute.

    \b
    Example:  conceptlab check gains playtennis --at Outlook=Sunny -a "Humidity = 0.970"
    """
    return GainsProblem(table_read(source, reading), measure, ", ".join(at))


@click.command()
@TABLE
@_choice("--algorithm", TreeProblem.variants)
@click.option("--max-depth", metavar="N", type=int, help="The most tests on a path.")
@table_options
@marks_answers()
def tree(source: str, algorithm: str, max_depth: int | None, reading: Any) -> TreeProblem:
    """A tree, typed with indentation, with braces or as rules.

    \b
    Example:  conceptlab check tree playtennis -a "Wind = Weak: Yes" -a "Wind = Strong: No"
    """
    return TreeProblem(table_read(source, reading), algorithm, max_depth)
