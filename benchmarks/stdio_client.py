"""The least that an MCP client must do, so that the time measured is the server's.

The SDK's client checks each result against its schema, which would add the same large cost to
both sides and pull every ratio towards 1.
"""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

OXML_MCP = str(Path(sys.executable).with_name("oxml-mcp"))


class Server:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        client = {"name": "benchmarks", "version": "1"}
        self._request(
            "initialize",
            {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client},
        )
        self._send({"method": "notifications/initialized"})

    def call(self, tool: str, **arguments: object) -> dict[str, Any]:
        """The structured result of a call that must succeed."""
        result = self._request("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise RuntimeError(f"{tool} failed: {result['content'][0]['text'][:500]}")
        return result["structuredContent"]

    def _request(self, method: str, params: object) -> dict[str, Any]:
        self._send({"id": 1, "method": method, "params": params})
        while "id" not in (reply := json.loads(self.process.stdout.readline())):
            pass
        if "error" in reply:
            raise RuntimeError(f"{method} failed: {reply['error']}")
        return reply["result"]

    def _send(self, message: dict[str, object]) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False) + "\n"
        self.process.stdin.write(line.encode())
        self.process.stdin.flush()


@contextmanager
def serving(*command: str) -> Iterator[Server]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Server(process)
