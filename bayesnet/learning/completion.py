"""What a network says of the cells that rows leave unobserved."""

from collections.abc import Iterator, Sequence

import numpy as np

from bayesnet.engine.examiner import Examiner
from bayesnet.engine.passes import DONE
from bayesnet.entries import TIE, Array
from bayesnet.learning.observations import Observations
from bayesnet.learning.parameters import as_evidence, naming_impossible_rows
from bayesnet.network import Network
from conceptlab.core.table import ABSENT, Categorical, Column, Floats, Numeric, Rows, Table

_BELIEFS_AT_ONCE = 4_000_000


class Completion:
    """The rows must have the network's variables, in its order. It may look at `only` some.

    A row of weight 0 may be impossible, since the tables owe it nothing. Its gaps then stay.
    """

    def __init__(self, network: Network, observations: Observations, only: Rows = slice(None)):
        self.network, self.observations = network, observations
        self.rows, self._uncounted = observations.by_row(only), observations.weights[only] == 0
        self._entries = network.entries(exact=False)

    def _posteriors(self, variables: Sequence[int]) -> Iterator[tuple[slice, list[Floats]]]:
        """For each block of rows, the posterior of each variable as rows by states."""
        solver = self.network.solver
        examiner = Examiner(solver, self.rows, solver.flags(variables))
        sizes, starts = solver.sizes, examiner.belief_starts
        length = max(1, _BELIEFS_AT_ONCE // max(1, starts[-1]))
        for start in range(0, len(self.rows), length):
            block = slice(start, start + length)
            rows, excused = self.rows[block], self._uncounted[block]
            with naming_impossible_rows(self.network, self.observations):
                found = examiner.examine(self._entries, rows, beliefs=True, excused=excused)
            found.beliefs[found.statuses != DONE] = np.nan
            parts = [found.beliefs[:, starts[v] : starts[v + 1]] for v in variables]
            certain = [rows[:, v, None] == np.arange(sizes[v]) for v in variables]
            yield block, list(map(np.maximum, parts, certain))

    def posteriors(self, variables: Sequence[int]) -> list[Floats]:
        blocks = (parts for _, parts in self._posteriors(variables))
        return list(map(np.concatenate, zip(*blocks, strict=True)))

    def likeliest(self) -> Array:
        """Each gap's likeliest state; or the likeliest states together, if those would clash."""
        filled, gappy = self.rows.copy(), np.flatnonzero(self.rows.min(axis=0) == ABSENT).tolist()
        for block, parts in self._posteriors(gappy):
            for variable, part in zip(gappy, parts, strict=True):
                best = part.max(axis=1, keepdims=True)
                likeliest = (part >= best - TIE).argmax(axis=1)
                np.copyto(filled[block, variable], likeliest, where=~np.isnan(best[:, 0]))
        nodes = self.network.nodes
        were_filled = (filled != self.rows).any(axis=1)
        for row in np.flatnonzero(were_filled & self._are_impossible(filled)).tolist():
            given = as_evidence(self.network, self.rows[row])
            states = given | dict(self.network.mpe(given, exact=False).assignment)
            filled[row] = [node.states.index(states[node.name]) for node in nodes]
        return filled

    def _are_impossible(self, complete: Array) -> Array:
        impossible = np.zeros(len(complete), bool)
        for child, node in enumerate(self.network.nodes):
            if not node.table.all():
                family = complete[:, [*self.network.parents_of[child], child]]
                impossible |= node.table[tuple(family.T)] == 0
        return impossible

    def table(self) -> Table:
        """The source's columns with no gaps, then each hidden variable with its posterior."""
        source, nodes = self.observations.source, self.network.nodes
        filled = zip(nodes, self.likeliest().T, strict=True)
        columns = [Categorical(node.name, node.states, codes, True) for node, codes in filled]
        whole: list[Column] = [*columns] if source is None else source.with_the_rest(columns)
        hidden = np.flatnonzero(self.observations.is_hidden).tolist()
        taken = {column.name: column for column in whole}
        for variable, shares in zip(hidden, self.posteriors(hidden) if hidden else (), strict=True):
            own = columns[variable]
            if taken.get(own.name) is not own:
                name = f"likeliest {own.name}" if own.name in taken else own.name
                whole.append(Categorical(name, own.values, own.codes, True))
            pairs = zip(own.values, shares.round(12).T, strict=True)
            whole += [Numeric(f"P({own.name}={state})", column) for state, column in pairs]
        return Table(tuple(whole), name="the filled rows")
