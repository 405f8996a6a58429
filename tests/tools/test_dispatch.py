import logging

import pytest

from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import Limits
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool, list_tools
from oxml_mcp.tools.dispatch import INTERNAL_FAULT


def error_of(tool, arguments, host=None):
    result = call_tool(tool, arguments, host or Host())
    assert result["isError"]
    return result["content"][0]["text"]


def test_the_listing_is_small_and_complete():
    tools = list_tools()
    paid_for = [
        {key: tool[key] for key in ("name", "description", "inputSchema")}
        for tool in list_tools(saves=True)
    ]
    assert len(encode_json(paid_for).encode()) < 12_500
    for tool in tools:
        assert tool["title"] and tool["annotations"]["title"] == tool["title"]
        assert "hints" in tool["outputSchema"]["properties"]
        assert tool["annotations"]["readOnlyHint"] and not tool["annotations"]["openWorldHint"]


def untyped_properties(schema):
    for name, member in schema.get("properties", {}).items():
        yield from [] if {"type", "anyOf"} & member.keys() else [name]
        yield from untyped_properties(member)
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            yield from untyped_properties(schema[keyword])


@pytest.mark.parametrize("kind", ["inputSchema", "outputSchema"])
def test_schemas_are_plain_enough_for_every_client(kind):
    for tool in list_tools():
        assert not {"anyOf", "oneOf", "allOf", "not", "if"} & tool[kind].keys()
        assert list(untyped_properties(tool[kind])) == [], tool["name"]


def test_input_schemas_have_nothing_that_real_clients_fail_on():
    text = encode_json([tool["inputSchema"] for tool in list_tools()])
    assert '"additionalProperties":false' not in text
    assert '"type":[' not in text


@pytest.mark.parametrize("indent", [1, "1", 1.0])
def test_arguments_as_real_clients_send_them(indent):
    arguments = {"xml": "<a><b/></a>", "indent": indent, "empty_elements": None, "document": None}
    assert call_tool("xml_format", arguments)["content"][0]["text"] == "<a>\n <b/>\n</a>"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"xml": "<a/>", "indent": True},
            "`indent` must be an integer from 0 to 255, not a boolean",
        ),
        ({"xml": "<a/>", "indent": 256}, "from 0 to 255"),
        ({"xml": "<a/>", "indent": "two"}, "not a string"),
        ({"xml": "<a/>", "indnet": 2}, "Did you mean `indent`?"),
        ({"xml": "<a/>", "document": "a.xml"}, "not both"),
        ({"document": "a.xml"}, "keeps no documents"),
        (None, "`xml` is missing"),
        ([], "must be an object"),
        *(
            ({"xml": location}, "path or URL")
            for location in ("pom.xml", "/srv/feed", r"C:\data\a b.xml", "https://example.com/?a=1")
        ),
    ],
)
def test_argument_errors(arguments, message):
    assert message in error_of("xml_format", arguments)


def test_the_inline_limit_counts_bytes():
    host = Host(Limits(inline_bytes=9))
    assert not call_tool("xml_check", {"xml": "<a>é</a>"}, host)["isError"]
    assert "limit of 9 bytes" in error_of("xml_check", {"xml": "<a>雪</a>"}, host)


def test_a_fault_of_ours_leaks_nothing(caplog):
    class Broken(MemoryStore):
        def open_file(self, name):
            raise KeyError(name)

    with caplog.at_level(logging.ERROR):
        message = error_of("xml_check", {"document": "secret"}, Host(documents=Broken({})))
    assert message == INTERNAL_FAULT
    assert "KeyError" in caplog.text
    assert "secret" not in caplog.text
