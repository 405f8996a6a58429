"""A batch for revision 2025-03-26, and what every host must answer."""

from tests.servers import OPENING, request, tool_call

OLD_OPENING = [
    {**OPENING[0], "params": {**OPENING[0]["params"], "protocolVersion": "2025-03-26"}},
    OPENING[1],
]
NOTIFICATION = {"jsonrpc": "2.0", "method": "notifications/roots/list_changed"}
MIXED_BATCH = [
    request(1, "ping"),
    NOTIFICATION,
    tool_call("two", "xml_transform", direction="xml_to_json", xml='<a b="],[">"</a>'),
    tool_call(3, "xml_query", xml="<a>x</a>", xpath="/a"),
    request(4, "no/such"),
    OLD_OPENING[0],
    7,
]


def assert_mixed_replies(replies):
    by_id = {reply["id"]: reply.get("result", reply.get("error")) for reply in replies}
    assert len(replies) == 6
    assert by_id[1] == {}
    assert by_id["two"]["structuredContent"] == {"value": {"a": {"@b": "],[", "#text": '"'}}}
    assert by_id[3]["structuredContent"]["values"] == ["x"]
    assert [by_id[key]["code"] for key in (4, "opening", None)] == [-32601, -32600, -32600]
