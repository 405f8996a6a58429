"""The isolate's 128 MB hold at the peak, garbage included, whatever is in flight."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tests.edge.honest_work import assert_native_result, large_calls
from tests.edge.test_limits import RUNAWAYS
from tests.servers import tool_call

ISOLATE_BYTES = 128_000_000


def test_the_largest_honest_work_fits_alone_and_together(cold_worker, subtests):
    calls = large_calls()
    with cold_worker.watching_memory() as samples:
        for name, call in calls.items():
            with subtests.test(name):
                assert_native_result(cold_worker, *call)
        tool, arguments = calls["minify"]
        with ThreadPoolExecutor(8) as callers:
            results = callers.map(lambda _: cold_worker.call(tool, **arguments), range(8))
            assert not any(result["isError"] for result in results)
    assert cold_worker.wasm_heap() + max(samples) < ISOLATE_BYTES


def test_a_new_interpreter_takes_over_the_full_heap(cold_worker):
    with cold_worker.watching_memory() as samples:
        assert cold_worker.call("xml_query", **RUNAWAYS["heap"][0])["isError"]
        full = cold_worker.wasm_heap()
        assert not cold_worker.call("xml_check", xml="<a/>")["isError"]
    assert cold_worker.wasm_heap() == full
    assert full + max(samples) < ISOLATE_BYTES


def test_unread_replies_are_held_compressed_and_a_closed_upload_makes_room(cold_worker):
    def start(body, length):
        connection = connections.enter_context(
            socket.create_connection(("127.0.0.1", cold_worker.port))
        )
        connection.sendall(
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            f"Accept: application/json, text/event-stream\r\nContent-Length: {length}\r\n\r\n"
            f"{body}".encode()
        )
        return connection

    xml = "<a>" * 20 + "<b/>" * 1400 + "</a>" * 20  # its reply has 14 MB
    body = json.dumps(tool_call(1, "xml_format", xml=xml, indent=255))
    with cold_worker.watching_memory() as samples, ExitStack() as connections:
        for _ in range(6):
            assert start(body, len(body)).recv(12) == b"HTTP/1.1 200"
    assert max(samples) < 45_000_000
    with ExitStack() as connections:
        start("{", 8_000_000)
        assert not cold_worker.call("xml_check", xml="<a/>")["isError"]
    assert not cold_worker.call("xml_check", xml=f"<a>{' ' * 2_000_000}</a>")["isError"]
