"""Checks many elements of one declaration at once, a column at a time.

Each distinct value and each distinct sequence of child names is tested once, and the loops over
elements run in C.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.validation.columns import (
    Children,
    are_blank,
    attribute_names,
    attribute_values,
    text_of,
)
from oxml_mcp.validation.xsd.fast.plans import Doubt, Plan, Row, ValueTests
from oxml_mcp.validation.xsd.fast.values import all_pass, always, depends_on_scope, is_value


def check_batch(elements: list[Element], plan: Plan) -> list[tuple[Plan, list[Element]]]:
    """Returns their children, by plan. Raises Doubt or KeyError unless all are certainly valid."""
    names = set(attribute_names(elements))
    for name in names.union(plan.required):
        tests, is_required = plan.attributes[name], name in plan.required
        if is_required or tests.quick is not always:
            values = set(attribute_values(elements, name))
            if is_required and None in values:
                raise Doubt
            values.discard(None)
            _check_values(values, tests)
    if plan.start is None:
        if plan.text is None or any(map(len, elements)):
            raise Doubt
        if plan.text.quick is not always:
            texts = set(map(text_of, elements))
            if None in texts:
                texts.remove(None)
                texts.add("")
            _check_values(texts, plan.text)
        return []
    children = Children(elements)
    if not (plan.is_mixed or are_blank(children.texts())):
        raise Doubt
    plans = _child_plans(children.sequences(), plan.start)
    return [(plans[tag], group) for tag, group in children.by_tag().items()]


def _check_values(texts: set[Any], tests: ValueTests) -> None:
    if tests.quick is always or all_pass(tests.quick, texts):
        return
    if tests.type is None or depends_on_scope(tests.type):
        raise Doubt
    if not all(tests.quick(text) or is_value(tests.type, text, {}) for text in texts):
        raise Doubt


def _child_plans(sequences: Iterable[tuple[Any, ...]], start: Row) -> dict[Any, Plan]:
    plans: dict[Any, Plan] = {}
    for sequence in sequences:
        row = start
        for tag in sequence:
            row, plan = row[tag]
            if plans.setdefault(tag, plan) is not plan:
                raise Doubt  # the name has another declaration at another place
        if not row.is_final:
            raise Doubt
    return plans
