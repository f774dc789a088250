"""Names that a package imports only on first use, so that its commands start quickly."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any


def imported_later(
    package: str, names_by_module: Mapping[str, Sequence[str]]
) -> Callable[[str], Any]:
    """A package's `__getattr__`."""

    def find(name: str) -> Any:
        for module, names in names_by_module.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
