"""Bounds the memory of replies that clients have not read yet."""

from __future__ import annotations

import asyncio
from collections.abc import Callable

from oxml_mcp.limits import MIB

UNSENT_BYTES = 32 * MIB
_POLL_SECONDS = 0.01  # asyncio does not say when a write buffer shrinks


class Unsent:
    """A small request can have a large reply, so calls wait while too much is unsent."""

    def __init__(self) -> None:
        #: Set by the transport.
        self.size: Callable[[], int] = lambda: 0

    async def wait_for_room(self) -> None:
        while self.size() > UNSENT_BYTES:
            await asyncio.sleep(_POLL_SECONDS)
