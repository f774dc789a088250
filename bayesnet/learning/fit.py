"""A learnt network, with how it was learnt."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from bayesnet.entries import Array
from bayesnet.learning.climb import ALIKE, Climb
from bayesnet.learning.completion import Completion
from bayesnet.learning.observations import observe
from bayesnet.learning.parameters import COUNTED, Task
from bayesnet.network import Network
from bayesnet.search.equivalence import Comparison, compare, undecidable_edges
from bayesnet.search.scores import SCORES, Score
from bayesnet.search.structural import Round, Search, observed_score
from bayesnet.views import learning as views
from bayesnet.views.pictures import network_picture
from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import counted, listed
from conceptlab.core.table import Floats, Table
from conceptlab.learning.options import ABOVE_ZERO, given, number
from conceptlab.show.document import Block, Paragraph
from conceptlab.show.dot import Graph
from conceptlab.show.numbers import amount

_SHOWN_ENTRIES, _DRAWN_ENTRIES = 300, 120


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Climb):
    """What `learn` and `em` return. `rounds` are those of a search for the structure."""

    task: Task
    search: Search | None = None
    rounds: Sequence[Round] = ()

    @cached_property
    def network(self) -> Network:
        return self.task.network.with_entries(self.run.parameters)

    @property
    def hidden(self) -> tuple[str, ...]:
        return self.task.observations.hidden

    @cached_property
    def counts(self) -> dict[str, Array]:
        """The counts, or expected counts, that gave each table, in its shape."""
        return dict(zip(self.network, self.network.as_tables(self.run.counts), strict=True))

    def score(self, name: str = "bic", sample_size: float = 1) -> float:
        """`bic`, `aic`, `bdeu` or `k2`, where higher is better; or `mdl`, in bits."""
        rules = {"score": tuple(SCORES), "sample_size": number(ABOVE_ZERO, 1e12)}
        given({"score": name, "sample_size": sample_size}, rules)
        value = observed_score(self.task, self.run, Score(name, sample_size))
        return -value / float(np.log(2)) if name == "mdl" else value

    def _completion(self, rows: Any, options: dict[str, Any]) -> Completion:
        if rows is None:
            return Completion(self.network, self.task.observations)
        own = {"hidden": self.hidden, "na": options.pop("na", None)}
        return Completion(self.network, observe(rows, self.network.states, own, options))

    def posteriors(self, variable: object = None, rows: Any = None, **options: Any) -> Floats:
        """Rows by states, for the hidden variable or another; of the training rows or new ones."""
        if variable is None and len(self.hidden) != 1:
            raise OptionError(f"Name a variable: one of {listed(self.network.variables, 30)}.")
        number = self.network.number(self.hidden[0] if variable is None else variable)
        return self._completion(rows, options).posteriors([number])[0]

    def fill(self, rows: Any = None, **options: Any) -> Table:
        """The rows with each gap's likeliest state, and each hidden variable with its posterior."""
        return self._completion(rows, options).table()

    def compare(self, reference: Any) -> Comparison:
        return compare(self.network, reference)

    def twins(self) -> list[str]:
        """Two states of a hidden variable are alike if no child's table depends on which holds."""
        network, found = self.network, []
        hidden = self.task.observations.is_hidden & self.task.informed
        for variable in np.flatnonzero(hidden).tolist():
            node, children = network.nodes[variable], network.children_of[variable]
            if not self.task.is_learnt[children].any():
                continue
            effects = np.hstack(
                [
                    np.moveaxis(network.nodes[c].table, network.parents_of[c].index(variable), 0)
                    .reshape(len(node.states), -1)
                    .astype(np.float64)
                    for c in children
                    if self.task.informed[c]
                ]
            )
            pairs = combinations(range(len(node.states)), 2)
            alike = (p for p in pairs if np.abs(effects[p[0]] - effects[p[1]]).max() < ALIKE)
            if pair := next(alike, None):
                found.append(" and ".join(f"{node.name}={node.states[state]}" for state in pair))
        return found

    @property
    def notes(self) -> tuple[str, ...]:
        """What was decided about the rows, and about tables that they say nothing of."""
        task, names = self.task, np.array(self.network.variables, object)
        kept = "keep their starting values" if task.has_tables else "are uniform"
        notes = list(task.observations.notes)
        if not task.informed.all():
            idle = listed(names[~task.informed].tolist())
            notes.append(f"nothing observed depends on {idle}: those tables {kept}")
        distributions = task.distributions(exact=False)
        totals = distributions.totals(self.run.counts + distributions.pseudo_counts)
        if unseen := int(
            np.count_nonzero((totals == 0) & distributions.free[distributions.starts])
        ):
            rows = counted(unseen, "parent configuration")
            notes.append(f"no row has {rows}: those distributions {kept}")
        return tuple(notes)

    def statement(self) -> Iterator[str]:
        if self.run.ending == COUNTED:
            yield "No cell is missing, so the tables come from plain counts."
        else:
            yield from super().statement()

    def _summary(self) -> Iterator[Block]:
        rows = self.task.observations
        about = [counted(len(rows), "row")]
        about += [counted(rows.missing_cells, "missing cell")] * bool(rows.missing_cells)
        about += [f"{listed(self.hidden)} hidden"] * bool(self.hidden)
        about += [f"{listed([self.network.variables[v] for v in self.task.fixed])} fixed"] * bool(
            self.task.fixed
        )
        yield Paragraph(f"Learnt by {self.task.prior} from {', '.join(about)}.")
        if self.search is not None:
            yield from views.search_summary(self.search, self.rounds, self.network)
        yield from self.climb_blocks()
        yield Paragraph(f"BIC {amount(self.score(), 8)}.")

    def answer(self) -> Iterator[Block]:
        description = self.network.describe()
        yield from description.variable_blocks()
        yield from self._summary()
        if len(self.run.parameters) <= _SHOWN_ENTRIES:
            yield from description.table_blocks()

    def working(self) -> Iterator[Block]:
        if self.search is not None:
            yield from views.search_blocks(self.search, self.rounds, self.network.variables)
        yield from views.estimate_blocks(self.task, self.run)
        if self.run.ending != COUNTED:
            yield from self.history_blocks()

    def picture(self) -> Graph:
        network, is_small = self.network, len(self.run.parameters) <= _DRAWN_ENTRIES
        hidden = [network.index[name] for name in self.hidden]
        loose = undecidable_edges(network) if self.search else ()
        key = ["blue: hidden"] * bool(hidden) + ["no arrow: direction undecidable"] * bool(loose)
        edges = {(network.index[a], network.index[b]): {"dir": "none"} for a, b in loose}
        return network_picture(network, range(len(network)), is_small, hidden, edges, key)

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        rows = self.task.observations
        data = self.network.describe().to_json() | self.climb_data()
        data |= {
            "rows": len(rows),
            "attributes": [name for name in self.network if name not in self.hidden],
            "target": None,
            "hidden": list(self.hidden),
            "missing_cells": rows.missing_cells,
            "bic": self.score(),
            "notes": list(self.notes),
        }
        if self.search is not None:
            data["undecidable"] = sorted(map(list, undecidable_edges(self.network)))
        if steps:
            data["steps"] = views.steps_data(self.task, self.run)
            data["moves"] = views.moves_data(self.rounds, self.network.variables)
        return data
