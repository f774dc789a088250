"""Each decision of a pruning pass, in the order in which the books make them."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.show.document import Block, Grid, Heading, Paragraph, abridged
from conceptlab.show.numbers import amount
from trees.history import History
from trees.pruning.record import KEPT, CostPath, Pruning
from trees.settings import BY_VALIDATION
from trees.views.arithmetic import portion
from trees.views.branches import Wording

MOST_DECISIONS, _MOST_ALPHAS = 200, 40
_VERDICTS = ("keep", "make a leaf", "raise its heaviest branch")
_WORDS = ("test", "at", "decision", "accuracy")
_UNITS = {
    "pessimistic": "estimate",
    "mdl": "bits",
    "entropy-cost": "cost",
    "cost-complexity": "cost",
}
_INTRODUCTIONS = {
    "collapse": ("Collapsing", "A subtree goes if it makes no fewer training errors than a leaf."),
    "pre": (
        "Pre-pruning",
        "From the root down, a test stays only if it lowers the errors on the validation rows.",
    ),
    "post": (
        "Post-pruning",
        "From the leaves up, a subtree goes if a leaf makes fewer errors on the validation rows.",
    ),
    "reduced-error": (
        "Reduced-error pruning",
        "From the leaves up, a subtree goes if a leaf makes no more errors on the validation rows.",
    ),
    "pessimistic": (
        "Pessimistic pruning",
        "Errors are estimated by their upper limit at confidence {}. From the leaves up, the "
        "simpler form wins unless it is worse by more than 0.1.",
    ),
    "mdl": (
        "Pruning by description length",
        "Costs are in bits. A node takes 1; a test names its attribute, and any cut or subset; a "
        "leaf names its class, and says how many of its rows are wrong, which, and their classes.",
    ),
    "entropy-cost": (
        "Pruning by entropy cost",
        "Each leaf costs its weight × entropy, plus alpha = {}. From the leaves up, each node is "
        "compared with the best form of its subtree.",
    ),
    "cost-complexity": (
        "Cost-complexity pruning",
        "Each leaf costs its share of the rows × impurity, plus alpha = {}. From the leaves up, "
        "each node is compared with the best form of its subtree.",
    ),
}


def _in_order(history: History, pruning: Pruning) -> NDArray[Any]:
    """Deepest first; or from the root down, never coming to the nodes below a cut."""
    grown, every = history.grown, np.arange(len(pruning.nodes))
    if pruning.as_branch is not None:
        return every
    ranks = grown.reading_ranks()[pruning.nodes]
    if pruning.method not in ("pre", "collapse"):
        return np.lexsort((ranks, -grown.depth[pruning.nodes]))
    cuts = pruning.cuts(len(grown))
    shown = grown.within(cuts)[pruning.nodes] & (pruning.method == "pre" or cuts[pruning.nodes])
    return np.asarray(every[shown][ranks[shown].argsort()])


def blocks(history: History, pruning: Pruning) -> Iterator[Block]:
    order = _in_order(history, pruning)
    if not len(order):
        return
    if pruning.path is not None:
        yield from path_blocks(pruning.path, pruning.setting)
    yield from _introduction(pruning)
    if _is_validated(history, pruning):
        yield Paragraph(f"Validation accuracy at the start: {_accuracies(pruning, order, [0])[0]}")
    columns = _columns(history, pruning, order, np.arange(min(len(order), MOST_DECISIONS)))
    yield from abridged(Grid(list(zip(*columns.values(), strict=True)), list(columns)), len(order))


def one_by_one(
    history: History, pruning: Pruning, nodes: Collection[int]
) -> Iterator[tuple[int, int, list[Block]]]:
    """The node, verdict and working of each decision at some nodes."""
    order = _in_order(history, pruning)
    turns = np.flatnonzero(np.isin(pruning.nodes[order], list(nodes)))
    columns = _columns(history, pruning, order, turns) if len(turns) else {}
    if "accuracy" in columns:
        changes = zip(_accuracies(pruning, order, turns), columns["accuracy"], strict=True)
        columns["accuracy"] = [f"{old} → {new}" if old != new else new for old, new in changes]
    unit = _UNITS.get(pruning.method, "errors") if not history.grown.regresses else "cost"
    names = [name if name in _WORDS else f"{unit} {name}" for name in columns]
    for line, decision in enumerate(order[turns]):
        facts = Grid([[n, cells[line]] for n, cells in zip(names, columns.values(), strict=True)])
        node, verdict = int(pruning.nodes[decision]), int(pruning.verdicts[decision])
        yield node, verdict, [*_introduction(pruning), facts]


def _introduction(pruning: Pruning) -> tuple[Block, Block]:
    title, introduction = _INTRODUCTIONS[pruning.method]
    return Heading(title), Paragraph(introduction.format(amount(pruning.setting)))


def _is_validated(history: History, pruning: Pruning) -> bool:
    return pruning.method in BY_VALIDATION and not history.grown.regresses


def _columns(
    history: History, pruning: Pruning, order: NDArray[Any], turns: NDArray[Any]
) -> dict[str, list[str]]:
    """The decisions at these places in the order."""
    words, shown = Wording(history.grown, history.rows.schema), order[turns]
    columns = {
        "test": [words.schema.names[n] for n in history.grown.column[pruning.nodes[shown]]],
        "at": [words.place(node) for node in pruning.nodes[shown].tolist()],
        "as a leaf": list(map(amount, pruning.as_leaf[shown])),
        "divided" if pruning.method == "pre" else "as a subtree": list(
            map(amount, pruning.as_subtree[shown])
        ),
    }
    if pruning.as_branch is not None:
        columns["raised"] = list(map(amount, pruning.as_branch[shown]))
    columns["decision"] = [_VERDICTS[verdict] for verdict in pruning.verdicts[shown]]
    if _is_validated(history, pruning):
        columns["accuracy"] = _accuracies(pruning, order, turns + 1)
    return columns


def _accuracies(pruning: Pruning, order: NDArray[Any], made: Any) -> list[str]:
    """Of the whole tree on the validation rows, after so many decisions."""
    as_leaf, as_subtree = pruning.as_leaf[order], pruning.as_subtree[order]
    is_kept = pruning.verdicts[order] == KEPT
    if pruning.method == "pre":
        errors = as_leaf[0] + np.append(0, ((as_subtree - as_leaf) * is_kept).cumsum())
    else:
        changes = np.append(0, ((as_leaf - as_subtree) * ~is_kept).cumsum())
        errors = (as_subtree if is_kept[-1] else as_leaf)[-1] - changes[-1] + changes
    total = pruning.setting
    return [f"{portion(total - e, total)} ({1 - e / total:.1%})" for e in np.take(errors, made)]


def path_blocks(path: CostPath, alpha: float) -> Iterator[Block]:
    yield Heading("Choosing alpha by cross-validation")
    chosen = int(path.alphas.searchsorted(alpha, "right")) - 1
    spaced = np.geomspace(1, len(path.alphas), _MOST_ALPHAS).round().astype(int)
    is_long = len(path.alphas) > _MOST_ALPHAS
    places = sorted({chosen, *(len(path.alphas) - spaced if is_long else range(len(path.alphas)))})
    errors = np.zeros(len(path.alphas)) if path.errors is None else path.errors
    lines = [
        [
            amount(path.alphas[n]),
            str(path.leaves[n]),
            amount(path.costs[n]),
            amount(errors[n], 4),
            "chosen" * int(n == chosen),
        ]
        for n in places
    ]
    header = ["from alpha", "leaves", "cost C", "validation error", "note"]
    yield from abridged(Grid(lines, header), len(path.alphas))


def as_json(history: History, pruning: Pruning) -> dict[str, Any]:
    words = Wording(history.grown, history.rows.schema)
    decisions = [
        {
            "at": words.place(int(pruning.nodes[n])),
            "test": words.schema.names[history.grown.column[pruning.nodes[n]]],
            "as_leaf": float(pruning.as_leaf[n]),
            "as_subtree": float(pruning.as_subtree[n]),
            "raised": None if pruning.as_branch is None else float(pruning.as_branch[n]),
            "decision": _VERDICTS[pruning.verdicts[n]],
        }
        for n in _in_order(history, pruning)
    ]
    path = pruning.path and {
        k: v if v is None else v.tolist() for k, v in vars(pruning.path).items()
    }
    return {"method": pruning.method, "decisions": decisions, "path": path}
