"""Sequence types: matching, subtypes, and the conversion of a function's arguments."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field
from functools import cached_property

from oxml_mcp.document.built import BuiltElement
from oxml_mcp.document.nodes import children
from oxml_mcp.lazy import Record
from oxml_mcp.xpath.axes import expanded_name
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values.atomic import INSTANCES, NUMBERS, Atomic, Untyped, Uri
from oxml_mcp.xpath.values.casting import TARGETS, cast
from oxml_mcp.xpath.values.items import (
    NODES,
    Array,
    FunctionItem,
    Item,
    Items,
    Map,
    atomize,
    describe,
    describe_all,
    kind_of,
)

_MANY = float("inf")
#: The fewest and the most items that each occurrence indicator allows.
OCCURRENCES = {"": (1, 1), "?": (0, 1), "*": (0, _MANY), "+": (1, _MANY)}


class ItemType(Record):
    """`item()`, and the base of the narrower types."""

    def matches(self, item: Item) -> bool:
        return True

    def matches_all(self, items: Items) -> bool:
        return self is ANY_ITEM or all(map(self.matches, items))

    def includes(self, other: ItemType) -> bool:
        """Whether `other` is a subtype of this type."""
        return True

    def convert(self, items: Items) -> Items:
        return items


class AtomicType(ItemType):
    name: str

    def matches(self, item: Item) -> bool:
        return type(item) in INSTANCES[self.name]

    def matches_all(self, items: Items) -> bool:
        return INSTANCES[self.name].issuperset(map(type, items))

    def includes(self, other: ItemType) -> bool:
        return isinstance(other, AtomicType) and INSTANCES[other.name] <= INSTANCES[self.name]

    def convert(self, items: Items) -> Items:
        if self.name == "string":
            return [str(v) if type(v) in (Untyped, Uri) else v for v in atomize(items)]
        if self.name in TARGETS:
            return [self._promoted(value) for value in atomize(items)]
        return atomize(items)

    def _promoted(self, value: Atomic) -> Atomic:
        widens = type(value) in NUMBERS and type(value) is not float
        if type(value) is Untyped or (widens and self.name in ("double", "float")):
            return cast(value, self.name)
        return value


class NodeType(ItemType):
    """None matches any URI, local name or root element."""

    kind: str
    uri: str | None = None
    local: str | None = None
    root: NodeType | None = None
    #: Asks for a type that only a schema could give, so no node matches.
    is_typed: bool = False
    #: Under "auto", the namespace that the name also has in nodes that were built.
    built_uri: str | None = field(default=None, compare=False)

    def matches(self, item: Item) -> bool:
        if type(item) not in NODES or self.is_typed or self.kind not in ("node", kind_of(item)):
            return False
        if self.root:
            content = [node for node in children(item) if kind_of(node) in ("element", "text")]
            return len(content) == 1 and self.root.matches(content[0])
        if self.uri is None and self.local is None:
            return True
        uri, local = expanded_name(item)
        return self.local in (None, local) and (
            self.uri in (None, uri) or (uri == self.built_uri and type(item) is BuiltElement)
        )

    def includes(self, other: ItemType) -> bool:
        return (
            isinstance(other, NodeType)
            and self.kind in ("node", other.kind)
            and self.uri in (None, other.uri)
            and self.local in (None, other.local)
            and self.is_typed <= other.is_typed
            and (self.root is None or (other.root is not None and self.root.includes(other.root)))
        )


class MapType(ItemType):
    key: AtomicType
    value: SequenceType

    def matches(self, item: Item) -> bool:
        return type(item) is Map and all(
            self.key.matches(key) and self.value.matches(value)
            for key, value in item.entries.values()
        )

    def includes(self, other: ItemType) -> bool:
        return (
            isinstance(other, MapType)
            and self.key.includes(other.key)
            and self.value.includes(other.value)
        )


class ArrayType(ItemType):
    member: SequenceType

    def matches(self, item: Item) -> bool:
        return type(item) is Array and all(map(self.member.matches, item.members))

    def includes(self, other: ItemType) -> bool:
        return isinstance(other, ArrayType) and self.member.includes(other.member)


class AnyCollection(ItemType):
    """`map(*)` or `array(*)`, which match without a look at what is inside."""

    cls: type

    def matches(self, item: Item) -> bool:
        return type(item) is self.cls

    def includes(self, other: ItemType) -> bool:
        return other == self or isinstance(other, MapType if self.cls is Map else ArrayType)


class AnyFunction(ItemType):
    def matches(self, item: Item) -> bool:
        return type(item) in (FunctionItem, Map, Array)

    def includes(self, other: ItemType) -> bool:
        return other == self or _as_signature(other) is not None


class Signature(ItemType):
    parameters: tuple[SequenceType, ...]
    returns: SequenceType

    def matches(self, item: Item) -> bool:
        if type(item) is FunctionItem:
            return self.includes(item.signature)
        results: Sequence[Items]
        if type(item) is Map:
            results = [[], *(value for _, value in item.entries.values())]
        elif type(item) is Array:
            results = item.members
        else:
            return False
        lookup = Signature(as_function(item).signature.parameters, self.returns)
        return self.includes(lookup) and all(map(self.returns.matches, results))

    def includes(self, other: ItemType) -> bool:
        signature = _as_signature(other)
        return (
            signature is not None
            and len(signature.parameters) == len(self.parameters)
            and all(map(SequenceType.includes, signature.parameters, self.parameters))
            and self.returns.includes(signature.returns)
        )

    def convert(self, items: Items) -> Items:
        return [self._coerced(as_function(item)) for item in items]

    def convert_arguments(self, arguments: Sequence[Items]) -> list[Items]:
        return list(map(SequenceType.convert, self.parameters, arguments, self._roles))

    @cached_property
    def _roles(self) -> list[str]:
        return [f"argument {number + 1}" for number in range(len(self.parameters))]

    def _coerced(self, function: FunctionItem) -> FunctionItem:
        if function.suspend and function.signature == self:  # it checks the same types itself
            return function

        def call(arguments: Sequence[Items]) -> Items:
            result = function.call(self.convert_arguments(arguments))
            return self.returns.convert(result, "the function's result")

        return FunctionItem(self, call, with_arity(function, len(self.parameters)).name)


class SequenceType(Record):
    item: ItemType
    least: float
    most: float
    written: str = field(compare=False)

    def matches(self, items: Items) -> bool:
        if len(items) == 1:
            return self.most > 0 and self.item.matches(items[0])
        return self.least <= len(items) <= self.most and self.item.matches_all(items)

    def includes(self, other: SequenceType) -> bool:
        return (
            self.least <= other.least
            and other.most <= self.most
            and (not other.most or self.item.includes(other.item))
        )

    def convert(self, items: Items, role: str) -> Items:
        """The function conversion rules. `role` names the value in the error."""
        if self.item is ANY_ITEM and self.least <= len(items) <= self.most:
            return items
        if type(self.item) is not Signature and self.matches(items):
            return items
        converted = self.item.convert(items)
        if self.matches(converted):
            return converted
        misfits = [item for item in converted if not self.item.matches(item)]
        raise wrong_value(role, self.written, misfits[:1] or converted)


def wrong_value(role: str, wanted: str, found: Items) -> Fault:
    advice = ". Pick one with [1], or take each in turn with `!`" if len(found) > 1 else ""
    return Fault("XPTY0004", f"{role} must be {wanted}, not {describe_all(found)}{advice}")


def one(name: str) -> SequenceType:
    return SequenceType(AtomicType(name), 1, 1, f"xs:{name}")


def optional(item: ItemType, written: str) -> SequenceType:
    return SequenceType(item, *OCCURRENCES["?"], written)


def several(item: ItemType, written: str) -> SequenceType:
    return SequenceType(item, *OCCURRENCES["*"], written)


ANY_ITEM = ItemType()
ANY_NODE = NodeType("node")
ANYTHING = several(ANY_ITEM, "item()*")
_LOOKUPS = {
    Map: Signature((one("anyAtomicType"),), ANYTHING),
    Array: Signature((one("integer"),), ANYTHING),
}


def as_function(item: Item) -> FunctionItem:
    """A map or an array is a function of its keys."""
    if isinstance(item, FunctionItem):
        return item
    if type(item) not in _LOOKUPS:
        raise Fault("XPTY0004", f"{describe(item)} is not a function")
    signature = _LOOKUPS[type(item)]
    return FunctionItem(signature, lambda keys: item.get(signature.convert_arguments(keys)[0][0]))


def with_arity(function: FunctionItem, arity: int) -> FunctionItem:
    takes = len(function.signature.parameters)
    if takes != arity:
        raise Fault("XPTY0004", f"the function takes {takes} argument(s), but is given {arity}")
    return function


def _as_signature(item_type: ItemType) -> Signature | None:
    match item_type:
        case Signature():
            return item_type
        case AnyCollection(cls):
            return _LOOKUPS[cls]
        case MapType(_, value):
            return Signature(_LOOKUPS[Map].parameters, SequenceType(value.item, 0, value.most, ""))
        case ArrayType(member):
            return Signature(_LOOKUPS[Array].parameters, member)
    return None
