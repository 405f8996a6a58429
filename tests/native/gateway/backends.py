"""What the gateway stands in front of in these tests. All of it is on loopback."""

import gzip
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import yaml

UPSTREAM = [sys.executable, str(Path(__file__).with_name("upstream_server.py"))]
FAILURES = "oxml-mcp/transform_errors"


class WebService(ThreadingHTTPServer):
    """Records each request, and gives the answer that `will_answer` last set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.stopping = threading.Event()
        self.will_answer("<ok/>")

    def will_answer(self, body, status=200, headers=None, manner="at once"):
        self.requests = []
        self.answer = body.encode() if isinstance(body, str) else body, status, headers or {}
        self.manner = manner


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        service = self.server
        received = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        service.requests.append(
            SimpleNamespace(
                method=self.command, path=self.path, headers=self.headers, body=received
            )
        )
        body, status, headers = service.answer
        if service.manner == "hanging up":
            return
        self.send_response(status)
        if service.manner == "compressed":
            body = gzip.compress(body)
            self.send_header("Content-Encoding", "gzip")
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            while service.manner == "dripping" and not service.stopping.wait(0.05):
                self.wfile.write(b" ")
            self.wfile.write(body)

    do_GET = do_PUT = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def web_service():
    with WebService() as service:
        threading.Thread(target=service.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield service
        finally:
            service.stopping.set()
            service.shutdown()


@contextmanager
def reserved_port():
    """A socket that refuses connections until someone listens on it, and its URL."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved, f"http://127.0.0.1:{reserved.getsockname()[1]}"


@contextmanager
def http_upstream(reserved, transport):
    reserved.listen()
    descriptor = reserved.fileno()
    with subprocess.Popen(
        [*UPSTREAM, transport, str(descriptor)], pass_fds=[descriptor]
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def write_config(folder, tools=(), **config):
    path = folder / "gateway.yaml"
    path.write_text(yaml.safe_dump({**config, "mcp": {"capabilities": {"tools": list(tools)}}}))
    return path


def pipeline(name, *steps, result=None, **fields):
    backend = {"kind": "pipeline", "steps": list(steps), "result": result}
    return {"name": name, "backend": backend, **fields}


def http_step(url, step_id="fetch", **fields):
    return {"kind": "http", "id": step_id, "url": url, **fields}


def transform_step(step_id, direction, pointer, **fields):
    config = {"direction": direction, "pointer": pointer, **fields}
    plugin = "dev.mcpg.transform.xml"
    return {"kind": "plugin_transform", "id": step_id, "plugin": plugin, "config": config}


def plugin(alias, direction, pointer, phase, tools, **fields):
    config = {"direction": direction, "pointer": pointer, "phase": phase, **fields}
    return {"id": alias, "class": "transform", "config": config, "tools": tools}


def text_of(result):
    return result["content"][0]["text"]


def error_of(result):
    assert result["isError"], result
    return text_of(result)
