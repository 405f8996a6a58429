import jsonschema
import pytest

from oxml_mcp.typed_json.json_schema import json_schema
from oxml_mcp.typed_json.shapes import Shapes
from tests.typed_json.mapping import schema_of

A, B, C = (f'<element name="{name}" type="int"/>' for name in "abc")
OPTIONAL_B = '<element name="b" type="int" minOccurs="0"/>'


def input_schema(content, definitions=""):
    grammar = schema_of(content, definitions).grammar
    shapes, root = Shapes(grammar), grammar.elements["{urn:t}r"]
    return json_schema(shapes, shapes.of_type(root.type), root, is_input=True)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (f'<sequence minOccurs="0">{A}{OPTIONAL_B}</sequence>', "Unless it is empty, it needs: a."),
        (
            f'<sequence><sequence minOccurs="0">{A}{B}</sequence>{C}</sequence>',
            "Give all or none of: a, b.",
        ),
        (f"<choice><sequence>{A}{B}</sequence>{C}</choice>", "Give exactly one of: a + b, c."),
        (
            f'<sequence maxOccurs="2">{A}{B}</sequence>',
            "Give equally many of: a, b. "
            '"#order", a key for each child, sets the order of the children.',
        ),
        (
            f"<choice><sequence>{A}{OPTIONAL_B}</sequence>{C}</choice>",
            "Give exactly one of: a + b, c. Any of a, b needs: a.",
        ),
    ],
)
def test_the_description_says_what_required_cannot(content, note):
    assert input_schema(content)["description"] == note


def test_the_order_that_a_description_offers_is_accepted():
    schema = input_schema(f'<choice maxOccurs="2">{A}{B}</choice>')
    assert "#order" in schema["description"]
    jsonschema.validate({"a": [1], "b": [2], "#order": ["b", "a"]}, schema)


def test_a_list_of_flags_is_held_to_its_enumeration():
    flags = '<restriction base="string"><enumeration value="x"/><enumeration value="y"/>'
    item = f"<simpleType>{flags}</restriction></simpleType>"
    content = f'<attribute name="k"><simpleType><list>{item}</list></simpleType></attribute>'
    accepts = jsonschema.Draft202012Validator(input_schema(content)).is_valid
    assert [accepts({"@k": it}) for it in ("y x", "", "xy", "z")] == [True, True, False, False]
