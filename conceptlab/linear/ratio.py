"""Comparing two models of the same rows by their likelihoods."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from conceptlab.core.errors import OptionError
from conceptlab.linear.model import LinearModel
from conceptlab.show.document import Block, Grid, Heading, Paragraph
from conceptlab.show.numbers import amount
from conceptlab.show.plot import Plot, bar_plot
from conceptlab.show.result import Result

_NAMES = ("first", "second")


@dataclass(frozen=True, eq=False, repr=False)
class LikelihoodRatio(Result):
    """`p_value` is Wilks's, and None unless one model is the other with fewer columns."""

    log_likelihoods: tuple[float, ...]
    parameters: tuple[int, ...]
    p_value: float | None

    @property
    def aic(self) -> list[float]:
        return [2 * (k - fit) for k, fit in zip(self.parameters, self.log_likelihoods, strict=True)]

    @property
    def statistic(self) -> float:
        return 2 * abs(self.log_likelihoods[0] - self.log_likelihoods[1])

    def answer(self) -> Iterator[Block]:
        lines = zip(_NAMES, self.log_likelihoods, self.parameters, self.aic, strict=True)
        yield Heading(f"AIC prefers the {_NAMES[int(np.argmin(self.aic))]} model")
        yield Grid(
            [[name, *map(amount, numbers)] for name, *numbers in lines],
            ["model", "log-likelihood", "parameters", "AIC"],
        )
        if self.p_value is None:
            yield Paragraph("Neither is the other with fewer columns, so there is no test.")
        else:
            yield Paragraph(
                f"2 ln(ratio) = {amount(self.statistic)}, p = {amount(self.p_value, 3)}"
            )

    def picture(self) -> Plot:
        bars = list(zip(_NAMES, self.aic, strict=True))
        return bar_plot("Two models", "AIC", bars, _NAMES[int(np.argmin(self.aic))])

    def to_json(self, steps: bool = False) -> dict[str, Any]:
        keys = ("log_likelihoods", "parameters", "aic", "statistic", "p_value")
        return {key: getattr(self, key) for key in keys}

    def __repr__(self) -> str:
        return str(self)


def likelihood_ratio(first: LinearModel, second: LinearModel) -> LikelihoodRatio:
    """Compare two unpenalised fits by `logistic` or `glm`."""
    from scipy.special import chdtrc

    for model in (first, second):
        figures = getattr(model, "figures", {})
        if figures.get("log_likelihood") is None or figures["ridge"] or not figures["converged"]:
            raise OptionError(
                "A likelihood ratio takes fresh fits by logistic or glm, each at a maximum of "
                "its likelihood: so with no ridge, and on rows that are not separable."
            )
    if first.figures["digest"] != second.figures["digest"]:
        raise OptionError(
            "The two models differ in their rows or row weights. Fit both to the same."
        )
    fits, sizes = ((first.figures[k], second.figures[k]) for k in ("log_likelihood", "parameters"))
    small, large = sorted((set(model.encoding.names) for model in (first, second)), key=len)
    is_alike = first.link == second.link and first.figures["family"] == second.figures["family"]
    if not (is_alike and small < large and sizes[0] != sizes[1]):
        return LikelihoodRatio(fits, sizes, None)
    p_value = chdtrc(abs(sizes[0] - sizes[1]), 2 * abs(fits[0] - fits[1]))
    return LikelihoodRatio(fits, sizes, float(p_value))
