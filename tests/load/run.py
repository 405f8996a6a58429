"""Many official clients at once over HTTP, while workers are killed: `make load`."""

import asyncio
import random
import statistics
import time
from collections import Counter
from contextlib import suppress

import psutil
from mcp import Client

from oxml_mcp.limits import MIB
from tests.load.calls import call_for, document
from tests.servers import PATIENCE, http_server

# What a good call may be told when the server is overrun or its workers keep dying.
_CLEAR_REFUSALS = ("The server is busy", "The worker process ended", "(--timeout)")


class Load:
    def __init__(self, *, clients, calls, calls_per_kill, call_seconds):
        self.outcomes = Counter()
        self.kills = 0
        self.seconds = []
        #: Resident bytes of the server alone and with its workers, after every hundredth call.
        self.memory = []
        self._numbers = iter(range(1, calls + 1))
        self._calls_per_kill = calls_per_kill
        self._random = random.Random(0)
        # So little is kept that the handles' budget is reached early, and evictions are tested.
        with http_server("--timeout", call_seconds, "--keep-mib", 1) as server:
            self._server = server
            asyncio.run(self._run_clients(clients))
            workers = server.workers()
            server.process.terminate()
            assert server.process.wait(PATIENCE) == 0
            assert not any(worker.is_running() for worker in workers)
            assert "Traceback" not in server.log, server.log

    async def _run_clients(self, clients):
        async with asyncio.TaskGroup() as tasks:
            for index in range(clients):
                tasks.create_task(self._run_client("legacy" if index % 2 else "auto"))

    async def _run_client(self, mode):
        async with Client(self._server.url, mode=mode, read_timeout_seconds=PATIENCE) as client:
            summary = await client.call_tool("xml_inspect", {"xml": document(0)})
            for number in self._numbers:
                await self._make(call_for(number, summary.structured_content["document"]), client)
                if number % self._calls_per_kill == 0:
                    self._kill_a_worker()
                if number % 100 == 0:
                    self._note_memory()

    async def _make(self, call, client):
        start = time.monotonic()
        result = await client.call_tool(call.tool, call.arguments)
        self.seconds.append(time.monotonic() - start)
        text = result.content[0].text
        if result.is_error == call.is_error and call.expected in text:
            self.outcomes["as expected"] += 1
            return
        refusal = next((each for each in _CLEAR_REFUSALS if each in text), None)
        assert result.is_error and refusal, f"{call.tool} should say {call.expected!r}: {text}"
        self.outcomes[refusal] += 1

    def _kill_a_worker(self):
        with suppress(psutil.NoSuchProcess, IndexError):
            self._random.choice(self._server.workers()).kill()
            self.kills += 1

    def _note_memory(self):
        with suppress(psutil.NoSuchProcess):
            own = self._server.memory()
            workers = sum(worker.memory_info().rss for worker in self._server.workers())
            self.memory.append((own, own + workers))


def main():
    start = time.monotonic()
    load = Load(clients=50, calls=10_000, calls_per_kill=250, call_seconds=2)
    print(f"{time.monotonic() - start:.0f} s, {load.kills} workers killed: {dict(load.outcomes)}")
    print(f"median call {statistics.median(load.seconds):.2f} s, longest {max(load.seconds):.1f} s")
    size = len(load.memory) // 4
    for column, label in enumerate(("server", "with workers")):
        samples = [sample[column] for sample in load.memory]
        peaks = [max(samples[size * quarter :][:size]) // MIB for quarter in range(4)]
        print(f"peak MiB in each quarter, {label}: {peaks}")
        assert peaks[3] <= 1.1 * max(peaks[:2]), "memory does not level off"


if __name__ == "__main__":
    main()
