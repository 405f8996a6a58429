"""Finds a node's span in the text, and refuses a node that is not written there."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import COMMENT, DOCUMENT, INSTRUCTION, Attribute, Namespace, Node, Text
from oxml_mcp.document.positions import Span
from oxml_mcp.document.spans import Spans
from oxml_mcp.document.tokens import REFERENCE
from oxml_mcp.edit.request import Refusal
from oxml_mcp.edit.splices import Splice
from oxml_mcp.errors import truncate

_ENTITY_REFERENCES = re.compile(f"(?:{REFERENCE})+")


class EditableSpans(Spans):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._has_other_origins = not self.is_all_written or bool(document.source.doctype.entities)

    def check_written(self, node: Node) -> None:
        """An attribute passes if its element does, since a default can be overridden."""
        if not self._has_other_origins:
            return
        subject = node.owner if isinstance(node, Attribute | Namespace) else node
        origin = self._positions.origin(subject)
        if origin == "file":
            file = self._positions.file(subject)
            where = f'the file "{truncate(file, 300)}"' if file else "another file"
            raise Refusal(f"The node comes from {where}. Edit that file instead.")
        if origin == "entity" or (
            isinstance(node, Text) and _ENTITY_REFERENCES.fullmatch(self._text, *self.text(node))
        ):
            raise Refusal(
                "The node comes from an entity or an include, in whole or in part. Change it "
                "there, or replace the element that refers to it."
            )

    def check_own_content(self, leaf: Element) -> None:
        """Refuses to overwrite a leaf's text if it comes from an include."""
        if self._document.parts and len(self._document.original(leaf)[1]):
            raise Refusal("The element's text comes from an include. Edit that file instead.")

    def span(self, node: Node) -> Span:
        if isinstance(node, Element):
            return self.start(node), self.end(node)
        if isinstance(node, Text):
            return self.text(node)
        if span := self.attribute(node):
            return span
        if isinstance(node, Namespace):
            raise Refusal(
                "The namespace is not declared on this element. Select the one that does."
            )
        raise Refusal("The attribute is not in the tag: the DTD gives it as a default.")

    def attribute(self, node: Attribute | Namespace) -> Span | None:
        """None if the tag does not have it."""
        span = self._positions.span(node)
        return None if self._text[span[0]] == "<" else span

    def fill_empty(self, element: Element, content: str) -> Splice:
        """Turns <a/> into <a>content</a>."""
        tag = self.start_tag(element)
        name = self._text[self.start(element) + 1 : tag.name_end]
        return tag.attributes_end, tag.end, f">{content}</{name}>"

    def check_no_default(self, node: Attribute) -> None:
        """Refuses to remove an attribute whose default in the DTD would take its place."""
        if declared := self._document.source.doctype.attributes:
            names = self._document.names
            wanted = names.qualified(node.owner), names.qualified(node)
            if any(
                (one.element, one.name) == wanted and one.default is not None for one in declared
            ):
                raise Refusal(
                    "The DTD gives this attribute a default, so the element would still have it. "
                    "Set it to another value instead."
                )


def kind_of(node: Node) -> str:
    """For messages."""
    if isinstance(node, Element):
        kinds = {DOCUMENT: "the document node", COMMENT: "a comment", INSTRUCTION: "an instruction"}
        return kinds.get(node.tag, "an element")
    return {Attribute: "an attribute", Text: "text", Namespace: "a namespace"}[type(node)]
