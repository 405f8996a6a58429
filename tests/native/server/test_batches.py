import json

import pytest

from oxml_mcp.native.server import batches
from oxml_mcp.native.server.messages import MalformedMessage
from tests.protocol.batch import MIXED_BATCH, NOTIFICATION, OLD_OPENING, assert_mixed_replies
from tests.servers import http_server, request, stdio_server


def test_stdio():
    with stdio_server(opening=OLD_OPENING) as server:
        server.send(MIXED_BATCH)
        assert_mixed_replies(server.receive())
        server.send([NOTIFICATION], [])
        assert server.receive()["error"]["code"] == -32600
        server.send([request(1, "ping")])
        server.process.stdin.close()
        assert server.receive() == [{"jsonrpc": "2.0", "id": 1, "result": {}}]


def test_http():
    with http_server() as server, server.client() as http:
        assert http.post("/mcp", json=[request(1, "ping")]).status_code == 400  # no session
        opened = http.post("/mcp", json=OLD_OPENING[0])
        http.headers["Mcp-Session-Id"] = opened.headers["Mcp-Session-Id"]
        assert http.post("/mcp", json=[OLD_OPENING[1]]).status_code == 202
        assert_mixed_replies(http.post("/mcp", json=MIXED_BATCH).json())
        later = {"MCP-Protocol-Version": "2025-06-18"}
        assert http.post("/mcp", json=MIXED_BATCH, headers=later).status_code == 400


def test_sse_answers_on_its_stream():
    with (
        http_server(transport="sse") as server,
        server.client() as http,
        http.stream("GET", "/sse") as stream,
    ):
        events = (line[6:] for line in stream.iter_lines() if line.startswith("data: "))
        endpoint = next(events)
        http.post(endpoint, json=OLD_OPENING[0])
        next(events)
        batch = [OLD_OPENING[1], request(1, "ping"), request(2, "ping")]
        assert http.post(endpoint, json=batch).status_code == 202
        assert {json.loads(next(events))["id"] for _ in range(2)} == {1, 2}


@pytest.mark.parametrize(
    "raw",
    [b"[", b"[1}", b"[1,]", b"[1] 2", b"[1 2]", b"[ ]", b"[" + b"1," * 1000 + b"1]"],
    ids=lambda raw: raw[:8].decode(),
)
def test_a_wrong_array_is_refused_whole(raw):
    with pytest.raises(MalformedMessage):
        batches.Batch(raw)


def test_the_replies_of_a_batch_are_bounded(monkeypatch):
    monkeypatch.setattr(batches, "MESSAGE_BYTES", 10)
    batch = batches.Batch(json.dumps([request(1, "ping"), request(2, "ping")]).encode())
    batch.add_reply(1, b'{"id":1}')
    batch.add_reply(2, b'{"id":2}')
    first, second = json.loads(batch.reply())
    assert (first, second["id"], second["error"]["code"]) == ({"id": 1}, 2, -32603)
