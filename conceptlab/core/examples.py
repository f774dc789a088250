"""The textbook examples that ship with the package."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from conceptlab.core.errors import FileError
from conceptlab.core.files import exists
from conceptlab.core.spelling import find_name


@dataclass(frozen=True)
class Example:
    """A file, the book that it comes from, and any domains that its rows alone would not give."""

    name: str
    source: str
    path: Path
    domains: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Catalogue:
    """Examples of one kind. Other packages add theirs as `conceptlab.examples` entry points."""

    kind: str
    examples: tuple[Example, ...]

    def __getitem__(self, name: str) -> Example:
        return self.examples[find_name(name, [e.name for e in self.examples], "example")]

    def instead_of(self, source: object) -> Example | None:
        """The example that a source names, unless a file has that name."""
        if not isinstance(source, str) or os.path.isfile(source):  # noqa: PTH113  (never raises)
            return None
        found = next((e for e in self.examples if e.name == source.casefold()), None)
        if found is None and not exists(source):
            raise FileError(
                f"No file has this name, nor do the {self.kind} in `conceptlab examples`."
            )
        return found


def _table(name: str, source: str, domains: Mapping[str, tuple[str, ...]] | None = None) -> Example:
    return Example(name, source, Path(__file__).with_name("data") / f"{name}.csv", domains or {})


_ENJOYSPORT = {
    "Sky": ("Sunny", "Cloudy", "Rainy"),
    "AirTemp": ("Warm", "Cold"),
    "Humidity": ("Normal", "High"),
    "Wind": ("Strong", "Weak"),
    "Water": ("Warm", "Cool"),
    "Forecast": ("Same", "Change"),
}
_MELON = {
    "色泽": ("青绿", "乌黑", "浅白"),
    "根蒂": ("蜷缩", "稍蜷", "硬挺"),
    "敲声": ("浊响", "沉闷", "清脆"),
}
_MELON_IN_ENGLISH = {
    "colour": ("green", "dark", "light"),
    "root": ("curled", "slightly curled", "straight"),
    "sound": ("muffled", "dull", "crisp"),
}


def _both_languages(name: str, source: str, melon: bool = False) -> tuple[Example, ...]:
    return (
        _table(name, source, _MELON if melon else {}),
        _table(f"{name}-en", f"{source}, in English", _MELON_IN_ENGLISH if melon else {}),
    )


TABLES = Catalogue(
    "tables",
    (
        _table("enjoysport", "Mitchell, table 2.1", _ENJOYSPORT),
        _table("playtennis", "Mitchell, table 3.2"),
        _table("economy-car", "a classroom example", {"Decade": ("1970", "1980", "1990")}),
        _table("restaurant", "Russell and Norvig"),
        *_both_languages("watermelon-1", "Zhou, table 1.1", melon=True),
        *_both_languages("watermelon-2.0", "Zhou, table 4.1", melon=True),
        *_both_languages("watermelon-2.0a", "Zhou, table 4.4", melon=True),
        *_both_languages("watermelon-3.0", "Zhou, table 4.3", melon=True),
        *_both_languages("watermelon-3.0a", "Zhou, table 4.5"),
        *_both_languages("lihang-loan", "Li Hang, table 5.1"),
        _table("lihang-bayes", "Li Hang, example 4.1", {"X1": ("1", "2", "3")}),
        _table("lihang-points", "Li Hang, examples 7.1 and 7.2"),
        _table("lihang-five-points", "Li Hang, exercise 7.2"),
        _table("xor", "Zhou, figure 6.3"),
        _table("encoder-8", "Mitchell, figure 4.7"),
        _table("lihang-regression", "Li Hang, table 5.2"),
    ),
)
