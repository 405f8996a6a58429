"""The walk over elements that are certainly valid."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE
from oxml_mcp.schema.assessment.findings import Findings
from oxml_mcp.schema.fast.plans import Doubt, Plan, Plans
from oxml_mcp.schema.fast.values import always
from oxml_mcp.schema.grammar import Binding, Grammar


class FastCheck:
    def __init__(self, grammar: Grammar) -> None:
        self._plans = Plans(grammar)

    def doubtful(
        self, pending: list[tuple[Element, Binding]], findings: Findings
    ) -> Iterator[tuple[Element, Binding]]:
        if not self._plans.room:
            self._plans = Plans(self._plans.grammar)  # an earlier document filled the tables
        while pending:
            element, binding = pending.pop()
            yield from _doubtful_within(element, self._plans.of(binding), findings)


def _doubtful_within(top: Element, plan: Plan, findings: Findings) -> list[tuple[Element, Binding]]:
    """One function, since a call for each element would add a third to the time."""
    stack, doubtful = [(top, plan)], []
    blank: str | None = None  # the last white space seen, which the next most likely equals
    while stack:
        element, plan = stack.pop()
        height = len(stack)
        try:
            for name, text in element.items():
                quick, full = plan.attributes[name]
                if not (quick is always or quick(text) or full(text)):
                    raise Doubt
            for name in plan.required:
                if element.get(name) is None:
                    raise Doubt
            row = plan.start
            if row is None:
                text = element.text or ""
                if (
                    plan.text is None
                    or len(element)
                    or not (plan.text.quick(text) or plan.text.full(text))
                ):
                    raise Doubt
            else:
                is_strict = not plan.is_mixed
                if is_strict and element.text and element.text.strip(SPACE):
                    raise Doubt
                for child in element:
                    row, child_plan = row[child.tag]
                    if is_strict and child.tail != blank:
                        if child.tail and child.tail.strip(SPACE):
                            raise Doubt
                        blank = child.tail
                    leaf = child_plan.leaf
                    if (
                        leaf is None
                        or len(child)
                        or child.keys()
                        or not (leaf is always or leaf(child.text or ""))
                    ):
                        stack.append((child, child_plan))
                if not row.is_final:
                    raise Doubt
        except (Doubt, KeyError):
            del stack[height:]
            doubtful.append((element, plan.binding))
            continue
        if plan.noted:
            findings.typed[element] = plan.noted
        if plan.binding.declaration is None:
            findings.unchecked.append(element)
    return doubtful
