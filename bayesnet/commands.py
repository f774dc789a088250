"""`conceptlab net`."""

from collections.abc import Iterable, Sequence
from functools import wraps
from importlib import import_module
from typing import Any

import click

from bayesnet import files
from bayesnet.engine.limits import DEFAULT_MEMORY
from bayesnet.errors import QueryError
from bayesnet.formats import read_evidence
from bayesnet.network import DEFAULT_SAMPLES, METHODS, Network
from bayesnet.views.numbers import exact_text
from conceptlab.cli.output import (
    Command,
    View,
    emit_table,
    print_json,
    protect_inputs,
    remark,
    view_options,
)
from conceptlab.cli.tables import format_options, say_how_read, split_list
from conceptlab.core.errors import LimitError
from conceptlab.core.files import naming_errors
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.reading.sheet import Words
from conceptlab.core.reading.variables import read_observations
from conceptlab.core.table import Categorical, Table

_MAX_JSON_CELLS = 2_000_000
_LEARNING = ("compare", "learn")
_network = click.argument("source", metavar="NETWORK")
_variables = click.argument("variables", metavar="[VARIABLE]...", nargs=-1)
_seed = click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
_memory = click.option(
    "--memory",
    metavar="GIB",
    type=float,
    default=DEFAULT_MEMORY,
    show_default=True,
    help="For one query.",
)
_exact = click.option("--exact", is_flag=True, help="Answer in fractions.")


def _pair(network: Network, text: str) -> tuple[str, str]:
    """Split NAME=STATE, where either may itself hold an equals sign."""
    splits = [(text[:at], text[at + 1 :].strip()) for at, char in enumerate(text) if char == "="]
    if not splits or not splits[0][1]:
        raise QueryError(f"Write NAME=STATE, not {text!r}.")
    known = network.lookup
    name, state = next((pair for pair in splits if known.find(pair[0]) is not None), splits[0])
    return network[name].name, state


def _pairs(network: Network, texts: Iterable[str]) -> list[tuple[str, str]]:
    """Read each text as one observation, or as several with commas between them."""
    pairs = []
    for text in texts:
        name, state = _pair(network, text)
        parts = text.split(",")
        is_list = state not in network.states[name] and all("=" in part for part in parts)
        pairs += [_pair(network, part) for part in parts] if is_list else [(name, state)]
    return pairs


def _as_dict(pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for name, value in pairs:
        if given.setdefault(name, value) != value:
            raise QueryError(f"{name} is given as both {given[name]} and {value}. Choose one.")
    return given


def evidence_options(command: Command) -> Command:
    """Open NETWORK and read the evidence, which reach the command as `network` and `given`."""

    @_network
    @click.option("--given", metavar="NAME=STATE", multiple=True, help="An observation.")
    @click.option(
        "--soft", metavar="NAME=L1,L2", multiple=True, help="A likelihood for each state."
    )
    @click.option("--do", metavar="NAME=STATE", multiple=True, help="An intervention.")
    @click.option("--evidence", metavar="FILE", help="Observations in a UAI .evid file.")
    @_memory
    @wraps(command)
    def with_evidence(
        source: str,
        given: Sequence[str],
        soft: Sequence[str],
        do: Sequence[str],
        evidence: str | None,
        memory: float,
        **rest: Any,
    ) -> None:
        network = files.read(source, memory)
        pairs: list[tuple[str, Any]] = [*_pairs(network, given)]
        pairs += [(name, split_list(text)) for name, text in (_pair(network, s) for s in soft)]
        if evidence is not None:
            with naming_errors(evidence):
                pairs += read_evidence(evidence, network).items()
        network = network.do(_as_dict(_pairs(network, do)))
        command(network=network, given=_as_dict(pairs), inputs=[source, evidence], **rest)

    return with_evidence


def _names(network: Network, texts: Iterable[str]) -> list[str]:
    """Variables named one by one, or with commas between them."""
    return [
        name for text in texts for name in ([text] if text in network.index else text.split(","))
    ]


class _Commands(click.Group):
    """Learning is imported only when it is asked for, so that a query does not wait for it."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *_LEARNING])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _LEARNING:
            return self.commands.get(cmd_name)
        command: click.Command = getattr(import_module("bayesnet.learning.commands"), cmd_name)
        return command


@click.group(cls=_Commands)
def net() -> None:
    """Show, query, learn and convert belief networks.

    NETWORK is a BIF, XMLBIF, Hugin, GeNIe or UAI file, or a name from `conceptlab examples`.

    \b
    Example:  conceptlab net query burglary Burglary --given JohnCalls=true --steps
    """


@net.command()
@_network
@_variables
@click.option("--tables", is_flag=True, help="Include the tables, in pictures too.")
@click.option(
    "--depth",
    type=click.IntRange(0),
    default=1,
    show_default=True,
    help="Markov blankets to draw around each VARIABLE.",
)
@click.option("--moral", is_flag=True, help="Show the moral graph.")
@click.option("--junction-tree", is_flag=True, help="Show a junction tree.")
@view_options
def show(
    source: str,
    variables: Sequence[str],
    tables: bool,
    depth: int,
    moral: bool,
    junction_tree: bool,
    view: View,
) -> None:
    """Describe a network, or some of its variables. --steps adds the independences.

    \b
    Example:  conceptlab net show sprinkler --tables --draw sprinkler.png
    """
    if moral + junction_tree + bool(variables or tables) > 1:
        raise QueryError("--moral and --junction-tree each show the whole network, and go alone.")
    network = files.read(source)
    if moral or junction_tree:
        view.show(network.moral_graph() if moral else network.junction_tree(), [source])
    else:
        view.show(network.describe(_names(network, variables), tables, depth), [source])


@net.command()
@evidence_options
@_variables
@click.option("--joint", is_flag=True, help="Give the variables' joint posterior.")
@_exact
@click.option("--method", type=click.Choice(METHODS, case_sensitive=False), default=METHODS[0])
@click.option(
    "--samples", type=int, default=DEFAULT_SAMPLES, show_default=True, help="For an estimate."
)
@click.option("--losses", metavar="TABLE", help="Choose an action, by its loss in each state.")
@_seed
@view_options
def query(
    network: Network,
    given: dict[str, Any],
    inputs: Sequence[str],
    variables: Sequence[str],
    joint: bool,
    losses: str | None,
    view: View,
    **how: Any,
) -> None:
    """The posterior of each VARIABLE, or of all of them.

    \b
    Example:  conceptlab net query asia lung --given xray=yes --given smoke=no --draw lung.png
    """
    names = _names(network, variables)
    if losses is not None:
        from conceptlab.learning.decisions import decide

        if len(names) != 1:
            raise QueryError("--losses is for the states of one variable. Name just that one.")
        view.show(decide(network.query(names, given, **how), losses), [*inputs, losses])
    elif joint or len(names) == 1:
        view.show(network.query(names, given, **how), inputs)
    else:
        view.show(network.marginals(given, names or None, **how), inputs)


@net.command()
@_network
@click.argument("variable")
@click.argument("table")
@_memory
@_exact
@click.option("--json", "as_json", is_flag=True, help="Print JSON, and not CSV.")
@click.option("--save", metavar="FILE", help="Write the CSV to a file.")
@format_options
def rows(
    source: str,
    variable: str,
    table: str,
    memory: float,
    exact: bool,
    as_json: bool,
    save: str | None,
    reading: TableOptions,
) -> None:
    """The posterior of VARIABLE for each row of evidence in TABLE.

    \b
    Example:  conceptlab net rows asia lung patients.csv --save lung.csv
    """
    network = files.read(source, memory)
    evidence = read_observations(table, network.states, **reading)
    say_how_read(evidence)
    node, posteriors = network[variable], network.query_rows(variable, evidence, exact=exact)
    if node.name in evidence.attribute_names:
        remark(f"The table's own {node.name} counts as evidence; --ignore {node.name} predicts it.")
    if as_json:
        about = {"rows": len(evidence), "attributes": evidence.attribute_names, "target": node.name}
        values = [dict(zip(node.states, map(float, row), strict=True)) for row in posteriors]
        if exact:
            about["exact_posteriors"] = [
                dict(zip(node.states, map(exact_text, row), strict=True)) for row in posteriors
            ]
        print_json(about | {"posteriors": values})
    if save or not as_json:
        texts = (
            Words.of(map(exact_text if exact else str, column)) for column in posteriors.T.tolist()
        )
        columns = (
            Categorical(f"P({node.name}={s})", tuple(w.spellings), w.codes)
            for s, w in zip(node.states, texts, strict=True)
        )
        emit_table(Table((*evidence.ids, *evidence.attributes, *columns)), save, [source, table])


@net.command()
@evidence_options
@_variables
@_exact
@view_options
def mpe(
    network: Network,
    given: dict[str, Any],
    inputs: Sequence[str],
    variables: Sequence[str],
    exact: bool,
    view: View,
) -> None:
    """The most probable states of all unobserved variables, or of the VARIABLEs (marginal MAP).

    \b
    Example:  conceptlab net mpe asia --given dysp=yes
    """
    view.show(network.mpe(given, _names(network, variables) or None, exact=exact), inputs)


@net.command()
@evidence_options
@click.argument("target")
@click.option(
    "--among", metavar="NAMES", multiple=True, help="The variables that could be observed."
)
@view_options
def ask(
    network: Network,
    given: dict[str, Any],
    inputs: Sequence[str],
    target: str,
    among: Sequence[str],
    view: View,
) -> None:
    """Which observation would tell most about TARGET.

    \b
    Example:  conceptlab net ask asia lung --given dysp=yes --among xray,smoke,asia
    """
    view.show(network.ask(target, given, _names(network, among) or None), inputs)


@net.command()
@_network
@click.argument("first")
@click.argument("second")
@click.option("--given", metavar="NAMES", multiple=True, help="The variables that are observed.")
@view_options
def independent(source: str, first: str, second: str, given: Sequence[str], view: View) -> None:
    """Whether FIRST and SECOND are d-separated, and why. Each may be a list with commas.

    \b
    Example:  conceptlab net independent asia tub smoke --given dysp --draw path.png
    """
    network = files.read(source)
    observed = [
        _pair(network, n)[0] if "=" in n and n not in network.index else n
        for n in _names(network, given)
    ]
    view.show(
        network.independent(_names(network, [first]), _names(network, [second]), observed), [source]
    )


@net.command()
@_network
@click.option("-n", "--rows", "count", type=click.IntRange(0), default=10, show_default=True)
@click.option("--do", metavar="NAME=STATE", multiple=True, help="An intervention.")
@_seed
@_memory
@click.option("--json", "as_json", is_flag=True, help="Print JSON, and not CSV.")
@click.option("--save", metavar="FILE", help="Write the CSV to a file.")
def sample(
    source: str,
    count: int,
    do: Sequence[str],
    seed: int,
    memory: float,
    as_json: bool,
    save: str | None,
) -> None:
    """Draw rows from the network, as CSV.

    \b
    Example:  conceptlab net sample asia -n 1000 --seed 1 --save patients.csv
    """
    network = files.read(source, memory)
    if as_json and count * len(network) > _MAX_JSON_CELLS:
        raise LimitError(
            f"JSON is limited to {_MAX_JSON_CELLS:,} cells. Leave out --json to get CSV."
        )
    table = network.do(_as_dict(_pairs(network, do))).sample(count, seed)
    if as_json:
        print_json({"rows": count, "sample": list(table)})
    if save or not as_json:
        emit_table(table, save, [source])


@net.command()
@_network
@click.argument("output")
def convert(source: str, output: str) -> None:
    """Write a network as .bif, .xmlbif, .net, .xdsl or .uai, each optionally with .gz.

    \b
    Example:  conceptlab net convert asia asia.xdsl
    """
    protect_inputs(output, [source])
    files.read(source).write(output)
    remark(f"Wrote {output}.")
