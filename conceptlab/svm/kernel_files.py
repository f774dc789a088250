"""A kernel as JSON."""

from dataclasses import fields
from numbers import Real
from typing import Any

from conceptlab.core.errors import OptionError
from conceptlab.core.saving import State, require
from conceptlab.svm.kernels import Constant, Function, Kernel, Pair, Product, Sum
from conceptlab.svm.settings import KERNELS

_KINDS = KERNELS | {kind.name: kind for kind in (Sum, Product, Constant)}
_DEEPEST = 200


def kernel_state(kernel: Any) -> State:
    if isinstance(kernel, Function):
        raise OptionError(
            "A model with your own kernel function cannot be saved: files hold no code."
        )
    values = {field.name: getattr(kernel, field.name) for field in fields(kernel)}
    return {"name": kernel.name} | {
        name: kernel_state(value) if isinstance(value, Kernel) else float(value)
        for name, value in values.items()
    }


def kernel_from_state(state: State, depth: int = 0) -> Kernel:
    require(depth < _DEEPEST, "its kernel is nested too deeply")
    kind = _KINDS[state["name"]]
    values = [state[field.name] for field in fields(kind)]
    if issubclass(kind, Pair):
        values = [kernel_from_state(value, depth + 1) for value in values]
    require(all(isinstance(value, Real | Kernel) for value in values), "its kernel lacks a number")
    kernel: Kernel = kind(*values)
    return kernel
