"""Sharing work among the processor's cores. Compiled kernels and numpy release Python's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def cores() -> int:
    """How many threads to use. joblib sets OMP_NUM_THREADS in its workers, and so may a user."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(usable or 1, int(asked) if asked.isdecimal() else 16))


def in_threads(
    work: Callable[[Job], Outcome], jobs: Iterable[Job], worthwhile: bool = True
) -> Iterator[Outcome]:
    """Like map. Only a few jobs are drawn ahead of their outcomes, since each may be large.

    >>> list(in_threads(abs, [-1, 2, -3]))
    [1, 2, 3]
    """
    if not worthwhile or (threads := cores()) == 1:
        yield from map(work, jobs)
        return
    from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

    started: deque[Future[Outcome]] = deque()
    running: set[Future[Outcome]] = set()
    with ThreadPoolExecutor(threads) as pool:
        for job in jobs:
            started.append(pool.submit(work, job))
            running.add(started[-1])
            if len(running) > threads + 1:
                running = wait(running, return_when=FIRST_COMPLETED).not_done
        while started:
            yield started.popleft().result()
