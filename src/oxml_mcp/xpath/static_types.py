"""What is known of a value before it is computed. The compiler picks its closures by this."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

from oxml_mcp.xpath.values.atomic import INSTANCES, NUMBERS
from oxml_mcp.xpath.values.types import AtomicType, NodeType, SequenceType


class StaticType(NamedTuple):
    #: node, string, number, boolean, atomic (any atomic value), item (anything) or none.
    kind: str
    many: bool = False
    optional: bool = False
    #: "document" for distinct nodes in document order, and "sorted" for an order asked for.
    order: str | None = None
    #: Nodes whose value is their untyped text, which a comment's is not.
    untyped: bool = False

    @property
    def is_atomic(self) -> bool:
        return self.kind not in ("node", "item")

    @property
    def is_one(self) -> bool:
        return not (self.many or self.optional)

    @property
    def may_be_number(self) -> bool:
        return self.kind in ("number", "atomic", "item")

    @property
    def one(self) -> StaticType:
        """Of each item."""
        return _one(self.kind, self.untyped)


@cache
def _one(kind: str, untyped: bool) -> StaticType:
    return StaticType(kind, untyped=untyped)


ANYTHING = StaticType("item", many=True, optional=True)
ONE_ITEM = StaticType("item")
ONE_NODE = StaticType("node", order="document", untyped=True)
BOOLEAN, NUMBER, STRING = StaticType("boolean"), StaticType("number"), StaticType("string")


@cache
def nodes(test_kind: str, *, many: bool) -> StaticType:
    return StaticType("node", many, True, "document", test_kind in ("element", "attribute", "text"))


def mapped(source: StaticType, each: StaticType) -> StaticType:
    """Of the results of `each` for all the items of `source`."""
    order = source.order if source.order == "sorted" else None
    return each._replace(many=source.many or each.many, optional=True, order=order)


def either(*options: StaticType) -> StaticType:
    return _either(frozenset(options))


@lru_cache(256)
def _either(options: frozenset[StaticType]) -> StaticType:
    present = [option for option in options if option.kind != "none"]
    kinds, orders = {each.kind for each in present}, {each.order for each in present}
    if len(kinds) > 1:
        kinds = {"atomic" if all(each.is_atomic for each in present) else "item"}
    return StaticType(
        kinds.pop() if kinds else "none",
        many=any(each.many for each in present),
        optional=not options or any(each.optional for each in options),
        order=orders.pop() if len(orders) == 1 else None,
        untyped=bool(present) and all(each.untyped for each in present),
    )


def declared(sequence: SequenceType) -> StaticType:
    item, kind = sequence.item, "item"
    if isinstance(item, NodeType):
        kind = "node"
    elif isinstance(item, AtomicType):
        is_number = INSTANCES[item.name] <= NUMBERS
        kind = item.name if item.name in ("string", "boolean") else "atomic"
        kind = "number" if is_number else kind
    untyped = isinstance(item, NodeType) and item.kind in ("element", "attribute", "text")
    return StaticType(kind, sequence.most > 1, not sequence.least, untyped=untyped)
