from oxml_mcp.tools import call_tool
from tests.case_files import load_cases
from tests.servers import piped, tool_call

AWKWARD = [
    {"direction": "xml_to_json", "value": '\n<?xml version="1.0"?><a b="&#10;">é\n"\\\u2028</a>'},
    {"direction": "xml_to_json", "value": {"x": "<a/>", "y": [2.0, 1e300, None]}, "pointer": "/x"},
    {"direction": "xml_to_json", "value": ["<a/>"], "pointer": "/0"},
    {"direction": "json_to_xml", "value": {"x": {"a": "1\n2"}}, "pointer": "/x"},
]


def test_a_spliced_reply_equals_the_plain_result():
    calls = AWKWARD + [
        case["arguments"] for case in load_cases() if case["tool"] == "xml_transform"
    ]
    calls = [arguments for arguments in calls if "document" not in arguments]
    replies = piped([tool_call(n, "xml_transform", **each) for n, each in enumerate(calls)])
    assert "hints" in replies[0]["result"]["structuredContent"]
    for number, arguments in enumerate(calls):
        assert replies[number]["result"] == call_tool("xml_transform", arguments)
