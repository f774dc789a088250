"""A model's nodes after an intervention, or with values in place of symbols."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bayesnet.entries import elementwise, exactly, is_symbolic
from bayesnet.errors import QueryError
from bayesnet.model import Model
from bayesnet.node import Node
from conceptlab.core.phrases import listed


def intervened(model: Model, states: Mapping[int, int]) -> list[Node]:
    """Each of these variables loses its parents, and is certain of its state (Pearl, 2009)."""
    nodes = list(model.nodes)
    for number, state in states.items():
        node = nodes[number]
        table = (np.arange(len(node.states)) == state).astype(int)
        is_exact = node.table.dtype == object
        nodes[number] = Node(node.name, node.states, exactly(table) if is_exact else table)
    return nodes


def substituted(model: Model, values: Mapping[Any, Any]) -> list[Node]:
    entries = (e for node in model.nodes if node.table.dtype == object for e in node.table.flat)
    known = sorted({str(s) for entry in entries if is_symbolic(entry) for s in entry.free_symbols})
    if unknown := [str(symbol) for symbol in values if str(symbol) not in known]:
        choices = listed(known) or "none"
        raise QueryError(f"There is no symbol {unknown[0]}. Choose from: {choices}.")
    numbers = exactly(np.fromiter(values.values(), object), "The values of the symbols")
    by_name = dict(zip(map(str, values), numbers, strict=True))

    def replaced(entry: Any) -> Any:
        if not is_symbolic(entry):
            return entry
        return entry.subs({s: by_name[s.name] for s in entry.free_symbols if s.name in by_name})

    return [node.with_table(elementwise(replaced, node.table)) for node in model.nodes]
