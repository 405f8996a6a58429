"""Declarations and content models as look-up tables, filled in as documents need them."""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from oxml_mcp.schema.assessment.findings import Typed
from oxml_mcp.schema.components.content_model import State
from oxml_mcp.schema.components.wildcards import admits
from oxml_mcp.schema.fast.values import Test, always, depends_on_scope, is_value, never, quick_test
from oxml_mcp.schema.grammar import Binding, Grammar
from oxml_mcp.schema.names import XSI, XSI_LOCATIONS

# Counters and wildcards make the tables as large as documents are. Past this, nothing is kept.
_MOST_ENTRIES = 20_000


class Doubt(Exception):
    """The element is left to the plain path."""


class ValueTests(NamedTuple):
    quick: Test
    full: Test


_ANY_VALUE, _NO_VALUE = ValueTests(always, always), ValueTests(never, never)


class Plan:
    """What makes an element certainly valid. With neither `text` nor `start`, nothing does."""

    __slots__ = ("attributes", "binding", "is_mixed", "leaf", "noted", "required", "start", "text")

    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self.attributes: dict[str, ValueTests] = {}
        self.required: tuple[str, ...] = ()
        self.text: ValueTests | None = None
        self.start: Row | None = None
        self.is_mixed = False
        self.noted: Typed | None = None
        #: For an element that has only text, a test that leaves nothing else to do.
        self.leaf: Test | None = None


_COMMENT = Plan(Binding(None))
_COMMENT.leaf = always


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
        binding = plans.grammar.bind(step.taker, tag, self._type)
        return plans.keep(self, tag, (plans.row(self._type, step.state), plans.of(binding)))  # type: ignore[no-any-return]


class _Attributes(dict[str, ValueTests]):
    def __init__(self, plans: Plans, xsd_type: Any) -> None:
        self._plans, self._type = plans, xsd_type

    def __missing__(self, name: str) -> ValueTests:
        tests: ValueTests = self._plans.keep(self, name, self._tests(name))
        return tests

    def _tests(self, name: str) -> ValueTests:
        grammar = self._plans.grammar
        declared = {} if self._type.is_simple() else self._type.attributes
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
        self._plans: dict[Binding, Plan] = {}
        self._rows: dict[tuple[Any, State], Row] = {}
        self._value_tests: dict[Any, ValueTests] = {}

    def keep(self, table: dict[Any, Any], key: Any, value: Any) -> Any:
        if self.room:
            self.room -= 1
            table[key] = value
        return value

    def of(self, binding: Binding) -> Plan:
        if binding not in self._plans:
            self._plans[binding] = self._plan(binding)
        return self._plans[binding]

    def row(self, xsd_type: Any, state: State) -> Row:
        row = self._rows.get((xsd_type, state))
        if row is None:
            row = self.keep(self._rows, (xsd_type, state), Row(self, xsd_type, state))
        return row

    def value_tests(self, simple_type: Any, fixed: str | None) -> ValueTests:
        if depends_on_scope(simple_type):
            return _NO_VALUE
        if fixed is not None:
            return ValueTests(fixed.__eq__, never)
        if simple_type not in self._value_tests:
            tests = ValueTests(quick_test(simple_type), partial(is_value, simple_type))
            self._value_tests[simple_type] = tests
        return self._value_tests[simple_type]

    def _plan(self, binding: Binding) -> Plan:
        plan, declaration = Plan(binding), binding.declaration
        if declaration is None:
            if binding.process_contents != "lax":
                return plan
            xsd_type, fixed = self.grammar.maps.any_type, None
        else:
            xsd_type, fixed = declaration.type, declaration.fixed
            if declaration.abstract or xsd_type.abstract or declaration.alternatives:
                return plan
        if binding.sibling_type not in (None, xsd_type):
            return plan
        plan.attributes = _Attributes(self, xsd_type)
        plan.required = () if xsd_type.is_simple() else tuple(xsd_type.attributes.iter_required())
        plan.noted = Typed(declaration, xsd_type) if self.grammar.is_noted(xsd_type) else None
        if xsd_type.simple_type is not None:
            plan.text = self.value_tests(xsd_type.simple_type, fixed)
        elif fixed is None:
            start = self.row(xsd_type, self.grammar.model(xsd_type).start)
            if not xsd_type.is_empty():
                plan.start, plan.is_mixed = start, xsd_type.mixed
            elif start.is_final:
                plan.text = ValueTests("".__eq__, never)
        if not plan.required and not plan.noted and declaration is not None:
            plan.leaf = _leaf_test(plan)
        return plan


def _leaf_test(plan: Plan) -> Test | None:
    if plan.text is not None:
        return plan.text.quick
    return always if plan.is_mixed and plan.start is not None and plan.start.is_final else None
