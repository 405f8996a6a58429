"""The walk over elements that are certainly valid."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE
from oxml_mcp.schema.assessment.findings import Findings
from oxml_mcp.schema.fast.plans import Doubt, Plans
from oxml_mcp.schema.fast.values import always, is_value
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
            yield from _doubtful_within(element, binding, self._plans, findings)


def _doubtful_within(
    top: Element, binding: Binding, plans: Plans, findings: Findings
) -> list[tuple[Element, Binding]]:
    """One function, since a call for each element would add a third to the time."""
    stack, doubtful = [(top, plans.of(binding))], []
    blank: str | None = None  # the last white space seen, which the next most likely equals
    while stack:
        element, plan = stack.pop()
        if plan.is_skipped:
            findings.skipped.append(element)
            continue
        height = len(stack)
        try:
            for name, text in element.items():
                quick, simple_type = plan.attributes[name]
                if quick is not always and not quick(text):
                    _decide(simple_type, text, findings.scope(element))
            for name in plan.required:
                if element.get(name) is None:
                    raise Doubt
            row = plan.start
            if row is None:
                if plan.text is None or len(element):
                    raise Doubt
                if not plan.text.quick(element.text or ""):
                    _decide(plan.text.type, element.text or "", findings.scope(element))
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
            own_plan = plans.of_element(plan.binding, element, findings.scope(element))
            if own_plan is plan:
                doubtful.append((element, plan.binding))
            else:
                stack.append((element, own_plan))
            continue
        if plan.noted:
            findings.typed[element] = plan.noted
        if plan.is_unchecked:
            findings.unchecked.append(element)
    return doubtful


def _decide(simple_type: Any, text: str, scope: Mapping[str, str]) -> None:
    if simple_type is None or not is_value(simple_type, text, scope):
        raise Doubt
