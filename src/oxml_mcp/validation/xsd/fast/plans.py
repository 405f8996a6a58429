"""Declarations and content models as look-up tables, filled in as documents need them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.validation.particles import State
from oxml_mcp.validation.xsd.assessment.findings import Typed
from oxml_mcp.validation.xsd.components.derivation import may_be_named
from oxml_mcp.validation.xsd.components.wildcards import admits
from oxml_mcp.validation.xsd.fast.values import Test, always, depends_on_scope, never, quick_test
from oxml_mcp.validation.xsd.grammar import Attribution, Grammar, declared_attributes
from oxml_mcp.validation.xsd.names import XSI, XSI_LOCATIONS, XSI_NIL, XSI_TYPE

# Counters and wildcards make the tables as large as documents are. Past this, nothing is kept.
_MOST_ENTRIES = 20_000


class Doubt(Exception):
    """The fast check cannot decide, so the element goes to the full validator."""


class ValueTests(NamedTuple):
    quick: Test
    #: The type by whose full rules a text that fails the quick test may still be valid.
    type: Any = None


_ANY_VALUE, _NO_VALUE, _EMPTY = ValueTests(always), ValueTests(never), ValueTests("".__eq__)


@dataclass(slots=True, eq=False)
class Plan:
    """Fast rules for one element. If `text` and `start` are both None, use the full validator."""

    attribution: Attribution
    attributes: dict[str, ValueTests] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    text: ValueTests | None = None
    start: Row | None = None
    is_mixed: bool = False
    recorded: Typed | None = None
    is_unchecked: bool = False
    is_skipped: bool = False
    #: For an element that has only text, a test that leaves nothing else to do.
    leaf: Test | None = None


_COMMENT = Plan(Attribution(None), leaf=always)


class Row(dict[Any, tuple["Row", Plan]]):
    """A state of a content model: for a child's tag, the next state and the child's plan."""

    __slots__ = ("_plans", "_state", "_type", "is_final")

    def __init__(self, plans: Plans, xsd_type: Any, state: State) -> None:
        self._plans, self._type, self._state = plans, xsd_type, state
        self.is_final = plans.grammar.model(xsd_type).accepts(state)

    def __missing__(self, tag: Any) -> tuple[Row, Plan]:
        plans = self._plans
        if not isinstance(tag, str):
            return self.setdefault(tag, (self, _COMMENT))
        step = plans.grammar.model(self._type).step(self._state, tag)
        if step is None:
            raise Doubt
        attribution = plans.grammar.bind(step.matched, tag, self._type)
        return plans.keep(self, tag, (plans.row(self._type, step.state), plans.of(attribution)))  # type: ignore[no-any-return]


class _Attributes(dict[str, ValueTests]):
    def __init__(self, plans: Plans, xsd_type: Any) -> None:
        self._plans, self._type = plans, xsd_type

    def __missing__(self, name: str) -> ValueTests:
        tests: ValueTests = self._plans.keep(self, name, self._tests(name))
        return tests

    def _tests(self, name: str) -> ValueTests:
        grammar = self._plans.grammar
        declared = declared_attributes(self._type)
        if name.startswith(XSI):
            return _ANY_VALUE if name in XSI_LOCATIONS and name not in declared else _NO_VALUE
        if (declaration := grammar.attribute(self._type, name)) is not None:
            return self._plans.value_tests(declaration.type, declaration.fixed)
        wildcard = declared.get(None)
        if wildcard is None or wildcard.process_contents == "strict" or not admits(wildcard, name):
            return _NO_VALUE
        if wildcard.process_contents == "lax":
            grammar.require(name, strictly=False)
        return _ANY_VALUE


class Plans:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.room = _MOST_ENTRIES
        self._plans: dict[tuple[Attribution, Any, str | None], Plan] = {}
        self._rows: dict[tuple[Any, State], Row] = {}
        self._value_tests: dict[Any, ValueTests] = {}

    def keep(self, table: dict[Any, Any], key: Any, value: Any) -> Any:
        if self.room:
            self.room -= 1
            table[key] = value
        return value

    def of(
        self, attribution: Attribution, xsi_type: Any = None, xsi_nil: str | None = None
    ) -> Plan:
        key = attribution, xsi_type, xsi_nil
        if key not in self._plans:
            self._plans[key] = self._plan(*key)
        return self._plans[key]

    def of_element(
        self, attribution: Attribution, element: Element, scope: Mapping[str, str]
    ) -> Plan:
        """Takes the element's xsi:type and xsi:nil into account."""
        written, nil = element.get(XSI_TYPE), element.get(XSI_NIL)
        name = None if written is None else resolve_name(written, scope)
        return self.of(
            attribution,
            self.grammar.maps.types.get(name),
            nil if nil in ("true", "false") else None,
        )

    def row(self, xsd_type: Any, state: State) -> Row:
        row = self._rows.get((xsd_type, state))
        if row is None:
            row = self.keep(self._rows, (xsd_type, state), Row(self, xsd_type, state))
        return row

    def value_tests(self, simple_type: Any, fixed: str | None) -> ValueTests:
        if depends_on_scope(simple_type):
            return ValueTests(never, simple_type if fixed is None else None)
        if fixed is not None:
            return ValueTests(fixed.__eq__)
        if simple_type not in self._value_tests:
            self._value_tests[simple_type] = ValueTests(quick_test(simple_type), simple_type)
        return self._value_tests[simple_type]

    def _plan(self, attribution: Attribution, xsi_type: Any, xsi_nil: str | None) -> Plan:
        if attribution.process_contents == "skip":
            return Plan(attribution, is_skipped=True)
        plan, declaration = Plan(attribution), attribution.declaration
        xsd_type = self._certain_type(attribution, xsi_type)
        if xsd_type is None:
            return plan
        fixed = None if declaration is None else declaration.fixed
        declared = declared_attributes(xsd_type)
        plan.attributes = _Attributes(self, xsd_type)
        if xsi_type is not None and XSI_TYPE not in declared:
            plan.attributes[XSI_TYPE] = _ANY_VALUE
        if xsi_nil and XSI_NIL not in declared and declaration is not None and declaration.nillable:
            plan.attributes[XSI_NIL] = _ANY_VALUE
        plan.required = tuple(name for name in declared if declared[name].use == "required")
        plan.recorded = (
            Typed(declaration, xsd_type) if self.grammar.records_type(xsd_type) else None
        )
        plan.is_unchecked = declaration is None and xsi_type is None
        if xsi_nil == "true":
            plan.text = _EMPTY if fixed is None else None
        elif xsd_type.simple_type is not None:
            plan.text = self.value_tests(xsd_type.simple_type, fixed)
        elif fixed is None:
            start = self.row(xsd_type, self.grammar.model(xsd_type).start)
            if not xsd_type.is_empty():
                plan.start, plan.is_mixed = start, xsd_type.mixed
            elif start.is_final:
                plan.text = _EMPTY
        if not (plan.required or plan.recorded or plan.is_unchecked):
            plan.leaf = _leaf_test(plan)
        return plan

    def _certain_type(self, attribution: Attribution, xsi_type: Any) -> Any:
        declaration = attribution.declaration
        if declaration is None:
            xsd_type = self.grammar.maps.any_type if attribution.process_contents == "lax" else None
        else:
            xsd_type = (
                None if declaration.abstract or declaration.alternatives else declaration.type
            )
        if xsd_type is not None and xsi_type is not None:
            has_constraint = declaration is not None and declaration.value_constraint is not None
            fits = not has_constraint and may_be_named(xsi_type, xsd_type, declaration)
            xsd_type = xsi_type if fits else None
        if (
            xsd_type is None
            or xsd_type.abstract
            or attribution.sibling_type not in (None, xsd_type)
        ):
            return None
        return None if xsd_type.is_notation() else xsd_type


def _leaf_test(plan: Plan) -> Test | None:
    if plan.text is not None:
        return plan.text.quick
    return always if plan.is_mixed and plan.start is not None and plan.start.is_final else None
