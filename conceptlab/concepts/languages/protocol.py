"""All that candidate elimination needs to know of a language."""

from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class Language(Protocol):
    """Hypotheses may be any hashable values, equal when they mean the same.

    A language of your own is given each instance as a dict. `generalise` and `specialise` may
    return more than the minimal moves, but must not miss one.
    """

    def most_specific(self) -> Iterable[Any]:
        """S before any example."""

    def most_general(self) -> Iterable[Any]:
        """G before any example."""

    def covers(self, h: Any, x: Any) -> bool:
        """Whether h calls the instance positive."""

    def is_more_general(self, g: Any, h: Any) -> bool:
        """Whether g covers all that h does; true of equal hypotheses."""

    def generalise(self, h: Any, x: Any) -> Iterable[Any]:
        """The least generalisations of h that cover x."""

    def specialise(self, h: Any, x: Any) -> Iterable[Any]:
        """The least specialisations of h that exclude x."""
