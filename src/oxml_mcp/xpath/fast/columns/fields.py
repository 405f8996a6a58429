"""Fields: paths such as `price` and `$r/line/@sku`, read for all the rows at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document.built import ELEMENTS
from oxml_mcp.document.nodes import Attribute, string_value
from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.fast.columns.rows import ForRows, Irregular, Rows
from oxml_mcp.xpath.fast.indexes import child_texts
from oxml_mcp.xpath.fast.lists import child_lister, findable_name
from oxml_mcp.xpath.syntax import FOCUS, ITEM, NodeTest, Path, Step, Syntax
from oxml_mcp.xpath.values.ragged import Ragged

#: Compiles a predicate for nodes as its context items.
CompileTest = Callable[[Syntax], ForRows[Sequence[bool]]]


class Field(NamedTuple):
    #: The column that it starts from.
    start: syntax.Slot
    steps: tuple[Step, ...]

    @classmethod
    def of(cls, node: Syntax, columns: Mapping[Any, bool]) -> Field | None:
        """`columns` says of each whether its cells are sequences."""
        steps: tuple[Step, ...] = ()
        while isinstance(node, Path):
            steps, node = node.steps + steps, node.source
        if not isinstance(node, syntax.ContextItem | syntax.Variable):
            return None
        start = node.slot if isinstance(node, syntax.Variable) else ITEM
        if start not in columns or not steps:
            return None
        is_field = all(_is_simple(step, columns, step is steps[-1]) for step in steps)
        return cls(start, steps) if is_field else None

    def nodes(self, is_many: bool, compile_test: CompileTest) -> ForRows[Ragged]:
        tests = [list(map(compile_test, step.predicates)) for step in self.steps]

        def select(rows: Rows, frame: Frame) -> Ragged:
            found = start_elements(rows.columns[self.start], is_many)
            for step, own_tests in zip(self.steps, tests, strict=True):
                found = _advanced(found, step)
                for test in own_tests:
                    if nodes := found.values:
                        found = found.where(test(Rows(None, len(nodes), {ITEM: nodes}), frame))
            return found

        return select

    def texts(self, is_many: bool, compile_test: CompileTest) -> ForRows[Ragged]:
        """The string values. Those of attributes and of simple elements need no nodes."""
        last = self.steps[-1]
        tag = last.axis == "child" and findable_name(last.test)
        if last.predicates or not (tag or last.axis == "attribute"):
            nodes = self.nodes(is_many, compile_test)
            return lambda rows, frame: _string_values(nodes(rows, frame))
        owners_of = self._replace(steps=self.steps[:-1]).nodes(is_many, compile_test)

        def select(rows: Rows, frame: Frame) -> Ragged:
            owners = owners_of(rows, frame)
            if not tag:
                names = repeat(last.test.name or "")
                return owners.having(map(Element.get, owners.values, names)).without_none()
            texts = child_texts(owners.values, tag, frame.context)
            if texts is None:
                return _string_values(_advanced(owners, last))
            return owners.having(texts).without_none()

        return select

    def counts(self, is_many: bool, compile_test: CompileTest) -> ForRows[Sequence[int]]:
        *before, last = self.steps
        tag = last.axis == "child" and not last.predicates and findable_name(last.test)
        if before or not tag:
            found = (self.texts if last.axis == "attribute" else self.nodes)(is_many, compile_test)
            return lambda rows, frame: found(rows, frame).counts()

        def count(rows: Rows, frame: Frame) -> Sequence[int]:
            starts = start_elements(rows.columns[self.start], is_many)
            return starts.having(
                map(len, map(Element.findall, starts.values, repeat(tag)))
            ).singles(0)

        return count


def _is_simple(step: Step, columns: Mapping[Any, bool], is_last: bool) -> bool:
    if any(map(syntax.is_positional, step.predicates)) or not (syntax.reads(step)).isdisjoint(
        columns.keys() - FOCUS
    ):
        return False
    if step.axis == "attribute":
        return is_last and step.test.kind == "attribute" and step.test.name is not None
    return step.axis == "child" and (
        step.test.kind == "element" or (is_last and step.test == NodeTest("text"))
    )


def start_elements(cells: Sequence[Any], is_many: bool) -> Ragged:
    found = Ragged.of_sequences(cells) if is_many else Ragged(cells, range(len(cells)), len(cells))
    if not ELEMENTS.issuperset(map(type, found.values)):
        found = found.without_none()
        if not ELEMENTS.issuperset(map(type, found.values)):
            raise Irregular
    if found.has_several:  # they would have to be put in document order
        raise Irregular
    return found


def _advanced(found: Ragged, step: Step) -> Ragged:
    nodes = found.values
    if step.axis == "attribute":
        name = step.test.name or ""
        found = found.where([node.get(name) is not None for node in nodes])
        pairs = zip(found.values, repeat(name))
        return found.having(map(tuple.__new__, repeat(Attribute), pairs))
    if tag := findable_name(step.test):
        return found.having(map(Element.findall, nodes, repeat(tag))).flattened()
    return found.having(map(child_lister(step.test), zip(nodes))).flattened()


def _string_values(found: Ragged) -> Ragged:
    return found.having(map(string_value, found.values))
