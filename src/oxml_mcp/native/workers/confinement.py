"""The limits on one call, and how a worker holds itself to them.

The server times every call and watches its memory, on every system. What is here adds the
kernel's help on Linux, and covers the case that the server itself is killed.
"""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass

from oxml_mcp.errors import LimitError
from oxml_mcp.limits import format_size

_PR_SET_PDEATHSIG = 1
_ORPHAN_GRACE_SECONDS = 2


@dataclass(frozen=True)
class CallLimits:
    seconds: float
    memory_bytes: int
    document_bytes: int

    def out_of_time(self, extra_seconds: float = 0) -> LimitError:
        extra = f", and {extra_seconds:,.0f} s for the files read" if extra_seconds >= 1 else ""
        return LimitError(
            f"The call was stopped at the time limit of {self.seconds:g} s (--timeout){extra}. "
            "Use a simpler expression or a smaller document."
        )

    def out_of_memory(self) -> LimitError:
        return LimitError(
            f"The call needs more than the memory limit of {format_size(self.memory_bytes)} "
            "(--max-memory-mib). Use a smaller document or a simpler expression, "
            "or have the operator raise the limit."
        )


def confine(limits: CallLimits) -> None:
    """On Linux, an allocation past the limit fails, and the worker dies with the server."""
    if sys.platform == "linux":
        import ctypes
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(ValueError):  # the operator has set a lower limit
            resource.setrlimit(resource.RLIMIT_AS, (limits.memory_bytes, limits.memory_bytes))


class Watchdog:
    """Except on Linux, ends a call soon after its time limit, in case the server has died.

    The fault handler's timer needs no interpreter lock, so it fires inside a regular expression.
    """

    def __init__(self, limits: CallLimits) -> None:
        self._seconds = limits.seconds + _ORPHAN_GRACE_SECONDS
        self._nowhere = None if sys.platform == "linux" else os.open(os.devnull, os.O_WRONLY)

    def __enter__(self) -> None:
        self.extend(0)

    def __exit__(self, *_: object) -> None:
        faulthandler.cancel_dump_traceback_later()

    def extend(self, extra_seconds: float) -> None:
        if self._nowhere is not None:
            seconds = self._seconds + extra_seconds
            faulthandler.dump_traceback_later(seconds, exit=True, file=self._nowhere)
