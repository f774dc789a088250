"""Ending a command promptly and quietly on Ctrl-C, whatever it is doing."""

import os
import signal
import socket
import sys
import threading
import time
from types import FrameType

from conceptlab.core.outputs import discard_drafts
from conceptlab.core.streams import silence

INTERRUPTED = 130
_SECONDS_TO_UNWIND = 0.5


def end_on_interrupt() -> None:
    """Have Ctrl-C, or a request to stop, end this process. For a program's `main` alone.

    Python raises KeyboardInterrupt only between its own instructions, so not in a compiled loop,
    and drops it in a callback, as while compiling. A thread therefore sees that the process ends.
    """
    alarm, bell = socket.socketpair()
    bell.setblocking(False)
    signal.set_wakeup_fd(bell.detach(), warn_on_full_buffer=False)
    stops = {getattr(signal, name, signal.SIGINT) for name in ("SIGINT", "SIGTERM", "SIGHUP")}
    for number in stops:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _unwind)
    threading.Thread(target=_watch, args=(alarm, stops), daemon=True).start()


def _unwind(number: int, frame: FrameType | None) -> None:
    """Libraries complain in many ways of being stopped, and none is news to the user."""
    silence(2)
    raise KeyboardInterrupt


def _watch(alarm: socket.socket, stops: set[signal.Signals]) -> None:
    while stops.isdisjoint(alarm.recv(1)):
        pass
    time.sleep(_SECONDS_TO_UNWIND)
    if (multiprocessing := sys.modules.get("multiprocessing")) is not None:
        for worker in multiprocessing.active_children():
            worker.terminate()
    discard_drafts()
    os._exit(INTERRUPTED)
