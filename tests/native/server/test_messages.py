import json

from mcp_types import JSONRPCResponse

from oxml_mcp.native.server.exact_numbers import EXACT_ARGUMENTS
from oxml_mcp.native.server.messages import encode_message, read_message
from tests.servers import tool_call


def test_a_reply_that_cannot_be_written_becomes_an_error_for_its_request():
    reply = json.loads(encode_message(JSONRPCResponse(jsonrpc="2.0", id=7, result={"a": "\ud800"})))
    assert (reply["id"], reply["error"]["code"]) == (7, -32603)


def test_a_gateways_tool_gets_its_arguments_as_text_too():
    raw = json.dumps(tool_call(1, "pay", sum="N")).replace('"N"', "0.1234567890123456789")
    message, readable = read_message(raw.encode())
    assert message.params["_meta"] == {EXACT_ARGUMENTS: '{"sum":0.1234567890123456789}'}
    assert json.loads(readable)["params"] == message.params
