"""Running many fits through joblib: in threads, then in processes if there is long to go.

Our kernels release Python's lock, so threads suit short studies. Processes take seconds to start,
but then also serve learners that hold the lock.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from time import monotonic
from typing import Any, TypeVar

from conceptlab.core.errors import OptionError
from conceptlab.core.threads import cores, on_one_core
from conceptlab.learning.options import given, whole

Done = TypeVar("Done")
Counter = Callable[[int, int], None]
WORKER_OPTIONS = ("jobs", "progress")
_SECONDS_WORTH_THREADS, _SECONDS_TO_JUDGE, _SECONDS_WORTH_PROCESSES = 0.2, 1, 15


def run_all(fits: Sequence[Callable[[], Done]], first: int, options: dict[str, Any]) -> list[Done]:
    """The `first` few run alone: they load what each learner needs, and show up bad options."""
    jobs = given(options, {"jobs": whole(-1, 1024)}).get("jobs")
    progress = options.get("progress")
    if jobs == 0:
        raise OptionError("--jobs takes a number of workers, or -1 for every core.")
    if not (progress is None or callable(progress)):
        raise OptionError("progress takes a function of the fits done and their total.")
    done: list[Done] = []

    def collect(outcomes: Iterable[Done]) -> None:
        for outcome in outcomes:
            done.append(outcome)
            if progress is not None:
                progress(len(done), len(fits))

    is_configured, workers = _configuration(jobs)
    if is_configured:
        collect(_in_parallel(fits, workers, None))
        return done
    collect(fit() for fit in (fits if workers == 1 else fits[:first]))
    collect(fit() for fit in _while_quick(fits[len(done) :], 0.02, _SECONDS_WORTH_THREADS))
    if rest := fits[len(done) :]:
        short = _while_quick(rest, _SECONDS_TO_JUDGE, _SECONDS_WORTH_PROCESSES, 2 * workers)
        collect(_in_parallel(short, workers, "threads"))
    if rest := fits[len(done) :]:
        collect(_in_parallel(rest, workers, "processes"))
    return done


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


def _while_quick(
    fits: Sequence[Done], patience: float, most_seconds: float, too_few: int = 0
) -> Iterator[Done]:
    """Hand out fits until, at the pace so far, the rest would take too long."""
    start = monotonic()
    for number, fit in enumerate(fits):
        elapsed, left = monotonic() - start, len(fits) - number
        if elapsed > patience and left > too_few and elapsed * left > most_seconds * number:
            return
        yield fit


def _in_parallel(
    fits: Iterable[Callable[[], Done]], workers: int, prefer: str | None
) -> Iterator[Done]:
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend
    from threadpoolctl import threadpool_limits

    can_stream = get_active_backend(prefer=prefer)[0].supports_return_generator
    parallel = Parallel(workers, prefer=prefer, return_as="generator" if can_stream else "list")
    # BLAS's own threads would spin beside the workers, and were seen to slow them tenfold.
    with threadpool_limits(1, "blas"):
        yield from parallel(delayed(on_one_core)(fit) for fit in fits)
