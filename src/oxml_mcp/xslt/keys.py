"""`xsl:key` (section 20.2). Each key is indexed once for each tree in which it is looked up."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from decimal import Decimal
from functools import cached_property

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node
from oxml_mcp.xpath import Fault, Frame, Items
from oxml_mcp.xpath.context import Evaluate
from oxml_mcp.xpath.values.atomic import NUMBERS, Atomic
from oxml_mcp.xpath.values.collations import CODEPOINTS
from oxml_mcp.xpath.values.comparing import comparable
from oxml_mcp.xslt.collation import SortKey, collation_key
from oxml_mcp.xslt.expressions import COMPATIBLE
from oxml_mcp.xslt.patterns import Pattern
from oxml_mcp.xslt.program import Program
from oxml_mcp.xslt.scope import Scope
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.transformation import transformation_of

_NAN = ("NaN",)


def equality_key(value: Atomic, fold: SortKey | None) -> Hashable:
    """The same for values that are equal by `eq`, and for all NaN."""
    if isinstance(value, str):
        return fold(value) if fold else value
    if type(value) not in NUMBERS:
        return comparable(value)
    if value != value:
        return _NAN
    # A decimal equals the double that is written with the same digits.
    is_like_double = isinstance(value, Decimal) and Decimal(repr(float(value))) == value
    return float(value) if is_like_double else value


class Key:
    """All the declarations of one name."""

    def __init__(self, program: Program, declarations: Sequence[StyleElement]) -> None:
        self._program, self._declarations = program, declarations
        first = declarations[0]
        self._is_composite = first.flag("composite")
        #: XSLT 1.0 compares all keys as strings.
        self._is_textual = any(each.is_compatible for each in declarations)
        collation = first.token("collation") or CODEPOINTS
        for each in declarations:
            if (
                each.flag("composite") != self._is_composite
                or (each.token("collation") or CODEPOINTS) != collation
            ):
                raise each.error(
                    "XTSE1220", "keys of one name must agree on `collation` and `composite`"
                )
            if ("use" in each.attributes) == bool(each.content):
                raise each.error("XTSE1205", "it needs `use` or content, and not both")
        try:
            self._fold = None if collation == CODEPOINTS else collation_key(collation)
        except Fault as fault:
            raise first.error("XTSE1210", fault.cause) from None

    @cached_property
    def parts(self) -> list[tuple[Pattern, Evaluate[Items]]]:
        """Each declaration's pattern, and its values for a node."""
        parts = []
        for written in self._declarations:
            scope = Scope.of(self._program, written)
            pattern = scope.pattern(written, "match")
            scope = scope.focused(pattern.focus)
            use = scope.optional(written, "use") or scope.body(written)
            parts.append((pattern, self._program.expressions.values(written, use)))
        return parts

    def find(self, frame: Frame, document: Document, values: Items) -> Sequence[Node]:
        indexes = transformation_of(frame).key_indexes
        index = indexes.get((self, document))
        if index is None:
            if (self, document) in indexes:
                raise Fault("XTDE0640", "the key is defined by itself")
            indexes[self, document] = None
            try:
                index = self._index(transformation_of(frame).frame(), document)
            finally:
                del indexes[self, document]
            indexes[self, document] = index
        found = [index[each] for each in self._identities(values) if each in index]
        if len(found) < 2:
            return found[0] if found else []
        return frame.context.in_document_order(node for nodes in found for node in nodes)

    def _identities(self, values: Items) -> list[Hashable]:
        found: list[Hashable] = []
        for value in values:
            if self._is_textual and not isinstance(value, str):
                value = COMPATIBLE.format_atomic(value)
            found.append(equality_key(value, self._fold))
        if self._is_composite:
            return [] if _NAN in found else [tuple(found)]
        return [each for each in found if each is not _NAN]

    def _index(self, frame: Frame, document: Document) -> dict[Hashable, list[Node]]:
        index: dict[Hashable, list[Node]] = {}
        for pattern, values_of in self.parts:
            for node in pattern.select(document, frame):
                for identity in self._identities(values_of(node, frame)):
                    nodes = index.setdefault(identity, [])
                    if not nodes or nodes[-1] is not node:
                        nodes.append(node)
        if len(self.parts) == 1:
            return index
        return {each: frame.context.in_document_order(nodes) for each, nodes in index.items()}
