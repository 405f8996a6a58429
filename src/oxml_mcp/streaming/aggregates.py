"""Partial aggregates in bounded memory."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, filterfalse
from typing import Any

from oxml_mcp.streaming.ordering import contenders
from oxml_mcp.xpath import Function, syntax
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.syntax import Syntax
from oxml_mcp.xpath.values.atomic import Atomic, spell
from oxml_mcp.xpath.values.items import Array, Items

_BATCH = 128  # fewer values are not worth reducing
#: The aggregate that keeps all that it is given.
KEEP = Function("keep(item()*) as item()*", lambda items: items)


class Aggregate:
    """One function's values for each group. For `count`, they are counts to add up."""

    def __init__(self, function: Function, argument: Syntax) -> None:
        self.function, self.argument = function, argument
        self.groups: list[list[Atomic]] = []

    def clear(self) -> None:
        self.groups = []

    def add_each(self, numbers: Iterable[int], values: Iterable[Atomic]) -> None:
        """Adds each value to the group of the same place in `numbers`."""
        deque(map(list.append, map(self.groups.__getitem__, numbers), values), maxlen=0)

    def reduce(self, frame: Frame, longer_than: int = _BATCH) -> None:
        for number, values in enumerate(self.groups):
            if len(values) > longer_than:
                self.groups[number] = self._reduced(values, frame)

    def values(self, frame: Frame, numbers: Items) -> Items:
        values = list(chain.from_iterable(map(self.groups.__getitem__, numbers)))
        is_total = values and self.function.name in ("count", "sum")
        return self._reduced(values, frame) if is_total else values

    def _reduced(self, values: list[Atomic], frame: Frame) -> list[Atomic]:
        name, body = self.function.name, self.function.body
        if self.function is KEEP:
            return values
        if name == "count":
            return [sum(values)]
        if name == "distinct-values":
            return list(body(values))
        if name != "sum" and frame.environment.dialect.is_auto:
            return contenders(values, name)
        # Texts alone are added far sooner, and exact numbers may be added in any order.
        if name == "sum" and type(values[0]) is Decimal:
            rest = body(frame, values[1:])
            values = [values[0], rest] if type(rest) is Decimal else values
        return [body(frame, values)]


class Totals:
    """The aggregates over one source, for each group of it. Without keys there is one group.

    `each_section` gives an array for each group in a section: its keys, then each argument.
    """

    def __init__(self, key_count: int) -> None:
        self.each_section: Syntax = syntax.Concatenation(())
        self.aggregates: list[Aggregate] = []
        self._key_count = key_count
        self._numbers: dict[object, int] = {}
        self._keys: list[Sequence[Items]] = []
        self._values_until_reduction = 0

    def gather(self, function: Function, argument: Syntax) -> Function:
        """Gives a function from the numbers of groups to what is left of their values."""
        same = (a for a in self.aggregates if (a.function, a.argument) == (function, argument))
        if (aggregate := next(same, None)) is None:
            self.aggregates.append(aggregate := Aggregate(function, argument))
        head = f"values(xs:integer*) as {'item()' if function is KEEP else 'xs:anyAtomicType'}*"
        return Function(head, aggregate.values, given="frame", arities=[1])

    def group_numbers(self) -> Function:
        return Function(
            "groups() as xs:integer*", lambda: list(range(len(self._keys))), arities=[0]
        )

    def key(self, index: int) -> Function:
        head = "key(xs:integer) as xs:anyAtomicType*"
        return Function(head, lambda number: self._keys[number][index], arities=[1])

    def start(self) -> None:
        self._numbers, self._keys, self._values_until_reduction = {}, [], 0
        for aggregate in self.aggregates:
            aggregate.clear()
        if not self._key_count:
            self._number_of(())

    def add_rows(self, rows: Sequence[Array]) -> int:
        """Returns how many values were added."""
        added = 0
        for row in rows:
            number = self._number_of(row.members[: self._key_count])
            arguments = row.members[self._key_count :]
            for aggregate, values in zip(self.aggregates, arguments, strict=True):
                aggregate.groups[number] += values
                added += len(values)
        return added

    def as_rows(self, frame: Frame) -> list[Array] | None:
        """For `add_rows` of the totals of all the documents. None where order changes a sum."""
        for aggregate in self.aggregates:
            aggregate.reduce(frame, longer_than=1)
            values = chain.from_iterable(aggregate.groups)
            if aggregate.function.name == "sum" and any(isinstance(v, float) for v in values):
                return None
        return [
            Array([*keys, *(aggregate.groups[number] for aggregate in self.aggregates)])
            for number, keys in enumerate(self._keys)
        ]

    def numbers_of_texts(self, columns: list[list[str | None]]) -> list[int]:
        """The group of each row. A column has one key's texts, and None where it is empty."""
        is_one = len(columns) == 1
        rows: list[Any] = columns[0] if is_one else list(zip(*columns, strict=True))
        try:
            return list(map(self._numbers.__getitem__, rows))
        except KeyError:
            for row in filterfalse(self._numbers.__contains__, rows):
                self._number_of(
                    [[] if text is None else [text] for text in ([row] if is_one else row)]
                )
            return list(map(self._numbers.__getitem__, rows))

    def is_due(self, added: int) -> bool:
        """Whether to reduce. The more is kept, the more seldom, so that the work stays linear."""
        self._values_until_reduction -= added
        return self._values_until_reduction < 0

    def reduce(self, frame: Frame) -> None:
        for aggregate in self.aggregates:
            aggregate.reduce(frame)
        kept = sum(sum(map(len, aggregate.groups)) for aggregate in self.aggregates)
        self._values_until_reduction = kept + len(self._keys) + _BATCH**2 // 4

    def _number_of(self, keys: Sequence[Items]) -> int:
        identity = _identity(keys[0]) if len(keys) == 1 else tuple(map(_identity, keys))
        number = self._numbers.setdefault(identity, len(self._keys))
        if number == len(self._keys):
            self._keys.append(keys)
            for aggregate in self.aggregates:
                aggregate.groups.append([])
        return number


def _identity(key: Items) -> object:
    """Never the same for unequal keys."""
    if not key or type(key[0]) is str:
        return key[0] if key else None
    return type(key[0]), spell(key[0]), getattr(key[0], "uri", None)
