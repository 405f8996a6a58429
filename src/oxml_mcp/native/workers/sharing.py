"""The batches of one call. Its own worker goes from the first, and helpers go from the last."""

from __future__ import annotations

import asyncio
import pickle
from collections.abc import Callable, Sequence

from oxml_mcp.native.workers.protocol import Job
from oxml_mcp.tools import Host


class Sharing:
    """The server's side. The call's worker calls `offer` and `collect` as `Question`s."""

    def __init__(self, on_offer: Callable[[Sharing], None]) -> None:
        self._on_offer = on_offer
        self._open: dict[int, Job] = {}
        self._claimed: dict[int, asyncio.Future[bytes | None]] = {}

    @property
    def has_work(self) -> bool:
        return bool(self._open)

    async def offer(self, work: bytes, batches: Sequence[Sequence[str]]) -> None:
        jobs = (Job(run_batch, (work, batch)) for batch in batches)
        self._open, self._claimed = dict(enumerate(jobs)), {}
        self._on_offer(self)

    async def collect(self, number: int) -> bytes | None:
        """A helper's result, or None if the caller is to do the batch itself."""
        self._open.pop(number, None)
        return await self._claimed.pop(number) if number in self._claimed else None

    def claim(self) -> tuple[Job, asyncio.Future[bytes | None]]:
        number, job = self._open.popitem()
        self._claimed[number] = asyncio.get_running_loop().create_future()
        return job, self._claimed[number]

    def close(self) -> None:
        self._open.clear()


def run_batch(work: bytes, names: Sequence[str], host: Host) -> bytes | None:
    """In a helper. Both stay pickled in the server, which need not load the engine for them."""
    try:
        return pickle.dumps(pickle.loads(work)(names, host), pickle.HIGHEST_PROTOCOL)
    except Exception:  # the call's own worker meets it again, and reports it
        return None
