"""Noise models: how likely a label is to be observed, given what a hypothesis says."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from bayesnet.entries import exact_entry, log_of
from bayesnet.hypotheses.outputs import Chances, Output
from bayesnet.views.numbers import tidy_text
from conceptlab.core.errors import OptionError
from conceptlab.learning.options import given, number


class Likelihood(NamedTuple):
    """`exact` is None for a density."""

    exact: Any
    log: float


@dataclass(frozen=True)
class Noise:
    """A rate at which labels turn into any other, a function of (observed, said), or a sigma."""

    rate: Any = None
    sigma: float | None = None
    classes: int = 2

    def __post_init__(self) -> None:
        rate = None if callable(self.rate) else self.rate
        given(
            {"noise": rate, "sigma": self.sigma}, {"noise": number(0, 1), "sigma": number(1e-100)}
        )
        if self.rate is not None and self.sigma is not None:
            raise OptionError("Give noise for labels or sigma for numbers, not both.")

    @property
    def is_absent(self) -> bool:
        return not self.rate and self.sigma is None

    def likelihood(self, observed: str, said: Output) -> Likelihood:
        if self.sigma is not None:
            error = (as_number(observed) - as_number(said)) / self.sigma
            return Likelihood(None, -error * error / 2 - math.log(self.sigma * math.tau**0.5))
        pairs = said.pairs if isinstance(said, Chances) else [(said, 1)]
        chance = sum(p * self._chance(observed, label) for label, p in pairs)
        return Likelihood(chance, log_of(chance))

    def _chance(self, observed: str, said: str) -> Any:
        if not callable(self.rate):
            rate = exact_entry(self.rate or 0)
            return 1 - rate if observed == said else rate / max(1, self.classes - 1)
        function: Callable[[str, str], Any] = self.rate
        if (
            not isinstance(chance := function(observed, said), Real)
            or not 0 <= float(chance) < math.inf
        ):
            raise OptionError(f"The noise function gave {chance!r}, which is no probability.")
        return exact_entry(chance)

    def __str__(self) -> str:
        if self.sigma is not None:
            return f"Gaussian noise of sigma {self.sigma:g}"
        if self.is_absent or callable(self.rate):
            return "no noise" if self.is_absent else "the given noise"
        return f"labels wrong at a rate of {tidy_text(self.rate)}"


def as_number(output: Output) -> float:
    try:
        if isinstance(output, str) and math.isfinite(value := float(output)):
            return value
    except ValueError:
        pass
    raise OptionError(f"With sigma, labels and hypotheses must give numbers, not {output!r}.")
