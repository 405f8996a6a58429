"""Drops the values and rows that cannot be among the first, whatever comes later.

Values of one kind keep their order among each other, so the best of each kind are kept. Samples of
each kind are kept too. From those, the final sort decides as it would from all the values.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest, nsmallest
from itertools import compress, islice, repeat, takewhile
from operator import gt, lt
from typing import Any, TypeAlias

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.values import kinds
from oxml_mcp.xpath.values.atomic import Atomic
from oxml_mcp.xpath.values.collective_order import Samples
from oxml_mcp.xpath.values.kinds import Kind
from oxml_mcp.xpath.values.ragged import Ragged
from oxml_mcp.xpath.values.sorting import keys_within_kinds, ranks

#: It begins with the keys of an `order by`, each as a sequence, and ends with its results.
Row: TypeAlias = Sequence[Any]
#: The kind of each key of a row, or None where the key is empty.
_Signature: TypeAlias = tuple[Kind | None, ...]


def contenders(values: Sequence[Atomic], function: str) -> list[Atomic]:
    """Those values on which min() or max() under "auto" gives the same as on all of them."""
    (each_kind, keys), samples = keys_within_kinds(values, None, is_auto=True), Samples()
    samples.add(values, each_kind)
    if isinstance(each_kind, Kind) and each_kind.family not in ("version", "nan"):
        best = values[keys.index((min if function == "min" else max)(keys))]
        return list(samples[each_kind] | {best: None})
    wanted = set(samples.flat())
    by_kind: dict[Kind, dict[Atomic, Any]] = defaultdict(dict)
    for value, kind, key in zip(values, _each(each_kind), keys, strict=False):
        by_kind[kind].setdefault(value, key)
    for kind, keyed in by_kind.items():
        if kind != kinds.NAN:  # the second best is for the hint on a version's suffix
            wanted.update(
                (nsmallest if function == "min" else nlargest)(2, keyed, key=keyed.__getitem__)
            )
    return [value for value in dict.fromkeys(values) if value in wanted]


class RowOrder:
    """Finds the first `most` rows by the keys of an `order by`."""

    def __init__(self, clause: syntax.OrderBy, most: int) -> None:
        self._keys, self._most = clause.keys, most
        self._samples = [Samples() for _ in clause.keys]
        #: No row that sorts after one of these, and has its signature, is wanted.
        self._cutoffs: list[Row] = []

    def promising(self, table: Sequence[Ragged], frame: Frame) -> list[Row]:
        """The rows of a table. With one key of one kind, not those that fail the cutoff."""
        rows: Iterable[Row] = zip(*[column.sequences() for column in table], strict=True)
        if not (len(self._keys) == len(self._cutoffs) == 1 and self._cutoffs[0][0]):
            return list(rows)
        values, (key,) = [*self._cutoffs[0][0], *table[0].values], self._keys
        is_auto = frame.environment.dialect.is_auto
        kind, (cutoff, *keys) = keys_within_kinds(values, key.collation, is_auto=is_auto)
        if not (table[0].has_one_each and isinstance(kind, Kind) and kind != kinds.NAN):
            return list(rows)
        self._samples[0].add(values, kind)
        return list(compress(rows, map(gt if key.is_descending else lt, keys, repeat(cutoff))))

    def contenders(self, rows: Sequence[Row], frame: Frame) -> list[Row]:
        """Of new rows, those that may be wanted, in the order in which they were given."""
        count = len(self._cutoffs)
        kept: list[int] = []
        for order in self._by_signature([*self._cutoffs, *rows], frame):
            new = takewhile(count.__le__, order)
            kept += islice((index for index in new if rows[index - count][-1]), self._most)
        return [rows[index - count] for index in sorted(kept)]

    def narrowed(self, rows: Sequence[Row], frame: Frame) -> list[Row]:
        """The same for all the rows that were kept so far, which also sets the cutoffs."""
        orders = [order[: self._most] for order in self._by_signature(rows, frame)]
        self._cutoffs = [rows[order[-1]] for order in orders if len(order) == self._most]
        return [rows[index] for index in sorted(index for order in orders for index in order)]

    def sample_rows(self) -> list[Row]:
        """Rows with no results, from which another RowOrder takes the same samples."""
        return [
            [*([value] if other is samples else [] for other in self._samples), []]
            for samples in self._samples
            for value in samples.flat()
        ]

    def sorted(self, rows: Sequence[Row], frame: Frame) -> list[Row]:
        notes = frame.context.notes if frame.environment.dialect.is_auto else None
        order = list(range(len(rows)))
        # Each sort is stable, so the first key goes last.
        for column, key in reversed(list(enumerate(self._keys))):
            samples = self._samples[column].flat()
            values = [*samples, *(row[column][0] if row[column] else None for row in rows)]
            keys = ranks(values, key.collation, notes, empty_is_greatest=key.empty_is_greatest)
            order.sort(key=keys[len(samples) :].__getitem__, reverse=key.is_descending)
        return [rows[index] for index in order]

    def _by_signature(self, rows: Sequence[Row], frame: Frame) -> list[list[int]]:
        """For each signature, the indexes of its rows in sorted order. It takes samples too."""
        columns = [self._column(column, rows, frame) for column in range(len(self._keys))]
        orders: dict[_Signature, list[int]] = defaultdict(list)
        for index, signature in enumerate(zip(*(each for each, _ in columns), strict=True)):
            orders[signature].append(index)
        for signature, order in orders.items():
            for key, kind, (_, keys) in reversed(
                [*zip(self._keys, signature, columns, strict=True)]
            ):
                if kind not in (None, kinds.NAN):
                    order.sort(key=keys.__getitem__, reverse=key.is_descending)
        return list(orders.values())

    def _column(
        self, column: int, rows: Sequence[Row], frame: Frame
    ) -> tuple[Sequence[Kind | None], Sequence[Any]]:
        """Each row's kind and key."""
        values = [row[column][0] for row in rows if row[column]]
        collation, is_auto = self._keys[column].collation, frame.environment.dialect.is_auto
        each_kind, keys = keys_within_kinds(values, collation, is_auto=is_auto)
        self._samples[column].add(values, each_kind)
        if len(values) == len(rows):
            return [each_kind] * len(rows) if isinstance(each_kind, Kind) else each_kind, keys
        found = zip(_each(each_kind), keys, strict=False)
        pairs = [next(found) if row[column] else (None, None) for row in rows]
        return [kind for kind, _ in pairs], [key for _, key in pairs]


def _each(each_kind: Sequence[Kind] | Kind) -> Any:
    return repeat(each_kind) if isinstance(each_kind, Kind) else each_kind
