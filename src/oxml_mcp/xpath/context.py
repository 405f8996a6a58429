"""What an expression is evaluated in: the caller's dynamic context, and each part's frame."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import count, repeat
from operator import is_
from typing import Any, Protocol, TypeAlias, TypeVar
from weakref import WeakKeyDictionary
from xml.etree.ElementTree import Element

from oxml_mcp.document.builder import Builder
from oxml_mcp.document.built import ELEMENTS, Budget, BuiltDocument, BuiltElement
from oxml_mcp.document.nodes import Node
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import LimitError
from oxml_mcp.lazy import Record
from oxml_mcp.limits import Limits, format_size
from oxml_mcp.xpath.dialects import Dialect
from oxml_mcp.xpath.static_context import DecimalFormat
from oxml_mcp.xpath.values.items import FunctionItem, Item, Items
from oxml_mcp.xpath.values.notes import Notes

T = TypeVar("T")

_AFTER_ALL_NAMES = "\U0010ffff"


class DocumentResolver(Protocol):
    """The only way from an expression to a file. It raises for an unknown name."""

    def doc(self, name: str, /) -> Document: ...

    def collection(self, glob: str, /) -> Sequence[Document]: ...

    def text(self, name: str, encoding: str | None, /) -> str: ...


class DynamicContext:
    """`documents` together are the context item, unless an evaluation is given another.

    Evaluations that share a context share its memoised values, its clock and its hints.
    `typed_value` gives the values that validation gave a node, or None for plain text.
    """

    #: A query is the caller's own. A stylesheet may be a stranger's, on a host with no time limit.
    limits_tail_calls = False

    def __init__(
        self,
        documents: Sequence[Document] = (),
        *,
        variables: Mapping[str, Items] | None = None,
        resolver: DocumentResolver | None = None,
        typed_value: Callable[[Node], Items | None] | None = None,
    ) -> None:
        self.documents = documents
        self.variables = {} if variables is None else variables
        self.resolver = resolver
        self.typed_value = typed_value
        self.memo: dict[object, Any] = {}
        #: See `recursion.py`.
        self.call_depth = self.generator_depth = 0
        #: None until an evaluation notices something.
        self.taken_notes: Notes | None = None
        #: Whether `taken_notes` will be dropped, and the work done again if there are any.
        self.is_speculating = False
        #: False where a document is one section of a file, which doc() must not give.
        self.has_whole_documents = True
        #: The document of every node, while there is just one.
        self.only = documents[0] if len(documents) == 1 else None
        #: The document of every parsed node, while there is just one.
        self._only_parsed = self.only
        #: Empty until a node is built. Forks share it.
        self._budgets: list[Budget] = []
        self._ranks: dict[Document, tuple[str, int]] = {}
        self._owners: dict[Element, Document] = {}
        self._unindexed: list[Document] = []
        if not self.only:
            for document in documents:
                self.add(document)

    @property
    def notes(self) -> Notes:
        if self.taken_notes is None:
            self.taken_notes = Notes()
        return self.taken_notes

    @property
    def has_notes(self) -> bool:
        return self.taken_notes is not None and not self.taken_notes.is_blank

    @cached_property
    def now(self) -> datetime:
        return datetime.now(UTC)

    @property
    def hints(self) -> list[str]:
        """What may mislead in the results so far."""
        return [hint for _, hint in self.hints_by_source]

    @property
    def hints_by_source(self) -> list[tuple[str, str]]:
        """Each hint after the text of the expression that it is about."""
        return [] if self.taken_notes is None else self.taken_notes.hints()

    def fork(self, documents: Sequence[Document]) -> DynamicContext:
        """A context for other documents, with the same variables, resolver, clock and hints."""
        fork = DynamicContext(documents, variables=self.variables, resolver=self.resolver)
        fork.taken_notes, fork.now, fork._budgets = self.notes, self.now, self._budgets
        return fork

    def add(self, document: Document) -> None:
        """Makes the nodes of another document usable here."""
        only = self._only_parsed
        if document is only or document in self._ranks:
            return
        for new in (only, document) if only else (document,):
            self._ranks[new] = new.name or "", len(self._ranks)
            self._owners[new.top] = new
            self._unindexed.append(new)
        self.only = self._only_parsed = None

    def budget(self, limits: Limits) -> Budget:
        """For a builder. The nodes that it makes are usable here, with no need to `add` them."""
        self.only = None
        if not self._budgets:
            self._budgets.append(Budget(limits))
        return self._budgets[0]

    def has_built(self, document: Document) -> bool:
        return isinstance(document, BuiltDocument) and document.budget in self._budgets

    def document_of(self, node: Node) -> Document:
        if self.only:
            return self.only
        element = node if isinstance(node, Element) else node.owner
        if type(element) is BuiltElement:
            return element.tree
        if self._only_parsed:
            return self._only_parsed
        while element not in self._owners:
            document = self._unindexed.pop()
            self._owners.update(dict.fromkeys(document.top.iter(), document))
        return self._owners[element]

    def order_key(self, node: Node) -> tuple[tuple[str, int], int, int, int | str]:
        document = self.document_of(node)
        return self._rank(document), *document.order_key(node)

    def label(self, document: Document) -> str:
        """Tells the document from the others here, and is the same each time that a query runs."""
        name, number = self._rank(document)
        if name != _AFTER_ALL_NAMES:
            return f"d{name.encode().hex() or number}"
        labels, numbers = self._tree_labels
        return labels.get(document) or labels.setdefault(document, f"t{next(numbers)}")

    @cached_property
    def _tree_labels(self) -> tuple[WeakKeyDictionary[Document, str], count[int]]:
        return WeakKeyDictionary(), count()

    def _rank(self, document: Document) -> tuple[str, int]:
        """Documents are in the order of their names. Temporary trees follow, oldest first."""
        if rank := self._ranks.get(document):
            return rank
        if isinstance(document, BuiltDocument) and document is not self._only_parsed:
            return _AFTER_ALL_NAMES, document.serial
        return document.name or "", 0

    def in_document_order(self, nodes: Iterable[Node]) -> list[Node]:
        """Also drops duplicates."""
        distinct = list(dict.fromkeys(nodes))
        if len(distinct) > 1:
            only = self.common_document(distinct)
            key: Any = only.order_key if only else self.order_key
            if only and ELEMENTS.issuperset(map(type, distinct)):
                key = only.order.__getitem__
            distinct.sort(key=key)
        return distinct

    def common_document(self, nodes: Collection[Node]) -> Document | None:
        """The one document that all the nodes are in, if there is one."""
        if self.only or (self._only_parsed and set(map(type, nodes)) == {Element}):
            return self._only_parsed
        documents = map(self.document_of, nodes)
        first = next(documents, None)
        return first if all(map(is_, documents, repeat(first))) else None


class Environment(Record):
    """The part of the static context that evaluation needs."""

    dialect: Dialect
    namespaces: Mapping[str, str]
    limits: Limits
    #: For function-lookup(): takes a frame, the context item, a URI, a local name and an arity.
    find_function: Callable[[Frame, Item, str, str, int], FunctionItem | None]
    #: The class that constructors write to: `output.Output`, or a subclass.
    output: Any
    base_uri: str | None
    decimal_formats: Mapping[str, DecimalFormat]
    #: Whether a copied element keeps the namespaces that it does not use.
    keeps_namespaces: bool = True
    #: The text that offsets refer to, for the line of a caught error.
    source: str = ""


@dataclass(slots=True, eq=False, repr=False)
class Frame:
    """All that a closure needs beside the context item. A loop rebinds its variable in place."""

    context: DynamicContext
    environment: Environment
    #: The caller's variables by name, and the expression's own by slot.
    external: Mapping[str, Items]
    variables: dict[Any, Items]
    position: int = 1
    size: int = 1

    def over(self, size: int) -> Frame:
        """For a loop that sets the position."""
        return Frame(self.context, self.environment, self.external, self.variables, 1, size)

    def with_variables(self, variables: dict[Any, Items]) -> Frame:
        position, size = self.position, self.size
        return Frame(self.context, self.environment, self.external, variables, position, size)

    def within(self, environment: Environment) -> Frame:
        position, size = self.position, self.size
        return Frame(self.context, environment, self.external, self.variables, position, size)

    @property
    def limits(self) -> Limits:
        return self.environment.limits

    def builder(self) -> Builder:
        return Builder(self.context.budget(self.limits), self.environment.base_uri)

    def check_items(self, count: int) -> None:
        """Called before a sequence grows to this length."""
        if count > self.environment.limits.range_items:
            raise LimitError(
                f"A range or sequence has more than {self.limits.range_items:,} items, the limit."
            )

    def check_text(self, length: int) -> None:
        """Called before a string of this length is made."""
        if length > self.environment.limits.output_bytes:
            raise LimitError(
                "The expression builds a string longer than the output limit of "
                f"{format_size(self.limits.output_bytes)}."
            )

    def extend(self, items: list[Item], more: Items) -> None:
        if len(items) + len(more) > self.environment.limits.range_items:
            self.check_items(len(items) + len(more))
        items += more

    def concatenated(self, parts: Iterable[Items]) -> list[Item]:
        items: list[Item] = []
        limit = self.environment.limits.range_items
        for part in parts:
            if len(items) + len(part) > limit:
                self.check_items(len(items) + len(part))
            items += part
        return items

    def joined(self, texts: Sequence[str], separator: str = "") -> str:
        self.check_text(sum(map(len, texts)) + len(separator) * (len(texts) - 1))
        return separator.join(texts)


#: A compiled expression. It takes the context item, which is None where there is none.
Evaluate: TypeAlias = Callable[[Item, Frame], T]
