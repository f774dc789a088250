"""Invented subjects for exercises on tables of categories."""

from collections.abc import Mapping, Sequence

from conceptlab.core.reading.tables import read_table
from conceptlab.core.table import Table
from conceptlab.marking.dice import Dice

Domains = Mapping[str, Sequence[str]]

# By target. Any change here changes the exercise that a seed gives.
_STORIES = {
    "Edible": "Cap Flat Round Bell, Colour Red Brown White, Smell Sweet Sour Faint, "
    "Stem Long Short Bent, Gills Wide Narrow Forked",
    "Late": "Line North East West, Time Morning Noon Night, Weather Dry Rain Snow, "
    "Train Local Fast Freight, Crowd Light Heavy Packed",
    "Sells": "Genre Crime Poetry Travel, Cover Hard Soft Cloth, Price Low High Middle, "
    "Author New Known Famous, Length Short Long Epic",
    "Thrives": "Soil Clay Sand Loam, Light Sun Shade Lamp, Water Daily Weekly Rarely, "
    "Pot Small Large Hanging, Room Warm Cool Humid",
}


def story(dice: Dice, arities: Sequence[int]) -> tuple[str, Domains]:
    """A target, and attributes that have so many values each."""
    target = dice.pick(list(_STORIES))
    columns = dice.some(map(str.split, _STORIES[target].split(",")), len(arities))
    sizes = dice.some(arities, len(arities))
    return target, {name: values[:n] for (name, *values), n in zip(columns, sizes, strict=True)}


def table_of(
    target: str, domains: Domains, rows: Sequence[Sequence[str]], labels: Sequence[bool]
) -> Table:
    cells = [[*row, "Yes" if label else "No"] for row, label in zip(rows, labels, strict=True)]
    return read_table([[*domains, target], *cells], domains=domains, header=True)
