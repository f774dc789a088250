"""Loops that run as plain Python while the work is small, and compiled by numba once it is not."""

from collections.abc import Callable, Iterator
from functools import cached_property, update_wrapper
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar

from conceptlab.core.lazy import collector_paused

P = ParamSpec("P")
R = TypeVar("R")

# Loading compiled code takes a quarter of a second, and callers' estimates are about three times
# too high. So a single job gains from about ONE_JOB_SECONDS; a session will likely do more jobs.
PLAIN_SECONDS, ONE_JOB_SECONDS = 0.3, 0.8

_plain_seconds_used = 0.0


class Kernel(Generic[P, R]):
    """A function of arrays and numbers. Called directly it is plain Python, good for any dtype."""

    def __init__(self, function: Callable[P, R], allocates: bool, reorders: bool = False) -> None:
        # Both are always stated, since a kernel would otherwise take them from its first caller.
        self._options = {"_nrt": allocates, "fastmath": reorders and {"reassoc", "contract"}}
        self.plain: Any = function
        update_wrapper(self, function)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        result: R = self.plain(*args, **kwargs)
        return result

    def given(self, seconds: float) -> Callable[P, R]:
        """The version to call for work that would take plain Python about this long."""
        global _plain_seconds_used
        _plain_seconds_used += seconds
        return self.compiled if _plain_seconds_used > PLAIN_SECONDS else self

    @cached_property
    def compiled(self) -> Callable[P, R]:
        with collector_paused():
            from conceptlab.core.compiling import IS_SWITCHED_OFF, for_python

        if IS_SWITCHED_OFF:
            return self
        result: Callable[P, R] = for_python(self._linked, self._options, self._fingerprint)
        return result

    @cached_property
    def _inside_another(self) -> Any:
        from conceptlab.core.compiling import for_kernels

        return for_kernels(self._linked, self._options)

    @cached_property
    def _linked(self) -> FunctionType:
        """A copy of the function that calls the compiled versions of other kernels."""
        callees = {
            name: value._inside_another
            for name, value in self._globals_used()
            if isinstance(value, Kernel)
        }
        return FunctionType(self.plain.__code__, self.plain.__globals__ | callees)

    @cached_property
    def _fingerprint(self) -> bytes:
        """It changes with all that compiling fixes: source, callees, constants and tuples."""
        from hashlib import sha256

        import numpy as np

        digest = sha256(Path(self.plain.__code__.co_filename).read_bytes())
        for _, value in self._globals_used():
            if isinstance(value, Kernel):
                digest.update(value._fingerprint)
            elif isinstance(value, np.ndarray):
                digest.update(value.tobytes())
            elif isinstance(value, int | float | tuple | np.generic | np.dtype):
                digest.update(repr(value).encode())
            else:
                digest.update(repr(getattr(value, "_fields", None)).encode())
        return digest.digest()

    def _globals_used(self) -> Iterator[tuple[str, Any]]:
        names = self.plain.__globals__
        return ((name, names[name]) for name in self.plain.__code__.co_names if name in names)


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    return Kernel(function, allocates=True)


def inner_kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """A kernel that makes and returns no array or list, and so need not count references."""
    return Kernel(function, allocates=False)


def summing_kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """An inner kernel whose sums may be taken in any order, so that they vectorise."""
    return Kernel(function, allocates=False, reorders=True)
