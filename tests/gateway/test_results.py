import pytest

from oxml_mcp.errors import TransformError
from oxml_mcp.gateway.results import as_valid_result


def text(value):
    return [{"type": "text", "text": value}]


def resource(value):
    return [{"type": "resource", "resource": {"uri": "urn:a", "text": value}}]


@pytest.mark.parametrize(
    ("converted", "expected"),
    [
        ({"content": text({"a": "é"})}, {"content": text('{"a":"é"}')}),
        ({"content": resource({"a": ""})}, {"content": resource('{"a":""}')}),
        ({"content": ["<a/>"]}, {"content": text("<a/>")}),
        ({"content": "<a/>"}, {"content": text("<a/>")}),
        (
            {"content": [], "structuredContent": "<a/>"},
            {"content": [], "structuredContent": {"value": "<a/>"}},
        ),
        ("<a/>", {"content": text("<a/>"), "isError": False}),
    ],
)
def test_a_converted_result_is_valid_again(converted, expected):
    assert as_valid_result(converted) == expected


@pytest.mark.parametrize("member", ["isError", "_meta"])
def test_what_cannot_be_mended_is_refused(member):
    with pytest.raises(TransformError, match="valid MCP"):
        as_valid_result({"content": [], member: "<a/>"})
