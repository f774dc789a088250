"""Checking derivations, and deriving duals, for any number of examples and any dimension."""

from typing import TYPE_CHECKING

from conceptlab.core.lazy import imported_later

if TYPE_CHECKING:
    from conceptlab.symbolic.errors import NotationError
    from conceptlab.symbolic.expressions import Expression
    from conceptlab.symbolic.lagrange.derivation import Derivation
    from conceptlab.symbolic.lagrange.procedure import dual
    from conceptlab.symbolic.verification import Step, Verification, verify

__all__ = ["Derivation", "Expression", "NotationError", "Step", "Verification", "dual", "verify"]

# Loaded on first use, so that listing the commands or the examples stays quick.
_LATER = {
    "conceptlab.symbolic.errors": ("NotationError",),
    "conceptlab.symbolic.expressions": ("Expression",),
    "conceptlab.symbolic.lagrange.derivation": ("Derivation",),
    "conceptlab.symbolic.lagrange.procedure": ("dual",),
    "conceptlab.symbolic.verification": ("Step", "Verification", "verify"),
}
__getattr__ = imported_later(__name__, _LATER)


def __dir__() -> list[str]:
    return __all__
