"""Map and array constructors, the lookup operator, and arrays as tables."""

from __future__ import annotations

from collections.abc import Sequence

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.base import Compiler, guarded, rule
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.tabulation import Cells, Key, Tabulation
from oxml_mcp.xpath.values.atomic import Atomic
from oxml_mcp.xpath.values.comparing import map_key
from oxml_mcp.xpath.values.items import Array, Item, Items, Map, describe
from oxml_mcp.xpath.values.ragged import Ragged
from oxml_mcp.xpath.values.types import wrong_value


@rule(syntax.MapConstructor, "single")
def _map(compiler: Compiler, node: syntax.MapConstructor) -> Evaluate[Map]:
    parts = [
        (compiler.atomic(key, "a key"), compiler.compile(value, "items"))
        for key, value in zip(node.keys, node.values, strict=True)
    ]

    def make(item: Item, frame: Frame) -> Map:
        entries = {}
        for key_of, value_of in parts:
            if (key := key_of(item, frame)) is None:
                raise wrong_value("a key", "one value", [])
            if (hashed := map_key(key)) in entries:
                raise Fault("XQDY0137", f"the map has {describe(key)} as a key twice")
            entries[hashed] = key, value_of(item, frame)
        return Map(entries)

    return guarded(make, node)


@rule(syntax.ArrayConstructor, "single")
def _array(compiler: Compiler, node: syntax.ArrayConstructor) -> Evaluate[Array]:
    members = [compiler.compile(operand, "items") for operand in node.operands]
    if node.is_curly:
        return lambda item, frame: Array([[each] for each in members[0](item, frame)])
    return lambda item, frame: Array([member(item, frame) for member in members])


@rule(syntax.Lookup, "items")
def _lookup(compiler: Compiler, node: syntax.Lookup) -> Evaluate[Items]:
    source = compiler.compile(node.source, "items")
    keys_of = node.keys and compiler.values(node.keys)

    def look_up(item: Item, frame: Frame) -> Items:
        collections = source(item, frame)
        keys = keys_of(item, frame) if keys_of and collections else None
        found = [value for each in collections for value in _look_up(each, keys)]
        return found[0] if len(found) == 1 else frame.concatenated(found)

    return guarded(look_up, node)


def _look_up(collection: Item, keys: Items | None) -> Sequence[Items]:
    if not isinstance(collection, Map | Array):
        raise Fault("XPTY0004", f"`?` looks into maps and arrays, not {describe(collection)}")
    if keys is not None:
        return [collection.get(key) for key in keys]
    if isinstance(collection, Array):
        return collection.members
    return [value for _, value in collection.items()]


@rule(Cells, "items")
def _cells(compiler: Compiler, node: Cells) -> Evaluate[Items]:
    return lambda item, frame: []


@rule(Key, "single")
def _key(compiler: Compiler, node: Key) -> Evaluate[Atomic]:
    return compiler.atomic(node.operand, "a key")


@rule(Tabulation, "items")
def _tabulation(compiler: Compiler, node: Tabulation) -> Evaluate[list[list[Ragged]]]:
    arrays = compiler.compile(node.rows, "items")

    def transposed(item: Item, frame: Frame) -> list[list[Ragged]]:
        rows = [array.members for array in arrays(item, frame)]
        return [list(map(Ragged.of_sequences, zip(*rows, strict=True)))] if rows else []

    return transposed
