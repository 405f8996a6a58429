import json

import pytest
from jsonschema import Draft202012Validator

from oxml_mcp.gateway.portable_schemas import portable_schema

TEXT = {"type": "string"}
VALUES = [None, 1, 2, True, "a", "b", [], ["a"], [1], {}, {"k": "a"}, {"k": 1}]


@pytest.mark.parametrize(
    "member",
    [
        {"type": ["string"]},
        {"type": ["string", "null"], "enum": ["a", None], "description": "d"},
        {"type": ["integer", "null"], "enum": [1, None], "if": {}, "then": {"minimum": 0}},
        {"type": ["object", "null"], "properties": {"k": TEXT}, "required": ["k"]},
        {"type": ["array", "string"], "items": TEXT, "anyOf": [{"minItems": 1}]},
        {"type": ["object", "null"], "anyOf": [{"$ref": "#/$defs/closed"}, {"type": "null"}]},
        {"$ref": "#/properties/type/properties/k"},
    ],
)
def test_the_same_values_fit(member):
    schema = {
        "type": "object",
        "properties": {
            "a": member,
            "type": {"type": ["object", "null"], "properties": {"k": TEXT}},
        },
        "anyOf": [{"required": ["a"]}],
        "$defs": {"closed": {"properties": {"k": TEXT}, "additionalProperties": False}},
    }
    portable = portable_schema(schema)
    assert not {"anyOf"} & portable.keys()
    assert '"type": [' not in json.dumps(portable)
    assert "additionalProperties" not in json.dumps(portable)
    before, after = (Draft202012Validator(each).is_valid for each in (schema, portable))
    arguments = [{}, *({"a": value} for value in VALUES)]
    assert list(map(after, arguments)) == list(map(before, arguments))


def test_closed_branches_still_take_their_values():
    branches = [{"properties": {key: TEXT}, "additionalProperties": False} for key in "ab"]
    assert Draft202012Validator(portable_schema({"oneOf": branches})).is_valid({"a": "x"})


def test_data_that_looks_like_a_keyword_is_kept():
    data = {"type": ["a"], "additionalProperties": False}
    schema = {"properties": {"additionalProperties": False, "a": {"default": data}}}
    assert portable_schema(schema) == schema
