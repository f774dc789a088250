"""A table as one language sees it: its instance space, its rows, and the language's searches."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from conceptlab.concepts.hypothesis import Hypothesis
from conceptlab.concepts.languages import choice as kinds
from conceptlab.concepts.languages.cells.concept import Concept
from conceptlab.concepts.languages.cells.hierarchies import hierarchy_of
from conceptlab.concepts.languages.cells.locating import cells_of
from conceptlab.concepts.languages.cells.outlines import Tree
from conceptlab.concepts.languages.cells.rows import Rows
from conceptlab.concepts.languages.cells.scales import (
    Intervals,
    RealLine,
    Scale,
    SeenNumbers,
    ValueSets,
)
from conceptlab.concepts.languages.cells.universe import Universe
from conceptlab.concepts.languages.choice import Choice
from conceptlab.concepts.languages.engines.boxes import Boxes
from conceptlab.concepts.languages.engines.cnf import ClauseCNF
from conceptlab.concepts.languages.engines.custom import Custom
from conceptlab.concepts.languages.engines.dnf import TermDNF
from conceptlab.concepts.languages.engines.engine import Engine
from conceptlab.concepts.languages.engines.power_set import PowerSet
from conceptlab.concepts.languages.logic.formulas import (
    Formula,
    Joined,
    Test,
    read_formula,
    tests_in,
)
from conceptlab.concepts.training import POSITIVE, Examples
from conceptlab.core.errors import LimitError, OptionError, TableError
from conceptlab.core.phrases import listed
from conceptlab.core.reading.numerals import parse_number
from conceptlab.core.spelling import Names, find_name, spell
from conceptlab.core.table import ABSENT, Categorical, Table
from conceptlab.learning.options import several

MOST_VALUES, MOST_PLAIN_VALUES = 10_000, 100_000


@dataclass(frozen=True, eq=False)
class Problem:
    """Real columns are cut at the numbers of the rows, and at those of `formulas`.

    A user's own language is also shown the new values in the rows that are `asked` about.
    """

    examples: Examples
    choice: Choice
    formulas: tuple[Formula, ...] = ()
    asked: Table | None = None

    @cached_property
    def _scales(self) -> list[tuple[Scale, list[str]]]:
        names = self.examples.attributes.names
        chosen = {find_name(name, names): kind for name, kind in self.choice.columns.items()}
        trees = {find_name(name, names): tree for name, tree in self.choice.trees.items()}
        if len(trees) < len(self.choice.trees):
            raise OptionError(
                f"Two of {listed(list(self.choice.trees))} name one column. Join them."
            )
        return [self._scale(n, chosen.get(n), trees.get(n)) for n in range(len(names))]

    @cached_property
    def universe(self) -> Universe:
        return Universe(tuple(scale for scale, _ in self._scales))

    @cached_property
    def rows(self) -> Rows:
        """Those that have a label."""
        examples, columns = self.examples, []
        for scale, values, codes in zip(
            self.universe.scales, examples.attributes.seen, examples.codes, strict=True
        ):
            is_same = scale.gap == ABSENT and scale.values[: len(values)] == values
            columns.append(codes if is_same else cells_of(scale, Categorical("", values, codes)))
        numbers = np.arange(1, len(examples) + 1)
        rows = Rows(self.universe, np.stack(columns), examples.labels == POSITIVE, numbers)
        return rows.take(examples.labels != ABSENT) if (examples.labels == ABSENT).any() else rows

    @cached_property
    def scored_rows(self) -> Rows:
        """The rows as errors are counted on them: no gap is filled to suit its label."""
        return replace(self.rows, fills_gaps=False) if self.rows.has_gaps else self.rows

    @cached_property
    def engine(self) -> Engine:
        choice = self.choice
        if choice.own is not None:
            texts = [scale.values for scale in self.universe.scales]
            if self.asked is not None:
                texts = [column.categorical().values for column in self.asked.attributes]
            return Custom(self.universe, choice.own, tuple(texts))
        if choice.shape in (kinds.DNF, kinds.CNF):
            return (TermDNF if choice.shape == kinds.DNF else ClauseCNF)(self.universe, choice.k)
        return (PowerSet if choice.shape else Boxes)(self.universe)

    def notes(self) -> list[str]:
        scales = self.universe.scales
        plain = [s.name for s in scales if not isinstance(s, RealLine) and self._is_bare(s.name)]
        special: dict[str, list[Scale]] = {
            "ordered by their domains:": [s for s in scales if type(s) is Intervals and s.size > 2],
            "a gap is a value of its own in": [s for s in scales if s.gap != ABSENT],
        }
        notes = self.examples.notes(plain) + [note for _, own in self._scales for note in own]
        return notes + [
            f"{how} {listed([s.name for s in some], 5)}" for how, some in special.items() if some
        ]

    @property
    def new_value_rule(self) -> str:
        """What becomes of a value that no row shows."""
        kinds = {
            s.is_plain and self.choice.is_conjunction for s in self.universe.scales if s.values
        }
        if len(kinds) > 1:
            return "covered only by ?, or in a set, group or interval taken as missing"
        return "covered only by ?" if True in kinds else "taken as missing"

    def _is_bare(self, name: str) -> bool:
        return Names(list(self.choice.trees)).find(name) is None

    def _scale(self, column: int, kind: str | None, tree: Tree | None) -> tuple[Scale, list[str]]:
        attributes = self.examples.attributes
        name, values = attributes.names[column], attributes.values[column]
        declared, notes = attributes.declared[column], list[str]()
        is_ordered = declared or name in self.examples.numeric
        if tree is not None and kind not in (None, kinds.HIERARCHIES):
            raise OptionError(f"{name} has a hierarchy, so it cannot take {kind}. Leave one out.")
        if kind is None:
            is_usual = self.choice.scale == kinds.SETS or (
                self.choice.scale == kinds.INTERVALS and is_ordered
            )
            kind = kinds.HIERARCHIES if tree is not None else self.choice.scale if is_usual else ""
        if kind == kinds.INTERVALS:
            scale: Scale = self._ordered(column)
        elif kind == kinds.HIERARCHIES:
            scale, notes = hierarchy_of(
                name, attributes.seen[column], tree or {}, declared, self.choice.was_typed
            )
        elif self.choice.own is not None and name in self.examples.numeric:
            scale = SeenNumbers(name, attributes.seen[column])
        else:
            scale = (ValueSets if kind == kinds.SETS else Scale)(name, values)
        if len(scale.values) > (most := MOST_PLAIN_VALUES if self.choice.is_plain else MOST_VALUES):
            raise LimitError(
                f"{name} has {len(values):,} values; this language takes {most:,}. "
                "Leave it out with --ignore, or for numbers use --language intervals."
            )
        return self._with_gap(scale, column), notes

    def _ordered(self, column: int) -> Intervals:
        attributes = self.examples.attributes
        name, values = attributes.names[column], attributes.seen[column]
        if name in self.examples.numeric:
            try:
                numbers = np.array([*values, *self._constants(column)], np.float64)
            except ValueError:
                raise TableError(f"{name} holds numbers, not {values[-1]!r}.") from None
            return RealLine(name, (), np.unique(numbers))
        if all(parse_number(value) is not None for value in values):
            return Intervals(name, tuple(sorted(values, key=lambda text: parse_number(text) or 0)))
        if not attributes.declared[column]:
            raise OptionError(f"Intervals need an order. Give it as --domain {name}=low,...,high.")
        return Intervals(name, values)

    def _constants(self, column: int) -> list[float]:
        names = Names(self.examples.attributes.names if self.formulas else ())
        tests = (t for f in self.formulas for t in tests_in(f) if names.find(t.name) == column)
        numbers = (parse_number(value) for test in tests for value in test.values)
        return [number for number in numbers if number is not None]

    def _with_gap(self, scale: Scale, column: int) -> Scale:
        """Joined constraints cannot fill each gap apart, so there a gap is a value."""
        if scale.size and not (self.choice.shape and (self.examples.codes[column] < 0).any()):
            return scale
        if isinstance(scale, Intervals) and scale.size > 1:
            raise TableError(
                f"{scale.name} has gaps, which a DNF of intervals cannot place. Fill them, or "
                "leave the column out with --ignore."
            )
        word = "missing"
        while word in scale.values:
            word += "?"
        return replace(scale, values=(*scale.values, word), gap=scale.size)

    def formula(self, given: Any) -> Formula:
        """Read a formula, or a hypothesis in any of its forms."""
        if isinstance(given, str) and given.strip()[:1] in ("<", "⟨"):
            given = Hypothesis.parse(given, self.universe.names)
        if isinstance(given, Hypothesis):
            given = given.constraints
        if given is None:
            return Joined("or", ())
        if isinstance(given, dict):
            return Joined("and", tuple(map(_one_of, given, given.values())))
        return read_formula(repr(given) if isinstance(given, Concept) else given)

    def facing(self, instances: Table) -> "Problem":
        """The problem whose engine can locate these rows, which were read to match its columns."""
        if self.choice.own is None:
            return self
        sizes = tuple(len(column.categorical().values) for column in instances.attributes)
        return self if sizes == self.universe.sizes else replace(self, asked=instances)

    def mentioning(self, formulas: Iterable[Formula]) -> "Problem":
        return self if self.universe.is_finite else replace(self, formulas=tuple(formulas))


def _one_of(name: str, values: Any) -> Test:
    return Test(name, "in", tuple(map(spell, several(values))))
