"""A list of rules as a model: the first that fits a row gives its class."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from conceptlab.concepts.rules import views
from conceptlab.concepts.rules.conditions import (
    ABOVE,
    AT_MOST,
    MISSING,
    SIGNS,
    Condition,
    Places,
    meeting,
)
from conceptlab.concepts.rules.covering import Round
from conceptlab.concepts.rules.views import Rule
from conceptlab.core.saving import State, require, saved_numbers, saved_places
from conceptlab.core.table import Column, Floats, Table
from conceptlab.learning.model import Model
from conceptlab.learning.schema import Encoded, Schema
from conceptlab.learning.training import Training
from conceptlab.show.document import Block, Heading, Paragraph
from conceptlab.show.pictures import Picture
from conceptlab.show.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class RuleSet(Model):
    """The last rule has no condition. `history` holds each class's rounds, and is not saved."""

    kind = "rules"
    schema: Schema
    rules: tuple[Rule, ...]
    notes: tuple[str, ...] = ()
    history: tuple[tuple[int, Round], ...] = field(default=())

    @property
    def rows(self) -> int:
        return sum(sum(rule.counts) for rule in self.rules)

    @property
    def errors(self) -> int:
        """On the training rows."""
        return sum(rule.wrong for rule in self.rules)

    def fired(self, rows: Encoded) -> NDArray[np.intp]:
        """For each row, the place of the first rule that fits it."""
        table = rows if isinstance(rows, Table) else self.schema.read(rows)
        return _first_fitting([rule.conditions for rule in self.rules], self.schema.columns(table))

    def answers(self, rows: Encoded) -> NDArray[Any]:
        return np.array([rule.label for rule in self.rules]).take(self.fired(rows))

    def shares(self, rows: Encoded) -> Floats:
        """The classes of the training rows that reached the same rule."""
        counts = np.array([rule.counts for rule in self.rules], np.float64)
        counts[range(len(counts)), [rule.label for rule in self.rules]] += counts.sum(axis=1) == 0
        return np.asarray((counts / counts.sum(axis=1, keepdims=True))[self.fired(rows)])

    def reasons(self, row: Table) -> Result:
        return Firing(self, row)

    def answer(self) -> Iterable[Block]:
        return views.answer_blocks(self.rules, self.schema)

    def working(self) -> Iterable[Block]:
        return views.working_blocks(self.history, self.rules, self.schema)

    def picture(self) -> Picture:
        return views.picture(self.rules, self.schema)

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        schema, (*rules, default) = self.schema, self.rules
        result = {"rows": self.rows, "attributes": list(schema.names), "target": schema.target}
        result |= {"classes": self.classes, "rules": [rule.data(schema) for rule in rules]}
        result |= {"default": self.classes[default.label], "errors": self.errors}
        if steps:
            result["steps"] = [views.round_data(*step, schema) for step in self.history]
        return result

    def state(self) -> State:
        return {
            "rules": [
                {"if": list(map(astuple, r.conditions)), "then": r.label, "counts": r.counts}
                for r in self.rules
            ]
        }

    @classmethod
    def from_state(cls, state: State, schema: Schema) -> Self:
        classes, rules = len(schema.classes or ()), []
        for rule in state["rules"]:
            conditions = tuple(_saved_condition(saved, schema) for saved in rule["if"])
            (label,) = saved_places([rule["then"]], 1, 0, classes).tolist()
            counts = tuple(saved_places(rule["counts"], classes, 0, 2**31).tolist())
            rules.append(Rule(conditions, label, counts))
        bare = [place for place, rule in enumerate(rules) if not rule.conditions]
        require(bare == [len(rules) - 1], "its last rule is not the one for all other rows")
        return cls(schema, tuple(rules))

    def __repr__(self) -> str:
        return f"<{views.title(self.rules, self.schema)}>"


def _saved_condition(saved: Any, schema: Schema) -> Condition:
    column, sign = saved_places(saved[:2], 2, 0, np.array([len(schema.names), len(SIGNS)])).tolist()
    (value,), values = saved_numbers(saved[2:], 1).tolist(), schema.domains[column]
    is_cut = sign in (AT_MOST, ABOVE)
    suits = is_cut if values is None else not is_cut and value in range(len(values))
    require(suits or sign == MISSING, "a condition does not suit its column")
    return Condition(column, sign, value)


@dataclass(frozen=True, eq=False)
class Firing(Result):
    """The rule that gave one row its class, and why each earlier rule did not."""

    model: RuleSet
    row: Table

    @cached_property
    def place(self) -> int:
        return int(self.model.fired(self.row)[0])

    @property
    def prediction(self) -> Any:
        return self.model.classes[self.model.rules[self.place].label]

    def answer(self) -> Iterable[Block]:
        schema, rules = self.model.schema, self.model.rules
        columns = schema.columns(self.row)
        yield Heading(f"Why {schema.target} = {self.prediction}")
        for number, rule in enumerate(rules[: min(self.place, views.MOST_SHOWN)], 1):
            unmet = next(c for c in rule.conditions if not c.holds(columns)[0])
            yield Paragraph(f"Rule {number} does not fit: it needs {unmet.text(schema)}.")
        text = rules[self.place].text(schema)
        yield Paragraph(
            f"Rule {self.place + 1} fits: {text}." if text else "So it gets the default."
        )

    def picture(self) -> Picture:
        return views.picture(self.model.rules, self.model.schema, self.place)

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        rule = self.model.rules[self.place].data(self.model.schema)
        return {"prediction": self.prediction, "rule_number": self.place + 1, "rule": rule}

    def __repr__(self) -> str:
        return str(self)


def _first_fitting(rules: Sequence[Sequence[Condition]], columns: Sequence[Column]) -> Places:
    fired = np.full(len(columns[0]), len(rules) - 1, np.intp)
    for place, (first, *others) in reversed(list(enumerate(rules[:-1]))):
        fired[meeting(others, columns, first.holds(columns).nonzero()[0])] = place
    return fired


def counted_rules(
    listed: Sequence[tuple[tuple[Condition, ...], int]], rows: Training
) -> tuple[Rule, ...]:
    """Give each rule's conditions and class the training rows that they take."""
    fired = _first_fitting([conditions for conditions, _ in listed], rows.columns)
    cells = fired * rows.classes + rows.targets.astype(np.intp)
    counts = np.bincount(cells, minlength=len(listed) * rows.classes).reshape(len(listed), -1)
    return tuple(Rule(*rule, tuple(own)) for rule, own in zip(listed, counts.tolist(), strict=True))
