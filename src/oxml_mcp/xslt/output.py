"""Where instructions write: XPath's output, with XSLT's rules for attributes and its codes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import DOCUMENT, Attribute, Node, Text, string_value
from oxml_mcp.serialization.characters import UNESCAPED
from oxml_mcp.xpath import Frame, Item
from oxml_mcp.xpath.fast.lists import all_children
from oxml_mcp.xpath.output import Output
from oxml_mcp.xpath.values.items import NODES, atomize


class XsltOutput(Output):
    replaces_attributes = True
    codes = {  # noqa: RUF012
        "late": "XTDE0410",
        "in document": "XTDE0420",
        "conflict": "XTDE0430",
        "default namespace": "XTDE0440",
        "function": "XTDE0450",
    }
    #: Whether it leads to a result, and not to a variable or a function's value.
    is_final = False
    #: Whether its text goes to the serializer, which can disable escaping.
    is_serialized = False

    def sequence(self, frame: Frame, *, is_serialized: bool = True) -> XsltOutput:
        """Collects items that are then added to this output."""
        buffer = XsltOutput(frame, self.base_uri)
        buffer.is_final, buffer.is_serialized = self.is_final, self.is_serialized and is_serialized
        return buffer

    def copy_item(self, item: Item, *, keeps_namespaces: bool = True) -> None:
        """A copy that has no parent keeps the base URI of its document."""
        if type(item) not in NODES:
            return self.add([item])
        document = self.context.document_of(item)
        self.copy(document, item, keeps_namespaces=keeps_namespaces)
        if not self.is_open and isinstance(item, Element):
            self.document.base_uri = document.base_uri or document.name
        return None

    def unescaped(self, text: str) -> None:
        """Writes text with escaping disabled. A temporary tree records it for `copy_unescaped`."""
        if self.is_serialized and text:
            return self.text(f"{UNESCAPED}{text}{UNESCAPED}")
        if self.is_open and text:
            latest = self._node[-1] if len(self._node) else self._node
            noted = vars(self._tree).setdefault("unescaped", {})
            spans = noted.setdefault(Text(latest, latest is not self._node), [])
            _, end, pieces = spans[-1] if spans else (0, 0, 0)
            start = end + sum(map(len, self._texts[pieces:]))
            spans.append((start, start + len(text), len(self._texts) + 1))
        return self.text(text)

    def copy_unescaped(self, document: Document, node: Node) -> None:
        """As `copy`. Escaping that was disabled in a variable stays so, as in XSLT 1.0."""
        noted = vars(document).get("unescaped")
        if noted and type(node) is Text:
            text, done = string_value(node), 0
            for start, end, _ in noted.get(node, ()):
                self.text(text[done:start])
                self.unescaped(text[start : (done := end)])
            self.text(text[done:])
        elif noted and isinstance(node, Element) and isinstance(node.tag, str):
            self.start_document() if node.tag == DOCUMENT else self.open_copy(document, node)
            for part in (
                *(Attribute(node, name) for name, _ in node.items()),
                *all_children([node]),
            ):
                self.copy_unescaped(document, part)
            self.end()
        else:
            self.copy(document, node)


class TextPiece(str):
    """Stands in for a text node where only its string value is needed."""

    __slots__ = ()


class TextOutput(XsltOutput):
    """For the value of an attribute, comment or text node."""

    def text(self, text: str) -> None:
        if self.is_open:
            super().text(text)
        else:
            self.items.append(TextPiece(text))


def simple_content(
    items: Iterable[Item], separator: str, write: Callable[[Item], str]
) -> list[str]:
    """The pieces of the string (section 5.7.2). Text nodes in a row have no separator."""
    pieces: list[str] = []
    follows_text = False
    for item in items:
        if type(item) is TextPiece or type(item) is Text:
            if text := string_value(item) if type(item) is Text else str(item):
                pieces += (text,) if follows_text or not pieces else (separator, text)
                follows_text = True
            continue
        for value in [string_value(item)] if type(item) in NODES else atomize([item]):
            pieces += (separator, write(value)) if pieces else (write(value),)
            follows_text = False
    return pieces
