"""Texts kept in the server's memory, each behind a name that cannot be guessed."""

from __future__ import annotations

import hmac
import secrets
import time
from collections import OrderedDict
from collections.abc import Callable

from oxml_mcp.tools.stored import HANDLE_PREFIX

_HANDLE_BYTES = 16
_LEAST_BYTES = 512  # what an entry costs, so that tiny texts cannot pile up without bound


class Handles:
    """Holds the most recently used texts within `budget_bytes` of UTF-8."""

    def __init__(
        self, budget_bytes: int, idle_seconds: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.budget_bytes = budget_bytes
        self._idle_seconds = idle_seconds
        self._clock = clock
        self._key = secrets.token_bytes(32)
        self._used_bytes = 0
        #: Each text with the time of its last use, the oldest first.
        self._entries: OrderedDict[str, tuple[bytes, float]] = OrderedDict()

    def keep(self, text: str) -> str | None:
        """The same handle for the same text, or None if the text alone is over the budget."""
        source = text.encode("utf-8", "surrogatepass")
        if _cost(source) > self.budget_bytes:
            return None
        handle = HANDLE_PREFIX + hmac.digest(self._key, source, "sha256")[:_HANDLE_BYTES].hex()
        if self.use(handle) is None:
            self._entries[handle] = source, self._clock()
            self._used_bytes += _cost(source)
            while self._used_bytes > self.budget_bytes:
                self._drop_oldest()
        return handle

    def use(self, handle: str) -> bytes | None:
        """The text in UTF-8. Its idle time starts again."""
        self.drop_expired()
        if handle not in self._entries:
            return None
        source, _ = self._entries.pop(handle)
        self._entries[handle] = source, self._clock()
        return source

    def drop_expired(self) -> None:
        oldest_allowed = self._clock() - self._idle_seconds
        while self._entries and next(iter(self._entries.values()))[1] < oldest_allowed:
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        _, (source, _) = self._entries.popitem(last=False)
        self._used_bytes -= _cost(source)


def _cost(source: bytes) -> int:
    return max(len(source), _LEAST_BYTES)
