"""What a user can ask of a support vector machine, checked once."""

import math
import operator
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import reduce
from typing import Any

from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import listed
from conceptlab.core.progress import Report
from conceptlab.learning.options import (
    ABOVE_ZERO,
    Rule,
    check,
    fill_methods,
    flag,
    given,
    number,
    whole,
)
from conceptlab.learning.training import TASKS
from conceptlab.svm import kernels
from conceptlab.svm.kernels import Kernel

KERNELS: dict[str, Any] = {
    kind.name: kind
    for kind in (
        kernels.Linear,
        kernels.Polynomial,
        kernels.RBF,
        kernels.Laplacian,
        kernels.Sigmoid,
        kernels.Precomputed,
    )
}
_SYNONYMS = {"polynomial": "poly", "gaussian": "rbf", "gram": "precomputed"}
_MOST_TERMS = 32
RULES: dict[str, Rule] = {
    "C": number(1e-100, math.inf),
    "epsilon": number(0),
    "tol": number(ABOVE_ZERO),
    "max_iter": whole(1),
    "cache": number(1),
    "task": TASKS,
    "exact": bool,
    "scale": bool,
}


@dataclass(frozen=True, eq=False)
class KernelSettings:
    """What every kernel method takes."""

    kernel: Any = "linear"
    gamma: Any = None
    degree: Any = None
    coef0: Any = None
    scale: bool | None = None
    missing: Any = ()


@dataclass(frozen=True, eq=False)
class Settings(KernelSettings):
    C: Any = 1
    epsilon: Any = None
    task: str | None = None
    exact: bool = False
    weights: Any = None
    class_weight: Any = None
    tol: float = 1e-3
    max_iter: int | None = None
    cache: float = 200
    progress: Report = None


def names_of(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)]


def checked(**options: Any) -> Settings:
    """Settings with a Kernel, and with `missing` as a tuple."""
    settings = Settings(**given(options, RULES))
    if settings.exact and settings.scale:
        raise OptionError("--exact solves the table as it is. Leave out --scale.")
    weights = settings.class_weight
    if isinstance(weights, Mapping):
        for weight in weights.values():
            check({"class_weight": weight}, {"class_weight": number(1e-100)})
    elif weights is not None and not (isinstance(weights, str) and weights == "balanced"):
        raise OptionError(f"--class-weight takes balanced, or a weight by class; not {weights!r}.")
    return replace(settings, kernel=kernel_of(settings), missing=fill_methods(settings.missing))


def kernel_of(settings: KernelSettings) -> Kernel:
    """From a Kernel, a function, or text such as `rbf` or `0.5*rbf + linear`."""
    constants = {name: getattr(settings, name) for name in ("gamma", "degree", "coef0")}
    constants = {name: value for name, value in constants.items() if value is not None}
    source, used = settings.kernel, set[str]()

    def term(text: str) -> Kernel:
        name = text.strip().lower()
        if (kind := KERNELS.get(_SYNONYMS.get(name, name))) is not None:
            used.update(own := constants.keys() & set(names_of(kind)))
            return kind(**{key: constants[key] for key in own})  # type: ignore[no-any-return]
        try:
            return kernels.Constant(float(name))
        except ValueError:
            raise OptionError(
                f"There is no kernel {name!r}. Choose from {listed(list(KERNELS))}; or combine "
                "them with positive numbers, as in 0.5*rbf+linear."
            ) from None

    if isinstance(source, str) and source.count("+") + source.count("*") < _MOST_TERMS:
        products = (reduce(operator.mul, map(term, part.split("*"))) for part in source.split("+"))
        kernel: Kernel = reduce(operator.add, products)
    elif callable(source):
        kernel = source if isinstance(source, Kernel) else kernels.Function(source)
    else:
        raise OptionError(
            "A kernel is a name, a Kernel or a function. A Gram matrix goes in place of X, "
            "with kernel='precomputed'."
        )
    if spare := sorted(constants.keys() - used):
        raise OptionError(f"This kernel takes no {flag(spare[0])}. Choose another with --kernel.")
    return kernel
