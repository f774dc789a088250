"""Any learner, by its name or as a function, for the things that take one as an argument."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import listed, shortened
from conceptlab.core.reading.numerals import parse_number
from conceptlab.core.table import Table

GROUP = "conceptlab.functions"
_WORDS = {"true": True, "yes": True, "false": False, "no": False, "inf": float("inf")}


@dataclass(frozen=True, eq=False)
class Learner:
    """A function from a table to a model, with the options that it is to be called with."""

    name: str
    function: Callable[..., Any]
    options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Any) -> "Learner":
        """Take a function, or a name with any options after colons.

        >>> Learner.of("svm:kernel=rbf:C=10:scale").options
        {'kernel': 'rbf', 'C': 10, 'scale': True}
        """
        if isinstance(given, Learner):
            return given
        if isinstance(given, str):
            name, options = name_and_options(given)
            return cls(given.strip(), _function(name), options)
        if not callable(given) or isinstance(given, type):
            raise OptionError("A learner is a name, such as c45, or a function of a table.")
        named = given.func if isinstance(given, partial) else given
        return cls(getattr(named, "__name__", "learner"), given)

    def __call__(self, table: Table, **more: Any) -> Any:
        return self.function(table, **{**self.options, **more})


def name_and_options(text: str) -> tuple[str, dict[str, Any]]:
    name, *options = (part.strip() for part in text.split(":"))
    return name, dict(map(_option, filter(None, options)))


def option_value(text: str) -> Any:
    """A number or a truth value if the text spells one, and otherwise the text."""
    if (number := parse_number(text)) is None:
        return _WORDS.get(text.lower(), text)
    return int(text) if text.lstrip("+-").isdecimal() else number


def split_learners(text: str) -> list[str]:
    """Split at commas, except those inside an option's value.

    >>> split_learners("svm:missing=mode,median:scale,c45")
    ['svm:missing=mode,median:scale', 'c45']
    """
    known = learner_names()
    learners: list[str] = []
    for piece in filter(None, map(str.strip, text.split(","))):
        name = piece.partition(":")[0]
        is_learner = _plain(name) in known or name.startswith("sklearn.")
        if learners and not is_learner and "=" in learners[-1].rpartition(":")[2]:
            learners[-1] += f",{piece}"
        else:
            learners.append(piece)
    return learners


def learner_names() -> list[str]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group=GROUP).names)


def _plain(name: str) -> str:
    return name.lower().replace(".", "").replace("_", "-")


def _function(name: str) -> Any:
    from importlib.metadata import entry_points

    for point in entry_points(group=GROUP, name=_plain(name)):
        return point.load()
    names = listed(learner_names(), 40)
    raise OptionError(f"There is no learner {shortened(name)!r}. Choose from: {names}.")


def _option(text: str) -> tuple[str, Any]:
    """A name alone is a flag that is on."""
    name, equals, value = (part.strip() for part in text.partition("="))
    name = name.lstrip("-").replace("-", "_")
    return name, option_value(value) if equals else True
