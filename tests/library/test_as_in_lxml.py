"""What someone who knows lxml writes without looking it up."""

from pathlib import Path

import pytest

import oxml_mcp

XSLT = """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:param name="p"/><xsl:template match="/"><n p="{$p}"><xsl:value-of select="count(//v)"/></n>
</xsl:template></xsl:stylesheet>"""
XS = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'


def test_a_lone_number_or_string_stands_for_the_result():
    document = oxml_mcp.parse("<r><v>1.5</v><v>2</v></r>")
    assert (float(document.query("sum(//v)")), int(document.query("count(//v)"))) == (3.5, 2)
    assert 1 < document.query("count(//v)") <= 2
    assert f"{document.query('string(//v[2])')}" == "2"
    with pytest.raises(oxml_mcp.ArgumentError):
        int(document.query("//v"))


def test_what_the_library_gives_it_takes_again():
    document = oxml_mcp.parse("<r><v>1</v></r>")
    edited = document.edit({"xpath": "//v", "action": "set", "value": "2"})
    assert len(document.diff(edited)) == 1
    output = oxml_mcp.Stylesheet(oxml_mcp.parse(XSLT))(edited, parameters={"p": "x"})
    assert oxml_mcp.parse(output).root.attributes == {"p": "x"}
    both = oxml_mcp.XmlCollection({"a.xml": document, "b.xml": edited})
    assert oxml_mcp.Query("sum(//v)")(both) == 3
    assert {name: str(out)[-5:] for name, out in both.transform(XSLT).items()} == {
        "a.xml": "1</n>",
        "b.xml": "1</n>",
    }
    assert "<v>1</v>" in str(oxml_mcp.parse("v,w\n1,2", format="csv"))


def test_a_parsed_schema_finds_its_imports_only_if_it_came_from_a_file(tmp_path: Path):
    main = tmp_path / "main.xsd"
    main.write_text(f'<xs:schema {XS}><xs:include schemaLocation="part.xsd"/></xs:schema>')
    (tmp_path / "part.xsd").write_text(f'<xs:schema {XS}><xs:element name="a"/></xs:schema>')
    assert oxml_mcp.Schema(oxml_mcp.parse(main)).validate("<a/>")
    with pytest.raises(oxml_mcp.SchemaError):
        oxml_mcp.Schema(oxml_mcp.parse(main.read_text(), name=str(main))).validate("<a/>")
