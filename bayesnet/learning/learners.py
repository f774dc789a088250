"""`learn` and `em`: from rows and options to a fit."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bayesnet import files
from bayesnet.engine.limits import DEFAULT_MEMORY
from bayesnet.entries import Kind
from bayesnet.learning.fit import Fit
from bayesnet.learning.loop import EFFORT, Effort, climb_from
from bayesnet.learning.observations import READING, Observations, observe
from bayesnet.learning.outline import Parents, blank_network, outline_of
from bayesnet.learning.parameters import Task
from bayesnet.learning.priors import Prior, as_prior
from bayesnet.network import Network
from bayesnet.search.climbing import hill_climb
from bayesnet.search.moves import Constraints, Found, Graph, graph_of, named
from bayesnet.search.scores import LIKELIHOOD, SCORES, Score, Scorer, check_searchable
from bayesnet.search.spanning import chow_liu
from bayesnet.search.structural import Search
from conceptlab.core.errors import OptionError
from conceptlab.core.progress import Progress
from conceptlab.core.spelling import Names, find_name
from conceptlab.learning.options import (
    ABOVE_ZERO,
    Rule,
    flag,
    given,
    number,
    parted,
    several,
    whole,
)

METHODS = ("hill-climbing", "chow-liu")
TABU, KICKS = 5, 8
_CLIMBING = ("score", "sample_size", "require", "forbid", "max_parents", "tabu", "kicks")
_SEARCH = ("method", "root", *_CLIMBING)
_SHARED = (*READING, *EFFORT, "prior", "memory")
_RULES: dict[str, Rule] = {
    "method": METHODS,
    "score": tuple(SCORES),
    "sample_size": number(ABOVE_ZERO, 1e12),
    "max_parents": whole(0, 60),
    "tabu": whole(0, 10**4),
    "kicks": whole(0, 10**6),
    "latent_classes": whole(1, 1000),
}


def em(network: Any, rows: Any, **options: Any) -> Fit:
    """Run EM once from a network's tables; empty cells and absent columns are unobserved.

    Given only a structure, this is `learn`. The options are in docs/learning-networks.md.

    >>> fit = em("sprinkler", [{"Cloudy": "true", "Rain": None}, {"Cloudy": None, "Rain": "true"}])
    >>> fit.log_likelihoods == sorted(fit.log_likelihoods)
    True
    """
    network = getattr(network, "network", network)
    if isinstance(network, str | Path) and outline_of(network).states:
        network = files.read(network)
    if not isinstance(network, Network):
        return learn(rows, network, **options)
    for name in sorted(options.keys() & {*_SEARCH, "latent_classes"}):
        raise OptionError(f"{flag(name)} is for finding a structure, and the network has one.")
    own, reading = parted(options, (*_SHARED, "fixed"))
    own = given(own, _RULES)
    if network.kind is Kind.SYMBOLIC:
        raise OptionError("EM needs numbers. Give the symbols values with substitute().")
    if "memory" in own:
        network = Network(network.nodes, network.name, own["memory"])
    fixed = [network.number(name) for name in several(own.get("fixed", ()))]
    effort, prior = Effort.of(own), as_prior(own.get("prior"))
    task = Task(network, observe(rows, network.states, own, reading), prior, True, fixed)
    return Fit(task.runs(effort), task)


def learn(rows: Any, structure: Any = None, **options: Any) -> Fit:
    """Learn the tables of a structure, or with none given, search for the structure too.

    >>> learn("playtennis", "PlayTennis -> Wind").network.query("Wind", {"PlayTennis": "No"})
    {'Weak': 0.4, 'Strong': 0.6}
    """
    if options.pop("fixed", None):
        raise OptionError("Only tables that you give can stay fixed. Use --start, or bayesnet.em.")
    own, reading = parted(options, (*_SHARED, *_SEARCH, "latent_classes"))
    own = given(own, _RULES)
    effort, prior, classes = Effort.of(own), as_prior(own.get("prior")), own.get("latent_classes")
    if classes and (structure is not None or own.get("hidden")):
        raise OptionError("--latent-classes makes its own structure and hidden variable.")
    if structure is None and not classes:
        observations = observe(rows, None, own, reading).without_empty_rows()
        return search(observations, prior, effort, own)
    for name in sorted(own.keys() & _SEARCH):
        raise OptionError(f"{flag(name)} is for a search, and the structure is already settled.")
    if classes:
        observations, parents = _with_latent_class(observe(rows, None, own, reading), classes)
    else:
        outline = outline_of(structure)
        if not (parents := outline.parents):
            raise OptionError("The structure has no variables. Leave it out to search for one.")
        observations = observe(rows, {n: outline.states.get(n) for n in parents}, own, reading)
    task = _task(observations.without_empty_rows(), parents, prior, own)
    return Fit(task.runs(effort), task)


def _task(rows: Observations, parents: Parents, prior: Prior, options: Mapping[str, Any]) -> Task:
    source = "" if rows.source is None else Path(rows.source.table.name).name.partition(".")[0]
    name = source if source and " " not in source else "learnt"
    network = blank_network(parents, rows.states, name, options.get("memory", DEFAULT_MEMORY))
    return Task(network, rows, prior)


def _with_latent_class(rows: Observations, classes: int) -> tuple[Observations, Parents]:
    name = "Class"
    while (
        Names(list(rows.source.table.header if rows.source else rows.states)).find(name) is not None
    ):
        name = f"Latent{name}"
    states = {name: tuple(str(n + 1) for n in range(classes)), **rows.states}
    codes = np.vstack([np.full_like(rows.codes[0], -1), rows.codes])
    return replace(rows, states=states, codes=codes), dict.fromkeys(rows.states, (name,))


def search(
    rows: Observations,
    prior: Prior,
    effort: Effort,
    options: Mapping[str, Any],
    classes: int | None = None,
) -> Fit:
    """Find a structure, and then its tables. A tree is augmented by the variable `classes`."""
    names, method = list(rows.states), options.get("method", METHODS[0])
    check_searchable(dict(rows.states))
    for name in sorted(options.keys() & (_CLIMBING if method == "chow-liu" else ["root"])):
        raise OptionError(f"{flag(name)} does not go with --method {method}.")
    if "sample_size" in options and options.get("score") != "bdeu":
        raise OptionError("--sample-size is for --score bdeu.")
    constraints = Constraints.of(
        rows.states, *map(options.get, ("require", "forbid", "max_parents"))
    )
    start = _starting_graph(rows, constraints)
    if method == "chow-liu":
        above = () if classes is None else (classes,)
        others = [v for v in range(len(names)) if v not in above]
        root = others[
            find_name(options.get("root", names[others[0]]), [names[v] for v in others], "variable")
        ]
        start = tuple(above if v in others else () for v in range(len(names))) if above else start
        score = Score(LIKELIHOOD)

        def improve(scorer: Scorer, graph: Graph) -> Found:
            return chow_liu(scorer, root, above)
    else:
        score = Score(options.get("score", "bic"), options.get("sample_size", 1))
        how = (
            options.get("tabu", TABU),
            options.get("kicks", KICKS),
            effort.seed,
            Progress(effort.progress),
        )

        def improve(scorer: Scorer, graph: Graph) -> Found:
            return hill_climb(scorer, constraints, graph, *how)

    def task_for(graph: Graph) -> Task:
        return _task(rows, named(graph, names), prior, options)

    plan = Search(method, score, improve, task_for, replace(effort, exact=False))
    graph, rounds, entries = plan.run(rows, start)
    task = task_for(graph)
    if entries is None:
        return Fit(task.runs(effort), task, plan, rounds)
    if effort.exact:
        raise OptionError("--exact needs complete rows, or tables to start from.")
    return Fit(climb_from(task.problem(exact=False), [entries], effort), task, plan, rounds)


def _starting_graph(rows: Observations, constraints: Constraints) -> Graph:
    """A hidden variable with no edges would never get any, so it starts above all it may."""
    edges, is_hidden = constraints.required.copy(), rows.is_hidden
    for hidden in np.flatnonzero(is_hidden & ~edges.any(axis=0) & ~edges.any(axis=1)):
        has_room = edges.sum(axis=0) < constraints.most_parents
        edges[hidden] = ~is_hidden & ~constraints.forbidden[hidden] & has_room
    return graph_of(edges)
