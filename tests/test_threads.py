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
