"""Results go to stdout; messages, and at a terminal colour and progress, go to stderr."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_QUIET_SECONDS = 1.0  # shorter work shows no progress
_REDRAW_SECONDS = 0.2
_ERASE_LINE = "\r\x1b[K"
_NO_WRAP, _WRAP = "\x1b[?7l", "\x1b[?7h"  # a line that wrapped could not be erased
_RED, _YELLOW, _PLAIN = "\x1b[1;31m", "\x1b[33m", "\x1b[0m"


class Console:
    def __init__(self) -> None:
        self._at_terminal = os.isatty(2) and os.environ.get("TERM") != "dumb"
        self._coloured = self._at_terminal and not os.environ.get("NO_COLOR")
        self._started = time.monotonic()

    def write(self, data: bytes) -> None:
        # Unbuffered, so that results and messages keep their order and nothing is left to fail
        # at exit.
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(1, rest) :]

    def error(self, place: str, message: str) -> None:
        self._say(_RED, place, message)

    def hint(self, place: str, message: str) -> None:
        self._say(_YELLOW, f"{place}: hint", message)

    @contextmanager
    def progress(self, label: str) -> Iterator[None]:
        """Shows `label` and the time so far once the run is long. Write nothing inside it."""
        if not self._at_terminal:
            yield
            return
        done = threading.Event()
        drawer = threading.Thread(target=self._draw_until, args=(done, label))
        drawer.start()
        try:
            yield
        finally:
            done.set()
            drawer.join()

    def _draw_until(self, done: threading.Event, label: str) -> None:
        drawn = False
        while not done.is_set():
            if (seconds := time.monotonic() - self._started) >= _QUIET_SECONDS:
                _to_stderr(f"{_ERASE_LINE}{_NO_WRAP}{seconds:.0f} s  {label}{_WRAP}")
                drawn = True
            done.wait(_REDRAW_SECONDS)
        if drawn:
            _to_stderr(_ERASE_LINE)

    def _say(self, colour: str, place: str, message: str) -> None:
        lead = f"{colour}{place}:{_PLAIN}" if self._coloured else f"{place}:"
        _to_stderr(f"{lead} {message}\n")


def _to_stderr(text: str) -> None:
    # With nobody to read the message, the exit status still tells.
    with suppress(OSError):
        print(text, end="", file=sys.stderr, flush=True)
