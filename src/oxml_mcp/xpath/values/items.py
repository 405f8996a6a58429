"""Items and sequences. A node is the document's own, with no wrapper around it.

No sequence, map or array is changed once it is made, so all of them are shared freely.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.built import ELEMENTS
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
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values.atomic import (
    INSTANCES,
    NUMBERS,
    TYPE_NAMES,
    Atomic,
    QName,
    Untyped,
    describe_atomic,
    format_atomic,
)
from oxml_mcp.xpath.values.casting import cast
from oxml_mcp.xpath.values.comparing import map_key

#: A node, an atomic value, a `FunctionItem`, a `Map` or an `Array`.
Item: TypeAlias = Any
#: A list, a plain tuple, a `Prefix`, or a `range` of integers.
Items: TypeAlias = Sequence[Item]

NODES = ELEMENTS | {Attribute, Text, Namespace}
_CHEAP_TO_COPY = 500
_TAG_KINDS = {DOCUMENT: "document-node", COMMENT: "comment", INSTRUCTION: "processing-instruction"}
_CLASS_KINDS: dict[type, str] = {Attribute: "attribute", Text: "text", Namespace: "namespace"}


class TailCall(NamedTuple):
    """A call that is still to be made: a function's body, its frame, and a check of its result."""

    body: Any
    frame: Any
    convert: Callable[[Items], Items] | None


@dataclass(slots=True, eq=False, repr=False)
class FunctionItem:
    """`call` takes one sequence for each parameter of the signature."""

    #: A `types.Signature`.
    signature: Any
    call: Callable[[Sequence[Items]], Items]
    name: QName | None = None
    #: For a function that a user wrote: as `call`, but it leaves the call to be made.
    suspend: Callable[[Sequence[Items]], TailCall] | None = None

    def __str__(self) -> str:
        return f"{self.name or '(anonymous-function)'}#{len(self.signature.parameters)}"


class Map:
    """Each key and its value, by the key's `map_key`.

    `put` takes over this map's dict and leaves a note of what it changed, so that a map grown in a
    loop is not copied each time. A map that is read again after that makes its own copy.
    """

    __slots__ = ("_entries", "_undo")

    def __init__(self, entries: dict[Hashable, tuple[Atomic, Items]]) -> None:
        self._entries = entries
        self._undo: tuple[Map, Hashable, tuple[Atomic, Items] | None] | None = None

    @property
    def entries(self) -> dict[Hashable, tuple[Atomic, Items]]:
        """Valid until the next `put`."""
        if self._undo:
            changes = [self._undo]
            while later := changes[-1][0]._undo:
                changes.append(later)
            self._entries, self._undo = dict(changes[-1][0]._entries), None
            for _, key, entry in reversed(changes):
                if entry:
                    self._entries[key] = entry
                else:
                    del self._entries[key]
        return self._entries

    def items(self) -> list[tuple[Atomic, Items]]:
        return list(self.entries.values())

    def get(self, key: Atomic) -> Items:
        entry = self.entries.get(map_key(key))
        return entry[1] if entry else []

    def put(self, key: Atomic, value: Items) -> Map:
        hashed, new = map_key(key), Map(self.entries)
        self._undo = new, hashed, new._entries.get(hashed)
        new._entries[hashed] = key, value
        return new


class Prefix(Sequence[Any]):
    """The first items of a list that may go on growing."""

    __slots__ = ("length", "shared")

    def __init__(self, shared: list[Any]) -> None:
        self.shared, self.length = shared, len(shared)

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Any]:
        return islice(self.shared, self.length)

    def __getitem__(self, index: Any) -> Any:
        places = range(self.length)[index]
        return self.shared[places] if type(places) is int else [self.shared[at] for at in places]


def appended(items: Sequence[Any], more: Sequence[Any]) -> Sequence[Any]:
    """Both sequences as one. A long one that is grown in a loop is not copied each time."""
    if type(items) is Prefix and items.length == len(items.shared):
        items.shared += list(more)
        return Prefix(items.shared)
    both = [*items, *more]
    return Prefix(both) if len(items) > _CHEAP_TO_COPY else both


@dataclass(slots=True, eq=False, repr=False)
class Array:
    members: Sequence[Items]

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


_to_free: list[object] = []


def _free_in_a_loop(self: Any) -> None:
    """Python frees nested values recursively, and does not notice WebAssembly's stack run out."""
    is_outermost = not _to_free
    _to_free.extend([None, *[getattr(self, name, None) for name in self.__slots__]])
    for name in self.__slots__:
        object.__setattr__(self, name, None)
    while is_outermost and _to_free:
        _to_free.pop()


if sys.platform == "emscripten":
    Array.__del__ = Map.__del__ = FunctionItem.__del__ = _free_in_a_loop


def kind_of(node: Node) -> str:
    if isinstance(node, Element):
        return _TAG_KINDS.get(node.tag, "element")
    return _CLASS_KINDS[type(node)]


def atomize(items: Items, typed_value: Callable[[Node], Items | None] | None = None) -> Items:
    if isinstance(items, range):
        return items
    values = []
    for item in flatten(items) if Array in map(type, items) else items:
        if type(item) in TYPE_NAMES:
            values.append(item)
        elif type(item) not in NODES:
            raise Fault("FOTY0013", f"{describe(item)} has no atomic value")
        elif typed_value and (typed := typed_value(item)) is not None:
            values += typed
        elif type(item) is Namespace or (isinstance(item, Element) and callable(item.tag)):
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


def context_item(item: Item) -> Item:
    if item is None:
        raise Fault("XPDY0002", "there is no context item here. Start from a variable")
    return item


def context_node(item: Item) -> Node:
    if type(context_item(item)) not in NODES:
        raise Fault("XPTY0020", f"a path starts from a node, not from {describe(item)}")
    return item  # type: ignore[no-any-return]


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
    return format_atomic(item)


def describe(item: Item) -> str:
    """An item as an error message names it."""
    if type(item) in TYPE_NAMES:
        return describe_atomic(item)
    if type(item) in NODES:
        kind = kind_of(item).removesuffix("-node")
        return f"{'an' if kind[0] in 'ae' else 'a'} {kind} node"
    return {Map: "a map", Array: "an array", FunctionItem: "a function"}[type(item)]


def describe_all(items: Items) -> str:
    if len(items) == 1:
        return describe(items[0])
    return f"a sequence of {len(items):,} items" if items else "an empty sequence"
