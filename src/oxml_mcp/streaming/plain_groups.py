"""A fast path for the commonest grouping, whose keys and values are plain paths from each record.

It reads a field for all of a section's records at once, with no Python for each of them.
`Totals.each_section` defines its answers.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import chain, compress, repeat
from operator import attrgetter, is_not
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import string_value
from oxml_mcp.streaming.aggregates import KEEP, Totals
from oxml_mcp.streaming.records import NEW_NODES
from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.syntax import Step, Syntax
from oxml_mcp.xpath.values.atomic import Untyped

# Element.findall() would read other names as paths of its own.
_FINDABLE = re.compile(r"(?:\{(?!\*\})[^{}]+\})?[^.{}]+")
_UPWARD = ("parent", "ancestor")


class _Key(NamedTuple):
    steps: tuple[Step, ...]
    #: What it is where the path finds nothing.
    default: str | None


class PlainGroups(NamedTuple):
    totals: Totals
    #: Gives a section's records.
    records: Syntax
    keys: list[_Key]
    fields: list[tuple[Step, ...]]
    is_exact: bool

    def add(self, document: Document, records: list[Element]) -> int | None:
        """How many values were added. None if a key has several, and nothing was."""
        columns, every_place = [], range(len(records))
        for steps, default in self.keys:
            places, texts = _read(document, records, every_place, steps)
            if places is not every_place:
                by_place = dict(zip(places, texts, strict=True))
                if len(by_place) < len(texts):
                    return None
                texts = list(map(by_place.get, every_place, repeat(default)))
            columns.append(texts)
        numbers, added = self.totals.numbers_of_texts(columns), 0
        for aggregate, steps in zip(self.totals.aggregates, self.fields, strict=True):
            is_count = aggregate.function.name == "count"
            owners, texts = (
                _read(document, records, numbers, steps) if steps or not is_count else (numbers, [])
            )
            is_added_as_text = self.is_exact and aggregate.function.name == "sum"
            values = texts if is_added_as_text else map(Untyped, texts)
            aggregate.add_each(owners, repeat(1) if is_count else values)
            added += len(owners)
        return added


def plain_groups(totals: Totals, *, is_exact: bool) -> PlainGroups | None:
    """`is_exact` is for "auto", which adds any texts, and to the same sum in any order."""
    match totals.each_section:
        case syntax.Flwor(
            (
                syntax.For(slot, syntax.Call(function) as source) as first,
                *middle,
                syntax.GroupBy() as by,
            )
        ) if function is NEW_NODES and _gives_elements(source.arguments[0]):
            pass
        case _:
            return None
    if any(by.collations) or any(isinstance(clause, syntax.For) for clause in middle):
        return None
    if any(aggregate.function is KEEP for aggregate in totals.aggregates):
        return None
    values = {clause.slot: clause.value for clause in middle if isinstance(clause, syntax.Let)}
    keys = [_key(key, slot, values) for key in by.keys]
    values = {each: value for each, value in values.items() if syntax.Variable(each) not in by.keys}
    fields = []
    for aggregate in totals.aggregates:
        steps = _steps(next(aggregate.argument.children()), slot, values)
        # Where records nest, their children are not in the order of the records.
        has_order = aggregate.function.name != "count" and (
            aggregate.function.name == "distinct-values" or not is_exact
        )
        if steps is None or (has_order and steps and steps[0].axis == "child"):
            return None
        if any(step.axis in _UPWARD for step in steps):  # members may share what they reach
            return None
        fields.append(steps)
    if None in keys or syntax.Variable(slot) in by.keys:
        return None
    has_where = any(isinstance(clause, syntax.Where) for clause in middle)
    last = max((i for i, each in enumerate(middle) if isinstance(each, syntax.Where)), default=0)
    filtered = syntax.Flwor((first, *middle[: last + 1]), syntax.Variable(slot, source.type.one))
    return PlainGroups(
        totals, filtered if has_where else source, list(filter(None, keys)), fields, is_exact
    )


def _gives_elements(node: Syntax) -> bool:
    return isinstance(node, syntax.Path) and node.steps[-1].test.kind == "element"


def _key(node: Syntax, record: int, values: Mapping[Any, Syntax]) -> _Key | None:
    default = None
    if isinstance(node, syntax.Variable):
        node = values.get(node.slot, node)
    if isinstance(node, syntax.Call) and node.function.name in ("string", "data"):
        default = "" if node.function.name == "string" else None
        node = node.arguments[0]
    steps = _steps(node, record, values)
    return None if steps is None else _Key(steps, default)


def _steps(node: Syntax, record: int, values: Mapping[Any, Syntax]) -> tuple[Step, ...] | None:
    """From the record, if they lead to named elements and then perhaps to a named attribute."""
    if isinstance(node, syntax.Variable):
        if node.slot in values:
            return _steps(values[node.slot], record, values)
        return () if node.slot == record else None
    if not isinstance(node, syntax.Path) or (before := _steps(node.source, record, values)) is None:
        return None
    *leading, last = steps = (*before, *node.steps)
    is_attribute = last.axis == last.test.kind == "attribute" and last.test.name
    is_plain = all(map(_is_plain, leading)) and (is_attribute or _is_plain(last))
    return steps if is_plain and not any(step.predicates for step in steps) else None


def _is_plain(step: Step) -> bool:
    is_named = step.test.kind == "element" and _FINDABLE.fullmatch(step.test.name or "")
    if step.axis in _UPWARD:
        return bool(is_named) or step.test == syntax.ANY_NODE
    return step.axis == "child" and bool(is_named)


def _read(
    document: Document, elements: list[Element], labels: Sequence[int], steps: tuple[Step, ...]
) -> tuple[Sequence[int], list[Any]]:
    """The texts at the end of the steps, each with the label of the element that it is from.

    These are `labels` itself if each element has just one text.
    """
    for step in steps:
        names = repeat(step.test.name or "")
        if step.axis == "attribute":
            texts = list(map(Element.get, elements, names))
            if None not in texts:
                return labels, texts
            present = list(map(is_not, texts, repeat(None)))
            return list(compress(labels, present)), list(compress(texts, present))
        if step.axis == "child":
            found = list(map(Element.findall, elements, names))
        else:
            parents = list(map(document.parents.get, elements))
            above = {parent: _upwards(document, parent, step) for parent in set(parents)}
            found = list(map(above.__getitem__, parents))
        reached = list(chain.from_iterable(found))
        if len(reached) != len(elements) or not all(found):
            labels = list(chain.from_iterable(map(repeat, labels, map(len, found))))
        elements = reached
    texts = list(map(attrgetter("text"), elements))
    if None in texts or any(map(len, elements)):
        texts = list(map(string_value, elements))
    return labels, texts


def _upwards(document: Document, parent: Element | None, step: Step) -> list[Element]:
    found = []
    while parent is not None:
        if step.test.name in (None, parent.tag):
            found.append(parent)
        parent = document.parents.get(parent) if step.axis == "ancestor" else None
    return found
