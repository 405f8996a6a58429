import json
import subprocess

import pytest

from oxml_mcp.limits import JSON_DEPTH, MIB
from oxml_mcp.native.server.options import MESSAGE_BYTES
from tests.servers import (
    COMMAND,
    OPENING,
    PATIENCE,
    RUNAWAY,
    as_line,
    piped,
    request,
    stdio_server,
    tool_call,
)

SECRET = "text-of-a-document"


@pytest.fixture(scope="module")
def running():
    with stdio_server() as server:
        yield server


@pytest.fixture
def server(running):
    """After each test, the very next reply is the answer to a good call."""
    yield running
    assert running.call("xml_check", xml="<a/>")["structuredContent"]["well_formed"]
    assert SECRET not in running.log


def with_value(value):
    """A conversion whose `value` is these bytes."""
    call = tool_call(7, "xml_transform", direction="json_to_xml", root_name="r", value="VALUE")
    return json.dumps(call).encode().replace(b'"VALUE"', value)


def nested(depth):
    return b'{"a":' * depth + b"1" + b"}" * depth


def test_every_piped_request_is_answered_before_exit():
    numbers = range(500)  # more than the HTTP queue holds
    calls = [tool_call(n, "xml_query", xml=f"<a>{n}</a>", xpath="/a") for n in numbers]
    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "r"}}
    replies = piped([tool_call("r", "xml_query", **RUNAWAY), cancel, *calls])
    assert replies.keys() == {"opening", *numbers}
    for n in numbers:
        assert replies[n]["result"]["structuredContent"]["values"] == [str(n)]


def test_files_serve_as_input_and_output_whatever_the_locale(tmp_path):
    opening = request(0, "initialize", **{**OPENING[0]["params"], "protocolVersion": "2024-11-05"})
    call = json.dumps(
        tool_call(1, "xml_query", xml="<a>é\u2028</a>", xpath="/a"), ensure_ascii=False
    )
    # As Windows tools save it: a byte order mark, CR LF, and no end to the last line.
    (tmp_path / "in").write_bytes(f"\ufeff{json.dumps(opening)}\r\n\r\n{call}".encode())
    with open(tmp_path / "in") as stdin, open(tmp_path / "out", "w") as stdout:
        locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        subprocess.run(
            COMMAND, stdin=stdin, stdout=stdout, env=locale, timeout=PATIENCE, check=True
        )
    first, second = map(json.loads, (tmp_path / "out").read_bytes().splitlines())
    assert first["result"]["protocolVersion"] == "2024-11-05"
    assert second["result"]["structuredContent"]["values"] == ["é\u2028"]


def test_the_server_exits_when_its_output_is_closed():
    with stdio_server() as server:
        server.process.stdout.close()
        server.send(request(1, "ping"))
        assert server.process.wait(PATIENCE) == 0
        assert server.log == ""


@pytest.mark.parametrize(
    "line",
    [b"", SECRET.encode(), b'{"id": 1, "method": "ping"', b"\xff\xfe", b"[]", b"3", b"[" * 9999],
    ids=lambda line: ascii(line[:12]),
)
def test_a_malformed_line_is_skipped(server, line):
    server.send(line)
    server.send(request(1, "ping"))
    assert server.receive() == {"jsonrpc": "2.0", "id": 1, "result": {}}


@pytest.mark.parametrize(
    ("message", "reply_id", "code"),
    [
        (request(7, "no/such"), 7, -32601),
        (request(10**30, "no/such"), 10**30, -32601),
        ({"jsonrpc": "2.0", "id": 7, "params": SECRET}, 7, -32600),
        ({"id": "7", "method": "ping"}, "7", -32600),
        ({"jsonrpc": "2.0", "id": 7, "method": "ping", "params": [1]}, 7, -32600),
        (request(1.5, "ping"), None, -32600),
        ([request(7, "ping")], None, -32600),
        (request(7, "tools/call", name=3, arguments={"xml": SECRET}), 7, -32602),
        (request(7, "ping", note="\ud800"), 7, -32602),
    ],
)
def test_a_wrong_request_gets_an_error(server, message, reply_id, code):
    server.send(message)
    reply = server.receive()
    assert (reply["id"], reply["error"]["code"]) == (reply_id, code)


@pytest.mark.parametrize(
    ("value", "mention"),
    [
        (b'"\\ud800"', "`value` holds a lone surrogate"),
        (b'{"\\udc00": 1}', "`value` holds a lone surrogate"),
        (b'"caf\xe9"', "not UTF-8"),
        (nested(JSON_DEPTH + 1), "150 deep"),
        (nested(250), "150 deep"),
        (b"[" * 100_000 + b"]" * 100_000, "150 deep"),
        (b"9" * 4301, "4,300 digits"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_what_the_sdk_cannot_parse_gets_a_tool_error(server, value, mention):
    server.send(with_value(value))
    reply = server.receive()
    assert (reply["id"], reply["result"]["isError"]) == (7, True)
    assert mention in reply["result"]["content"][0]["text"]


@pytest.mark.parametrize(
    ("value", "xml"),
    [
        (nested(JSON_DEPTH), "<a>" * JSON_DEPTH + "1" + "</a>" * JSON_DEPTH),
        (b"9" * 4300, "9" * 4300),
    ],
    ids=["depth", "digits"],
)
def test_a_value_at_the_limit_is_carried(server, value, xml):
    server.send(with_value(value))
    assert server.receive()["result"]["structuredContent"]["value"] == f"<r>{xml}</r>"


@pytest.mark.parametrize(
    "neighbour", ['"\\ud800"', "9" * 5000], ids=["lone surrogate", "long integer"]
)
def test_what_json_in_a_string_decodes_to_never_breaks_the_wire(server, neighbour):
    value = f'{{"x": "<a/>", "y": {neighbour}}}'
    assert server.call("xml_transform", direction="xml_to_json", pointer="/x", value=value)[
        "isError"
    ]


def test_millions_of_values_are_refused_but_millions_of_commas_are_text(server):
    server.send(with_value(b"[" + b"[]," * 2_500_000 + b"0]"))
    reply = server.receive()
    assert (reply["id"], "5,000,000 JSON values" in reply["error"]["message"]) == (7, True)
    assert not server.call("xml_check", xml=f"<a>{',' * 6_000_000}</a>")["isError"]


def test_a_line_at_the_limit_is_read(server):
    server.send(as_line(request(7, "ping")).strip().ljust(MESSAGE_BYTES))
    assert server.receive() == {"jsonrpc": "2.0", "id": 7, "result": {}}


def test_an_endless_line_is_refused_before_it_ends_and_is_not_held(server):
    server.process.stdin.write(b'{"jsonrpc":"2.0","id":7,"method":"ping","params":{"a":"')
    for _ in range(400):
        server.process.stdin.write(b"x" * MIB)
    reply = server.receive()
    assert (reply["id"], "64 MiB" in reply["error"]["message"]) == (7, True)
    assert server.memory() < 350 * MIB
    server.send(b"")


def test_a_long_line_that_ends_with_its_id_gets_a_reply(server):
    server.send({"method": "ping", "params": {"a": "x" * MESSAGE_BYTES}, "jsonrpc": "2.0", "id": 7})
    reply = server.receive()
    assert (reply["id"], "64 MiB" in reply["error"]["message"]) == (7, True)


def test_numbers_keep_their_digits_on_the_wire(server):
    call = tool_call(1, "xml_transform", direction="xml_to_json", pointer="/1", value=["N", "<a/>"])
    server.send(json.dumps(call).replace('"N"', "1700000000.123456789").encode())
    assert b'{"value":[1700000000.123456789,{"a":""}]}' in server.process.stdout.readline()
