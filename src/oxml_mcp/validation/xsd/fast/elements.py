"""The walk over elements that are certainly valid."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE
from oxml_mcp.validation.xsd.assessment.findings import Findings
from oxml_mcp.validation.xsd.fast.batches import check_batch
from oxml_mcp.validation.xsd.fast.ids import ids_are_certainly_valid
from oxml_mcp.validation.xsd.fast.keys import KeyReader
from oxml_mcp.validation.xsd.fast.plans import Doubt, Plan, Plans
from oxml_mcp.validation.xsd.fast.values import always, is_value
from oxml_mcp.validation.xsd.grammar import Attribution, Grammar

_SMALLEST_BATCH = 12  # fewer elements are checked sooner one by one
_LARGEST_BATCH = 1_000  # one violation sends its whole batch the slower way


class FastCheck:
    def __init__(self, grammar: Grammar, smallest_batch: int = _SMALLEST_BATCH) -> None:
        self._plans, self._smallest_batch = Plans(grammar), smallest_batch
        self.quick_keys = KeyReader(grammar).column

    def doubtful(
        self, pending: list[tuple[Element, Attribution]], findings: Findings
    ) -> Iterator[tuple[Element, Attribution]]:
        if not self._plans.room:
            self._plans = Plans(self._plans.grammar)  # an earlier document filled the tables
        plans = self._plans
        waiting: dict[Plan, list[Element]] = defaultdict(list)
        while pending or waiting:
            for element, attribution in pending:
                waiting[plans.of(attribution)].append(element)
            pending.clear()
            plan, elements = waiting.popitem()
            if len(elements) > _LARGEST_BATCH:
                waiting[plan], elements = elements, elements[-_LARGEST_BATCH:]
                del waiting[plan][-_LARGEST_BATCH:]
            if plan.is_skipped:
                findings.skipped += elements
            elif len(elements) + len(elements[0]) // 8 < self._smallest_batch or not _passes(
                elements, plan, waiting, findings
            ):
                yield from _doubtful_among(elements, plan, plans, waiting, findings)

    def ids_are_valid(self, findings: Findings) -> bool:
        return ids_are_certainly_valid(findings)


def _passes(
    elements: list[Element], plan: Plan, waiting: dict[Plan, list[Element]], findings: Findings
) -> bool:
    try:
        groups = check_batch(elements, plan)
    except (Doubt, KeyError):
        return False
    for child_plan, children in groups:
        waiting[child_plan] += children
    if plan.recorded:
        findings.typed.update(dict.fromkeys(elements, plan.recorded))
    if plan.is_unchecked:
        findings.unchecked += elements
    return True


def _doubtful_among(
    elements: list[Element],
    plan: Plan,
    plans: Plans,
    waiting: dict[Plan, list[Element]],
    findings: Findings,
) -> list[tuple[Element, Attribution]]:
    """One function, since a call for each element would add a third to the time."""
    doubtful = []
    blank: str | None = None  # the last white space seen, which the next most likely equals
    for element in elements:
        unfinished = []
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
                        unfinished.append((child, child_plan))
                if not row.is_final:
                    raise Doubt
        except (Doubt, KeyError):
            own_plan = plans.of_element(plan.attribution, element, findings.scope(element))
            if own_plan is plan:
                doubtful.append((element, plan.attribution))
            else:
                waiting[own_plan].append(element)
            continue
        for child, child_plan in unfinished:
            waiting[child_plan].append(child)
        if plan.recorded:
            findings.typed[element] = plan.recorded
        if plan.is_unchecked:
            findings.unchecked.append(element)
    return doubtful


def _decide(simple_type: Any, text: str, scope: Mapping[str, str]) -> None:
    if simple_type is None or not is_value(simple_type, text, scope):
        raise Doubt
