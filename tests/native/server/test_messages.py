import json

from mcp_types import JSONRPCResponse

from oxml_mcp.native.server.messages import encode_message


def test_a_reply_that_cannot_be_written_becomes_an_error_for_its_request():
    reply = json.loads(encode_message(JSONRPCResponse(jsonrpc="2.0", id=7, result={"a": "\ud800"})))
    assert (reply["id"], reply["error"]["code"]) == (7, -32603)
