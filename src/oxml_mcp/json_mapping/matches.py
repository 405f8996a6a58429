"""The compact mapping of nodes of a parsed document, for xml_query's output "json"."""

from __future__ import annotations

from collections import Counter
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import (
    COMMENT,
    DOCUMENT,
    INSTRUCTION,
    XML_SPACE,
    Attribute,
    Node,
    Text,
    children,
    is_element,
    string_value,
    text_runs,
)
from oxml_mcp.document.tokens import declaration_name
from oxml_mcp.errors import TransformError
from oxml_mcp.formatting.prose import prose_names_in
from oxml_mcp.json_mapping.omissions import hints_for
from oxml_mcp.json_mapping.output_limit import OutputLimit
from oxml_mcp.json_mapping.to_json import Mapper
from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import Limits, utf8_size

_NO_PARENT = Element(DOCUMENT)


class NodeConverter:
    """Make one for all the matches of a query: it reads each whole document once."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        #: For the latest document only, so that no tree is held that the caller has let go of.
        self._document: Document | None = None
        self._prose: set[str] = set()
        self._omitted: Counter[object] = Counter()

    @property
    def hints(self) -> list[str]:
        """About the nodes converted so far."""
        return hints_for(comments=self._omitted[COMMENT], instructions=self._omitted[INSTRUCTION])

    def to_json(self, document: Document, node: Node) -> str:
        """JSON text: an element wrapped in its tag, or any other node's string value."""
        if node is document.top and node.tag == DOCUMENT:
            if sum(map(is_element, node)) != 1 or Text in map(type, children(node)):
                raise TransformError("A document with other content than one element has no JSON.")
            self._omitted.update(child.tag for child in document.top if not is_element(child))
            node = document.root
        if not (isinstance(node, Element) and is_element(node)):
            return encode_json(string_value(node))
        if len(node) and document is not self._document:
            self._document, self._prose = document, prose_names_in(document)
        element = self._as_written(document, node)
        keeps_space = len(element) > 0 and self._inherits_space(document, node)
        limit = OutputLimit(self._limits)
        value = Mapper(self._prose, limit).wrapped(element, keeps_space)
        limit.check(utf8_size(text := encode_json(value)))
        return text

    def _inherits_space(self, document: Document, element: Element) -> bool:
        while is_element(element := document.parents.get(element, _NO_PARENT)):
            is_prose = document.names.qualified(element) in self._prose
            if is_prose or element.get(XML_SPACE) == "preserve":
                return True
        return False

    def _as_written(self, document: Document, element: Element) -> Element:
        """A copy in the form that `read_as_written` gives: prefixed names, and no comments."""
        names = document.names
        copy = Element(element.tag if element.tag[0] != "{" else names.qualified(element))
        for prefix, uri in names.declared(element).items() if document.bindings else ():
            copy.set(declaration_name(prefix), uri)
        for name, value in element.items():
            copy.set(name if name[0] != "{" else names.qualified(Attribute(element, name)), value)
        copy.text, copy.tail = element.text, element.tail
        if len(element):
            elements = [child for child in element[:] if type(child.tag) is str]
            copy.extend([self._as_written(document, child) for child in elements])
            if len(elements) < len(element):
                self._omitted.update(child.tag for child in element if not is_element(child))
                copy.text, *tails = text_runs(element)
                for child, tail in zip(copy, tails, strict=True):
                    child.tail = tail
        return copy
