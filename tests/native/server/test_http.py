import json
import socket
from contextlib import ExitStack

import pytest

from oxml_mcp.limits import MIB
from tests.servers import OPENING, PATIENCE, http_server, post_stateless, request, tool_call

TOKEN = "open-sesame"
SECRET = "text-of-a-document"
HEADERS = {"Authorization": f"Bearer {TOKEN}", "Accept": "application/json, text/event-stream"}
JSON = {"Content-Type": "application/json"}
POSTS = [("streamable-http", "/mcp"), ("sse", "/messages/")]
UPLOADS = [("streamable-http", "/documents"), ("sse", "/documents")]


@pytest.fixture(scope="module")
def clients():
    """By transport, an HTTP client with the token for a server that wants it."""
    flags = ("--max-sessions", 2, "--keep-mib", 1, "--max-document-mib", 2)
    with ExitStack() as stack:
        servers = {
            transport: stack.enter_context(http_server(*flags, transport=transport, token=TOKEN))
            for transport, _ in POSTS
        }
        yield {
            transport: stack.enter_context(server.client(headers=HEADERS))
            for transport, server in servers.items()
        }
        for server in servers.values():
            assert SECRET not in server.log
            assert TOKEN not in server.log


@pytest.fixture
def http(clients):
    return clients["streamable-http"]


@pytest.fixture
def session(http):
    headers = {"Mcp-Session-Id": http.post("/mcp", json=OPENING[0]).headers["Mcp-Session-Id"]}
    assert http.post("/mcp", json=OPENING[1], headers=headers).status_code == 202
    yield headers
    http.delete("/mcp", headers=headers)


@pytest.mark.parametrize(("transport", "path"), [*POSTS, *UPLOADS, ("sse", "/sse")])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "foreign.example"}, 421),
        ({"Origin": "http://foreign.example"}, 403),
        ({"Authorization": ""}, 401),
        ({"Authorization": f"Bearer {TOKEN}x"}, 401),
    ],
)
def test_every_endpoint_is_guarded(clients, transport, path, headers, status):
    method = "GET" if path == "/sse" else "POST"
    response = clients[transport].request(method, path, json=OPENING[0], headers=headers)
    assert response.status_code == status


@pytest.mark.parametrize(("transport", "path"), POSTS)
@pytest.mark.parametrize(
    ("content_type", "body", "status", "reply_id"),
    [
        ("text/plain", json.dumps(OPENING[0]), 415, None),
        ("application/jsonp", json.dumps(OPENING[0]), 415, None),
        ("application/json", "{" + SECRET, 400, None),
        ("application/json", "", 400, None),
        ("application/json", json.dumps({"jsonrpc": "2.0", "id": 7, "x": SECRET}), 400, 7),
    ],
)
def test_a_wrong_body_is_refused(clients, transport, path, content_type, body, status, reply_id):
    response = clients[transport].post(path, content=body, headers={"Content-Type": content_type})
    assert (response.status_code, response.json()["id"]) == (status, reply_id)


@pytest.mark.parametrize(("transport", "path"), [*POSTS, UPLOADS[0]])
def test_an_oversized_body_is_refused_by_its_header_alone(clients, transport, path):
    url = clients[transport].base_url
    headers = {**HEADERS, **JSON, "Host": "localhost", "Content-Length": 64 * MIB + 1}
    lines = [f"POST {path} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
    with socket.create_connection((url.host, url.port), PATIENCE) as connection:
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_chunked_body_is_read_up_to_the_limit(http, session):
    def padded_ping(extra):
        yield json.dumps(request(7, "ping")).encode().ljust(MIB + extra)
        yield from (b" " * MIB for _ in range(63))

    at, over = (http.post("/mcp", content=padded_ping(n), headers=JSON | session) for n in (0, 1))
    assert at.json() == {"jsonrpc": "2.0", "id": 7, "result": {}}
    assert (over.status_code, "64 MiB" in over.text) == (413, True)


def test_a_session_has_a_stream_and_can_be_ended(http, session):
    with http.stream("GET", "/mcp", headers=session) as stream:
        assert stream.headers["Content-Type"].startswith("text/event-stream")
    unknown = http.post("/mcp", json=request(7, "no/such"), headers=session)
    assert unknown.json()["error"]["code"] == -32601
    assert http.delete("/mcp", headers=session).status_code == 200
    assert http.post("/mcp", json=request(7, "ping"), headers=session).status_code == 404


def test_sessions_are_capped_but_stateless_calls_are_not(http, session):
    second = http.post("/mcp", json=OPENING[0]).headers["Mcp-Session-Id"]
    assert http.post("/mcp", json=OPENING[0]).status_code == 503
    discovery = post_stateless(http, request(7, "server/discover"))
    assert discovery.json()["result"]["supportedVersions"] == ["2026-07-28"]
    assert "Mcp-Session-Id" not in discovery.headers
    http.delete("/mcp", headers={"Mcp-Session-Id": second})


def test_sse_streams_are_capped(clients):
    http = clients["sse"]
    with http.stream("GET", "/sse") as first, http.stream("GET", "/sse") as second:
        statuses = [response.status_code for response in (first, second, http.get("/sse"))]
    assert statuses == [200, 200, 503]


@pytest.mark.parametrize(
    ("value", "mention"),
    [("\ud800", "lone surrogate"), (json.loads("[" * 300 + "]" * 300), "150 deep")],
    ids=["surrogate", "depth"],
)
def test_what_the_sdk_cannot_parse_gets_a_tool_error(http, session, value, mention):
    call = tool_call(7, "xml_transform", direction="json_to_xml", value=value)
    in_session = http.post("/mcp", content=json.dumps(call), headers=JSON | session)
    for response in (in_session, post_stateless(http, call)):
        reply = response.json()
        assert (reply["id"], reply["result"]["isError"]) == (7, True)
        assert mention in reply["result"]["content"][0]["text"]


def test_an_upload_gets_the_handle_that_its_text_gets(http):
    text = '<?xml version="1.0" encoding="Shift_JIS"?><a>日本語</a>'
    handle = http.post("/documents", content=text.encode("shift_jis")).json()["document"]
    query = post_stateless(http, tool_call(1, "xml_query", document=handle, xpath="/a"))
    assert query.json()["result"]["structuredContent"]["values"] == ["日本語"]
    summary = post_stateless(http, tool_call(2, "xml_inspect", xml=text))
    assert summary.json()["result"]["structuredContent"]["document"] == handle


@pytest.mark.parametrize(
    ("body", "status", "mention"),
    [
        (b"", 400, "bytes"),
        (b"<a>\ncaf\xe9</a>", 400, "line 2, column 4"),
        (b"<a/>".ljust(MIB + 1), 413, "--keep-mib"),
        (b"<a/>".ljust(2 * MIB + 1), 413, "--max-document-mib"),
    ],
    ids=["empty", "encoding", "kept", "file"],
)
def test_a_wrong_upload_is_refused(http, body, status, mention):
    response = http.post("/documents", content=body)
    assert (response.status_code, mention in response.text) == (status, True)


def test_a_server_that_keeps_nothing_says_so():
    with http_server("--keep-mib", 0) as server, server.client() as http:
        assert "--keep-mib" in http.post("/documents", content="<a/>").text
        summary = post_stateless(http, tool_call(1, "xml_inspect", xml="<a/>")).json()["result"]
        assert "document" not in summary["structuredContent"]
        assert (
            "keeps no documents"
            in post_stateless(http, tool_call(2, "xml_check", document="x")).text
        )


def test_numbers_keep_their_digits_on_the_wire(http, session):
    call = tool_call(1, "xml_transform", direction="xml_to_json", pointer="/1", value=["N", "<a/>"])
    body = json.dumps(call).replace('"N"', "1700000000.123456789")
    response = http.post("/mcp", content=body, headers={**session, **JSON})
    assert '{"value":[1700000000.123456789,{"a":""}]}' in response.text
