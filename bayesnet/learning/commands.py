"""`conceptlab net learn` and `net compare`, and the options of any command that runs EM."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from bayesnet import files
from bayesnet.formats import check_network_name
from bayesnet.learning import learners
from bayesnet.learning.climb import Climb
from bayesnet.learning.fit import Fit
from bayesnet.search import equivalence
from bayesnet.search.scores import SCORES
from conceptlab.cli.learning import TABLE, WEIGHTS, choice, command
from conceptlab.cli.output import View, emit_table, protect_inputs, remark, view_options
from conceptlab.cli.tables import say_how_read, split_list, variable_options
from conceptlab.core.errors import FileError, OptionError
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.writing import check_table_name
from conceptlab.show.document import Block
from conceptlab.show.result import Picture, Result, picture_kind


def count_option(name: str, help: str) -> Any:
    return click.option(name, metavar="N", type=int, help=help)


def _hidden(
    ctx: click.Context, param: click.Parameter, texts: Iterable[str]
) -> dict[str, Any] | None:
    hidden: dict[str, Any] = {}
    for text in texts:
        name, equals, states = (part.strip() for part in text.partition("="))
        if not equals:
            hidden |= dict.fromkeys(split_list(name))
        elif "=" in states:
            raise OptionError(
                "Give --hidden once for each variable, as in --hidden A=2 --hidden B=3."
            )
        else:
            hidden[name] = int(states) if states.isdecimal() else split_list(states)
    return hidden or None


def _names(ctx: click.Context, param: click.Parameter, texts: Iterable[str]) -> list[str] | None:
    return [name for text in texts for name in split_list(text)] or None


PRIORS = "none, laplace, a pseudo-count, m=3 or bdeu=10."
STRUCTURE = click.option(
    "--structure", metavar="EDGES", help='As in "A->B, A->C"; or a file of edges, or a network.'
)
HIDDEN = click.option(
    "--hidden",
    metavar="NAME=STATES",
    multiple=True,
    callback=_hidden,
    help="As in H=2 or H=low,high.",
)
SCORE = choice("--score", SCORES, "For hill climbing.  [default: bic]")
MAX_PARENTS = count_option("--max-parents", "For hill climbing.")
ROOT = click.option("--root", metavar="COLUMN", help="Of the tree.  [default: the first]")
SEED = count_option("--seed", "[default: 0]")
EM_OPTIONS = (
    click.option(
        "--fixed",
        metavar="NAMES",
        multiple=True,
        callback=_names,
        help="Tables of --start to keep.",
    ),
    click.option("--prior", metavar="PRIOR", help=f"{PRIORS}  [default: none]"),
    count_option("--restarts", "Random starts of EM.  [default: 10; none with --start]"),
    count_option("--max-iterations", "[default: 1000]"),
    click.option(
        "--tolerance",
        metavar="X",
        type=float,
        help="The share of the log-likelihood left to gain.  [default: 1e-8]",
    ),
    SEED,
    count_option("--jobs", "Worker processes; -1 is one for each core."),
    click.option("--exact", is_flag=True, default=None, help="Work in fractions."),
    click.option("--save", metavar="FILE", help="Save as .bif, .xmlbif, .net, .xdsl or .uai."),
    click.option("--plot", metavar="FILE", help="Draw the log-likelihood of each iteration."),
)


def check_outputs(
    outputs: Sequence[tuple[str | None, Callable[[str], Any]]], inputs: Sequence[str | None]
) -> None:
    """Refuse a bad name before a long run, and not after it. Each comes with its check."""
    named = [(path, check) for path, check in outputs if path is not None]
    for path, check in named:
        check(path)
        protect_inputs(path, inputs)
    if len({Path(path).resolve() for path, _ in named}) < len(named):
        raise FileError("Two outputs have the same name. Give each its own.")


def keep(fit: Climb, model: Any, save: str | None, plot: str | None) -> None:
    if save is not None:
        model.write(save)
        remark(f"Saved {save}.")
    if plot is not None:
        fit.plot(plot)
        remark(f"Drew {plot}.")


@dataclass(frozen=True, eq=False)
class _Compared(Result):
    fit: Fit
    comparison: equivalence.Comparison

    def answer(self) -> Iterator[Block]:
        yield from self.fit.answer()
        yield from self.comparison.answer()

    def working(self) -> Iterator[Block]:
        yield from self.fit.working()
        yield from self.comparison.working()

    def picture(self) -> Picture:
        return self.comparison.picture()

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        return self.fit.to_json(steps) | {"comparison": self.comparison.to_json()}


def _learn(
    source: str,
    structure: str | None,
    start: str | None,
    reference: str | None,
    save: str | None,
    plot: str | None,
    fill: str | None,
    view: View,
    reading: TableOptions,
    **options: Any,
) -> None:
    inputs = [source, structure, start, reference]
    check_outputs(
        [
            (save, check_network_name),
            (plot, picture_kind),
            (fill, check_table_name),
            (view.draw, picture_kind),
        ],
        inputs,
    )
    if start is not None and structure is not None:
        raise OptionError("Give --start or --structure, not both: a network has its own structure.")
    other = None if reference is None else equivalence.skeleton(reference, "the reference")
    options = {k: v for k, v in (options | reading).items() if v is not None and v != ()}
    if start is None:
        fit = learners.learn(source, structure, progress=remark, **options)
    else:
        fit = learners.em(files.read(start), source, progress=remark, **options)
    if (read := fit.task.observations.source) is not None:
        say_how_read(read.table, fit.notes)
    keep(fit, fit.network, save, plot)
    if fill is not None:
        emit_table(fit.fill(), fill, [])
    view.show(fit if other is None else _Compared(fit, fit.compare(other)), inputs)


learn = command(
    "learn",
    """Learn a network from TABLE: its tables, and unless it is given, its structure.

    Missing cells and hidden variables are handled by EM.

    \b
    Examples:  conceptlab net learn playtennis --structure "PlayTennis -> {Outlook, Wind}" --steps
               conceptlab net learn watermelon-2.0a-en --latent-classes 2 --draw classes.png
               conceptlab net learn patients.csv --reference asia --save learnt.bif
    """,
    [
        TABLE,
        STRUCTURE,
        click.option("--start", metavar="NETWORK", help="Run EM once, from this network's tables."),
        HIDDEN,
        count_option("--latent-classes", "Put one hidden class above every column."),
        *EM_OPTIONS,
        click.option(
            "--fill", metavar="FILE", help="Write the rows with gaps filled, and posteriors."
        ),
        choice(
            "--method", learners.METHODS, "The search for a structure.  [default: hill-climbing]"
        ),
        SCORE,
        click.option("--sample-size", metavar="X", type=float, help="For BDeu.  [default: 1]"),
        click.option("--require", metavar="EDGES", multiple=True, help='As in "A->B".'),
        click.option("--forbid", metavar="EDGES", multiple=True, help='As in "B->A" or "*->Age".'),
        MAX_PARENTS,
        count_option(
            "--tabu", f"Moves with no record before a climb ends.  [default: {learners.TABU}]"
        ),
        count_option("--kicks", f"Failed kicks before a search ends.  [default: {learners.KICKS}]"),
        ROOT,
        click.option("--reference", metavar="NETWORK", help="Compare with this, and draw both."),
        WEIGHTS,
        count_option("--bins", "Group each numeric column into so many ranges."),
        click.option("--na", metavar="TEXT", multiple=True, help="This also marks a missing cell."),
        click.option("--memory", metavar="GIB", type=float, help="For inference.  [default: 1.5]"),
        view_options,
        variable_options,
    ],
    _learn,
)


@click.command()
@click.argument("learnt")
@click.argument("reference")
@view_options
def compare(learnt: str, reference: str, view: View) -> None:
    """Set one structure beside another. Each is a network, or edges.

    \b
    Example:  conceptlab net compare "Rain -> Cloudy, Rain -> WetGrass" sprinkler --draw both.png
    """
    view.show(equivalence.compare(learnt, reference), [learnt, reference])
