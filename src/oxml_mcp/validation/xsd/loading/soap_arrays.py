"""Gives SOAP-encoded arrays the content model that WSDL 1.1 states only in `wsdl:arrayType`."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement

from oxml_mcp.document.nodes import split_name
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.validation.xsd.loading.soap_encoding import SOAP_ENCODING_NAMESPACE
from oxml_mcp.validation.xsd.loading.trees import PartTree
from oxml_mcp.validation.xsd.names import MODEL_GROUPS, XS, XSD_NAMESPACE

_ARRAY = f"{{{SOAP_ENCODING_NAMESPACE}}}Array"
_ARRAY_TYPE = "{http://schemas.xmlsoap.org/wsdl/}arrayType"


def declare_array_items(tree: PartTree) -> None:
    """For a lenient load. An array that declares its own item keeps it."""
    for restriction in list(tree.root.iter(XS + "restriction")):
        if resolve_name(restriction.get("base", ""), tree.get_namespaces()) != _ARRAY:
            continue
        if (item := restriction.find(f"*/{XS}element")) is not None:
            item.attrib |= {"minOccurs": "0", "maxOccurs": "unbounded"}
            continue
        item_type, nesting = _item_type(tree, restriction)
        restriction[:] = [child for child in restriction if child.tag not in MODEL_GROUPS]
        for _ in range(nesting):
            inner = SubElement(_add_item(restriction), XS + "complexType")
            content = SubElement(inner, XS + "complexContent")
            restriction = SubElement(content, XS + "restriction", base=restriction.attrib["base"])
        _add_item(restriction).set("type", item_type)


def _item_type(tree: PartTree, restriction: Element) -> tuple[str, int]:
    """The innermost items' type, and the levels of arrays around them: one for `int[][]`."""
    for attribute in restriction.iterfind(XS + "attribute"):
        written = tree.written(attribute)
        qualified, *ranks = ("" if written is None else written.get(_ARRAY_TYPE, "")).split("[")
        if qualified and (name := resolve_name(qualified, tree.scope(attribute))):
            return tree.qualify(*split_name(name)), len(ranks[1:])
    return tree.qualify(XSD_NAMESPACE, "anyType"), 0


def _add_item(restriction: Element) -> Element:
    restriction.insert(0, sequence := Element(XS + "sequence"))
    occurrence = {"minOccurs": "0", "maxOccurs": "unbounded", "nillable": "true"}
    return SubElement(sequence, XS + "element", occurrence, name="item", form="unqualified")
