import pytest

from oxml_mcp.errors import LimitError, TransformError
from tests.typed_json.mapping import document, read, schema_of

CONTENT = """<sequence>
  <element name="n" type="int" default="5" minOccurs="0"/>
  <element name="on" type="boolean" minOccurs="0"/>
  <element name="price" type="decimal" default="1.50" minOccurs="0"/>
  <element name="folder" type="string" default=".." minOccurs="0"/>
  <element name="data" type="base64Binary" minOccurs="0"/>
  <element name="any" minOccurs="0"/>
</sequence>"""


@pytest.mark.parametrize(
    ("xml", "value"),
    [
        ("<n> +0<!-- c -->7 </n><on>1</on>", {"n": 7, "on": True}),
        ("<n/>", {"n": 5}),
        (f"<n>-{'0' * 30}7</n>", {"n": -7}),
        ("<price/><folder/>", {"price": "1.50", "folder": ""}),
        ("<data>AAAA\r\n AAAA</data>", {"data": "AAAAAAAA"}),
        ("<any>\n <a/>\n</any>", {"any": {"a": ""}}),
        (
            "<any><a/> <b/></any>",
            {"any": {"a": "", "b": "", "#text": " ", "#order": ["a", {"#text": " "}, "b"]}},
        ),
    ],
)
def test_spelling_is_not_kept(xml, value):
    assert read(schema_of(CONTENT), document(xml)) == ({"r": value}, [])


@pytest.mark.parametrize(
    ("xml", "value"),
    [
        ("<n>1_0</n>", {"n": "1_0"}),
        ("<n>1</n><n>2</n>", {"n": [1, 2]}),
        ('<n k="v"><x/></n>', {"n": {"@k": "v", "x": ""}}),
        ('<n i:nil="true">1</n>', {"n": 1}),
        ("text<z>1</z>", {"z": "1", "#text": "text"}),
    ],
)
def test_an_invalid_document_loses_nothing_and_has_a_hint(xml, value):
    converted, (hint,) = read(schema_of(CONTENT), document(xml))
    assert converted == {"r": value}
    assert "does not fit its schema" in hint


def test_the_root_must_be_declared():
    with pytest.raises(TransformError, match=r"in no namespace\. It declares <{urn:t}r>"):
        read(schema_of(CONTENT), "<r/>")


def test_depth_is_limited():
    with pytest.raises(LimitError, match="150"):
        read(schema_of(CONTENT), document("<any>" * 200 + "</any>" * 200))
