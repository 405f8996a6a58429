"""Starts the real `oxml-mcp` command for a test. Arguments may begin with `gateway`."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

COMMAND = [sys.executable, "-m", "oxml_mcp.native"]
PATIENCE = 120  # seconds; only a hang takes this long

# Backtracks for ever inside one C call, which nothing but a kill can stop.
RUNAWAY = {"xml": f"<a>{'a' * 60}!</a>", "xpath": "matches(/a, '^(a|aa)+$')"}

OPENING = [
    {
        "jsonrpc": "2.0",
        "id": "opening",
        "method": "initialize",
        "params": {
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "tests", "version": "0"},
        },
    },
    {"jsonrpc": "2.0", "method": "notifications/initialized"},
]


def request(request_id, method, **params):
    return {"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}


def tool_call(request_id, tool, **arguments):
    return request(request_id, "tools/call", name=tool, arguments=arguments)


def as_json(result):
    """The official client's result as it was on the wire."""
    return result.model_dump(by_alias=True, mode="json", exclude_none=True)


def stdio_client(*arguments, mode="auto"):
    """The official client, for `async with`. `mode="legacy"` makes the 2025-11-25 handshake."""
    command, *rest = map(str, [*COMMAND, *arguments])
    server = StdioServerParameters(command=command, args=rest)
    return Client(server, mode=mode, read_timeout_seconds=PATIENCE)


@contextmanager
def blocking(client):
    """Connects an official client, for tests that are not async: `ask("call_tool", ...)`."""
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield lambda method, *arguments: as_json(portal.call(getattr(client, method), *arguments))


def piped(messages, *arguments):
    """The replies by id, after sending the handshake and `messages` and closing the input."""
    finished = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=b"".join(map(as_line, [*OPENING, *messages])),
        stdout=subprocess.PIPE,
        timeout=PATIENCE,
        check=True,
    )
    return {reply["id"]: reply for reply in map(json.loads, finished.stdout.splitlines())}


def post_stateless(http, message, **settings):
    """Posts a request as revision 2026-07-28 has it."""
    envelope = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {**message["params"], "_meta": envelope}
    headers = {
        "Content-Type": "application/json",
        "MCP-Protocol-Version": "2026-07-28",
        "Mcp-Method": message["method"],
        **({"Mcp-Name": params["name"]} if "name" in params else {}),
    }
    body = json.dumps({**message, "params": params})
    return http.post("/mcp", content=body, headers=headers, **settings)


def as_line(message):
    return (message if isinstance(message, bytes) else json.dumps(message).encode()) + b"\n"


@dataclass
class Running:
    process: subprocess.Popen
    log_path: Path
    #: Over HTTP, the MCP endpoint.
    url: str = ""

    @property
    def log(self):
        return self.log_path.read_text(encoding="utf-8")

    def workers(self):
        return psutil.Process(self.process.pid).children()

    def memory(self):
        """The server's own resident bytes, without its workers'."""
        return psutil.Process(self.process.pid).memory_info().rss

    def client(self, **settings):
        base_url = self.url.rpartition("/")[0]
        return httpx2.Client(base_url=base_url, timeout=PATIENCE, trust_env=False, **settings)

    def send(self, *messages):
        self.process.stdin.write(b"".join(map(as_line, messages)))
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline().decode())

    def call(self, tool, **arguments):
        """One tool result over stdio, as JSON values."""
        self.send(tool_call("call", tool, **arguments))
        reply = self.receive()
        assert reply["id"] == "call"
        return reply["result"]


@contextmanager
def stdio_server(*arguments, opening=OPENING):
    """A server past its handshake, to talk to line by line."""
    with _running(arguments, None) as server:
        server.send(*opening)
        server.opening = server.receive()["result"]
        yield server


@contextmanager
def http_server(*arguments, transport="streamable-http", token=None):
    with _running([*arguments, "--transport", transport, "--port", "0"], token) as server:
        wait_until(lambda: "listening on" in server.log or server.process.poll() is not None)
        listening = re.search(r"listening on (http://\S+)", server.log)
        assert listening, server.log
        server.url = listening[1]
        yield server


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return outcome


@contextmanager
def _running(arguments, token):
    # On Windows a worker holds the log for a moment after its server has gone.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        open(Path(folder, "log"), "wb") as log,
    ):
        process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env={**os.environ, "OXML_MCP_TOKEN": token or ""},
        )
        with process:
            try:
                yield Running(process, Path(log.name))
            finally:
                process.terminate()
