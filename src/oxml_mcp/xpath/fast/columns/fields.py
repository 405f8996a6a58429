"""Fields: paths such as `price` and `$r/line/@sku`, read for all the rows at once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import repeat
from operator import is_not
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document.built import ELEMENTS
from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.fast.analysis import ALL_ATTRIBUTES, FIRST, simplified, window
from oxml_mcp.xpath.fast.columns.rows import LONGEST_SHARED, ForRows, Irregular, Rows
from oxml_mcp.xpath.fast.columns.steps import SHARED_AXES, CompileTest, compile_step
from oxml_mcp.xpath.fast.indexes import child_texts
from oxml_mcp.xpath.fast.lists import element_name, findable_name, string_values
from oxml_mcp.xpath.syntax import FOCUS, ITEM, Path, Step, Syntax
from oxml_mcp.xpath.values.ragged import Ragged


class Field(NamedTuple):
    #: The column that it starts from.
    start: syntax.Slot
    steps: tuple[Step, ...]
    is_ordered: bool = True

    @classmethod
    def of(cls, node: Syntax, columns: Mapping[Any, bool]) -> Field | None:
        """`columns` maps each column to whether its cells are sequences."""
        steps: tuple[Step, ...] = ()
        while isinstance(node, Path):
            steps, node = node.steps + steps, node.source
        if not isinstance(node, syntax.ContextItem | syntax.Variable):
            return None
        start = node.slot if isinstance(node, syntax.Variable) else ITEM
        if start not in columns or not steps:
            return None
        steps = tuple(simplified(steps))
        is_field = all(_is_simple(step, steps[n:], columns) for n, step in enumerate(steps, 1))
        return cls(start, steps) if is_field else None

    def in_any_order(self) -> Field:
        """For a count or an exact sum, which may then start from several nodes of a row."""
        return self._replace(is_ordered=any(step.axis == "descendant" for step in self.steps))

    def nodes(self, is_many: bool, compile_test: CompileTest) -> ForRows[Ragged]:
        steps = [compile_step(step, compile_test) for step in self.steps]

        def select(rows: Rows, frame: Frame) -> Ragged:
            found = start_elements(rows.columns[self.start], is_many, self.is_ordered)
            for step in steps:
                found = step(found, frame)
            return found

        return select

    def texts(self, is_many: bool, compile_test: CompileTest) -> ForRows[Ragged]:
        """The string values. Those of attributes and of simple elements need no nodes."""
        last = self.steps[-1]
        tag = last.axis == "child" and findable_name(last.test)
        name = (last.axis == "attribute" and last.test.name) or ""
        may_repeat = any(step.axis in SHARED_AXES for step in self.steps)
        if last.predicates or may_repeat or not (tag or name):
            nodes = self.nodes(is_many, compile_test)
            values = _shared_string_values if may_repeat else string_values
            return lambda rows, frame: (found := nodes(rows, frame)).having(values(found.values))
        owners_of = self._replace(steps=self.steps[:-1]).nodes(is_many, compile_test)
        children_of = compile_step(last, compile_test)

        def select(rows: Rows, frame: Frame) -> Ragged:
            owners = owners_of(rows, frame)
            if not tag:
                return owners.having(map(Element.get, owners.values, repeat(name))).without_none()
            texts = child_texts(owners.values, tag, frame.context)
            if texts is None:
                children = children_of(owners, frame)
                return children.having(string_values(children.values))
            return owners.having(texts).without_none()

        return select

    def counts(
        self, is_many: bool, compile_test: CompileTest, *, only_whether: bool
    ) -> ForRows[Sequence[int]]:
        """With `only_whether`, it gives whether there is any."""
        *before, last = self.steps
        tag = (last.axis == "child" and findable_name(last.test)) or ""
        if before or is_many or last.predicates or not (tag or last == ALL_ATTRIBUTES):
            found = (self.texts if last.axis == "attribute" else self.nodes)(is_many, compile_test)
            count = Ragged.are_present if only_whether else Ragged.counts
            return lambda rows, frame: count(found(rows, frame))

        def of_attributes(rows: Rows, frame: Frame) -> Sequence[int]:
            starts = start_elements(rows.columns[self.start], is_many)
            measure: Any = bool if only_whether else len
            return starts.having(map(measure, map(Element.keys, starts.values))).singles(
                measure(())
            )

        def of_children(rows: Rows, frame: Frame) -> Sequence[int]:
            starts, tags = start_elements(rows.columns[self.start], is_many), repeat(tag)
            if only_whether:
                firsts = map(Element.find, starts.values, tags)
                return starts.having(map(is_not, firsts, repeat(None))).singles(False)
            return starts.having(map(len, map(Element.findall, starts.values, tags))).singles(0)

        return of_children if tag else of_attributes


def _is_simple(step: Step, later: Sequence[Step], columns: Mapping[Any, bool]) -> bool:
    """Whether, from one node, the steps so far give each node once and in document order."""
    if not syntax.reads(step).isdisjoint(columns.keys() - FOCUS):
        return False
    if any(syntax.is_positional(each) and not window(each) for each in step.predicates):
        return False
    is_element = step.test.kind == "element"
    if step.axis in SHARED_AXES:  # many rows may reach one node, so its content is not listed
        is_nearest = is_element and step.predicates and window(step.predicates[0]) == FIRST
        stays = all(each.axis in ("attribute", "self", *SHARED_AXES) for each in later)
        return stays and bool(step.axis == "parent" or is_nearest)
    if step.axis == "attribute":
        return not later and step.test.kind == "attribute"
    if step.axis == "descendant":
        return bool(element_name(step.test)) and all(each.axis == "attribute" for each in later)
    if step.axis == "self":
        return is_element
    return step.axis == "child" and (is_element or not later)


def start_elements(cells: Sequence[Any], is_many: bool, is_ordered: bool = True) -> Ragged:
    found = Ragged.of_sequences(cells) if is_many else Ragged.of_each(cells)
    if not ELEMENTS.issuperset(map(type, found.values)):
        found = found.without_none()
        if not ELEMENTS.issuperset(map(type, found.values)):
            raise Irregular
    if found.has_several and (is_ordered or len(set(found.values)) < len(found.values)):
        raise Irregular  # they would have to be put in document order
    return found


def _shared_string_values(nodes: Sequence[Any]) -> list[str]:
    distinct = list(dict.fromkeys(nodes))
    texts = dict(zip(distinct, string_values(distinct), strict=True))
    if max(map(len, texts.values()), default=0) > LONGEST_SHARED:
        raise Irregular
    return list(map(texts.__getitem__, nodes))
