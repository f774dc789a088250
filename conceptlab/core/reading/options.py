"""What a user can tell the reader."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict, cast

from conceptlab.core.errors import TableError
from conceptlab.core.phrases import listed
from conceptlab.core.spelling import spell

Name = str | int


class TableOptions(TypedDict, total=False):
    """The keyword arguments of read_table. A column is a name, or a position from 1."""

    target: Name | None
    positive: object
    ignore: Name | Iterable[Name]
    categorical: Name | Iterable[Name]
    keep: Name | Iterable[Name]
    domains: Mapping[Any, Iterable[object]]
    keep_case: bool
    na: object
    header: bool | None
    names: Sequence[str] | None
    encoding: str | None
    separator: str | None
    decimal: str | None
    sheet: str | None
    skip: int


_TYPES: dict[str, type] = {
    "skip": int,
    "domains": Mapping,
    **dict.fromkeys(("header", "keep_case"), bool),
    **dict.fromkeys(("encoding", "separator", "decimal", "sheet"), str),
}
_MOST_LINES = 2**31


def checked_options(options: TableOptions) -> TableOptions:
    """The options less those that are None, with columns and names as lists."""
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    for name in given:
        value: Any = given[name]
        if name not in TableOptions.__annotations__:
            known = listed(list(TableOptions.__annotations__), 20)
            raise TableError(f"There is no option {name!r}. Choose from: {known}.")
        if not isinstance(value, _TYPES.get(name, object)):
            raise TableError(f"The option {name} takes a {_TYPES[name].__name__}, not {value!r}.")
        if name in ("ignore", "keep", "categorical", "names", "na"):
            is_list = isinstance(value, Iterable) and not isinstance(value, str)
            given[name] = list(given[name]) if is_list else [value]
    if not 0 <= given.get("skip", 0) < _MOST_LINES:
        raise TableError(f"--skip takes a number of lines, from 0 to below {_MOST_LINES:,}.")
    if (mark := given.get("decimal", ".")) not in (".", ","):
        raise TableError(f"--decimal takes a point or a comma, not {mark!r}.")
    return cast(TableOptions, given)


@dataclass(frozen=True)
class Format:
    """How a source is laid out; None leaves a choice to the reader.

    `expected` holds column names that mark the header, when they are known beforehand.
    `as_text` asks for every cell as it was spelt, even in a column of numbers.
    """

    header: bool | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    skip: int = 0
    expected: Sequence[str] = field(default_factory=tuple)
    as_text: bool = False
    keep_empty_rows: bool = False
    na: frozenset[str] = frozenset()

    @classmethod
    def of(cls, options: TableOptions) -> "Format":
        return cls(
            header=options.get("header"),
            encoding=options.get("encoding"),
            separator=options.get("separator"),
            sheet=options.get("sheet"),
            skip=options.get("skip", 0),
            na=frozenset(map(spell, cast(Iterable[object], options.get("na", ())))),
            decimal=options.get("decimal"),
            as_text=any(map(options.get, ("categorical", "domains"))),
        )
