"""Timing two ways of doing one job, turn by turn, so that both meet the same machine."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import eq
from statistics import median
from time import perf_counter, sleep
from typing import Any

MOST_ROUNDS = 25
ENOUGH_SECONDS = 6


@dataclass(frozen=True)
class Race:
    """`agree` compares the answers. With no peer to time, it compares ours with `expected`."""

    ours: Callable[[], Any]
    peer_name: str = ""
    peer: Callable[[], Any] | None = None
    agree: Callable[[Any, Any], bool] = eq
    expected: Any = None
    target: str = ""
    note: Callable[[], str] | None = None
    others: Sequence[tuple[str, Callable[[], Any]]] = ()
    pause: float = 0  # for one side's threads to fall idle before the next is timed
    peer_scale: float = 1  # how much more work we are given than the peer
    average: Callable[[list[float]], float] = median
    seconds: float = ENOUGH_SECONDS  # after which no new round starts

    def run(self, job: str) -> list[str]:
        """One row of the report. A first round, not timed, warms all sides and checks them."""
        peers = {name: peer for name, peer in [(self.peer_name, self.peer), *self.others] if peer}
        sides = [self.ours, *peers.values()]
        ours, *theirs = (side() for side in sides)
        if not all(self.agree(ours, answer) for answer in theirs or [self.expected]):
            sys.exit(f"The answers differ: {job}")
        times: list[list[float]] = [[] for _ in sides]
        while len(times[0]) < MOST_ROUNDS and sum(map(sum, times)) < self.seconds:
            for side, taken in zip(sides, times, strict=True):
                sleep(self.pause)
                start = perf_counter()
                side()
                taken.append(perf_counter() - start)
        mine, medians = (
            self.average(times[0]),
            [self.average(t) * self.peer_scale for t in times[1:]],
        )
        named = (f"{name}: {_time(taken)}" for name, taken in zip(peers, medians, strict=True))
        ratios = (f"{taken / mine:.2f}x" for taken in medians)
        note = f", {self.note()}" if self.note else ""
        return [job, _time(mine) + note, "; ".join(named), "; ".join(ratios), self.target]


def _time(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def in_a_process(*arguments: object, **variables: str) -> str:
    """Python may keep its bytecode, as after an install, or every import would be compiled anew."""
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | variables
    return subprocess.run(command, capture_output=True, check=True, text=True, env=env).stdout


def peak_memory(code: str) -> str:
    """The most memory that a fresh process needs to run some code."""
    if not os.path.exists("/proc/self/status"):  # noqa: PTH110
        return "memory not measured"
    status = in_a_process("-c", f"{code}\nprint(open('/proc/self/status').read())")
    return f"{int(status.split('VmHWM:')[1].split()[0]) // 1024} MB"
