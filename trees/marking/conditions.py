"""Conditions on a column as students write them: Wind = Weak, age in {a, b}, density <= 0.38."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from conceptlab.core.labels import NEGATIVE, POSITIVE
from conceptlab.core.phrases import listed
from conceptlab.core.spelling import spell
from conceptlab.core.table import Categorical, Column, Flags
from conceptlab.learning.training import Training
from conceptlab.marking.answers import Line, Words
from conceptlab.marking.numbers import required_number

LONGEST_NAME = 30  # in words
_OPERATOR = re.compile(r"<=|=<|>=|=>|!=|<>|==?|<|>|∈|∉|(?<!\S)(?:not in|in|is not|is)\b", re.I)
_SAME = {"=<": "<=", "=>": ">=", "==": "=", "in": "=", "is": "=", "∈": "="}
_SAME |= dict.fromkeys(("<>", "∉", "not in", "is not"), "!=")
_COMPARE = {"<=": np.less_equal, "<": np.less, ">": np.greater, ">=": np.greater_equal}
_OPPOSITE = {"<=": ">", ">": "<=", "<": ">=", ">=": "<"}


@dataclass(frozen=True)
class Condition:
    """A category is one of `codes`; a number stands in the relation `sign` to `cut`."""

    column: int
    codes: tuple[int, ...] = ()
    sign: str = ""
    cut: float = 0

    def holds(self, columns: Sequence[Column]) -> Flags:
        cells = columns[self.column].at(slice(None))
        return _COMPARE[self.sign](cells, self.cut) if self.sign else np.isin(cells, self.codes)

    def opposite(self, columns: Sequence[Column]) -> "Condition":
        if isinstance(column := columns[self.column], Categorical):
            others = (code for code in range(len(column.values)) if code not in self.codes)
            return replace(self, codes=tuple(others))
        return replace(self, sign=_OPPOSITE[self.sign])

    def text(self, columns: Sequence[Column]) -> str:
        if not isinstance(column := columns[self.column], Categorical):
            return f"{column.name} {self.sign} {spell(self.cut)}"
        values = listed([column.values[code] for code in self.codes])
        return f"{column.name} " + (f"= {values}" if len(self.codes) == 1 else f"in {{{values}}}")


class Vocabulary:
    """The names in a table, and the conditions that they make."""

    def __init__(self, rows: Training) -> None:
        self.columns, self.target = rows.columns, Words([rows.schema.target])
        self.names, self.classes = Words(rows.schema.names), Words(rows.schema.classes or ())
        self.values = [Words(values or ()) for values in rows.schema.domains]
        groups = (self.target, self.names, self.classes, *self.values)
        self.everything = Words(word for group in groups for word in group.words)
        self.terms = self.everything.words[1:]  # the target may be named in a title

    def label(self, text: str) -> int | None:
        """Where the classes mean yes and no, any usual word for either will do."""
        if (code := self.classes.find(text)) is not None:
            return code
        keys, key = [word.lower() for word in self.classes.words], text.strip("\"' ").lower()
        if len(keys) != 2 or not (POSITIVE.intersection(keys) and NEGATIVE.intersection(keys)):
            return None
        return next(
            (n for n in (0, 1) if {key, keys[n]} <= POSITIVE or {key, keys[n]} <= NEGATIVE), None
        )

    def condition(self, text: str, line: Line, column: int | None = None) -> Condition | None:
        """`column` is the one that was named just before, so that its value alone will do."""
        if column is not None and (code := self.values[column].find(text)) is not None:
            return Condition(column, (code,))
        if (found := _OPERATOR.search(text)) is None:
            return self._unsigned(text) if column is None else self._on(column, "=", text, line)
        if (name := text[: found.start()].strip()) or column is None:
            column = self.names.require(name, line, "an attribute")
        sign = found[0].lower()
        return self._on(column, _SAME.get(sign, sign), text[found.end() :].strip(" ?"), line)

    def _unsigned(self, text: str) -> Condition | None:
        """A name and then a value, as in `Wind Weak`, or `age<=30` where <=30 is a category."""
        for gap in islice(re.finditer(r"(?<=\w)\W", text), LONGEST_NAME):
            column = self.names.find(text[: gap.start()])
            code = None if column is None else self.values[column].find(text[gap.start() :])
            if column is not None and code is not None:
                return Condition(column, (code,))
        return None

    def _on(self, column: int, sign: str, text: str, line: Line) -> Condition:
        name, values = self.names.words[column], self.values[column]
        if isinstance(self.columns[column], Categorical) == (sign in _COMPARE):
            example = f"= {values.words[0]}" if values.words else "<= 0.5"
            raise line.error(f"Write a condition on {name} like {name} {example}.")
        if sign in _COMPARE:
            return Condition(column, (), sign, required_number(text, line).value)
        is_one = values.find(text) is not None
        items = [text] if is_one else re.split(r"[,/]|\sor\s", text.strip("{}[]() "))
        codes = {values.require(item, line, f"a value of {name}") for item in items}
        condition = Condition(column, tuple(sorted(codes)))
        return condition if sign == "=" else condition.opposite(self.columns)

    def path(self, line: Line) -> list[Condition]:
        """Conditions with commas between them."""
        pieces = re.split(r"(?:[,;∧&]|\sand\s)(?![^{]*\})", line.text)
        conditions = [self.condition(piece, line) for piece in pieces]
        if None in conditions:
            raise line.error("Write a path as in Outlook = Sunny, Wind = Weak.")
        return [condition for condition in conditions if condition]
