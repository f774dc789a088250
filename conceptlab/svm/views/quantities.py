"""One machine's numbers as the books give them, in floats or in fractions."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlab.core.errors import OptionError
from conceptlab.learning.rational import fractions
from conceptlab.show.formulas import surd
from conceptlab.svm.kernels import Linear
from conceptlab.svm.machines import Machine, Machines
from conceptlab.svm.problem import Solution


@dataclass(frozen=True, eq=False)
class Quantities:
    model: Machines
    place: int

    @property
    def machine(self) -> Machine:
        return self.model.machines[self.place]

    @property
    def solution(self) -> Solution | None:
        history = self.model.history
        return None if history is None else history.solutions[self.place]

    @property
    def is_exact(self) -> bool:
        return self.solution is not None and self.solution.box.beta.dtype == object

    @property
    def alpha(self) -> list[Any]:
        """For each row of the table. For a regression, the signed alpha-hat minus alpha."""
        numbers = self.model.numbers[self.machine.places]
        alpha = np.full(self.model.table_rows, Fraction(0) if self.is_exact else 0.0)
        alpha[numbers - 1] = np.abs(self.beta) if self.machine.classes else self.beta
        return list(alpha.tolist())

    @cached_property
    def beta(self) -> NDArray[Any]:
        """Of the support vectors."""
        beta = self.solution.box.beta if self.solution else self.machine.beta
        return np.asarray(beta[beta.nonzero()[0]])

    @property
    def is_linear(self) -> bool:
        return isinstance(self.model.kernel, Linear)

    @cached_property
    def w(self) -> list[Any]:
        """In the table's own units, by `encoding.names`. Only a linear machine has one."""
        if not self.is_linear:
            raise OptionError("w lies in the kernel's feature space. Only a linear SVM lists it.")
        if self.is_exact:
            return [
                Fraction(n) for n in self.beta @ fractions(self.model.vectors[self.machine.places])
            ]
        spreads = self.model.encoding.spreads
        return list((self.model.normals[self.place] / (1 if spreads is None else spreads)).tolist())

    @cached_property
    def _shift(self) -> Any:
        centres = self.model.encoding.centres
        return float(np.dot(self.w, centres)) if self.is_linear and centres is not None else 0

    @property
    def b(self) -> Any:
        return self._plain(self.machine.certificate.b - self._shift)

    @property
    def b_interval(self) -> tuple[Any, Any]:
        """Every optimal b. The ends differ only if no multiplier is strictly inside (0, C)."""
        found = self.machine.certificate
        return self._plain(found.b_low - self._shift), self._plain(found.b_high - self._shift)

    @property
    def margin_squared(self) -> Any:
        norm_squared = self.machine.certificate.norm_squared
        if self.is_linear and not self.is_exact:  # a tiny w is lost beside the residuals
            norm_squared = np.square(self.model.normals[self.place]).sum()
        return 4 / self._plain(norm_squared) if norm_squared > 0 else math.inf

    @property
    def margin(self) -> Any:
        """The width 2 / |w| between the two margins; in standard units if the model is scaled."""
        if not isinstance(self.margin_squared, Fraction):
            return math.sqrt(self.margin_squared)
        import sympy

        outside, inside = surd(self.margin_squared)
        return sympy.Rational(outside) * sympy.Pow(inside, sympy.S.Half, evaluate=inside < 10**18)

    def _plain(self, value: Any) -> Any:
        return Fraction(value) if self.is_exact else float(value)

    def __repr__(self) -> str:
        return f"<machine with {len(self.beta)} support vectors>"
