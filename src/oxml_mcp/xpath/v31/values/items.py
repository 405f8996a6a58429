"""Items and sequences. A node is the document's own, with no wrapper around it.

No sequence, map or array is changed once it is made, so all of them are shared freely.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import (
    COMMENT,
    DOCUMENT,
    INSTRUCTION,
    Attribute,
    Namespace,
    Node,
    Text,
    string_value,
)
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.values.atomic import (
    INSTANCES,
    NUMBERS,
    TYPE_NAMES,
    Atomic,
    QName,
    Untyped,
    describe_atomic,
    spell,
)
from oxml_mcp.xpath.v31.values.casting import cast
from oxml_mcp.xpath.v31.values.comparing import map_key

if TYPE_CHECKING:
    from oxml_mcp.xpath.v31.values.types import Signature

#: A node, an atomic value, a `Function`, a `Map` or an `Array`.
Item: TypeAlias = Any
#: A list, a plain tuple, or a `range` of integers.
Items: TypeAlias = Sequence[Item]

NODES = frozenset((Element, Attribute, Text, Namespace))
#: Set by a schema's assertions: the values that validation gave a node, or None for plain text.
TYPED_VALUES: ContextVar[Callable[[Node], Items | None] | None] = ContextVar(
    "typed_values", default=None
)
_TAG_KINDS = {DOCUMENT: "document-node", COMMENT: "comment", INSTRUCTION: "processing-instruction"}
_CLASS_KINDS: dict[type, str] = {Attribute: "attribute", Text: "text", Namespace: "namespace"}


@dataclass(frozen=True, slots=True, eq=False)
class Function:
    """`call` takes one sequence for each parameter of the signature."""

    signature: Signature
    call: Callable[[Sequence[Items]], Items]
    name: QName | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Map:
    """Each key and its value, by the key's `map_key`."""

    entries: dict[Hashable, tuple[Atomic, Items]]

    def get(self, key: Atomic) -> Items:
        entry = self.entries.get(map_key(key))
        return entry[1] if entry else []


@dataclass(frozen=True, slots=True, eq=False)
class Array:
    members: list[Items]

    def get(self, position: Atomic) -> Items:
        return self.members[self.index(position)]

    def index(self, position: Atomic, *, past_end: bool = False) -> int:
        if type(position) is Untyped:
            position = cast(position, "integer")
        if type(position) not in INSTANCES["integer"]:
            raise Fault("XPTY0004", f"an array's positions are integers, not {describe(position)}")
        if not 1 <= position <= len(self.members) + past_end:
            raise Fault(
                "FOAY0001",
                f"{describe(position)} is no position in an array of {len(self.members)}",
            )
        return int(position) - 1


def kind_of(node: Node) -> str:
    if isinstance(node, Element):
        return _TAG_KINDS.get(node.tag, "element")
    return _CLASS_KINDS[type(node)]


def atomize(items: Items) -> Items:
    if isinstance(items, range):
        return items
    validated, values = TYPED_VALUES.get(), []
    for item in flatten(items) if Array in map(type, items) else items:
        if type(item) in TYPE_NAMES:
            values.append(item)
        elif type(item) not in NODES:
            raise Fault("FOTY0013", f"{describe(item)} has no atomic value")
        elif validated and (typed := validated(item)) is not None:
            values += typed
        elif type(item) is Namespace or (type(item) is Element and callable(item.tag)):
            values.append(string_value(item))  # also of a comment or an instruction
        else:
            values.append(Untyped(string_value(item)))
    return values


def flatten(items: Items) -> Iterator[Item]:
    """The items, with each array replaced by its members at any depth."""
    pending = list(reversed(items))
    while pending:
        item = pending.pop()
        if type(item) is Array:
            pending += [inner for member in reversed(item.members) for inner in reversed(member)]
        else:
            yield item


def atomic_or_none(items: Items) -> Atomic | None:
    """The value of an operand that must be one atomic value at most."""
    values = atomize(items)
    if len(values) > 1:
        raise Fault("XPTY0004", f"one value is wanted here, not {describe_all(values)}")
    return values[0] if values else None


def truth(items: Items) -> bool:
    """The effective boolean value."""
    if not items:
        return False
    first = items[0]
    if type(first) in NODES:
        return True
    if len(items) == 1:
        if isinstance(first, bool | str):
            return bool(first)
        if type(first) in NUMBERS:
            return bool(cast(first, "boolean"))
    raise Fault("FORG0006", f"{describe_all(items)} is neither true nor false")


def string_of(item: Item) -> str:
    if type(item) in NODES:
        return string_value(item)
    if type(item) not in TYPE_NAMES:
        raise Fault("FOTY0014", f"{describe(item)} has no string value")
    return spell(item)


def describe(item: Item) -> str:
    """An item as an error message names it."""
    if type(item) in TYPE_NAMES:
        return describe_atomic(item)
    if type(item) in NODES:
        kind = kind_of(item).removesuffix("-node")
        return f"{'an' if kind[0] in 'ae' else 'a'} {kind} node"
    return {Map: "a map", Array: "an array", Function: "a function"}[type(item)]


def describe_all(items: Items) -> str:
    if len(items) == 1:
        return describe(items[0])
    return f"a sequence of {len(items):,} items" if items else "an empty sequence"
