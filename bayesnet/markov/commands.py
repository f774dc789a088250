"""`conceptlab hmm`."""

from typing import Any

import click

from bayesnet.learning.options import EM_OPTIONS, check_outputs, keep
from bayesnet.markov.model import HMM
from bayesnet.markov.training import baum_welch
from conceptlab.cli.learning import command
from conceptlab.cli.output import Command, View, print_json, remark, view_options
from conceptlab.cli.tables import split_list
from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import counted, listed
from conceptlab.core.reading.numerals import is_not_available
from conceptlab.show.document import visible

_MODEL = click.argument("source", metavar="MODEL")
_READING = (
    click.option("--characters", is_flag=True, help="Each character is a symbol."),
    click.option("--column", metavar="COLUMN", help="FILE is a table, with a symbol in each row."),
    click.option("--by", metavar="COLUMN", help="The column that names each row's sequence."),
    click.option("--na", metavar="TEXT", multiple=True, help="This too marks a missing symbol."),
    click.option("--encoding", metavar="NAME", help="Such as utf-8, gbk or cp1252."),
)


def _reading_options(command: Command) -> Command:
    for option in reversed(_READING):
        command = option(command)
    return command


@click.group()
def hmm() -> None:
    """Show, decode and learn hidden Markov models.

    MODEL is a network file like `conceptlab examples lihang-boxes`. A FILE has a sequence on each
    line, with spaces or commas between its symbols and ? for a missing one.

    \b
    Example:  conceptlab hmm decode lihang-boxes red white red --steps --draw trellis.png
    """


@hmm.command()
@_MODEL
@view_options
def show(source: str, view: View) -> None:
    """A model's tables.

    \b
    Example:  conceptlab hmm show lihang-boxes --draw boxes.png
    """
    view.show(HMM.read(source))


@hmm.command()
@_MODEL
@click.argument("symbols", metavar="[SYMBOL]...", nargs=-1)
@click.option("--file", metavar="FILE", help="Print the likeliest path for each line of a file.")
@click.option("--exact", is_flag=True, help="Work in fractions.")
@_reading_options
@view_options
def decode(
    source: str, symbols: tuple[str, ...], file: str | None, exact: bool, view: View, **reading: Any
) -> None:
    """A sequence's probability, its likeliest path, and each step's posterior.

    \b
    Example:  conceptlab hmm decode lihang-boxes red white red --steps
    """
    if bool(symbols) == (file is not None):
        raise OptionError("Give the symbols of one sequence, or --file.")
    model = HMM.read(source)
    if file is None:
        are_known = set(symbols) <= set(model.symbols)
        view.show(model.decode(symbols if are_known else " ".join(symbols), exact))
        return
    if view.is_typeset or view.draw or (view.steps and not view.as_json):
        raise OptionError("The working and the picture are of one sequence. Give its symbols.")
    trellises = model.decode_all(file, exact, **reading)
    if view.as_json:
        print_json({"sequences": [trellis.to_json(view.steps) for trellis in trellises]})
    else:
        click.echo("\n".join(visible(" ".join(trellis.path)) for trellis in trellises))


def _learn(
    source: str,
    states: str | None,
    start: str | None,
    save: str | None,
    plot: str | None,
    view: View,
    **options: Any,
) -> None:
    check_outputs(save, plot)
    if (states is None) == (start is None):
        raise OptionError("Give --states, as in --states 2, or else a model to --start from.")
    if states is None:
        given: Any = HMM.read(start)
    else:
        given = int(states) if states.isdecimal() else split_list(states)
    fit = baum_welch(source, given, progress=remark, **options)
    read = fit.problem.sequences
    remark(f"Read {source}: {counted(len(read), 'sequence')} over {listed(read.symbols, 8)}.")
    for mark in filter(is_not_available, read.symbols):
        remark(f"  ({mark} is a symbol; --na {mark} makes it a gap)")
    keep(fit, fit.model, save, plot)
    view.show(fit)


hmm.add_command(
    command(
        "learn",
        """Learn a model from the sequences in FILE, by Baum-Welch.

        \b
        Examples:  echo "H H H H T T T T H H H" > tosses.txt
                   conceptlab hmm learn tosses.txt --states 2 --save coins.bif --plot climb.png
        """,
        [
            click.argument("source", metavar="FILE"),
            click.option(
                "--states", metavar="N", help="How many; or their names, as in fair,bent."
            ),
            click.option("--start", metavar="MODEL", help="Run EM once, from this model."),
            *EM_OPTIONS,
            *_READING,
            view_options,
        ],
        _learn,
    )
)
