import subprocess
import sys
from threading import Event, get_ident

import pytest

from conceptlab.core import threads


def test_an_error_stops_the_other_jobs(monkeypatch):
    monkeypatch.setattr(threads, "cores", lambda: 2)
    stop, were_stopped = Event(), []

    def work(job):
        if job == 1:
            raise KeyError(job)
        were_stopped.append(stop.wait(30))

    with pytest.raises(KeyError):
        threads.in_threads(work, range(100), stop=stop)
    assert 1 <= len(were_stopped) <= 4
    assert all(were_stopped)


def test_a_job_on_one_core_starts_no_threads():
    def names():
        return threads.in_threads(lambda _: get_ident(), range(4))

    before = threads.cores()
    assert set(threads.on_one_core(names)) == {get_ident()}
    assert threads.cores() == before


def test_blas_is_held_to_one_thread_until_its_last_user_leaves():
    """scipy's own BLAS arrives in the middle, so this needs a process that has not loaded it."""
    code = """if True:
        import numpy, threadpoolctl
        from conceptlab.core.threads import one_blas_thread

        def show():
            found = threadpoolctl.ThreadpoolController().select(user_api="blas").info()
            print(*{library["num_threads"] for library in found})

        threadpoolctl.threadpool_limits(2)
        with one_blas_thread:
            known = threadpoolctl.ThreadpoolController().info()
            import scipy.linalg
            new = [i["filepath"] for i in threadpoolctl.threadpool_info() if i not in known]
            threadpoolctl.ThreadpoolController().select(filepath=new).limit(limits=2)
            with one_blas_thread:
                show()
            show()
        show()
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, text=True)
    if not done.stdout.strip():
        pytest.skip("numpy's BLAS cannot be controlled here")
    assert done.stdout.splitlines() == ["1", "1", "2"]
