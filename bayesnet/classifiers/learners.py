"""Naive Bayes (Mitchell, 6.9; Li Hang, 4; Zhou, 7.3), TAN (Zhou, 7.4), and network classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bayesnet import files
from bayesnet.classifiers.densities import VARIANCES, Density, learn_densities
from bayesnet.classifiers.model import BayesClassifier
from bayesnet.engine.limits import DEFAULT_MEMORY
from bayesnet.entries import Kind
from bayesnet.learning import learners
from bayesnet.learning.fit import Fit
from bayesnet.learning.loop import Effort
from bayesnet.learning.observations import Observations
from bayesnet.learning.outline import blank_network, outline_of
from bayesnet.learning.parameters import COUNTED, Task
from bayesnet.learning.priors import MEstimate, Prior, as_prior
from bayesnet.network import Network
from conceptlab.core.errors import OptionError, TableError
from conceptlab.core.phrases import listed
from conceptlab.core.reading.tables import column_positions, read_table
from conceptlab.core.spelling import Names
from conceptlab.core.table import Categorical, Column, Numeric, Table, code_type
from conceptlab.learning.options import given, parted, several
from conceptlab.learning.schema import Schema
from conceptlab.learning.training import Training, prepare

_SHARED = ("smoothing", "variance", "gaussian", "weights")
OPTIONS = {
    "naive": (*_SHARED, "smooth_classes"),
    "tan": (*_SHARED, "root", "seed", "progress"),
    "network": (
        *_SHARED,
        "structure",
        "network",
        "hidden",
        "score",
        "max_parents",
        "seed",
        "progress",
    ),
}
_FEW_NUMBERS, _ROWS_PER_NUMBER = 5, 3


def naive_bayes(table: Any, **options: Any) -> BayesClassifier:
    """Attributes are independent given the class. By default no probability is zero.

    >>> model = naive_bayes("playtennis", smoothing=0)
    >>> model.why(["Sunny", "Cool", "High", "Strong"]).scores
    {'No': Fraction(18, 875), 'Yes': Fraction(1, 189)}
    """
    return learn(table, "naive", options)


def tan(table: Any, **options: Any) -> BayesClassifier:
    """Each categorical attribute may also depend on one other, in the likeliest tree."""
    return learn(table, "tan", options)


def network_classifier(table: Any, **options: Any) -> BayesClassifier:
    """Use a `network` as it is, learn the tables of a `structure`, or search for one."""
    return learn(table, "network", options)


def learn(table: Any, method: str, options: Mapping[str, Any]) -> BayesClassifier:
    own, reading = parted(options, OPTIONS[method])
    rows = prepare(read_table(table, **reading), "classify", own.pop("weights", None))
    numeric = column_positions(several(own.pop("gaussian", None) or ()), list(rows.schema.names))
    coded = [c.name for n, c in enumerate(rows.columns) if n not in numeric and _holds_codes(c)]
    note = f"counted the few whole numbers in {listed(coded, 5)} as categories; see --gaussian"
    rows = replace(_as_categories(rows, coded), notes=rows.notes + (note,) * bool(coded))
    return fit(rows, method, own)


def _holds_codes(column: Column) -> bool:
    if not isinstance(column, Numeric) or len(np.unique(column.at(slice(200)))) > _FEW_NUMBERS + 1:
        return False
    numbers = np.unique(column.pool[~np.isnan(column.pool)])
    is_few = 0 < len(numbers) <= min(_FEW_NUMBERS, len(column) / _ROWS_PER_NUMBER)
    return is_few and not (numbers % 1).any()


def _as_categories(rows: Training, names: Sequence[str]) -> Training:
    columns = [column.categorical() if column.name in names else column for column in rows.columns]
    kinds = {column.name: getattr(column, "values", None) for column in columns}
    return replace(rows, columns=columns, schema=replace(rows.schema, kinds=kinds))


def fit(rows: Training, method: str, options: Mapping[str, Any]) -> BayesClassifier:
    options = given(options, {"variance": VARIANCES, "smooth_classes": bool})
    prior, variance = as_prior(options.pop("smoothing", 1)), options.pop("variance", VARIANCES[0])
    if "network" in options or "structure" in options:
        return _of_given_graph(rows, prior, options)
    densities, remarks = _densities(rows, unbiased=variance == VARIANCES[0])
    columns = [_labels(rows), *(c for c in rows.columns if isinstance(c, Categorical) and c.values)]
    observations = Observations.of_columns(columns, rows.weights)
    if method == "naive" or len(columns) == 1:
        smooths = options.get("smooth_classes", not isinstance(prior, MEstimate))
        model = _counted(rows.schema, observations, prior, smooths)
    elif method == "tan":
        how = options | {"method": "chow-liu"}
        model = _of_fit(rows.schema, learners.search(observations, prior, Effort.of(how), how, 0))
    else:
        found = learners.learn(Table(tuple(columns)), prior=prior, **_learning(rows, options))
        model = _of_fit(rows.schema, found)
    notes = (*rows.notes, *model.notes, *remarks)
    return replace(model, method=method, densities=densities, rows=len(rows), notes=notes)


def _learning(rows: Training, options: Mapping[str, Any]) -> dict[str, Any]:
    """Options for `learn`, which is to guess nothing about columns that are already settled."""
    kept = [name for name, values in rows.schema.kinds.items() if values]
    return {"weights": rows.weights, "keep_case": True, "keep": kept, **options}


def _labels(rows: Training) -> Categorical:
    codes = rows.targets.astype(code_type(rows.classes))
    return Categorical(rows.schema.target, rows.schema.classes or (), codes, declared=True)


def _densities(rows: Training, unbiased: bool) -> tuple[list[Density], list[str]]:
    numeric = [column for column in rows.columns if isinstance(column, Numeric)]
    labels = _labels(rows).codes.astype(np.uint16)
    found = learn_densities(numeric, labels, rows.weights, rows.classes, unbiased)
    flat = [density.name for density, is_flat in found if is_flat]
    note = f"some class shows no spread in {listed(flat, 5)}, and gets a small variance there"
    return [density for density, _ in found], [note] * bool(flat)


def _counted(
    schema: Schema, rows: Observations, prior: Prior, smooth_classes: bool
) -> BayesClassifier:
    """The class is always known, so counting the cells that are there is exact, with no EM."""
    parents = {name: (schema.target,) for name in rows.states if name != schema.target}
    task = Task(blank_network(parents, rows.states, "naive Bayes", DEFAULT_MEMORY), rows, prior)
    counts, tables = task.plain_counts(), task.distributions(exact=False)
    tables.pseudo_counts[: len(schema.classes or ())] *= smooth_classes
    network = task.network.with_entries(tables.estimate(counts))
    tallies = np.array([counts, tables.pseudo_counts])
    return BayesClassifier(schema, "naive", network, (), tallies, str(prior))


def _of_fit(schema: Schema, found: Fit) -> BayesClassifier:
    prior, network = found.task.prior, found.network
    is_counted = found.run.ending == COUNTED
    tallies = (
        np.array([found.run.counts, prior.pseudo_counts(network.nodes)]) if is_counted else None
    )
    notes = () if found.converged else (next(found.statement()).rstrip("."),)
    return BayesClassifier(schema, "network", network, (), tallies, str(prior), notes=notes)


def _of_given_graph(rows: Training, prior: Prior, options: dict[str, Any]) -> BayesClassifier:
    """The attributes are the columns that the graph names."""
    if "network" in options and options.keys() - {"network", "seed", "progress"}:
        raise OptionError(
            "--network is used as it is. To learn its tables, give it as --structure."
        )
    source = getattr(options.get("network"), "network", options.get("network"))
    network = source if isinstance(source, Network | None) else files.read(source)
    structure = network or options.pop("structure")
    variables = list(outline_of(structure).parents)
    named = {
        name: variables[place]
        for name, place in Names(variables)
        .positions([*rows.schema.names, rows.schema.target])
        .items()
    }
    if rows.schema.target not in named or len(named) < 2:
        raise TableError(
            f"The network needs the target, {rows.schema.target}, and an attribute. It has: "
            f"{listed(variables, 30)}. Choose the target with --target."
        )
    if network is None:
        table = Table((*rows.columns, _labels(rows)))
        found = learners.learn(table, structure, prior=prior, **_learning(rows, options))
        model = replace(_of_fit(rows.schema, found), rows=len(rows))
        model = replace(model, notes=(*rows.notes, *found.task.observations.notes, *model.notes))
    else:
        unused = [name for name in rows.schema.names if name not in named]
        notes = (f"left out {listed(unused)}, which the network lacks",) * bool(unused)
        model = BayesClassifier(rows.schema, "network", network, notes=notes)
    attributes = [named[name] for name in rows.schema.names if name in named]
    schema = _schema(model.network, named[rows.schema.target], attributes)
    return replace(
        model, schema=replace(schema, header=rows.schema.header, has_rest=rows.schema.has_rest)
    )


def _schema(network: Network, target: str, attributes: Sequence[str]) -> Schema:
    if network.kind is Kind.SYMBOLIC:
        raise OptionError("A classifier needs numbers. Give the symbols values with substitute().")
    if not attributes or target in attributes:
        raise OptionError(f"Name one or more attributes other than the target, {target}.")
    return Schema(
        {name: network.states[name] for name in attributes}, target, network.states[target]
    )


def classifier_of(network: Network, target: object, attributes: Any = None) -> BayesClassifier:
    """A network as a model of one variable, from some others or from all."""
    name = network[target].name
    names = (
        [v for v in network if v != name]
        if attributes is None
        else [network[v].name for v in several(attributes)]
    )
    return BayesClassifier(_schema(network, name, names), "network", network)
