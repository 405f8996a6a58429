"""Results go to stdout; messages, and at a terminal colour and progress, go to stderr."""

from __future__ import annotations

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from typing import TYPE_CHECKING

from oxml_mcp.document.decoding import decode
from oxml_mcp.errors import EncodingError

if TYPE_CHECKING:
    from threading import Event

if sys.platform == "win32":
    from oxml_mcp.native.cli.windows_console import enable_escape_codes, is_console

_QUIET_SECONDS = 1.0  # shorter work shows no progress
_REDRAW_SECONDS = 0.2
_ERASE_LINE = "\r\x1b[K"
_NO_WRAP, _WRAP = "\x1b[?7l", "\x1b[?7h"  # a line that wrapped could not be erased
_STDOUT, _STDERR = 1, 2
_PLAIN = "\x1b[0m"

BOLD_RED, RED, GREEN, YELLOW, CYAN = (f"\x1b[{code}m" for code in ("1;31", 31, 32, 33, 36))


class Console:
    def __init__(self) -> None:
        self._at_terminal = _takes_escape_codes(_STDERR)
        self._coloured = wants_colour(_STDERR)
        self._started = time.monotonic()
        if sys.platform == "win32" and isinstance(sys.stderr, TextIOWrapper):
            sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")  # as stdout is

    def write(self, data: bytes | bytearray) -> None:
        if sys.platform == "win32" and is_console(_STDOUT):
            # It would read bytes in its own code page. Python's stream gives it characters.
            print(_as_text(bytes(data)), end="", flush=True)
            return
        # Unbuffered, so that results and messages keep their order and nothing is left to fail
        # at exit.
        rest = memoryview(data)
        try:
            while rest:
                rest = rest[os.write(_STDOUT, rest) :]
        except OSError as error:
            if sys.platform == "win32" and error.errno == errno.EINVAL:  # its word for EPIPE
                raise BrokenPipeError from None
            raise

    def error(self, place: str, message: str) -> None:
        self._say(BOLD_RED, place, message)

    def hint(self, place: str, message: str) -> None:
        self._say(YELLOW, f"{place}: hint", message)

    @contextmanager
    def progress(self, label: str) -> Iterator[None]:
        """Shows `label` and the time so far once the run is long. Write nothing inside it."""
        if not self._at_terminal:
            yield
            return
        import threading  # slow to import

        done = threading.Event()
        drawer = threading.Thread(target=self._draw_until, args=(done, label))
        drawer.start()
        try:
            yield
        finally:
            done.set()
            drawer.join()

    def _draw_until(self, done: Event, label: str) -> None:
        drawn = False
        while not done.is_set():
            if (seconds := time.monotonic() - self._started) >= _QUIET_SECONDS:
                _to_stderr(f"{_ERASE_LINE}{_NO_WRAP}{seconds:.0f} s  {label}{_WRAP}")
                drawn = True
            done.wait(_REDRAW_SECONDS)
        if drawn:
            _to_stderr(_ERASE_LINE)

    def _say(self, colour: str, place: str, message: str) -> None:
        lead = coloured(f"{place}:", colour) if self._coloured else f"{place}:"
        _to_stderr(f"{lead} {message}\n")


def wants_colour(descriptor: int = _STDOUT) -> bool:
    return not os.environ.get("NO_COLOR") and _takes_escape_codes(descriptor)


def coloured(text: str, colour: str) -> str:
    return f"{colour}{text}{_PLAIN}"


def _takes_escape_codes(descriptor: int) -> bool:
    if not os.isatty(descriptor) or os.environ.get("TERM") == "dumb":
        return False
    if sys.platform == "win32":
        return enable_escape_codes(descriptor)
    return True


def _as_text(data: bytes) -> str:
    """Results are UTF-8, but for a document, which keeps its own encoding."""
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8-sig")
    with suppress(EncodingError):
        return decode(data)
    return data.decode(errors="replace")


def _to_stderr(text: str) -> None:
    # With nobody to read the message, the exit status still tells.
    with suppress(OSError):
        print(text, end="", file=sys.stderr, flush=True)
