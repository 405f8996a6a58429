"""The HTTP endpoint, and JSON's way through JavaScript."""

import json

import pytest

from oxml_mcp.limits import MIB
from oxml_mcp.tools import list_tools
from oxml_mcp.version import __version__
from tests.edge.workerd import JSON_HEADERS
from tests.protocol.batch import MIXED_BATCH, NOTIFICATION, assert_mixed_replies
from tests.servers import OPENING, request, tool_call

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND = -32700, -32600, -32601


def raw_call(tool, arguments):
    """A request whose arguments are the JSON text given."""
    return json.dumps(tool_call(1, tool)).replace("{}", arguments).encode()


def text_of(result):
    return result["content"][0]["text"]


def test_discovery_never_boots_python(cold_worker):
    opening = cold_worker.post(OPENING[0])
    assert opening.message["result"]["serverInfo"] == {"name": "oxml-mcp", "version": __version__}
    assert "Mcp-Session-Id" not in opening.headers
    assert cold_worker.post(OPENING[1]).status == 202
    assert len(cold_worker.post(request(2, "tools/list")).message["result"]["tools"]) == len(
        list_tools()
    )
    assert cold_worker.wasm_heap() == 0
    cold_worker.call("xml_check", xml="<a/>")
    assert cold_worker.wasm_heap() > 0


def test_health(worker):
    reply = worker.send("GET", "/healthz")
    assert (reply.status, reply.message["status"]) == (200, "ok")


def test_another_path_is_pointed_to_the_endpoint(worker):
    reply = worker.send("GET", "/")
    assert reply.status == 404
    assert "/mcp" in reply.message["error"]["message"]


@pytest.mark.parametrize("method", ["GET", "DELETE", "PUT"])
def test_there_are_no_sessions_to_stream_or_end(worker, method):
    assert worker.send(method, headers=JSON_HEADERS).status == 405


def test_another_content_type_is_refused(worker):
    assert worker.post(request(1, "tools/list"), {"Content-Type": "text/plain"}).status == 415


def test_an_unknown_method(worker):
    assert worker.post(request(1, "tools/eat")).message["error"]["code"] == METHOD_NOT_FOUND


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[1,]",
        b"[1}",
        b"[1] 2",
        b'{"params": {"arguments": {"xml": "',
        b'{"params\\": 1}',
        raw_call("xml_check", '{"xml": <a/>}'),
        raw_call("xml_check", '{"xml": NaN}'),
        raw_call("xml_check", '{"xml": [}}'),
        raw_call("xml_check", '{"xml": "<a>?</a>"}').replace(b"?", b"\xe9"),
    ],
)
def test_malformed_json(worker, body):
    reply = worker.post(body)
    assert (reply.status, reply.message["error"]["code"]) == (400, PARSE_ERROR)


@pytest.mark.parametrize(
    "body", [b"null", b"7", b'{"jsonrpc": "2.0", "id": 1}', [], [request(1, "ping")] * 101]
)
def test_json_that_is_not_one_message(worker, body):
    reply = worker.post(body)
    assert (reply.status, reply.message["error"]["code"]) == (400, INVALID_REQUEST)


def test_a_batch_is_served_in_its_revision_only(worker):
    assert_mixed_replies(worker.post(MIXED_BATCH).message)
    assert_mixed_replies(worker.post(MIXED_BATCH, {"MCP-Protocol-Version": "2025-03-26"}).message)
    assert worker.post([NOTIFICATION]).status == 202
    assert worker.post(MIXED_BATCH, {"MCP-Protocol-Version": "2025-06-18"}).status == 400


def test_an_invalid_cursor(worker):
    assert worker.post(request(1, "tools/list", cursor="x")).message["error"]["code"] == -32602


def test_a_fraction_keeps_its_digits(worker):
    arguments = '{"direction":"xml_to_json","pointer":"/1","value":[1700000000.123456789,"<a/>"]}'
    reply = worker.post(raw_call("xml_transform", arguments))
    assert b'{"value":[1700000000.123456789,{"a":""}]}' in reply.body


@pytest.mark.parametrize("size", [10, 100_000])
def test_a_body_of_no_declared_length(worker, size):
    message = raw_call(
        "xml_query", f'{{"xml": "<a>{"x" * size}</a>", "xpath": "string-length(/)"}}'
    )
    reply = worker.post(iter([message[:50], message[50:]]))
    assert text_of(reply.message["result"]) == str(size)


def test_a_call_without_arguments_is_told_what_to_send(worker):
    result = worker.post(request(1, "tools/call", name="xml_check")).message["result"]
    assert "`xml` is missing" in text_of(result)


def test_a_call_without_a_name_is_a_protocol_error(worker):
    assert "error" in worker.post(request(1, "tools/call", arguments={})).message


@pytest.mark.parametrize(
    "params",
    [
        r'"params": {"\u0061rguments": RIGHT, "name": "xml_check"}',
        r'"params": {"arguments": WRONG, "name": "xml_check", "arguments": RIGHT}',
        r'"params": {"arguments": WRONG}, "params": {"name": "xml_check", "arguments": RIGHT}',
        r'"params": {"name": "xml_check", "arguments": RIGHT, "_meta": {"arguments": WRONG}}',
        r'"params": {"_meta": {"a": "\\", "b": "\"}]"}, "name": "xml_check", "arguments": RIGHT}',
        '"params"\n:\n{ "name" : "xml_check" , "arguments"\t:\r\nRIGHT }',
    ],
)
def test_the_arguments_are_those_that_a_json_parser_finds(worker, params):
    params = params.replace("RIGHT", r'{"xml": "<a b=\"}\\\"/>"}').replace("WRONG", '{"xml": "<"}')
    reply = worker.post(f'{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", {params}}}'.encode())
    assert reply.message["result"]["structuredContent"] == {"well_formed": True, "nodes": 3}


@pytest.mark.parametrize("number", [2**53 + 1, -(2**63) - 1, 10**400 + 1])
def test_a_large_integer_keeps_its_digits_both_ways(worker, number):
    value = {"kept": number, "body": {"n": number}}
    result = worker.call("xml_transform", direction="json_to_xml", value=value, pointer="/body")
    assert result["structuredContent"] == {"value": {"kept": number, "body": f"<n>{number}</n>"}}


def test_a_large_request_id_is_never_answered_as_another(worker):
    reply = worker.post(request(2**53 + 1, "tools/list")).message
    assert (reply["id"], reply["error"]["code"]) == (None, INVALID_REQUEST)


def test_keys_keep_their_order_both_ways(worker):
    keys = ["b", "10", "__proto__", "2", "constructor"]
    value = dict.fromkeys(keys, "<a/>")
    result = worker.call("xml_transform", direction="xml_to_json", value=value, pointer="/2")
    assert list(result["structuredContent"]["value"]) == keys


def test_proto_is_a_name_like_any_other(worker):
    xml = "<__proto__><__proto__>1</__proto__></__proto__>"
    value = {"__proto__": {"__proto__": "1"}}
    there = worker.call("xml_transform", direction="xml_to_json", value=xml)
    back = worker.call("xml_transform", direction="json_to_xml", value=value)
    assert (there["structuredContent"]["value"], back["structuredContent"]["value"]) == (value, xml)
    assert "no argument `__proto__`" in text_of(worker.call("xml_check", xml=xml, __proto__={}))


def test_text_that_looks_like_framing_stays_text(worker):
    text = "$& $' \n\ndata: {} \u2028 \U0001f600 \\u0041"
    message = tool_call(1, "xml_query", xml=f"<a>{text.replace('&', '&amp;')}</a>", xpath="/a")
    assert worker.post(message).message["result"]["structuredContent"]["values"] == [text]


@pytest.mark.parametrize("character", ["\ud800", "\x00", "\x1b"])
def test_a_forbidden_character_gets_a_clean_error(worker, character):
    for message in (
        tool_call(1, "xml_check", xml=f"<a>{character}</a>"),
        tool_call(1, "xml_check", **{character: 1}),
        tool_call(1, character),
    ):
        result = worker.post(message).message["result"]
        assert result["isError"]
        assert "fault of its own" not in text_of(result)


@pytest.mark.parametrize("depth", [151, 5_000, MIB])
def test_deep_json(worker, depth):
    arguments = f'{{"direction": "json_to_xml", "value": {"[" * depth}{"]" * depth}}}'
    result = worker.post(raw_call("xml_transform", arguments)).message["result"]
    assert "more than 150 deep" in text_of(result)


def test_deep_json_outside_the_arguments_is_answered(worker):
    message = json.dumps(request(1, "tools/list", _meta={"deep": None}))
    reply = worker.post(message.replace("null", "[" * 100_000 + "]" * 100_000).encode())
    assert reply.message["id"] == 1


def test_the_body_limit(worker):
    message = raw_call("xml_check", '{"xml": "<a/>"_}')
    fitting = message.replace(b'"_}', b'"' + b" " * (8 * MIB - len(message) + 1) + b"}")
    assert len(fitting) == 8 * MIB
    assert not worker.post(fitting).message["result"]["isError"]
    for reply in (
        worker.post(fitting + b" "),
        worker.post(iter([fitting, fitting, fitting])),  # in chunks, of no declared length
        worker.post(b"", {"Content-Length": str(9 * MIB)}),  # declared, and never sent
    ):
        assert reply.status == 413
        assert "8 MiB" in reply.message["error"]["message"]


def test_the_limit_on_what_javascript_parses(worker):
    reply = worker.post(request(1, "tools/list", _meta={"many": [{}] * 100_000}))
    assert reply.status == 413
    assert "256 KiB" in reply.message["error"]["message"]
