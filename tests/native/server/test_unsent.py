"""Small requests with large replies, from a client that does not read them."""

import json
import socket
import time
from contextlib import ExitStack

import httpx2
import psutil

from oxml_mcp.limits import MIB
from tests.servers import OPENING, http_server, stdio_server, tool_call, wait_until

CALLS = 40
# Each reply has 8 MB, so all of them would take 320.
ARGUMENTS = {"xml": "<a>" * 20 + "<b/>" * 760 + "</a>" * 20, "indent": 255}
MOST_GROWTH = 160 * MIB


def peak_memory_until_idle(server):
    """A slow machine can only make this stop early, and the test miss a fault."""
    process, peak = psutil.Process(server.process.pid), 0

    def is_idle():
        nonlocal peak
        before = process.io_counters().read_chars
        for _ in range(15):
            peak = max(peak, server.memory())
            time.sleep(0.02)
        return process.io_counters().read_chars == before

    wait_until(is_idle)
    return peak


def test_stdio_holds_calls_back_and_answers_them_all_later():
    with stdio_server("--workers", 1) as server:
        server.call("xml_check", xml="<a/>")
        before = server.memory()
        server.send(*(tool_call(number, "xml_format", **ARGUMENTS) for number in range(CALLS)))
        assert peak_memory_until_idle(server) - before < MOST_GROWTH
        assert {server.receive()["id"] for _ in range(CALLS)} == set(range(CALLS))


def test_http_drops_the_stalled_and_serves_the_others():
    with http_server("--workers", 1) as server, server.client() as http, ExitStack() as sockets:
        session = http.post("/mcp", json=OPENING[0]).headers["Mcp-Session-Id"]
        http.headers["Mcp-Session-Id"] = session
        http.post("/mcp", json=OPENING[1])
        check = tool_call("check", "xml_check", xml="<a/>")
        http.post("/mcp", json=check)
        before, url, stalled = server.memory(), httpx2.URL(server.url), []
        for number in range(CALLS):
            body = json.dumps(tool_call(number, "xml_format", **ARGUMENTS))
            stalled.append(sockets.enter_context(socket.create_connection((url.host, url.port))))
            stalled[-1].sendall(
                f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAccept: application/json\r\n"
                f"Content-Type: application/json\r\nMcp-Session-Id: {session}\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
            )
        assert peak_memory_until_idle(server) - before < MOST_GROWTH
        connections = psutil.Process(server.process.pid).net_connections
        wait_until(lambda: len(connections()) < len(stalled))
        sockets.close()
        assert not http.post("/mcp", json=check).json()["result"]["isError"]
