"""Checking derivations, and deriving duals, for any number of examples and any dimension."""

from conceptlab.symbolic.errors import NotationError
from conceptlab.symbolic.expressions import Expression
from conceptlab.symbolic.lagrange.derivation import Derivation
from conceptlab.symbolic.lagrange.procedure import dual
from conceptlab.symbolic.verification import Step, Verification, verify

__all__ = ["Derivation", "Expression", "NotationError", "Step", "Verification", "dual", "verify"]
