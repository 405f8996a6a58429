"""Functions on maps and arrays."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, islice

from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.options import choice
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.values.atomic import Atomic
from oxml_mcp.xpath.values.comparing import map_key
from oxml_mcp.xpath.values.items import Array, Item, Items, Map, appended, describe, flatten

function("map:size(map(*)) as xs:integer")(lambda source: len(source.entries))
function("map:get(map(*), xs:anyAtomicType) as item()*")(Map.get)
function("array:size(array(*)) as xs:integer")(lambda array: len(array.members))
function("array:get(array(*), xs:integer) as item()*")(Array.get)
function("array:head(array(*)) as item()*")(lambda array: array.get(1))
function("array:tail(array(*)) as array(*)")(
    lambda array: Array(array.members[array.index(1) + 1 :])
)
function("array:reverse(array(*)) as array(*)")(lambda array: Array(array.members[::-1]))


@function("map:keys(map(*)) as xs:anyAtomicType*")
def _keys(source: Map) -> Items:
    return [key for key, _ in source.entries.values()]


@function("map:contains(map(*), xs:anyAtomicType) as xs:boolean")
def _contains(source: Map, key: Atomic) -> bool:
    return map_key(key) in source.entries


@function("map:entry(xs:anyAtomicType, item()*) as map(*)")
def _entry(key: Atomic, value: Items) -> Map:
    return Map({map_key(key): (key, value)})


@function("map:put(map(*), xs:anyAtomicType, item()*) as map(*)")
def _put(source: Map, key: Atomic, value: Items) -> Map:
    return source.put(key, value)


@function("map:remove(map(*), xs:anyAtomicType*) as map(*)")
def _remove_keys(source: Map, keys: Items) -> Map:
    removed = set(map(map_key, keys))
    return Map({key: entry for key, entry in source.entries.items() if key not in removed})


@function("map:merge(map(*)*, map(*)) as map(*)", given="frame")
def _merge(frame: Frame, sources: Sequence[Map], options: Map | None = None) -> Map:
    rule = choice(options, "duplicates", "use-first", "use-last", "use-any", "combine", "reject")
    if len(sources) == 2 and len(sources[1].entries) == 1 and rule != "reject":
        ((key, value),), merged = sources[1].items(), sources[0]  # as when a map grows in a loop
        if map_key(key) in merged.entries and rule == "combine":
            return merged.put(key, frame.concatenated([merged.get(key), value]))
        is_kept = map_key(key) in merged.entries and rule != "use-last"
        return merged if is_kept else merged.put(key, value)
    distinct = dict(chain.from_iterable([source.entries.items() for source in sources]))
    if len(distinct) == sum([len(source.entries) for source in sources]):
        return Map(distinct)
    found: dict[Hashable, list[tuple[Atomic, Items]]] = {}
    for source in sources:
        for hashed, entry in source.entries.items():
            found.setdefault(hashed, []).append(entry)
    merged = Map({})
    for hashed, entries in found.items():
        first = entries[0]
        if len(entries) > 1 and rule == "reject":
            raise Fault("FOJS0003", f"{describe(first[0])} is a key of two of the maps")
        if rule == "combine":
            first = first[0], frame.concatenated(value for _, value in entries)
        merged.entries[hashed] = entries[-1] if rule == "use-last" else first
    return merged


@function("map:find(item()*, xs:anyAtomicType) as array(*)", given="frame")
def _find(frame: Frame, items: Items, key: Atomic) -> Array:
    sought, found = map_key(key), []
    pending = [flatten(items)]
    while pending:
        for item in pending[-1]:
            if type(item) is Map:
                if sought in item.entries:
                    found.append(item.entries[sought][1])
                    frame.check_items(len(found))
                pending.append(flatten([Array([value for _, value in item.entries.values()])]))
                break
        else:
            pending.pop()
    return Array(found)


@function("array:put(array(*), xs:integer, item()*) as array(*)")
def _put_member(array: Array, position: int, member: Items) -> Array:
    index = array.index(position)
    return Array([*array.members[:index], member, *array.members[index + 1 :]])


@function("array:append(array(*), item()*) as array(*)")
def _append(array: Array, member: Items) -> Array:
    return Array(appended(array.members, [member]))


@function("array:insert-before(array(*), xs:integer, item()*) as array(*)")
def _insert_before(array: Array, position: int, member: Items) -> Array:
    index = array.index(position, past_end=True)
    return Array([*array.members[:index], member, *array.members[index:]])


@function("array:remove(array(*), xs:integer*) as array(*)")
def _remove_members(array: Array, positions: Items) -> Array:
    removed = set(map(array.index, positions))
    return Array([member for index, member in enumerate(array.members) if index not in removed])


@function("array:subarray(array(*), xs:integer, xs:integer) as array(*)")
def _subarray(array: Array, start: int, length: int | None = None) -> Array:
    if length is not None and length < 0:
        raise Fault("FOAY0002", "a length cannot be negative")
    end = None if length is None else array.index(start + length, past_end=True)
    return Array(array.members[array.index(start, past_end=True) : end])


@function("array:join(array(*)*) as array(*)", given="frame")
def _join(frame: Frame, arrays: Iterable[Array]) -> Array:
    return Array(frame.concatenated(array.members for array in arrays))


@function("array:flatten(item()*) as item()*", given="frame")
def _flatten(frame: Frame, items: Items) -> list[Item]:
    flat = list(islice(flatten(items), frame.limits.range_items + 1))
    frame.check_items(len(flat))
    return flat
