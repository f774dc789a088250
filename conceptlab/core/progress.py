"""Telling how a long job is getting on."""

from collections.abc import Callable
from time import monotonic

from conceptlab.core.errors import OptionError

Report = Callable[[str], None] | None
_SECONDS_BETWEEN = 2


class Progress:
    """Passes a line to `report` every few seconds, so that a short job says nothing."""

    def __init__(self, report: Report = None) -> None:
        if not (report is None or callable(report)):
            raise OptionError("progress takes a function of a line of text, such as print.")
        self._report, self._last = report, monotonic()

    def tell(self, line: str) -> None:
        if self._report is not None and (now := monotonic()) - self._last > _SECONDS_BETWEEN:
            self._last = now
            self._report(line)
