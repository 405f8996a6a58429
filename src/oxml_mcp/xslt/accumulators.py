"""`xsl:accumulator` (section 18.2). A tree is walked once, as far as a value is asked for."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import words
from oxml_mcp.document.nodes import Node, children
from oxml_mcp.errors import truncate
from oxml_mcp.xpath import Fault, Frame, Items, static_types
from oxml_mcp.xpath.context import Evaluate
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xslt.patterns import Pattern
from oxml_mcp.xslt.program import Program
from oxml_mcp.xslt.scope import Scope
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.transformation import transformation_of


def used_accumulators(program: Program, written: StyleElement) -> frozenset[str]:
    """The names in `use-accumulators`."""
    tokens = words(written.get("use-accumulators") or "")
    if tokens == ["#all"]:
        return frozenset(program.accumulators)
    names = frozenset(map(written.expanded, tokens))
    if len(names) < len(tokens) or not names <= program.accumulators.keys():
        raise written.error(
            "XTSE3300", "`use-accumulators` names each at most once, and only declared ones"
        )
    return names


class Accumulator:
    def __init__(self, program: Program, written: StyleElement) -> None:
        self._program, self._written = program, written
        self._slot = next(program.expressions.slots)

    @cached_property
    def parts(self) -> tuple[Evaluate[Items], list[tuple[bool, Pattern, Evaluate[Items]]]]:
        """The initial value, and the rules in reverse order, each with whether phase is end."""
        written, compile = self._written, self._program.expressions.compile
        scope = Scope.of(self._program, written)
        initial = scope.typed(written, scope.expression(written, "initial-value"))
        inner = scope.declare("value", static_types.ANYTHING, self._slot)[1]
        rules = [
            (
                each.token("phase") == "end",
                scope.pattern(each, "match"),
                compile(written, inner.typed(written, inner.select_or_content(each)), "items"),
            )
            for each in reversed(written.children("accumulator-rule"))
        ]
        if not rules:
            raise written.error("XTSE0010", "it needs an <xsl:accumulator-rule>")
        return compile(written, initial, "items"), rules

    def value(self, frame: Frame, node: Node, *, is_after: bool) -> Items:
        run = transformation_of(frame)
        node = run.originals.get(node, node)
        document, name = run.document_of(node), self._written.own_name()
        if name not in run.accumulators.get(document, (name,)):
            cause = (
                f"the accumulator `{truncate(name)}` is not in this document's `use-accumulators`"
            )
            raise Fault("XTDE3362", cause)
        if (self, document) not in run.memo:
            run.memo[self, document] = {}, self._walk(run.frame(), document.root_node(node))
        values, walk = run.memo[self, document]
        while (node, is_after) not in values:
            if walk.gi_running:
                raise Fault("XTDE3400", f"the accumulator `{truncate(name)}` depends on itself")
            event, value = next(walk)
            values[event] = value
        if isinstance(found := values[node, is_after], Fault):
            raise found
        return found  # type: ignore[no-any-return]

    def _walk(self, frame: Frame, root: Node) -> Iterator[tuple[tuple[Node, bool], Items | Fault]]:
        """An error is the value of all later nodes, and is raised only if one is asked for."""
        initial, rules = self.parts
        value: Items | Fault | None = None
        for node, is_end in _events(root):
            if not isinstance(value, Fault):
                try:
                    value = initial(root, frame) if value is None else value
                    for is_for_end, pattern, select in rules:
                        if is_for_end == is_end and pattern.matches(node, frame):
                            frame.variables[self._slot] = value
                            value = select(node, frame)
                            break
                except FAILURES as error:
                    value = located(error, 0)
            yield (node, is_end), value


def _events(root: Node) -> Iterator[tuple[Node, bool]]:
    pending: list[tuple[Node, bool]] = [(root, False)]
    while pending:
        yield (event := pending.pop())
        if not event[1]:
            pending.append((event[0], True))
            if isinstance(event[0], Element):
                pending += reversed([(child, False) for child in children(event[0])])
