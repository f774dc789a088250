"""Checking derivations, and deriving duals, for any number of examples and any dimension."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conceptlab.symbolic.errors import NotationError
    from conceptlab.symbolic.expressions import Expression
    from conceptlab.symbolic.lagrange.derivation import Derivation
    from conceptlab.symbolic.lagrange.procedure import dual
    from conceptlab.symbolic.verification import Step, Verification, verify

__all__ = ["Derivation", "Expression", "NotationError", "Step", "Verification", "dual", "verify"]

# Loaded on first use, so that listing the commands or the examples stays quick.
_HOMES = {
    "Derivation": "lagrange.derivation",
    "Expression": "expressions",
    "NotationError": "errors",
    "dual": "lagrange.procedure",
    **dict.fromkeys(("Step", "Verification", "verify"), "verification"),
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
