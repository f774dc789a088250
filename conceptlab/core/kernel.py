"""Loops that run as plain Python while the work is small, and compiled by numba once it is not."""

import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, ParamSpec, TypeVar, cast

P = ParamSpec("P")
R = TypeVar("R")

# About what loading compiled code costs, so neither choice wastes much more than the other.
PLAIN_SECONDS = 0.3

_plain_seconds_used = 0.0
_compiling = threading.RLock()


class Kernel(Generic[P, R]):
    """A function of arrays and numbers. Called directly it is plain Python, good for any dtype."""

    def __init__(self, function: Callable[P, R], allocates: bool = True) -> None:
        self._allocates = allocates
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
        try:
            return self._jitted(cache=True)
        except RuntimeError:  # there is no folder in which a cache could be written
            return self._jitted()

    @cached_property
    def _inside_another(self) -> Callable[P, R]:
        """The code that lets Python call a kernel takes longer to compile than most kernels."""
        return self._jitted(no_cpython_wrapper=True)

    def _jitted(self, **options: bool) -> Callable[P, R]:
        with _compiling:
            callees = {name: callee._inside_another for name, callee in self._callees()}
            copy = FunctionType(self.plain.__code__, self.plain.__globals__ | callees)
            # numba checks only this kernel's own file, so the name vouches for those it calls.
            copy.__qualname__ += f"_{self._checksum:08x}"
            options |= {"nogil": True, "no_cfunc_wrapper": True, "_nrt": self._allocates}
            return cast(Callable[P, R], _numba().njit(error_model="numpy", **options)(copy))

    def _callees(self) -> Iterator[tuple[str, "Kernel[Any, Any]"]]:
        for name in self.plain.__code__.co_names:
            if isinstance(callee := self.plain.__globals__.get(name), Kernel):
                yield name, callee

    @cached_property
    def _checksum(self) -> int:
        callees = repr([callee._checksum for _, callee in self._callees()])
        return zlib.crc32(Path(self.plain.__code__.co_filename).read_bytes() + callees.encode())


def kernel(function: Callable[P, R]) -> Kernel[P, R]:
    return Kernel(function)


def inner_kernel(function: Callable[P, R]) -> Kernel[P, R]:
    """A kernel that makes and returns no array or list, and so need not count references."""
    return Kernel(function, allocates=False)


@cache
def _numba() -> Any:
    """Import numba, and have it explain the one long wait that follows an installation."""
    import numba
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc, unused-ignore]
        given = False

        def on_start(self, started: Any) -> None:
            names = started.data["dispatcher"].py_func.__globals__
            is_ours = names.get("kernel") is kernel or names.get("inner_kernel") is inner_kernel
            if is_ours and not self.given:
                self.given = True
                print("Compiling; this takes some seconds, the first time only.", file=sys.stderr)

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Notice())  # type: ignore[no-untyped-call, unused-ignore]
    return numba
