"""Running many fits through joblib: in threads, then in processes if there is long to go.

Our kernels release Python's lock, so threads suit short studies. Processes take seconds to start,
but then also serve learners that hold the lock.

Every fit keeps to one core, even when it runs alone. Sums shared among threads round differently,
which can move a row across a boundary; and BLAS's idle threads spin beside the workers.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from time import monotonic
from typing import Any, TypeVar

from conceptlab.core.errors import OptionError
from conceptlab.core.threads import cores, on_one_core, one_blas_thread
from conceptlab.learning.options import given, whole

Done = TypeVar("Done")
Counter = Callable[[int, int], None]
WORKER_OPTIONS = ("jobs", "progress")
_SECONDS_WORTH_PROCESSES = 15


def run_all(fits: Sequence[Callable[[], Done]], first: int, options: dict[str, Any]) -> list[Done]:
    """The `first` few run alone: they load what each learner needs, and show up bad options."""
    jobs = given(options, {"jobs": whole(-1, 1024)}).get("jobs")
    progress = options.get("progress")
    if jobs == 0:
        raise OptionError("--jobs takes a number of workers, or -1 for every core.")
    if not (progress is None or callable(progress)):
        raise OptionError("progress takes a function of the fits done and their total.")
    done: list[Done] = []

    with one_blas_thread:
        for outcome in _outcomes(fits, first, jobs):
            done.append(outcome)
            if progress is not None:
                progress(len(done), len(fits))
    return done


def _outcomes(fits: Sequence[Callable[[], Done]], first: int, jobs: int | None) -> Iterator[Done]:
    is_configured, workers = _configuration(jobs)
    if is_configured:
        yield from _in_parallel(fits, workers, None)
        return
    alone = len(fits) if workers == 1 else first
    yield from map(_alone, fits[:alone])
    if waiting := deque(fits[alone:]):
        yield from _in_parallel(_while_short(waiting, workers), workers, "threads")
    if waiting:
        yield from _in_parallel(waiting, workers, "processes")


def _configuration(jobs: int | None) -> tuple[bool, int]:
    """Whether the caller chose a joblib backend, and how many workers to use."""
    if jobs == 1 or "joblib" not in sys.modules:
        return False, cores() if jobs in (None, -1) else int(jobs or 1)
    from joblib import effective_n_jobs
    from joblib.parallel import get_active_backend

    backend, configured_jobs = get_active_backend()
    hinted = {type(get_active_backend(prefer=hint)[0]) for hint in ("threads", "processes")}
    is_configured = hinted == {type(backend)}  # only a chosen backend overrules both hints
    if jobs is None and configured_jobs is None:
        return is_configured, cores()
    return is_configured, int(effective_n_jobs(jobs))


def _while_short(waiting: deque[Done], workers: int) -> Iterator[Done]:
    """Hand out fits until, at the pace so far, the rest are worth starting processes for."""
    start, total = monotonic(), len(waiting)
    while left := len(waiting):
        finished = total - left - 2 * workers  # joblib keeps two for each worker in hand
        # Until each worker has finished one, the pace is mostly the cost of starting.
        if (
            finished >= workers
            and (monotonic() - start) * left / finished > _SECONDS_WORTH_PROCESSES
        ):
            return
        yield waiting.popleft()


def _in_parallel(fits: Iterable[Callable[[], Done]], workers: int, prefer: str | None) -> Any:
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    can_stream = get_active_backend(prefer=prefer)[0].supports_return_generator
    parallel = Parallel(workers, prefer=prefer, return_as="generator" if can_stream else "list")
    return parallel(delayed(_alone)(fit) for fit in fits)


def _alone(fit: Callable[[], Done]) -> Done:
    """A worker may be another process, and an earlier fit may have loaded another BLAS."""
    with one_blas_thread:
        return on_one_core(fit)
