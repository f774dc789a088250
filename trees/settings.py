"""What a user can ask of a tree learner, checked once."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from conceptlab.core.errors import OptionError
from conceptlab.core.phrases import listed
from conceptlab.learning.fills import FOR_CATEGORIES, FOR_NUMBERS
from conceptlab.learning.training import TASKS

ALGORITHMS = {"id3": "ID3", "c45": "C4.5", "cart": "CART"}
CRITERIA = ("gini", "entropy")
BY_VALIDATION = ("post", "pre", "reduced-error")
BY_COST = ("entropy-cost", "cost-complexity")
PRUNINGS = ("none", "pessimistic", *BY_VALIDATION, *BY_COST)
MISSING = ("fractional", *FOR_CATEGORIES, *FOR_NUMBERS)

_CHOICES = {"algorithm": tuple(ALGORITHMS), "prune": PRUNINGS, "criterion": CRITERIA, "task": TASKS}
_RANGES: dict[str, tuple[type, float, float]] = {
    "max_depth": (Integral, 0, 2**30),
    "min_leaf": (Real, 1e-9, 1e100),
    "min_rows": (Integral, 1, 2**30),
    "min_gain": (Real, 0, 1e300),
    "alpha": (Real, 0, 1e300),
    "confidence": (Real, 1e-9, 0.5),
    "folds": (Integral, 2, 1000),
    "seed": (Integral, 0, 2**64),
}
# Giving one of these options chooses the first of its methods, unless `prune` names another.
_METHODS_OF = {
    "validation": BY_VALIDATION,
    "holdout": BY_VALIDATION,
    "alpha": BY_COST,
    "folds": BY_COST,
    "confidence": ("pessimistic",),
    "raising": ("pessimistic",),
}


@dataclass(frozen=True, eq=False)
class Settings:
    """None leaves a choice to the algorithm. docs/decision-trees.md explains each."""

    algorithm: str = "c45"
    task: str | None = None
    plain: bool = False
    criterion: str | None = None
    max_depth: int | None = None
    min_leaf: float | None = None
    min_rows: int = 1
    min_gain: float = 0
    weights: Any = None
    missing: Any = ()
    prefer: Any = ()
    prefer_class: object = None
    prune: str | None = None
    validation: Any = None
    holdout: Any = None
    confidence: float | None = None
    raising: bool | None = None
    alpha: float | None = None
    folds: int | None = None
    seed: int = 0

    @property
    def release_8(self) -> bool:
        return self.algorithm == "c45" and not self.plain

    @property
    def settled_task(self) -> str | None:
        return "classify" if self.algorithm != "cart" or self.criterion else self.task


NAMES = tuple(field.name for field in fields(Settings) if field.name != "algorithm")


def checked(**options: Any) -> Settings:
    """Settings with `prune` decided, and with `missing` and `prefer` as tuples."""
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        _check_value(name, value)
    settings = Settings(**given)
    _check_agreement(settings)
    return replace(
        settings,
        prune=_pruning(settings),
        missing=_fill_methods(settings.missing),
        prefer=_several(settings.prefer),
        holdout=_holdout(settings.holdout),
    )


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _check_value(name: str, value: Any) -> None:
    if name in _CHOICES and not (isinstance(value, str) and value in _CHOICES[name]):
        raise OptionError(
            f"{_flag(name)} cannot be {value!r}. Choose from: {listed(_CHOICES[name])}."
        )
    if name in ("plain", "raising") and not (np.isscalar(value) and value in (True, False)):
        raise OptionError(f"{name} is True or False, not {value!r}.")
    if name == "prefer" and not all(isinstance(v, str | Integral) for v in _several(value)):
        raise OptionError(f"prefer takes columns' names, not {value!r}.")
    if name in _RANGES:
        kind, low, high = _RANGES[name]
        number: Any = value
        if isinstance(value, bool) or not isinstance(value, kind) or not low <= number <= high:
            noun = "whole number" if kind is Integral else "number"
            span = f"above {0:g}" if low == 1e-9 else f"from {low:g}"
            end = f", up to {high:g}" if high <= 1000 else ""
            raise OptionError(f"{_flag(name)} takes a {noun} {span}{end}, not {value!r}.")


def _check_agreement(settings: Settings) -> None:
    name, is_cart = ALGORITHMS[settings.algorithm], settings.algorithm == "cart"
    clashes = {
        f"{name} only classifies. To regress, use CART.": settings.task == "regress"
        and not is_cart,
        "--criterion is for CART, when it classifies.": settings.criterion
        and (settings.task == "regress" or not is_cart),
        "min_rows is for CART. Give min_leaf.": settings.min_rows > 1 and not is_cart,
        "--plain is for C4.5.": settings.plain and settings.algorithm != "c45",
        "Give --validation or --holdout, not both.": settings.validation is not None
        and settings.holdout is not None,
        "--folds is for choosing alpha, so leave out --alpha.": settings.folds
        and settings.alpha is not None,
        "CART's subtrees are never raised.": settings.raising and is_cart,
    }
    for message, does_clash in clashes.items():
        if does_clash:
            raise OptionError(message)


def _pruning(settings: Settings) -> str:
    method = settings.prune
    for name, methods in _METHODS_OF.items():
        if getattr(settings, name) is not None:
            is_carts = methods == BY_COST and settings.algorithm == "cart"
            method = method or methods[is_carts]
            if method not in methods:
                raise OptionError(
                    f"{_flag(name)} goes with --prune {listed(methods)}; not {method}."
                )
    return method or ("pessimistic" if settings.release_8 else "none")


def _several(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _fill_methods(value: Any) -> tuple[str, ...]:
    methods = tuple(m.strip().lower() for text in _several(value) for m in str(text).split(","))
    kinds = (FOR_CATEGORIES, FOR_NUMBERS)
    if not set(methods) <= set(MISSING) or any(set(kind) <= set(methods) for kind in kinds):
        raise OptionError(
            f"--missing cannot be {listed(methods)}. It takes fractional; or mode or correlated "
            "for categories, and median or regression for numbers, as in mode,median."
        )
    return methods


def _holdout(value: Any) -> float | tuple[int, ...] | None:
    if value is None or (isinstance(value, Real) and 0 < float(value) < 1):
        return None if value is None else float(value)
    if not all(isinstance(row, Integral) and not isinstance(row, bool) for row in _several(value)):
        raise OptionError(
            f"--holdout takes a share below 1, or row numbers; not {listed(_several(value))}."
        )
    return _several(value)
