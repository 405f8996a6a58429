"""Fields: paths such as `price` and `$r/line/@sku`, read for all the rows at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import islice, repeat
from operator import is_not
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document.built import ELEMENTS
from oxml_mcp.document.nodes import Attribute, string_value
from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.fast.analysis import simplified
from oxml_mcp.xpath.fast.columns.rows import ForRows, Irregular, Rows, speculatively
from oxml_mcp.xpath.fast.indexes import child_texts
from oxml_mcp.xpath.fast.lists import child_lister, element_name, findable_name
from oxml_mcp.xpath.syntax import FOCUS, ITEM, NodeTest, Path, Step, Syntax
from oxml_mcp.xpath.values.ragged import Ragged

#: Compiles a predicate for nodes as its context items.
CompileTest = Callable[[Syntax], ForRows[Sequence[bool]]]

_MOST_DESCENDANTS = 32
_child_lister = lru_cache(maxsize=64)(child_lister)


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
        tests = [list(map(compile_test, step.predicates)) for step in self.steps]

        def select(rows: Rows, frame: Frame) -> Ragged:
            found = start_elements(rows.columns[self.start], is_many, self.is_ordered)
            for step, own_tests in zip(self.steps, tests, strict=True):
                found = _after_step(found, step)
                for test in own_tests:
                    if nodes := found.values:
                        # The closure may stop at the first node that passes.
                        inner = Rows(None, len(nodes), {ITEM: nodes})
                        found = found.where(speculatively(test, inner, frame))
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
                return _string_values(_after_step(owners, last))
            return owners.having(texts).without_none()

        return select

    def counts(
        self, is_many: bool, compile_test: CompileTest, *, only_whether: bool
    ) -> ForRows[Sequence[int]]:
        """With `only_whether`, it gives whether there is any."""
        *before, last = self.steps
        tag = last.axis == "child" and not last.predicates and findable_name(last.test)
        if before or is_many or not tag:
            found = (self.texts if last.axis == "attribute" else self.nodes)(is_many, compile_test)
            count = Ragged.are_present if only_whether else Ragged.counts
            return lambda rows, frame: count(found(rows, frame))

        def of_children(rows: Rows, frame: Frame) -> Sequence[int]:
            starts, tags = start_elements(rows.columns[self.start], is_many), repeat(tag)
            if only_whether:
                firsts = map(Element.find, starts.values, tags)
                return starts.having(map(is_not, firsts, repeat(None))).singles(False)
            return starts.having(map(len, map(Element.findall, starts.values, tags))).singles(0)

        return of_children


def _is_simple(step: Step, later: Sequence[Step], columns: Mapping[Any, bool]) -> bool:
    """Whether, from one node, the steps so far give each node once and in document order."""
    reads_row = not syntax.reads(step).isdisjoint(columns.keys() - FOCUS)
    if reads_row or any(map(syntax.is_positional, step.predicates)):
        return False
    if step.axis == "attribute":
        return not later and step.test.kind == "attribute" and step.test.name is not None
    if step.axis == "descendant":
        return bool(element_name(step.test)) and all(each.axis == "attribute" for each in later)
    is_text = not later and step.test == NodeTest("text")
    return step.axis == "child" and (step.test.kind == "element" or is_text)


def start_elements(cells: Sequence[Any], is_many: bool, is_ordered: bool = True) -> Ragged:
    found = Ragged.of_sequences(cells) if is_many else Ragged(cells, range(len(cells)), len(cells))
    if not ELEMENTS.issuperset(map(type, found.values)):
        found = found.without_none()
        if not ELEMENTS.issuperset(map(type, found.values)):
            raise Irregular
    if found.has_several and (is_ordered or len(set(found.values)) < len(found.values)):
        raise Irregular  # they would have to be put in document order
    return found


def _after_step(found: Ragged, step: Step) -> Ragged:
    nodes = found.values
    if step.axis == "attribute":
        name = step.test.name or ""
        found = found.where([node.get(name) is not None for node in nodes])
        pairs = zip(found.values, repeat(name))
        return found.having(map(tuple.__new__, repeat(Attribute), pairs))
    if step.axis == "descendant":
        name = step.test.name or ""
        below: list[Any] = []
        for node in nodes:
            # Nested rows would list the same nodes many times over.
            below.append(inner := list(islice(node.iter(name), _MOST_DESCENDANTS)))
            if len(inner) == _MOST_DESCENDANTS or node.tag == name:
                raise Irregular
        return found.having(below).flattened()
    if tag := findable_name(step.test):
        return found.having(map(Element.findall, nodes, repeat(tag))).flattened()
    return found.having(map(_child_lister(step.test), zip(nodes))).flattened()


def _string_values(found: Ragged) -> Ragged:
    return found.having(map(string_value, found.values))
