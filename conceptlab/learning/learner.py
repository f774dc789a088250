"""Any learner, by its name or as a function, for the things that take one as an argument."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from typing import Any

from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import listed, shortened
from conceptlab.core.reading.numerals import parse_number
from conceptlab.core.table import Table
from conceptlab.learning import foreign

GROUP = "conceptlab.functions"
_SKLEARN = "sklearn."
_WORDS = {"true": True, "yes": True, "false": False, "no": False, "inf": float("inf")}


@dataclass(frozen=True)
class Alternatives:
    """The values between bars in an option such as C=1|10."""

    values: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Learner:
    """A function from a table to a model, with the options that it is to be called with."""

    name: str
    function: Callable[..., Any]
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Any) -> "Learner":
        """Take a function, a scikit-learn estimator, or a name with any options after colons.

        >>> Learner.of("svm:kernel=rbf:C=10:scale").options
        {'kernel': 'rbf', 'C': 10, 'scale': True}
        """
        if isinstance(given, Learner):
            return given
        if isinstance(given, str):
            name, *options = (part.strip() for part in given.split(":"))
            module = name[: name.rfind(".") + 1] if name.startswith(_SKLEARN) else ""
            values = dict(_option(text, bool(module)) for text in options if text)
            return cls(given.strip().removeprefix(module), _function(name), values)
        if isinstance(given, type) and hasattr(given, "fit"):
            raise OptionError(f"Give an estimator, {given.__name__}(), and not its class.")
        if foreign.is_estimator(given):
            return cls(foreign.name_of(given), foreign.function_of(given))
        if not callable(given) or isinstance(given, type):
            raise OptionError("A learner is a name such as c45, an estimator, or a function.")
        named = given.func if isinstance(given, partial) else given
        return cls(getattr(named, "__name__", "learner"), given)

    @property
    def alternatives(self) -> dict[str, tuple[Any, ...]]:
        return {k: v.values for k, v in self.options.items() if isinstance(v, Alternatives)}

    def __call__(self, table: Table, **more: Any) -> Any:
        if several := self.alternatives.keys() - more.keys():
            raise OptionError(f"Give {min(several)} one value here. Bars are for tuning.")
        return self.function(table, **{**self.options, **more})


def split_learners(text: str) -> list[str]:
    """Split at commas, except those inside an option's value.

    >>> split_learners("svm:missing=mode,median:scale,c45")
    ['svm:missing=mode,median:scale', 'c45']
    """
    learners: list[str] = []
    for piece in filter(None, map(str.strip, text.split(","))):
        if learners and _continues(learners[-1].rpartition(":")[2], piece.partition(":")[0]):
            learners[-1] += f",{piece}"
        else:
            learners.append(piece)
    return learners


def _continues(option: str, word: str) -> bool:
    """Whether a word after a comma is more of this option, and not a learner, even misspelt."""
    if "=" not in option or word.startswith(_SKLEARN):
        return False
    last, following = re.split("[=,|]", option)[-1], word.partition("|")[0]
    if parse_number(last) is not None and "=" not in word:
        return parse_number(following) is not None
    return not get_close_matches(_plain(word), learner_names(), cutoff=0.65)


def learner_names() -> list[str]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group=GROUP).names)


def _plain(name: str) -> str:
    return name.lower().replace(".", "").replace("_", "-")


def _function(name: str) -> Any:
    from importlib.metadata import entry_points

    if name.startswith(_SKLEARN):
        return foreign.function_of(foreign.named_estimator(name))
    for point in entry_points(group=GROUP, name=_plain(name)):
        return point.load()
    names = listed(learner_names(), 40)
    raise OptionError(f"There is no learner {shortened(name)!r}. Choose from: {names}.")


def _option(text: str, tuples: bool) -> tuple[str, Any]:
    """A name alone is a flag that is on."""
    name, equals, value = (part.strip() for part in text.partition("="))
    name = name.lstrip("-").replace("-", "_")
    values = tuple(_value(one.strip(), tuples) for one in value.split("|")) if equals else (True,)
    return name, values[0] if len(values) == 1 else Alternatives(values)


def _value(text: str, tuples: bool = False) -> Any:
    """A number, truth value or None if the text spells one. `none` is a word, as in prune=none."""
    if tuples and "," in text:  # our own learners read their lists from the text
        return tuple(_value(one.strip()) for one in text.strip("()[]").split(",") if one.strip())
    if (number := parse_number(text)) is None:
        return None if text == "None" else _WORDS.get(text.lower(), text)
    return int(text) if text.lstrip("+-").isdecimal() else number
