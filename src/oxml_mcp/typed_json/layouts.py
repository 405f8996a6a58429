"""Where each child goes in its parent's JSON. That depends only on the names of the children."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import groupby
from typing import Any, NamedTuple

from oxml_mcp.document.nodes import split_name
from oxml_mcp.typed_json.ordering import Orders
from oxml_mcp.typed_json.shapes import Shape, Shapes, expanded


class Slot(NamedTuple):
    key: str
    #: None for an element that has none.
    declaration: Any
    is_array: bool
    #: The value of `#namespace`, where the key alone would mean another element.
    uri: str | None = None


class Layout(NamedTuple):
    slots: list[Slot]
    keys: list[str]
    #: Whether the children would be written back in another order without `#order`.
    needs_order: Callable[[], bool]


class Layouts(dict[tuple[Any, ...], Layout]):
    """By the parent's shape, its tag and then its children's tags. Each is made on first use."""

    def __init__(self, shapes: Shapes, *, exact: bool) -> None:
        self._shapes, self._exact, self._orders = shapes, exact, Orders()

    def __missing__(self, known: tuple[Any, ...]) -> Layout:
        shape, parent_tag, *children = known
        slots: list[Slot] = []
        tags: dict[str, list[str]] = defaultdict(list)
        for tag in children:
            slots.append(slot := self._slot(shape, parent_tag, tag, tags))
            tags[slot.key].append(tag)
        slots = [
            slot if slot.is_array or len(tags[slot.key]) == 1 else slot._replace(is_array=True)
            for slot in slots
        ]
        keys = [slot.key for slot in slots]
        self[known] = Layout(slots, keys, cache(partial(self._needs_order, shape, keys, tags)))
        return self[known]

    def _slot(
        self, shape: Shape, parent_tag: str, tag: str, earlier: Mapping[str, Sequence[str]]
    ) -> Slot:
        member = shape.by_tag.get(tag)
        if member is None and shape.wildcard_for(tag) is None:
            member = shape.member_like(tag)
        elif member and len(earlier.get(member.key, ())) >= member.most:
            # A wildcard's elements get a key of their own, so that the member keeps its type.
            is_taken = shape.wildcard_for(tag) is not None and member.key[0] != "{"
            member = None if is_taken else member
        if member:
            index = len(earlier.get(member.key, ()))
            declaration = self._shapes.nth_declaration(shape, member, index)
            return Slot(member.key, declaration, member.repeats)
        uri, local = split_name(tag)
        slot = Slot(
            local, self._shapes.wildcard_declaration(shape, tag), shape.wildcard_repeats(tag)
        )
        if local in shape.members:
            return slot._replace(key=expanded(tag))
        is_admitted = shape.wildcard_for(tag) is not None
        if not is_admitted or self._shapes.wildcard_tag(shape, local, parent_tag) == tag:
            return slot
        return slot._replace(uri=uri)

    def _needs_order(
        self, shape: Shape, keys: Sequence[str], tags: Mapping[str, Sequence[str]]
    ) -> bool:
        if len(tags) == 1:
            return False
        may_vary = shape.interleaves or bool(shape.wildcards)
        if not self._exact and (shape.is_unordered or not may_vary):
            return False
        return len(list(groupby(keys))) > len(tags) or keys != self._orders.default(shape, tags)
