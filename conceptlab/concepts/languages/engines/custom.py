"""A language that a user wrote, which sees instances as dicts."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from conceptlab.concepts.languages.cells.locating import codes_of
from conceptlab.concepts.languages.cells.rows import Rows
from conceptlab.concepts.languages.cells.scales import Scale
from conceptlab.concepts.languages.cells.universe import Point, Universe
from conceptlab.concepts.languages.engines.engine import Engine
from conceptlab.concepts.languages.protocol import Language
from conceptlab.concepts.languages.search.census import Census, Uncounted
from conceptlab.core.budget import Deadline
from conceptlab.core.errors import OptionError, TableError
from conceptlab.core.phrases import shortened
from conceptlab.core.reading.numerals import parse_number
from conceptlab.core.table import Codes, Table

_MOST_MOVES = 100_000


@dataclass(frozen=True, eq=False)
class Custom(Engine):
    """`texts` holds each column's values, and after them any new ones that are asked about.

    Columns whose own values are all numerals are given as numbers.
    """

    language: Language
    texts: tuple[tuple[str, ...], ...]

    @cached_property
    def _values(self) -> tuple[Sequence[Any], ...]:
        return tuple(map(_typed, self.universe.scales, self.texts))

    def _instance(self, x: Point) -> dict[str, Any]:
        triples = zip(self.universe.names, self._values, x, strict=True)
        return {name: values[cell] for name, values, cell in triples}

    def locate(self, table: Table) -> Codes:
        return codes_of(Universe(tuple(map(Scale, self.universe.names, self.texts))), table)

    def census(self, rows: Rows, tolerate: int, deadline: Deadline) -> Census:
        return super().census(rows, tolerate, deadline) if self.universe.is_finite else Uncounted()

    def most_specific(self) -> Iterable[Any]:
        return self._call("most_specific")

    def most_general(self) -> Iterable[Any]:
        return self._call("most_general")

    def covers(self, h: Any, x: Point) -> bool:
        return bool(self.language.covers(h, self._instance(x)))

    def is_more_general(self, g: Any, h: Any) -> bool:
        return bool(self.language.is_more_general(g, h))

    def generalise(self, h: Any, x: Point) -> Iterable[Any]:
        return self._moves(h, x, rising=True)

    def specialise(self, h: Any, x: Point) -> Iterable[Any]:
        return self._moves(h, x, rising=False)

    def _moves(self, h: Any, x: Point, rising: bool) -> list[Any]:
        """A move that falls short of the instance is moved again."""
        found, short, seen = list[Any](), [h], {h}
        for old in short:
            for new in self._one_move(old, x, rising):
                if new not in seen:
                    seen.add(new)
                    (found if self.covers(new, x) == rising else short).append(new)
            if len(short) > _MOST_MOVES:
                raise self._faulty_move(h, x, rising, f"falls short after {_MOST_MOVES:,} moves")
        return found

    def _one_move(self, h: Any, x: Point, rising: bool) -> list[Any]:
        moves = self._call(_method(rising), h, self._instance(x))
        if moves and all(new == h for new in moves):
            raise self._faulty_move(h, x, rising, "gives the same hypothesis back")
        return moves

    def _faulty_move(self, h: Any, x: Point, rising: bool, fault: str) -> OptionError:
        call = f"{type(self.language).__name__}.{_method(rising)}({h!r}, {self._instance(x)})"
        verb = "cover" if rising else "exclude"
        return OptionError(f"{call} {fault}. It must give hypotheses that {verb} x, or none.")

    def _call(self, method: str, *arguments: Any) -> list[Any]:
        returned = getattr(self.language, method)(*arguments)
        if isinstance(returned, Iterable) and not isinstance(returned, str | bytes | Mapping):
            returned = list(returned)
            with suppress(TypeError):
                return list(dict.fromkeys(returned))
        raise OptionError(
            f"{type(self.language).__name__}.{method} must return a list of hashable hypotheses, "
            f"not {shortened(repr(returned))}."
        )


def _method(rising: bool) -> str:
    return "generalise" if rising else "specialise"


def _typed(scale: Scale, texts: Sequence[str]) -> Sequence[Any]:
    numbers = list(map(_number, texts))
    if None in numbers[: scale.size]:
        return texts
    if None in numbers:
        raise TableError(f"{scale.name} holds numbers, not {texts[numbers.index(None)]!r}.")
    return numbers


def _number(text: str) -> float | None:
    number = parse_number(text)
    return int(number) if number is not None and number.is_integer() else number
