import pytest

from oxml_mcp.gateway.soap.files import WsdlFiles

XS = 'xmlns:xs="http://www.w3.org/2001/XMLSchema"'


@pytest.mark.parametrize(
    ("start", "copies"),
    [
        ("", ["a/types.xsd", "b/types.xsd"]),
        ("http://example.org/", ["a/types.xsd", "b/types.xsd"]),
        ("http://example.org/", ["types.xsd", "types (1).xsd"]),
        ("http://example.org/", ["types_1.xsd", "types.xsd"]),
    ],
)
def test_two_imports_may_have_one_file_name(save, start, copies):
    imports = ""
    for name, copy in zip("ab", copies, strict=True):
        element = f'<xs:element name="{name}"/>'
        save(copy, f'<xs:schema {XS} targetNamespace="urn:{name}">{element}</xs:schema>')
        imports += f'<xs:import namespace="urn:{name}" schemaLocation="{start}{name}/types.xsd"/>'
    types = f"<types><xs:schema {XS}>{imports}</xs:schema></types>"
    wsdl = f'<definitions xmlns="http://schemas.xmlsoap.org/wsdl/">{types}</definitions>'
    files = WsdlFiles(save("service.wsdl", wsdl))
    assert files.missing == []
    assert {"{urn:a}a", "{urn:b}b"} <= set(files.contract.load().grammar.maps.elements)
