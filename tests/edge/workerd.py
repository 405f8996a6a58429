"""Serves the worker's bundle on the real workerd, and talks to it in plain HTTP."""

import json
import os
import re
import socket
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path

import websocket

from tests.outside_data import ROOT
from tests.servers import PATIENCE, tool_call

BUNDLE = ROOT / "dist" / "edge"
PROGRAMS = ROOT / "worker" / "node_modules" / ".bin"
JSON_HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


@dataclass
class Reply:
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def message(self):
        """The JSON body, or the one event of an event stream."""
        event = re.search(rb"^data: ?(.+)$", self.body, re.MULTILINE)
        return json.loads(event[1] if event else self.body)


@dataclass
class Endpoint:
    """Any streamable-HTTP server on loopback."""

    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/mcp"

    def send(self, method, path="/mcp", body=None, headers=None):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def post(self, message, headers=None):
        body = json.dumps(message).encode() if isinstance(message, dict | list) else message
        return self.send("POST", body=body, headers={**JSON_HEADERS, **(headers or {})})

    def call(self, tool, **arguments):
        """One tool result, by the 2026-07-28 protocol."""
        message = tool_call(1, tool, **arguments)
        message["params"]["_meta"] = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        headers = {
            "MCP-Protocol-Version": "2026-07-28",
            "Mcp-Method": "tools/call",
            "Mcp-Name": tool,
        }
        return self.post(message, headers).message["result"]


@dataclass
class Worker(Endpoint):
    log_path: Path
    inspector_port: int

    @property
    def log(self):
        return self.log_path.read_text(encoding="utf-8")

    def wasm_heap(self):
        """In bytes; 0 before the first call. It never shrinks, so this is its peak."""
        return self.send("GET", "/healthz").message["heap_bytes"]

    def javascript_heap(self):
        """The bytes of V8's live objects and their buffers, WebAssembly's memory apart."""
        with self._inspector() as inspector:
            # Taking a snapshot collects the garbage. workerd never answers a plain request to.
            _ask(inspector, "HeapProfiler.takeHeapSnapshot")
            return _heap_usage(inspector)

    @contextmanager
    def watching_memory(self):
        """Gives a list that fills with samples of JavaScript's heap, its garbage included."""
        samples, has_ended = [], threading.Event()

        def watch():
            with self._inspector() as inspector:
                while not has_ended.wait(0.005):
                    samples.append(_heap_usage(inspector))
                samples.append(_heap_usage(inspector))

        with ThreadPoolExecutor(1) as watcher:
            watching = watcher.submit(watch)
            try:
                yield samples
            finally:
                has_ended.set()
                watching.result()

    def _inspector(self):
        address = f"ws://127.0.0.1:{self.inspector_port}/oxml-mcp"
        return closing(websocket.create_connection(address, PATIENCE, skip_utf8_validation=True))


def _ask(inspector, method):
    inspector.send(json.dumps({"id": 1, "method": method}))
    while "id" not in (reply := json.loads(inspector.recv())):
        pass
    return reply.get("result")


def _heap_usage(inspector):
    usage = _ask(inspector, "Runtime.getHeapUsage")
    return usage["usedSize"] + usage["backingStorageSize"]


@contextmanager
def serving(bundle=BUNDLE, **settings):
    """`settings` are the worker's environment variables."""
    inspector_port = _free_port()
    command = [
        *(PROGRAMS / "workerd", "serve", bundle / "config.capnp", "--verbose"),
        *("--socket-addr", "http=127.0.0.1:0", "--inspector-addr", f"127.0.0.1:{inspector_port}"),
    ]
    inherited = {name: value for name, value in os.environ.items() if "OXML_MCP" not in name}
    control, announcements = os.pipe()
    with tempfile.NamedTemporaryFile() as log, open(control) as control:
        process = subprocess.Popen(
            [*command, "--control-fd", str(announcements)],
            stdout=log,
            stderr=log,
            pass_fds=[announcements],
            env={**inherited, **settings},
        )
        os.close(announcements)
        with process:
            try:
                events = map(json.loads, control)
                listening = next((event for event in events if event.get("socket") == "http"), None)
                assert listening, Path(log.name).read_text(encoding="utf-8")
                yield Worker(listening["port"], Path(log.name), inspector_port)
            finally:
                process.kill()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
