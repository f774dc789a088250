"""Sharing work among the processor's cores. Compiled kernels and numpy release Python's lock."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import ContextDecorator, ExitStack
from functools import cache, lru_cache
from threading import Event, Lock, local
from typing import Any, TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
_this_thread = local()


def cores() -> int:
    """How many threads to use. joblib sets OMP_NUM_THREADS in its workers, and so may a user."""
    if getattr(_this_thread, "is_confined", False):
        return 1
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(usable or 1, int(asked) if asked.isdecimal() else 16))


def on_one_core(work: Callable[[], Outcome]) -> Outcome:
    """Run a job that has others like it beside it, so that threads of its own would only jostle."""
    before = getattr(_this_thread, "is_confined", False)
    _this_thread.is_confined = True
    try:
        return work()
    finally:
        _this_thread.is_confined = before


def in_threads(
    work: Callable[[Job], Outcome],
    jobs: Iterable[Job],
    worthwhile: bool = True,
    stop: Event | None = None,
) -> list[Outcome]:
    """Like map. A job is drawn only when a thread is nearly free, since each may be large.

    An error or Ctrl-C cancels the waiting jobs, and sets `stop` for the long ones to notice.
    The threads are shared, so a job must not itself ask for threads.

    >>> in_threads(abs, [-1, 2, -3])
    [1, 2, 3]
    """
    if not worthwhile or (threads := cores()) == 1:
        return list(map(work, jobs))
    from concurrent.futures import FIRST_COMPLETED, Future, wait

    started: list[Future[Outcome]] = []
    running: set[Future[Outcome]] = set()

    def wait_until(most: int) -> None:
        while len(running) > most:
            for finished in wait(running, return_when=FIRST_COMPLETED).done:
                running.remove(finished)
                finished.result()

    try:
        for job in jobs:
            started.append(_pool(threads, os.getpid()).submit(work, job))
            running.add(started[-1])
            wait_until(threads + 1)
        wait_until(0)
    finally:
        if stop is not None:
            stop.set()
        wait([future for future in running if not future.cancel()])
    return [future.result() for future in started]


@cache
def _pool(threads: int, process: int) -> Any:
    """Starting threads costs as much as a small job. A forked process needs its own."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads, "conceptlab")


class _OneBlasThread(ContextDecorator):
    """BLAS has one setting for a process, so the first user sets it and the last restores it."""

    def __init__(self) -> None:
        self._lock, self._users = Lock(), 0
        self._limits, self._limited = ExitStack(), None

    def __enter__(self) -> None:
        with self._lock:
            if (libraries := _libraries(len(sys.modules))) is not self._limited:
                self._limits.enter_context(libraries.limit(limits=1))
                self._limited = libraries
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limited = None
                self._limits.close()


# BLAS threads spin while they wait, which on a busy machine makes small products 50 times slower.
one_blas_thread = _OneBlasThread()


@lru_cache(maxsize=1)
def _libraries(modules: int) -> Any:
    """scipy brings a BLAS of its own. Looking takes milliseconds, so do it only after an import."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
