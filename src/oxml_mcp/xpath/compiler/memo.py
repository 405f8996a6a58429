"""Keeps a value for as long as its inputs stay the same. The dynamic context owns what is kept."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from oxml_mcp.errors import OxmlError
from oxml_mcp.lru import Lru
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.syntax import ITEM, NEW, POSITION, ROOT, SIZE, Inputs, Path
from oxml_mcp.xpath.values.items import Item, context_node

T = TypeVar("T")

_KEPT_ANCHORS = 8  # nested elements come back to an outer parent after an inner one

_FOCUS: dict[object, Evaluate[Any]] = {
    ITEM: lambda item, frame: item,
    NEW: lambda item, frame: object(),
    POSITION: lambda item, frame: frame.position,
    SIZE: lambda item, frame: frame.size,
    ROOT: lambda item, frame: frame.context.only or frame.context.document_of(context_node(item)),
}


def memoize(
    inputs: Inputs, evaluate: Evaluate[T], select: Callable[[Path], Evaluate[Sequence[Item]]]
) -> Evaluate[T]:
    """Sequences never change, so an input is the same while it is the same object."""
    anchors = [select(each) for each in inputs if isinstance(each, Path)]
    readers = [_FOCUS.get(each) or _variable(each) for each in inputs if not isinstance(each, Path)]
    read = readers[0] if len(readers) == 1 else None

    def to_keep(item: Item, frame: Frame) -> T:
        value = evaluate(item, frame)
        if frame.context.is_speculating and frame.context.has_notes:
            raise Fault("FOER0000", "a kept value would outlive its hint")  # ends the speculation
        return value

    def once(item: Item, frame: Frame) -> T:
        memo = frame.context.memo
        if evaluate not in memo:
            memo[evaluate] = to_keep(item, frame)
        return memo[evaluate]  # type: ignore[no-any-return]

    def by_one_input(item: Item, frame: Frame) -> T:
        try:
            given = read(item, frame)  # type: ignore[misc]
        except (Fault, OxmlError):  # the operand itself may never reach this input
            return evaluate(item, frame)
        last = frame.context.memo.get(evaluate)
        if last is None or last[0] is not given:
            last = frame.context.memo[evaluate] = given, to_keep(item, frame)
        return last[1]

    def by_inputs(item: Item, frame: Frame) -> T:
        try:
            given = [each(item, frame) for each in readers]
            key = *map(id, given), *[tuple(anchor(item, frame)) for anchor in anchors]
        except (Fault, OxmlError):
            return evaluate(item, frame)
        memo = frame.context.memo
        if evaluate not in memo:
            memo[evaluate] = Lru(_KEPT_ANCHORS if anchors else 1)
        # `given` is kept too, so that no other object gets one of its ids.
        kept = memo[evaluate].get(key) or memo[evaluate].put(key, (given, to_keep(item, frame)))
        return kept[1]  # type: ignore[no-any-return]

    return once if not inputs else by_one_input if read and not anchors else by_inputs


def _variable(slot: int | str) -> Evaluate[Any]:
    if isinstance(slot, str):
        return lambda item, frame: frame.external[slot[1:]]
    return lambda item, frame: frame.variables[slot]
