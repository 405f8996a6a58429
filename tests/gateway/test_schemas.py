import copy

import pytest
from jsonschema import Draft202012Validator

from oxml_mcp.gateway.schemas import relax_listing
from oxml_mcp.transform import ChainEntry

STRING = {"type": "string", "pattern": "^<"}
HOLDER = {"type": "object", "properties": {"0": STRING}, "required": ["0"]}
XML, JSON = "<a/>", {"a": ""}


def relaxed(schema, pointer, phase, tools=None):
    listing = {"name": "t", "inputSchema": schema, "outputSchema": schema}
    config = {"direction": "xml_to_json", "pointer": pointer, "phase": phase}
    return relax_listing(listing, [ChainEntry("p", config, tools)])


@pytest.mark.parametrize(
    ("holder", "holding"),
    [
        (HOLDER, lambda slot: {"0": slot}),
        ({"$ref": "#/$defs/holder"}, lambda slot: {"0": slot}),
        ({"anyOf": [{"$ref": "#/$defs/holder"}, {"type": "null"}]}, lambda slot: {"0": slot}),
        ({"oneOf": [HOLDER, {"properties": {"0": {"type": "null"}}}]}, lambda slot: {"0": slot}),
        ({"allOf": [HOLDER], "unevaluatedProperties": False}, lambda slot: {"0": slot}),
        ({"additionalProperties": STRING}, lambda slot: {"0": slot}),
        ({"patternProperties": {"0": STRING}, "additionalProperties": False}, lambda it: {"0": it}),
        ({"items": STRING}, lambda slot: [slot, XML]),
        ({"prefixItems": [STRING], "items": False}, lambda slot: [slot]),
    ],
)
def test_only_the_slot_is_relaxed(holder, holding):
    properties = {"x": holder, "other": {"$ref": "#/$defs/holder"}}
    schema = {"type": "object", "properties": properties, "$defs": {"holder": HOLDER}}
    before = copy.deepcopy(schema)
    assert not Draft202012Validator(schema).is_valid({"x": holding(JSON)})
    for published in (
        relaxed(schema, "/x/0", "arguments")["inputSchema"],
        relaxed(schema, "/structuredContent/x/0", "result")["outputSchema"],
    ):
        accepts = Draft202012Validator(published).is_valid
        assert accepts({"x": holding(JSON)})
        assert accepts({"x": holding(XML)})
        assert not accepts({"other": {"0": JSON}})
    assert schema == before


@pytest.mark.parametrize("pointer", ["", "/structuredContent"])
def test_a_replaced_structured_content_has_no_schema(pointer):
    assert "outputSchema" not in relaxed(HOLDER, pointer, "result")


@pytest.mark.parametrize(
    "entry", [("/0", "result"), ("/_meta/xml", "both"), ("/0", "arguments", ["other"])]
)
def test_an_entry_that_does_not_reach_a_schema_leaves_it(entry):
    assert relaxed(HOLDER, *entry) == {"name": "t", "inputSchema": HOLDER, "outputSchema": HOLDER}


def test_a_loop_of_references_ends():
    assert "$ref" not in str(relaxed({"$ref": "#"}, "/0", "arguments")["inputSchema"])
