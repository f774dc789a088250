"""Which language a user asked for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from conceptlab.concepts.languages.protocol import Language
from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import shortened

VALUES, SETS, HIERARCHIES, INTERVALS = "conjunctions", "value-sets", "hierarchies", "intervals"
DNF, CNF, POWER_SET = "term-dnf", "cnf", "power-set"
NAMES = "conjunctions, value-sets, hierarchies, intervals, K-term-dnf, K-cnf or power-set"
MOST_K = 64
_ALIASES = {
    VALUES: r"conjunct(ions?|ive)|values?",
    SETS: r"(value-?)?sets?|internal-disjunctions?",
    HIERARCHIES: r"(value-)?hierarch(y|ies)",
    INTERVALS: r"intervals?|rectangles?",
    POWER_SET: r"power-?set|unbiased",
    DNF: r"(?P<k>\d{1,9})-?terms?-?dnf|dnf[-:]?(?P<after>\d{1,9})",
    CNF: r"(?P<k>\d{1,9})-?cnf|cnf[-:]?(?P<after>\d{1,9})",
}


@dataclass(frozen=True)
class Choice:
    """`shape` says how constraints are joined, if not by one conjunction; `scale` what they are."""

    shape: str = ""
    k: int = 0
    scale: str = VALUES
    columns: Mapping[str, str] = field(default_factory=dict)
    trees: Mapping[str, Any] = field(default_factory=dict)
    own: Language | None = None
    was_typed: bool = False  # whether the trees come from a file, where slips are likely

    @classmethod
    def of(cls, language: Any = None, hierarchy: Any = None) -> "Choice":
        """Read a name, a dict of names by column, a list of these, or a language of one's own.

        >>> Choice.of(["3-term DNF", "intervals", {"Sky": "value sets"}]).name
        '3-term-dnf, intervals, Sky=value-sets'
        """
        if isinstance(language, Choice):
            return language
        choice = cls()
        if hierarchy is not None:
            from conceptlab.concepts.languages.cells.outlines import read_hierarchy

            choice = cls(
                trees=read_hierarchy(hierarchy), was_typed=not isinstance(hierarchy, Mapping)
            )
        if not isinstance(language, str | type | None) and isinstance(language, Language):
            return replace(choice, own=language)._checked()
        for column, name in _parts(language):
            choice = choice._with(column, *_known(name))
        return choice._checked()

    def _with(self, column: str | None, kind: str, k: int) -> "Choice":
        is_shape = kind in (DNF, CNF, POWER_SET)
        if column is not None:
            if is_shape:
                raise OptionError(f"{kind} joins whole rows, so it cannot be chosen for {column}.")
            return replace(self, columns={**self.columns, column: kind})
        if (is_shape and self.shape) or (not is_shape and self.scale not in (VALUES, kind)):
            raise OptionError(
                f"Choose one of {self.name} and {kind}. To mix them by column, write COLUMN={SETS}."
            )
        return replace(self, shape=kind, k=k) if is_shape else replace(self, scale=kind)

    def _checked(self) -> "Choice":
        if (self.shape in (CNF, POWER_SET) or self.own) and not self.has_plain_values:
            raise OptionError("Sets, hierarchies and intervals go in conjunctions and DNF only.")
        if self.scale == HIERARCHIES and not self.trees:
            raise OptionError("Give the hierarchies in a file, with --hierarchy.")
        return self

    @property
    def has_plain_values(self) -> bool:
        return {self.scale, *self.columns.values()} == {VALUES} and not self.trees

    @property
    def is_conjunction(self) -> bool:
        return not self.shape and self.own is None

    @property
    def is_plain(self) -> bool:
        return self.has_plain_values and self.is_conjunction

    @property
    def words(self) -> list[str]:
        """What `of` would read back."""
        words = [f"{self.k}-{self.shape}" if self.k else self.shape] if self.shape else []
        scale = HIERARCHIES if self.trees and self.scale == VALUES else self.scale
        if scale != VALUES or not self.shape:
            words.append(scale)
        grouped = {} if scale == HIERARCHIES else dict.fromkeys(self.trees, HIERARCHIES)
        return [*words, *(f"{name}={kind}" for name, kind in {**grouped, **self.columns}.items())]

    @property
    def name(self) -> str:
        return ", ".join(self.words) if self.own is None else type(self.own).__name__


def _parts(language: Any) -> Iterator[tuple[str | None, Any]]:
    if isinstance(language, Mapping):
        yield from language.items()
    elif isinstance(language, list | tuple):
        yield from (part for item in language for part in _parts(item))
    elif isinstance(language, str) and "=" in language:
        column, _, name = language.rpartition("=")
        yield column.strip(), name
    elif isinstance(language, str):
        yield from ((None, name) for name in re.split("[,+]", language))
    elif language is not None:
        methods = ", ".join(name for name in vars(Language) if not name.startswith("_"))
        raise OptionError(f"A language is a name, or an object with the methods {methods}.")


def _known(name: Any) -> tuple[str, int]:
    text = re.sub(r"[\s_]+", "-", str(name).strip().lower())
    for kind, pattern in _ALIASES.items():
        if match := re.fullmatch(pattern, text):
            if not match.groupdict():
                return kind, 0
            if not 1 <= (k := int(match["k"] or match["after"])) <= MOST_K:
                raise OptionError(f"In {name}, k must be from 1 to {MOST_K}.")
            return kind, k
    raise OptionError(
        f"There is no language {shortened(str(name))!r}. Choose from: {NAMES}, with a number for K."
    )
