"""Checking derivations, and deriving duals, for any number of examples and any dimension."""

from typing import TYPE_CHECKING

from conceptlab.core.lazy import imported_later

if TYPE_CHECKING:
    from conceptlab.symbolic.errors import NotationError
    from conceptlab.symbolic.expressions import Expression
    from conceptlab.symbolic.lagrange.derivation import Derivation
    from conceptlab.symbolic.lagrange.procedure import dual
    from conceptlab.symbolic.verification import Step, Verification, verify
else:
    __getattr__, __dir__ = imported_later(__name__)

__all__ = ["Derivation", "Expression", "NotationError", "Step", "Verification", "dual", "verify"]
