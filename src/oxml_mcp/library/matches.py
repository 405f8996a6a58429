"""The result of a query, as strings, as rows, and as Python values and nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, partial, total_ordering
from typing import Any, Literal, TypedDict, Unpack
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document, nodes
from oxml_mcp.errors import ArgumentError
from oxml_mcp.library.arguments import ArgumentTypeError, checked
from oxml_mcp.limits import UNPAGED
from oxml_mcp.operations.namespaces import bindings_of
from oxml_mcp.query.csv_text import CsvWriter, labelled_table
from oxml_mcp.serialization.fragments import write_node

_VALUE_KINDS = ("attribute", "text")


class QueryOptions(TypedDict, total=False):
    xpath_version: Literal["auto", "1.0", "3.1", "3.1+flwor", "xquery"]
    output: Literal["text", "xml", "json", "path", "table", "serialized"]
    #: A name and an XPath for each column of a table.
    columns: Mapping[str, str]
    #: Python values, nodes or documents, by their names without the `$`.
    variables: Mapping[str, Any]
    #: The most matches to give.
    limit: int


@total_ordering
@dataclass(frozen=True, eq=False)
class Matches(Sequence[Any]):
    """A sequence of its `items`, or of a table's `rows`.

    A lone boolean, number or string also stands for the whole, as it does in lxml: it gives the
    truth, compares, and converts with `int` and `float`.
    """

    #: Each match as a string. A table has `rows` in its place.
    values: list[str]
    #: What may mislead in this result, and a query that works.
    hints: list[str]
    columns: list[str] = field(default_factory=list)
    rows: list[list[str | None]] = field(default_factory=list)
    #: Over a collection: the document of each value or row, and those that could not be read.
    sources: list[str | None] = field(default_factory=list)
    skipped: list[dict[str, str]] = field(default_factory=list)
    _make_items: Callable[[], list[Any]] = field(default=list, repr=False, compare=False)

    @cached_property
    def items(self) -> list[Any]:
        """Each match as an `XmlNode`, or a bool, int, Decimal, float, str, date, dict or list."""
        return self._make_items()

    def to_csv(self, *, delimiter: str = ",", bom: bool = False) -> str:
        """Values that are no table have the one column `value`.

        A cell that a spreadsheet would run gains a `'`, and `hints` then counts those.
        """
        rows: list[list[str | None]] = self.rows or [[value] for value in self.values]
        header, *table = labelled_table(self.columns or ["value"], rows, self.sources or None)
        writer = CsvWriter(delimiter, mark=bom)
        text = writer.header(header) + writer.rows(table)
        self.hints.extend(hint for hint in writer.hints() if hint not in self.hints)
        return text

    def __len__(self) -> int:
        return len(self.rows or self.values)

    def __getitem__(self, index: Any) -> Any:
        return (self.rows or self.items)[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows or self.items)

    def __contains__(self, value: object) -> bool:
        return value in self.values or value in (self.rows or self.items)

    def __bool__(self) -> bool:
        if self._is_scalar:
            return bool(self[0]) and self[0] == self[0]  # NaN is false in XPath
        return len(self) > 0

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Matches):
            return repr(self) == repr(other)
        if isinstance(other, list):
            return other == list(self) or (not self.rows and other == self.values)
        return self._is_scalar and self[0] == other

    def __lt__(self, other: Any) -> bool:
        return bool(self._scalar < other)

    def __float__(self) -> float:
        return float(self._scalar)

    def __int__(self) -> int:
        return int(self._scalar)

    def __str__(self) -> str:
        return self.to_csv() if self.columns else "\n".join(self.values)

    @property
    def _scalar(self) -> Any:
        if not self._is_scalar:
            raise ArgumentTypeError("The result is not one number, string or boolean.")
        return self[0]

    @property
    def _is_scalar(self) -> bool:
        return len(self.values) == 1 and isinstance(self[0], str | int | float | Decimal)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "items": self.items, "_make_items": list}


class NodeScope:
    """What the nodes of one result and one document share."""

    def __init__(
        self, document: Document, namespaces: Mapping[str, str] | None, ask: Callable[..., Matches]
    ) -> None:
        from oxml_mcp.query.rendering import line_of, paths_in  # loaded by now, but slow at first

        self.document, self.namespaces, self.ask = document, namespaces, ask
        self.paths = paths_in(document, bindings_of(document) if namespaces is None else namespaces)
        self.line_of = partial(line_of, document)


class XmlNode:
    """A node that a query matched. A pickled one keeps its properties, and leaves its document."""

    _PROPERTIES = ("kind", "name", "text", "xml", "attributes", "line", "path", "document")

    def __init__(self, node: nodes.Node, scope: NodeScope) -> None:
        self._node, self._scope = node, scope

    @cached_property
    def kind(self) -> str:
        """As in XPath: element, attribute, text, comment, document-node and so on."""
        from oxml_mcp.xpath.values.items import kind_of

        return kind_of(self._node)

    @cached_property
    def name(self) -> str:
        """As XPath's name(): with the prefix that the document writes, or empty."""
        node = self._node
        if isinstance(node, nodes.Namespace):
            return node.prefix
        if isinstance(node, nodes.Text):
            return ""
        if isinstance(node, nodes.Attribute) or nodes.is_element(node):
            return self._scope.document.names.qualified(node)
        return nodes.split_instruction(node)[0] if node.tag is nodes.INSTRUCTION else ""

    @cached_property
    def text(self) -> str:
        """The string value: for an element, all the text inside it."""
        return nodes.string_value(self._node)

    @cached_property
    def xml(self) -> str:
        return write_node(self._scope.document, self._node, UNPAGED)

    @cached_property
    def attributes(self) -> dict[str, str]:
        node, qualified = self._node, self._scope.document.names.qualified
        pairs = node.items() if isinstance(node, Element) else ()
        return {qualified(nodes.Attribute(node, name)): value for name, value in pairs}  # type: ignore[arg-type]

    @cached_property
    def line(self) -> int:
        return self._scope.line_of(self._node)

    @cached_property
    def path(self) -> str:
        """An XPath that selects just this node, under the namespaces of its query."""
        return self._scope.paths.path(self._node)

    @cached_property
    def document(self) -> str | None:
        """The name of its document."""
        return self._scope.document.name

    def get(self, name: str, default: str | None = None) -> str | None:
        """The value of an attribute, by its name as written."""
        return self.attributes.get(name, default)

    @checked
    def query(
        self,
        xpath: Any,
        namespaces: Mapping[str, str] | None = None,
        **options: Unpack[QueryOptions],
    ) -> Matches:
        """With this node as the context item. The namespaces are by default those that found it."""
        node, scope = self.in_document()
        if namespaces is None and isinstance(xpath, str):
            namespaces = scope.namespaces
        return scope.ask(xpath, namespaces, options, node=node)

    def in_document(self) -> tuple[nodes.Node, NodeScope]:
        if "_scope" not in vars(self):
            raise ArgumentError("A node that was pickled has left its document. Parse its `xml`.")
        return self._node, self._scope

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._PROPERTIES}

    def __eq__(self, other: object) -> bool:
        """An attribute or a text node also equals its value, which is all that lxml gives."""
        if isinstance(other, str) and self.kind in _VALUE_KINDS:
            return self.text == other
        if not isinstance(other, XmlNode):
            return NotImplemented
        if "_node" in vars(self) and "_node" in vars(other):
            return self._node == other._node
        return self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash(
            self.text if self.kind in _VALUE_KINDS else (self.name, self.line, self.document)
        )

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<XmlNode {self.path}>"
