"""The official client, on every transport and both current revisions."""

import jsonschema
import pytest
from mcp import Client, MCPError
from mcp.client.sse import sse_client

from tests.case_files import assert_case, load_cases
from tests.servers import blocking, http_server, stdio_client

CASES = load_cases()
REVISIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


@pytest.fixture(scope="module")
def ask():
    with blocking(stdio_client()) as ask:
        yield ask


@pytest.fixture(scope="module")
def output_validators(ask):
    return {
        tool["name"]: jsonschema.Draft202012Validator(tool["outputSchema"])
        for tool in ask("list_tools")["tools"]
    }


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_case_over_stdio(ask, output_validators, case):
    result = ask("call_tool", case["tool"], case["arguments"])
    assert_case(case, result)
    if "structuredContent" in result or not result["isError"]:
        output_validators[case["tool"]].validate(result["structuredContent"])


def test_json_values_cross_the_wire_unchanged(ask):
    others = {"long": 10**400 + 1, "none": None, "half": 0.5, "text": "\0\u2028😀"}
    arguments = {"direction": "xml_to_json", "pointer": "/x", "value": {**others, "x": "<a/>"}}
    result = ask("call_tool", "xml_transform", arguments)
    assert result["structuredContent"]["value"] == {**others, "x": {"a": ""}}


def test_without_listed_files_there_are_no_resources(ask):
    with pytest.raises(MCPError, match="Method not found"):
        ask("list_resources")


def assert_inspects_then_queries(client, revision):
    with blocking(client) as ask:
        assert client.protocol_version == revision
        assert "xml_inspect" in client.instructions
        assert len(ask("list_tools")["tools"]) == 9
        summary = ask("call_tool", "xml_inspect", {"xml": "<r><t>é</t><t>😀</t></r>"})
        question = {"document": summary["structuredContent"]["document"], "xpath": "//t"}
        assert ask("call_tool", "xml_query", {**question, "xpath": "//t["})["isError"]
        assert ask("call_tool", "xml_query", question)["structuredContent"]["values"] == ["é", "😀"]
        # Over the SDK's own default for an HTTP body.
        large = ask("call_tool", "xml_check", {"xml": f"<a>{'x' * 5_000_000}</a>"})
        assert large["structuredContent"] == {"well_formed": True, "nodes": 3}


@pytest.mark.parametrize("mode", REVISIONS)
def test_stdio(mode):
    assert_inspects_then_queries(stdio_client(mode=mode), REVISIONS[mode])


@pytest.mark.parametrize(("transport", "connect"), [("streamable-http", str), ("sse", sse_client)])
def test_http(transport, connect):
    with http_server(transport=transport) as server:
        for mode, revision in REVISIONS.items():
            assert_inspects_then_queries(Client(connect(server.url), mode=mode), revision)
        assert server.log == f"listening on {server.url}\n"
