"""The types of SOAP 1.1's encoding, which WSDL files use without supplying their schema."""

from __future__ import annotations

from oxml_mcp.document.resolver import File
from oxml_mcp.validation.xsd.loading.files import SchemaFile
from oxml_mcp.validation.xsd.names import XSD_NAMESPACE

SOAP_ENCODING_NAMESPACE = "http://schemas.xmlsoap.org/soap/encoding/"

_SIMPLE_TYPES = """string normalizedString token language Name NCName NMTOKEN QName anyURI boolean
float double decimal integer long int short byte nonNegativeInteger positiveInteger
nonPositiveInteger negativeInteger unsignedLong unsignedInt unsignedShort unsignedByte duration
dateTime date time gYearMonth gYear gMonthDay gMonth gDay hexBinary base64Binary""".split()  # noqa: SIM905
_COMMON = '<attributeGroup ref="e:commonAttributes"/>'
_ANY = '<sequence><any processContents="lax" minOccurs="0" maxOccurs="unbounded"/></sequence>'


def uses_soap_encoding(file: SchemaFile) -> bool:
    """Many WSDL files bind a prefix to it and never use that."""
    bindings = file.document.bindings if file.in_wsdl else ()
    prefixes = tuple(f"{prefix}:" for prefix, uri in bindings if uri == SOAP_ENCODING_NAMESPACE)
    return bool(prefixes) and any(
        text.startswith(prefixes) for element in file.root.iter() for _, text in element.items()
    )


def soap_encoding_schema() -> File:
    simple = "".join(
        f'<complexType name="{name}"><simpleContent><extension base="{name}">{_COMMON}'
        f'</extension></simpleContent></complexType><element name="{name}" type="e:{name}"/>'
        for name in _SIMPLE_TYPES
    )
    text = f"""<schema xmlns="{XSD_NAMESPACE}" xmlns:e="{SOAP_ENCODING_NAMESPACE}"
      targetNamespace="{SOAP_ENCODING_NAMESPACE}">
    <attribute name="arrayType"/><attribute name="offset"/><attribute name="position"/>
    <attributeGroup name="commonAttributes">
      <attribute name="id" type="ID"/><attribute name="href" type="anyURI"/>
      <anyAttribute namespace="##any" processContents="lax"/>
    </attributeGroup>
    <attributeGroup name="arrayAttributes">
      <attribute ref="e:arrayType"/><attribute ref="e:offset"/>
    </attributeGroup>
    <complexType name="Array">{_ANY}<attributeGroup ref="e:arrayAttributes"/>{_COMMON}</complexType>
    <complexType name="Struct">{_ANY}{_COMMON}</complexType>
    <element name="Array" type="e:Array"/><element name="Struct" type="e:Struct"/>
    <simpleType name="base64"><restriction base="base64Binary"/></simpleType>
    {simple}</schema>"""
    return File("soap-encoding.xsd", text)
