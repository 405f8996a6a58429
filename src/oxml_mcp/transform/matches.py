"""The compact mapping of one node of a parsed document, for xml_query's output "json"."""

from __future__ import annotations

from weakref import WeakKeyDictionary
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.layout import mixed_tags
from oxml_mcp.document.nodes import XML_NAMESPACE, Attribute, Node, is_element, string_value
from oxml_mcp.document.tokens import declaration_name
from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import Limits
from oxml_mcp.transform.output_limit import OutputLimit
from oxml_mcp.transform.to_json import Mapper

_XML_SPACE = f"{{{XML_NAMESPACE}}}space"

# Finding these reads the whole document, which many matches must not each pay for.
_mixed_names_by_document: WeakKeyDictionary[Document, set[str]] = WeakKeyDictionary()


def node_to_json(document: Document, node: Node, limits: Limits) -> str:
    """JSON text: an element wrapped in its tag, or any other node's string value."""
    node = document.root if node is document.top else node
    if not (isinstance(node, Element) and is_element(node)):
        return encode_json(string_value(node))
    element = _as_written(document, node)
    mixed = _mixed_names(document) if len(element) else set()
    keeps_space = len(element) > 0 and _inherits_space(document, node, mixed)
    limit = OutputLimit(limits)
    return limit.encode(Mapper(mixed, limit).wrapped(element, keeps_space))


def _mixed_names(document: Document) -> set[str]:
    if document not in _mixed_names_by_document:
        tags = mixed_tags(document.root)
        _mixed_names_by_document[document] = {
            document.names.qualified(node) for node in document.root.iter() if node.tag in tags
        }
    return _mixed_names_by_document[document]


def _inherits_space(document: Document, element: Element, mixed: set[str]) -> bool:
    while element is not document.root:
        element = document.parents[element]
        if element.get(_XML_SPACE) == "preserve" or document.names.qualified(element) in mixed:
            return True
    return False


def _as_written(document: Document, element: Element) -> Element:
    """A copy in the form that `read_as_written` gives: prefixed names, and no comments."""
    names = document.names
    copy = Element(names.qualified(element))
    for prefix, uri in names.declared(element).items():
        copy.set(declaration_name(prefix), uri)
    for name, value in element.items():
        copy.set(names.qualified(Attribute(element, name)), value)
    runs = [[element.text or ""]]
    for child in element:
        if is_element(child):
            copy.append(_as_written(document, child))
            runs.append([])
        runs[-1].append(child.tail or "")
    copy.text, *tails = map("".join, runs)
    for child, tail in zip(copy, tails, strict=True):
        child.tail = tail
    return copy
