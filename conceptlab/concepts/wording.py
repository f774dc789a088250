"""Phrases that the reports and pictures of concept learning share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any

from conceptlab.concepts.hypothesis import Hypothesis, Values
from conceptlab.concepts.training import Examples
from conceptlab.core.budget import Bounds
from conceptlab.core.phrases import listed, shortened
from conceptlab.core.spelling import spell
from conceptlab.show.document import Grid, Heading, count_text

LISTED_MEMBERS = 20
JSON_MEMBERS = 1000
WORKED_ROWS = 200
WIDE = 12
_WRITTEN_TERMS, _LONGEST_LINE = 12, 90
_WIDEST_ROW = 30


class Compound(ABC):
    """A hypothesis of a built-in language other than the books' conjunctions."""

    @property
    @abstractmethod
    def constraints(self) -> Any:
        """The hypothesis as JSON has it."""

    @abstractmethod
    def parts(self, most: int | None = None) -> list[str]:
        """The text in pieces, one for each term or clause, that spaces join."""


def constraints_of(h: Hypothesis) -> list[str]:
    """One phrase for each constraint."""
    if h.constraints is None:
        return ["nothing"]
    return [f"{name} = {value}" for name, value in h.constraints.items()] or ["everything"]


def written(h: Any) -> str:
    """The books' notation, or just the constraints where a row of ? would hide them."""
    if not isinstance(h, Hypothesis):
        return " ".join(h.parts(_WRITTEN_TERMS)) if isinstance(h, Compound) else str(h)
    return repr(h) if len(h.attributes) <= WIDE else f"<{', '.join(constraints_of(h))}>"


def written_rows(name: str, h: Any) -> list[list[str]]:
    """Grid rows for one hypothesis, with a line for each term if it is long."""
    is_long = isinstance(h, Compound) and len(written(h)) > _LONGEST_LINE
    first, *others = h.parts(_WRITTEN_TERMS) if is_long else [written(h)]
    return [[name, first], *(["", f"  {part}"] for part in others)]


def hypotheses(count: int | Bounds) -> str:
    return f"{count_text(count)} {'hypothesis' if count in (1, Bounds(1, 1)) else 'hypotheses'}"


def at_least(count: int) -> str:
    return f"at least {count_text(count).removeprefix('about ')}"


def legend(examples: Examples) -> list[list[str]]:
    names = examples.attributes.names
    return [["Order", f"<{', '.join(names)}>"]] if len(names) <= WIDE else []


def stopping_notice(shown: int, rows: int) -> list[Heading]:
    notice = Heading(f"The working stops after row {shown} of {rows:,}; the answer uses every row.")
    return [notice] if shown < rows else []


def label_word(positive: bool | None) -> str:
    return "unlabelled" if positive is None else "positive" if positive else "negative"


def cells(instance: Mapping[str, Any]) -> list[str]:
    return [spell(value) or "?" for value in instance.values()]


def instance_text(instance: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {spell(value) or '?'}" for name, value in instance.items())


def row_title(row: int, instance: Values, positive: bool | None) -> str:
    values = listed([value or "?" for value in instance], _WIDEST_ROW)
    return f"Row {row}, {label_word(positive)}: {values}"


def rows_grid(examples: Examples, rows: Iterable[int], most_columns: int = _WIDEST_ROW) -> Grid:
    """Rows of the table, counted from 1."""
    names = examples.attributes.names
    more = ["..."] if len(names) > most_columns else []
    body = [
        [
            str(row),
            *(shortened(value or "?", 30) for value in examples.instance(row - 1)[:most_columns]),
            *more,
            label_word(examples.label(row - 1)),
        ]
        for row in rows
    ]
    return Grid(body, ["row", *names[:most_columns], *more, "label"])
