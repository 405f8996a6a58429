"""Partial aggregates in bounded memory."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain

from oxml_mcp.streaming.ordering import contenders
from oxml_mcp.xpath import Function, syntax
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.syntax import Syntax
from oxml_mcp.xpath.values.atomic import Atomic, format_atomic
from oxml_mcp.xpath.values.items import Items
from oxml_mcp.xpath.values.ragged import Ragged
from oxml_mcp.xpath.values.sorting import EQUAL_AS_IN_PYTHON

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

    def add(self, numbers: Sequence[int], column: Ragged) -> None:
        """`numbers` has the group of each row."""
        if column.size == 1:
            self.groups[numbers[0]] += column.values
            return
        groups = map(self.groups.__getitem__, map(numbers.__getitem__, column.owners))
        deque(map(list.append, groups, column.values), maxlen=0)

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

    `each_section` gives arrays: the keys of a group, and then a part of each argument.
    """

    def __init__(self, key_count: int) -> None:
        self.each_section: Syntax = syntax.Concatenation(())
        self.aggregates: list[Aggregate] = []
        self._key_count = key_count
        self._numbers: dict[object, int] = {}
        self._keys: list[Sequence[Atomic | None]] = []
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
        head = "key(xs:integer) as xs:anyAtomicType?"
        return Function(head, lambda number: self._keys[number][index], arities=[1])

    def start(self) -> None:
        self._numbers, self._keys, self._values_until_reduction = {}, [], 0
        for aggregate in self.aggregates:
            aggregate.clear()
        if not self._key_count:
            self._add_group((), ())

    def add(self, table: Sequence[Ragged]) -> int:
        """Takes those arrays as columns. Returns how many values were added."""
        keys, arguments = table[: self._key_count], table[self._key_count :]
        numbers = self._numbers_of([key.singles() for key in keys]) if keys else [0]
        for aggregate, column in zip(self.aggregates, arguments, strict=True):
            aggregate.add(numbers, column)
        return sum(len(column.values) for column in arguments)

    def as_table(self, frame: Frame) -> list[Ragged] | None:
        """For `add` of the totals of all the documents. None where order changes a sum."""
        for aggregate in self.aggregates:
            aggregate.reduce(frame, longer_than=1)
            values = chain.from_iterable(aggregate.groups)
            if aggregate.function.name == "sum" and any(isinstance(v, float) for v in values):
                return None
        keys = ([own[index] for own in self._keys] for index in range(self._key_count))
        arguments = (Ragged.of_sequences(aggregate.groups) for aggregate in self.aggregates)
        return [*map(Ragged.of_singles, keys), *arguments]

    def is_due(self, added: int) -> bool:
        """Whether to reduce. The more is kept, the more seldom, so that the work stays linear."""
        self._values_until_reduction -= added
        return self._values_until_reduction < 0

    def reduce(self, frame: Frame) -> None:
        for aggregate in self.aggregates:
            aggregate.reduce(frame)
        kept = sum(sum(map(len, aggregate.groups)) for aggregate in self.aggregates)
        self._values_until_reduction = kept + len(self._keys) + _BATCH**2 // 4

    def _numbers_of(self, columns: Sequence[Sequence[Atomic | None]]) -> list[int]:
        """The group of each row, given a column for each key."""
        each_key = list(map(_identities, columns))
        identities = each_key[0] if len(columns) == 1 else list(zip(*each_key, strict=True))
        with suppress(KeyError):
            return list(map(self._numbers.__getitem__, identities))
        for row, identity in enumerate(identities):
            if identity not in self._numbers:
                self._add_group(identity, [column[row] for column in columns])
        return list(map(self._numbers.__getitem__, identities))

    def _add_group(self, identity: object, keys: Sequence[Atomic | None]) -> None:
        self._numbers[identity] = len(self._keys)
        self._keys.append(keys)
        for aggregate in self.aggregates:
            aggregate.groups.append([])


def _identities(keys: Sequence[Atomic | None]) -> Sequence[object]:
    """Never the same for unequal keys."""
    if EQUAL_AS_IN_PYTHON.issuperset(map(type, keys)):
        return keys
    return [
        key
        if type(key) in EQUAL_AS_IN_PYTHON
        else (type(key), format_atomic(key), getattr(key, "uri", None))
        for key in keys
    ]
