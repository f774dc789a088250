"""The options that every command with a table shares, and saying how the table was read."""

import csv
import re
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

import click

from conceptlab.cli.output import Command, remark
from conceptlab.core.errors import TableError
from conceptlab.core.reading.options import TableOptions
from conceptlab.core.table import Table

_RANGE, _LONGEST_RANGE = re.compile(r"(-?\d{1,15}) *\.\. *(-?\d{1,15})"), 100_000
_TARGET = (
    click.option("--target", metavar="COLUMN", help="The column to learn.  [default: the last]"),
    click.option("--positive", metavar="LABEL", help="The target's label for yes."),
)
_MEANING = (
    click.option(
        "--keep", metavar="COLUMNS", multiple=True, help="Keep columns that look like ids."
    ),
    click.option("--categorical", metavar="COLUMNS", multiple=True, help="Read as categories."),
    click.option(
        "--domain",
        "domains",
        metavar="COLUMN=a,b,c",
        multiple=True,
        help="Declare a column's values; 0..9 is the whole numbers.",
    ),
    click.option("--keep-case", is_flag=True, help="Keep Warm and warm apart."),
)
_FORMAT = (
    click.option("--ignore", metavar="COLUMNS", multiple=True, help="Leave these columns out."),
    click.option("--na", metavar="TEXT", multiple=True, help="This too marks a missing cell."),
    click.option("--header/--no-header", default=None, help="Whether the first row is names."),
    click.option("--names", metavar="a,b,c", help="Name every column."),
    click.option(
        "--skip",
        metavar="LINES",
        type=click.IntRange(0),
        default=0,
        help="Pass over the first lines.",
    ),
    click.option("--separator", metavar="CHARACTER", help="Between cells; or tab, or space."),
    click.option("--decimal", metavar="MARK", help="The decimal point or comma."),
    click.option("--encoding", metavar="NAME", help="Such as utf-8, gbk or cp1252."),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet."),
)


def _adding(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """A decorator for some of the reader's options, which reach the command as `reading`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_reading(**given: Any) -> None:
            reading = {name: given.pop(name, None) for name in TableOptions.__annotations__}
            reading["domains"] = dict(map(_domain, reading["domains"] or ()))
            reading["names"] = reading["names"] and split_list(reading["names"])
            command(reading=reading, **given)

        decorated: Command = with_reading
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


table_options = _adding(*_TARGET, *_MEANING, *_FORMAT)
variable_options = _adding(*_MEANING, *_FORMAT)
format_options = _adding(*_FORMAT)


def split_list(text: str) -> list[str]:
    """Split at commas, except inside quotes."""
    return [item for row in csv.reader(text.splitlines(), skipinitialspace=True) for item in row]


def _domain(text: str) -> tuple[str, list[str]]:
    name, equals, values = text.partition("=")
    if not equals:
        raise TableError(f"Write --domain as COLUMN=a,b,c, not {text!r}.")
    if match := _RANGE.fullmatch(values.strip()):
        first, last = int(match[1]), int(match[2])
        if not 0 <= last - first < _LONGEST_RANGE:
            raise TableError(
                f"In --domain {text}, go upwards, by {_LONGEST_RANGE:,} values at most."
            )
        return name, list(map(str, range(first, last + 1)))
    return name, split_list(values)


def say_how_read(table: Table, notes: Iterable[str] = ()) -> None:
    remark(f"Read {table.summary()}.")
    if details := [*notes, *table.notes]:
        more = f"; and {len(details) - 8} more" if len(details) > 8 else ""
        remark(f"  ({'; '.join(details[:8])}{more})")
