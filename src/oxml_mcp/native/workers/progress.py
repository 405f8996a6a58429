"""How much of the listed files a call has read. Its time limit grows with that."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from oxml_mcp.limits import MIB

# Far below what a slow machine parses, so only an expression that runs away meets the limit.
_BYTES_PER_SECOND = MIB
_SECONDS_PER_FILE = 0.005
# Each report wakes the server, so a call that has earned much time reports less often.
_LEAST_REPORTED_SECONDS, _MOST_UNREPORTED_SECONDS = 0.2, 2


class Progress(NamedTuple):
    files: int = 0
    size: int = 0

    @property
    def extra_seconds(self) -> float:
        return _extra_seconds(self.files, self.size)

    def __str__(self) -> str:
        return f"Read {self.size / MIB:,.1f} MiB of {self.files:,} file(s)"


class ProgressCounter:
    """Reports whenever the files read have added a little to the time limit."""

    def __init__(self, report: Callable[[Progress], None]) -> None:
        self._report = report
        self.reset()

    def reset(self) -> None:
        self._files = self._size = 0
        self._due_seconds = _LEAST_REPORTED_SECONDS

    def count(self, size: int, is_new_file: bool) -> None:
        self._files += is_new_file
        self._size += size
        seconds = _extra_seconds(self._files, self._size)
        if seconds >= self._due_seconds:
            step = min(max(seconds / 4, _LEAST_REPORTED_SECONDS), _MOST_UNREPORTED_SECONDS)
            self._due_seconds = seconds + step
            self._report(Progress(self._files, self._size))


def _extra_seconds(files: int, size: int) -> float:
    return size / _BYTES_PER_SECOND + files * _SECONDS_PER_FILE
