"""Small schemas, and both directions of the mapping."""

from functools import cache

from lxml import etree

from oxml_mcp.document import parse
from oxml_mcp.limits import NATIVE
from oxml_mcp.typed_json.reading import read_typed
from oxml_mcp.typed_json.writing import write_typed
from oxml_mcp.validation.xsd import Schema

XSI = "http://www.w3.org/2001/XMLSchema-instance"
PREFIXES = f'xmlns="urn:t" xmlns:t="urn:t" xmlns:i="{XSI}" xmlns:xs="{XSI[:-9]}"'


@cache
def schema_of(content, definitions=""):
    """`content` is that of the root's complex type."""
    return Schema(
        f'<schema xmlns="{XSI[:-9]}" xmlns:t="urn:t" targetNamespace="urn:t" '
        f'elementFormDefault="qualified"><element name="r"><complexType>{content}</complexType>'
        f"</element>{definitions}</schema>"
    )


def document(content):
    return f"<r {PREFIXES}>{content}</r>"


def read(schema, xml, **settings):
    return read_typed(schema, parse(xml, NATIVE), NATIVE, **settings)


def write(schema, value):
    return write_typed(schema, value, None, NATIVE)


def tree(xml):
    """Without prefixes, comments and indentation."""
    data = xml.encode() if isinstance(xml, str) else xml
    return _node(etree.fromstring(data, etree.XMLParser(remove_comments=True, remove_pis=True)))


def _node(element):
    attributes = dict(element.attrib)
    if written := attributes.get(f"{{{XSI}}}type"):
        prefix, _, local = written.rpartition(":")
        attributes[f"{{{XSI}}}type"] = element.nsmap.get(prefix or None), local
    texts = [element.text or "", *(child.tail or "" for child in element)]
    if len(element) and not "".join(texts).strip():
        texts = [""] * len(texts)
    return element.tag, attributes, texts, list(map(_node, element))
