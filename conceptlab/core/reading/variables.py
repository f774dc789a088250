"""Reading rows whose columns are all alike: variables, none of them a target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from conceptlab.core.errors import TableError
from conceptlab.core.files import naming_errors
from conceptlab.core.phrases import listed
from conceptlab.core.reading.instances import Domains, Kinds, as_written, lacking, names_of
from conceptlab.core.reading.matching import Domain
from conceptlab.core.reading.numerals import is_not_available
from conceptlab.core.reading.options import Format, TableOptions, checked_options
from conceptlab.core.reading.sheet import Cells, Sheet, Words, blanked
from conceptlab.core.reading.sources import open_sheet, source_name
from conceptlab.core.reading.tables import ColumnChoices, column_names
from conceptlab.core.spelling import Names, spell
from conceptlab.core.table import UNNAMED, Categorical, Column, Table

_UNKNOWN_STATE_ADVICE = "Correct the cell, or write ? if it is missing"


@dataclass(frozen=True, eq=False)
class Variables:
    """`table` has the columns that were read, which came from the sheet's `positions`.

    `unknown` names the others, unless they are ids or were ignored.
    """

    table: Table
    unknown: tuple[str, ...]
    sheet: Sheet
    positions: tuple[int, ...]

    def with_the_rest(self, columns: Sequence[Categorical]) -> list[Column]:
        """Every column of the source in order: one of these if it is named so, or as written."""
        named = {column.name: column for column in columns}
        read = dict(zip(self.positions, self.table.attribute_names, strict=True))
        written = map(as_written, self.table.header, self.sheet.columns)
        return [
            _completed(own, named[read[n]]) if read.get(n) in named else own
            for n, own in enumerate(written)
        ]


def _completed(written: Categorical, filled: Categorical) -> Categorical:
    """A number that was put in a range stays a number, and only a gap takes a range's name."""
    if not Domain(filled.values).cuts:
        return filled
    is_gap = np.array([*(is_not_available(spell(text)) for text in written.values), True])
    codes = np.where(
        is_gap[written.codes], filled.codes + np.int64(len(written.values)), written.codes
    )
    return Categorical(filled.name, (*written.values, *filled.values), codes)


def read_variables(
    source: Any,
    known: Kinds,
    everything: bool = False,
    /,
    **options: Unpack[TableOptions],
) -> Variables:
    """Read the known columns that are there, and with `everything` the others too.

    A known column takes the known spelling of its name, and must keep to its domain if that is not
    None.
    """
    options = checked_options(options)
    with naming_errors(source_name(source)):
        expected = [] if everything and not options.get("header") else list(known)
        form = replace(Format.of(options), expected=expected, as_text=True, keep_empty_rows=True)
        sheet = open_sheet(source, form)
        given = options.get("names")
        names = column_names(sheet, given) if everything else [*names_of(sheet, given, known, ())]
        own = _known_names(names, list(known))
        choices = ColumnChoices(sheet, names, options, also_kept=own)

        def column(position: int) -> Column:
            name, cells = own.get(position, names[position]), sheet.columns[position]
            if (domain := known.get(name)) is None:
                return replace(choices.column(position), name=name)
            return choices.reader.within(
                name, _without_na(cells, domain), domain, _UNKNOWN_STATE_ADVICE
            )

        used = sorted(set(choices.used) - set(choices.ids))
        read = tuple(position for position in used if everything or position in own)
        if not read:
            raise lacking(list(known), names) if known else TableError("No column is left to read.")
        table = Table(
            tuple(map(column, read)),
            name=source_name(source) or UNNAMED,
            header=tuple(names),
            notes=choices.notes(choices.ids if everything else ()),
            ids=tuple(as_written(names[n], sheet.columns[n]) for n in choices.ids),
        )
        unknown = () if everything else tuple(names[n] for n in used if n not in own)
        return Variables(table, unknown, sheet, read)


def read_observations(source: Any, domains: Domains, /, **options: Unpack[TableOptions]) -> Table:
    """Read rows that have some of these columns, and no value outside their domains.

    Any other column, unless it is an id or ignored, may be a misspelling and so is an error.
    """
    found = read_variables(source, domains, **options)
    with naming_errors(source_name(source)):
        if found.unknown:
            raise TableError(
                f"The column {found.unknown[0]} is unknown, or a repeat. Leave it out with "
                f"--ignore, or name it one of: {listed(list(domains), 30)}."
            )
    return found.table


def _known_names(names: Sequence[str], known: Sequence[str]) -> dict[int, str]:
    """The known name of each position that has one. An exact spelling has the first claim."""
    position_of = {name: position for position, name in enumerate(names)}
    claimed = {name: position_of[name] for name in known if name in position_of}
    for name, place in Names(known).positions(names).items():
        claimed.setdefault(known[place], position_of[name])
    return {position: name for name, position in claimed.items()}


def _without_na(cells: Cells, values: Sequence[str]) -> Cells:
    """Where all the values are known, NA is a gap unless it is one of them."""
    texts = map(spell, cells.spellings) if isinstance(cells, Words) else ()
    marks = {text for text in texts if text not in values and is_not_available(text)}
    return blanked(cells, marks) if marks else cells
