"""The product that scores each class: the tables that mention the class, times the densities."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from bayesnet.classifiers.densities import Density
from bayesnet.entries import Array
from bayesnet.errors import ImpossibleEvidenceError
from bayesnet.learning.completion import Completion
from bayesnet.learning.gaussians import log_normal
from bayesnet.learning.observations import Observations
from bayesnet.network import Network
from conceptlab.core.table import ABSENT, Column, Flags, Floats
from conceptlab.core.threads import in_threads

_BLOCK_CELLS, _FARTHEST = 2**16, 1e50


class Product:
    """A gap in a childless attribute drops its factor. Any other in the blanket needs inference."""

    def __init__(self, network: Network, target: int, densities: Sequence[Density]) -> None:
        self.network, self.target, self.densities = network, target, densities
        self.children = [target, *network.children_of[target]]
        self.classes = len(network.nodes[target].states)

    def others(self, child: int) -> list[int]:
        """The variables of a factor, but for the class."""
        return [v for v in (*self.network.parents_of[child], child) if v != self.target]

    def class_last(self, child: int, table: Array) -> Array:
        return np.moveaxis(table, [*self.network.parents_of[child], child].index(self.target), -1)

    @cached_property
    def _logs(self) -> list[Floats]:
        """Each factor as cells by classes, with a last row of zeros for a gap."""
        tables, logs = self.network.as_tables(self.network.entries(exact=False)), []
        for child in self.children:
            table = self.class_last(child, tables[child])
            with np.errstate(divide="ignore"):
                logs.append(np.log(table).reshape(-1, self.classes))
        return [np.vstack([own, np.zeros(self.classes)]) for own in logs]

    def codes(self, columns: Mapping[str, Column], rows: int) -> list[Array]:
        blank = np.broadcast_to(np.int8(ABSENT), rows)
        return [columns[n].categorical().codes if n in columns else blank for n in self.network]

    def need_inference(self, codes: Sequence[Array]) -> Flags:
        needy = np.zeros(len(codes[0]), bool)
        for variable in {v for child in self.children for v in self.others(child)}:
            if self.network.children_of[variable]:
                needy |= codes[variable] == ABSENT
        return needy

    def inferred(self, codes: Sequence[Array], rows: Flags) -> Floats:
        """The posterior from the categories alone, as rows by classes."""
        observations = Observations(self.network.states, np.array(codes), np.ones(len(rows)))
        return Completion(self.network, observations, rows).posteriors([self.target])[0]

    def log_densities(self, density: Density, x: Floats) -> Floats:
        """Classes by rows, less the greatest, lest a far value drown the other factors."""
        reach = _FARTHEST * np.sqrt(density.variances.min())
        near = np.clip(x, density.means.min() - reach, density.means.max() + reach)
        with np.errstate(over="ignore", invalid="ignore"):
            logs = log_normal(near, density.means, density.variances)
            return np.asarray(np.nan_to_num(logs - logs.max(axis=0), copy=False, neginf=-1e300))

    def log_scores(self, columns: Mapping[str, Column], rows: int) -> Floats:
        """Classes by rows, up to a constant in each row."""
        codes, scores = self.codes(columns, rows), np.empty((self.classes, rows))
        needy = self.need_inference(codes)
        factors = [
            (self.others(child), logs)
            for child, logs in zip(self.children, self._logs, strict=True)
        ]

        def add_tables(block: slice) -> None:
            total = np.zeros((len(needy[block]), self.classes))
            for variables, logs in factors:
                total += logs.take(self._cells(variables, codes, block), axis=0, mode="wrap")
            scores[:, block] = total.T

        def add_densities(block: slice) -> None:
            for density in self.densities:
                scores[:, block] += self.log_densities(density, columns[density.name].at(block))

        length = max(256, _BLOCK_CELLS // self.classes)
        blocks = [slice(start, start + length) for start in range(0, rows, length)]
        in_threads(add_tables, blocks, len(blocks) > 1)
        if needy.any():
            with np.errstate(divide="ignore"):
                scores[:, needy] = np.log(self.inferred(codes, needy).T)
        in_threads(add_densities, blocks, len(blocks) > 1 and bool(self.densities))
        for row in np.flatnonzero(scores.max(axis=0) == -np.inf)[:1]:
            raise ImpossibleEvidenceError(
                f"Row {row + 1} has a factor of 0 in every class, so none can be chosen. "
                "Learn with --smoothing laplace, or correct the row."
            )
        return scores

    def _cells(self, variables: Sequence[int], codes: Sequence[Array], block: slice) -> Array:
        """Each row's cell in a factor, or ABSENT if the factor's last variable is."""
        if len(variables) < 2:
            return codes[variables[0]][block] if variables else np.zeros(1, np.intp)
        sizes = [len(self.network.nodes[v].states) for v in variables]
        cells = np.ravel_multi_index([codes[v][block] for v in variables], sizes, mode="clip")
        return np.where(codes[variables[-1]][block] == ABSENT, ABSENT, cells)
