"""From a table and options to a tree: preparing the rows, growing, and then pruning."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import counted
from conceptlab.core.reading.tables import column_positions, read_table
from conceptlab.learning.fills import Fill, filled, learn_fills
from conceptlab.learning.folds import held_out
from conceptlab.learning.options import given, parted
from conceptlab.learning.training import Training, prepare
from trees.accounts import Grown
from trees.combinations import Combination, widened, with_sums
from trees.growing.growth import grown
from trees.growing.rule import (
    ENTROPY,
    GINI,
    RELEASE_8_TOLERANCE,
    SQUARED_ERROR,
    TOLERANCE,
    SplitRule,
)
from trees.growing.task import Task
from trees.history import History
from trees.nodes import Nodes
from trees.preparation import as_categories, gap_fills, with_gaps_as_values
from trees.pruning.complexity import Costs, cross_validated
from trees.pruning.description import shortest_subtree
from trees.pruning.pessimistic import collapsed, pessimistically_pruned
from trees.pruning.record import Pruning
from trees.pruning.validation import post_pruned, pre_pruned
from trees.settings import (
    BY_COST,
    BY_VALIDATION,
    CONFIDENCE,
    INCREMENTAL,
    NAMES,
    OBLIQUE,
    SEARCHED,
    Settings,
    checked,
)
from trees.tree import Tree
from trees.walking import MOST_SHARED

_HOLDOUT, _FOLDS = 1 / 3, 10
_CRUMB = 0.1  # of a row; fractional rows would otherwise be chased through ever smaller nodes
_MOST_COPIES_PER_ROW, _FEW_COPIES = 20, 1_000_000


def id3(table: Any, **options: Any) -> Tree:
    """Test the attribute with the highest information gain (Mitchell, table 3.1).

    >>> id3("lihang-loan-en").leaves
    3
    """
    return learn(table, "id3", options)


def c45(table: Any, **options: Any) -> Tree:
    """Quinlan's C4.5, release 8, pruned. With plain=True, as the books give it (Zhou, 4.2.2)."""
    return learn(table, "c45", options)


def cart(table: Any, **options: Any) -> Tree:
    """Two-way tests, by the Gini index or by squared error (Li Hang, 5.5)."""
    return learn(table, "cart", options)


def oblique(table: Any, method: str = "oc1", **options: Any) -> Tree:
    """Test weighted sums, found by `oc1`, `least-squares` or the `perceptron` (Zhou, 4.5)."""
    given({"method": method}, {"method": OBLIQUE})
    return learn(table, method, options)


least_squares, perceptron = (partial(oblique, method=method) for method in OBLIQUE[1:])


def id4(table: Any, **options: Any) -> Tree:
    """Take the rows in order, throwing away a subtree whenever its test changes."""
    return learn(table, "id4", options)


def id5r(table: Any, **options: Any) -> Tree:
    """Take the rows in order, restructuring so as always to have ID3's tree."""
    return learn(table, "id5r", options)


def iti(table: Any, **options: Any) -> Tree:
    """As `id5r`, with tests of two branches, numbers and missing values."""
    return learn(table, "iti", options)


def smallest(table: Any, **options: Any) -> Tree:
    """The tree with the fewest tests that fits every row.

    >>> smallest("restaurant").is_proved
    True
    """
    return learn(table, "smallest", options)


def optimal(table: Any, **options: Any) -> Tree:
    """The tree with the fewest errors within `max_depth`, by default 3; then the fewest tests."""
    return learn(table, "optimal", options)


def learn(table: Any, algorithm: str, options: dict[str, Any]) -> Tree:
    """The options are the fields of `Settings`, and those of `read_table`."""
    own, reading = parted(options, NAMES)
    settings = checked(algorithm=algorithm, **own)
    table = read_table(table, **reading)
    rows = prepare(table, settings.settled_task, settings.weights, settings.prefer_class)
    return fit(rows, settings)


def fit(rows: Training, settings: Settings) -> Tree:
    if settings.algorithm in INCREMENTAL:
        from trees.incremental.learner import streamed

        return streamed(rows, settings.algorithm, settings.passes or 1)
    if settings.algorithm in SEARCHED:
        rows = as_categories(rows, settings.bins)
    if settings.algorithm in OBLIQUE and settings.prune == "mdl":
        raise OptionError("--prune mdl has no code for a linear test. Try cost-complexity.")
    if not rows.classes and settings.prune in ("pessimistic", "entropy-cost", "mdl"):
        raise OptionError(f"--prune {settings.prune} is for classes. Try cost-complexity.")
    if not rows.classes and settings.criterion:
        raise OptionError(f"A regression is by squared error, not {settings.criterion}.")
    rows, notes, validation = _without_crowded_gaps(rows, settings), list(rows.notes), None
    if (mean := rows.weights.mean()) < 1:  # sizes and confidence limits are reckoned in rows
        rows = replace(rows, weights=rows.weights / mean)
        notes.append("scaled the weights to an average of 1")
    notes += [
        f"{rows.schema.names[position]} has too many values to share out its gaps: ? is a value"
        for position in (() if settings.algorithm in SEARCHED else _gap_valued_columns(rows))
    ]
    if settings.validation is not None:
        validation = rows.others(settings.validation)
    elif settings.prune in BY_VALIDATION:
        share = _HOLDOUT if settings.holdout is None else settings.holdout
        held = held_out(rows, share, settings.seed)
        rows, validation = rows.take(~held), rows.take(held)
        notes.append(f"held out {counted(len(validation), 'row')} for validation")
    history, fills, made = _grow(rows, settings)
    nodes = _latest(history)
    if validation is not None:
        validation = _as_tested(validation, fills, made.combinations)
    if settings.prune != "none":
        pruning = _prune(nodes, history.rows, rows, validation, settings)
        history, nodes = replace(history, passes=(*history.passes, pruning)), pruning.tree
    tree = Tree(
        rows.schema,
        nodes,
        settings.algorithm,
        _impurity(rows, settings),
        str(settings.prune),
        len(rows),
        tuple(notes),
        history,
        made.account,
        made.combinations,
        made.is_proved,
    )
    used = set(tree.used_columns())
    return replace(
        tree, schema=replace(rows.schema, fills=tuple(f for f in fills if f.column in used))
    )


def _as_tested(rows: Training, fills: Iterable[Fill], sums: Sequence[Combination]) -> Training:
    columns = with_sums(filled(rows.columns, fills), sums)
    return replace(rows, schema=widened(rows.schema, sums), columns=columns)


def split_rule(rows: Training, settings: Settings) -> SplitRule:
    """By default C4.5 wants 2 cases on two branches, and CART a whole row on each side."""
    one_row = min(1.0, float(rows.weights.min()))
    is_cart, release_8 = settings.is_binary, settings.release_8
    least = settings.min_leaf or (2 if release_8 else one_row * settings.min_rows * is_cart)
    tolerance = RELEASE_8_TOLERANCE if release_8 else TOLERANCE
    slack = min(tolerance, least / 2) if release_8 else least * 1e-9
    impurities = {"entropy": ENTROPY, "gini": GINI, "squared error": SQUARED_ERROR}
    return SplitRule(
        impurity=impurities[_impurity(rows, settings)],
        subsets=is_cart,
        by_ratio=settings.algorithm == "c45",
        release_8=release_8,
        least_node=float(2 * least - slack if least else one_row * (1 + 1e-9)),
        least_branch=float(least - slack),
        least_rows=int(settings.min_rows),
        crumb=tolerance if release_8 else _CRUMB * one_row,
        least_gain=float(settings.min_gain),
        most_depth=2**30 if settings.max_depth is None else int(settings.max_depth),
        tolerance=tolerance,
    )


def _impurity(rows: Training, settings: Settings) -> str:
    if not rows.classes:
        return "squared error"
    return settings.criterion or ("gini" if settings.is_binary else "entropy")


def _without_crowded_gaps(rows: Training, settings: Settings) -> Training:
    """Copying each gap to each of very many values' branches would take quadratic time."""
    if {"mode", "correlated"} & set(settings.missing) or settings.algorithm in SEARCHED:
        return rows
    most = max(_FEW_COPIES, _MOST_COPIES_PER_ROW * len(rows))
    arities, few = rows.schema.arities, MOST_SHARED if settings.algorithm == "cart" else 0
    wide = ((arities > few) & (arities * len(rows) > most)).nonzero()[0].tolist()
    crowded = [n for n in wide if arities[n] * np.count_nonzero(rows.columns[n].missing) > most]
    return with_gaps_as_values(rows, crowded) if crowded else rows


def _gap_valued_columns(rows: Training) -> list[int]:
    return [fill.column for fill in gap_fills(rows)]


def _fills(rows: Training, settings: Settings, wanted: list[int]) -> Iterator[Fill]:
    chosen = set(wanted)
    yield from (fill for fill in gap_fills(rows) if fill.column in chosen)
    if settings.missing:
        yield from learn_fills(rows.columns, rows.weights, settings.missing, wanted)


def _grow(rows: Training, settings: Settings) -> tuple[History, list[Fill], Grown]:
    """Fills are learnt first for the columns with gaps, and then for the others that are tested."""
    everything = range(len(rows.columns))
    fillable = everything if settings.missing else _gap_valued_columns(rows)
    gappy = [position for position in fillable if rows.columns[position].missing.any()]
    fills = list(_fills(rows, settings, gappy))
    whole = replace(rows, columns=filled(rows.columns, fills))
    names = list(rows.schema.names)
    preferred = [n for name in settings.prefer for n in column_positions(name, names)]
    priority = list(dict.fromkeys([*preferred, *everything]))
    rule = split_rule(rows, settings)
    task = Task(whole.columns, rows.targets, rows.classes, rows.weights, rule, priority)
    made = _grower(settings.algorithm)(whole, task, settings)
    if made.combinations:
        whole = _as_tested(whole, (), made.combinations)
    tested = everything if made.combinations else made.nodes.tested()
    fills += _fills(rows, settings, sorted(set(tested) - set(gappy)))
    passes = (collapsed(made.nodes),) if settings.release_8 else ()
    return History(whole, rows.columns, task, made.nodes, passes), fills, made


def _grower(algorithm: str) -> Callable[[Training, Task, Settings], Grown]:
    """Imported on demand, so that the commonest trees start quickly."""
    if algorithm in OBLIQUE:
        from trees.multivariate.growth import grow
    elif algorithm in SEARCHED:
        from trees.exhaustive.growth import grow
    else:
        return lambda _rows, task, _settings: Grown(grown(task))
    return grow


def _latest(history: History) -> Nodes:
    return history.passes[-1].tree if history.passes else history.grown


def _prune(
    nodes: Nodes, whole: Training, raw: Training, validation: Training | None, settings: Settings
) -> Pruning:
    method = str(settings.prune)
    if validation is not None:
        is_pre = method == "pre"
        return pre_pruned(nodes, validation) if is_pre else post_pruned(nodes, validation, method)
    if method == "mdl":
        return shortest_subtree(nodes, len(whole.columns))
    if method not in BY_COST:
        confidence = settings.confidence or CONFIDENCE
        return pessimistically_pruned(nodes, whole, confidence, settings.raising in (None, True))
    costs = Costs(method, nodes, _impurity(raw, settings), whole.schema.arities)
    if settings.alpha is not None:
        return costs.pruned(float(settings.alpha))

    def regrow(rows: Training, held: Training) -> tuple[Nodes, Training]:
        history, fills, made = _grow(rows, settings)
        return _latest(history), _as_tested(held, fills, made.combinations)

    return cross_validated(costs, raw, regrow, settings.folds or _FOLDS, settings.seed)
