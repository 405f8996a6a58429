"""What the gateway stands in front of in these tests. All of it is on loopback."""

import gzip
import select
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import trustme
import yaml

UPSTREAM = [sys.executable, str(Path(__file__).with_name("upstream_server.py"))]
SCRIPTED = [sys.executable, str(Path(__file__).with_name("scripted_server.py"))]
TLS = {"ca_file": "ca.pem", "cert_file": "client.pem", "key_file": "client.key"}
FAILURES = "oxml-mcp/transform_errors"


class WebService(ThreadingHTTPServer):
    """Records each request, and gives the answer that `will_answer` last set."""

    request_queue_size = 256

    def __init__(self, tls):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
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

    def do_CONNECT(self):
        """As a proxy, and only to loopback."""
        self.server.requests.append(
            SimpleNamespace(method=self.command, path=self.path, headers=self.headers)
        )
        with socket.create_connection(("127.0.0.1", int(self.path.rpartition(":")[2]))) as target:
            self.send_response(200)
            self.end_headers()
            other = {target: self.connection, self.connection: target}
            with suppress(OSError):
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65_536):
                    other[ready].sendall(data)

    def log_message(self, *_):
        pass


@contextmanager
def web_service(tls=None):
    with WebService(tls) as service:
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
def http_upstream(reserved, transport, *tls_folder):
    reserved.listen()
    descriptor = reserved.fileno()
    with subprocess.Popen(
        [*UPSTREAM, transport, str(descriptor), *tls_folder], pass_fds=[descriptor]
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def write_certificates(folder):
    """A private CA's files. Gives a server's context, which demands the client's certificate."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    client = authority.issue_cert("client.test")
    client.cert_chain_pems[0].write_to_path(folder / "client.pem")
    client.private_key_pem.write_to_path(folder / "client.key")
    server = authority.issue_cert("127.0.0.1")
    server.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=folder / "ca.pem")
    context.load_cert_chain(folder / "server.pem")
    context.verify_mode = ssl.CERT_REQUIRED
    return context


def multipart(root, *attachments):
    """An MTOM body, with the root part last, and its Content-Type."""
    parts = [f"Content-ID: <{at}@a>\r\n\r\n".encode() + it for at, it in enumerate(attachments)]
    parts.append(
        b'Content-ID: <root>\r\nContent-Type: application/xop+xml; charset=utf-8; type="text/xml"'
        b"\r\n\r\n" + root.encode()
    )
    body = b"".join(b"--uuid:1\r\n" + part + b"\r\n" for part in parts) + b"--uuid:1--\r\n"
    kind = 'multipart/related; type="application/xop+xml"; boundary="uuid:1"; start="<root>"'
    return body, {"Content-Type": kind}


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
