import re

import jsonschema
import pytest

from oxml_mcp.gateway.soap.listings import portable_name
from tests.gateway.soap.zoo import BIRD


def test_a_listing_has_documentation_types_enumerations_and_required_fields(tools):
    listing = tools.by_name["find"].listing
    assert listing["description"] == (
        "Finds animals by id or by name. Give exactly one of: id, name."
    )
    schema = {**listing["inputSchema"], "properties": dict(listing["inputSchema"]["properties"])}
    assert list(schema["properties"].pop("soap_headers")["properties"]) == ["Session"]
    assert schema == {
        "type": "object",
        "properties": {
            "limit": {"type": "integer", "default": 10},
            "id": {"type": "string", "pattern": "^-?[0-9]+$"},
            "name": {"type": "string"},
            "diet": {"type": "string", "enum": ["plants", "meat"]},
        },
        "additionalProperties": False,
        "if": {"type": "object"},
        "then": {"oneOf": [{"required": ["id"]}, {"required": ["name"]}]},
    }
    accepts = jsonschema.Draft202012Validator(listing["outputSchema"]).is_valid
    assert accepts({"count": 1})
    assert not accepts({})
    assert not accepts({"count": "1"})
    assert not accepts({"count": 1, "animal": [{**BIRD, "diet": "cake"}]})
    assert not accepts({"count": 1, "animal": [{"@type": "Bird", "wingspan": 1}]})
    assert "What the keepers call it." in str(listing["outputSchema"])


def test_derived_and_recursive_types_are_described_exactly(tools):
    accepts = jsonschema.Draft202012Validator(
        tools.by_name["admit"].listing["inputSchema"]
    ).is_valid
    deep = {"label": "a", "area": [{"label": "b", "area": [{"label": "c"}]}]}
    assert accepts({"animal": BIRD, "area": deep})
    assert not accepts({"animal": {**BIRD, "@type": "Snake"}})
    assert not accepts({"animal": BIRD, "area": {"label": "a", "area": [{"area": []}]}})


def test_a_part_is_not_offered_as_null(tools):
    assert tools.by_name["feed"].listing["inputSchema"]["properties"]["grams"]["type"] == "integer"


def test_every_property_has_a_type_and_no_top_has_a_combinator(tools):
    def properties(schema):
        members = schema.values() if isinstance(schema, dict) else schema
        yield from schema.get("properties", {}).values() if isinstance(schema, dict) else ()
        for member in members:
            yield from properties(member) if isinstance(member, dict | list) else ()

    for tool in tools.by_name.values():
        for schema in (tool.listing["inputSchema"], tool.listing["outputSchema"]):
            jsonschema.Draft202012Validator.check_schema(schema)
            assert not schema.keys() & {"anyOf", "oneOf", "allOf", "$ref"}
            assert all("type" in each for each in properties(schema))


@pytest.mark.parametrize(
    "names", [["a.b", "a_b", "a b"], ["Получить", "Записать"], ["x" * 70 + "a", "x" * 70 + "b"]]
)
def test_names_are_portable_and_distinct(names):
    taken = set()
    for name in names:
        taken.add(portable_name(name, taken))
    assert len(taken) == len(names)
    assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in taken)
