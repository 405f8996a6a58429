"""Makes a draft's ids and keys distinct, and points its references at them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import cycle, islice
from typing import Any
from xml.etree.ElementTree import Element

from xmlschema.validators import XsdKeyref

from oxml_mcp.schema_tools.navigation import Step
from oxml_mcp.schema_tools.samples.draft import Draft, Plan, Slot
from oxml_mcp.schema_tools.samples.values import Example
from oxml_mcp.typed_json.scalars import Scalar
from oxml_mcp.validation.xsd.components.identity_paths import IdentityPath, PathBranch, Subtree

_MOST_TRIED = 200


def settle_identities(draft: Draft) -> Plan:
    """Gives the draft's plan, with whatever a key or a reference needs and the draft lacks."""
    return _Identities(draft).settle()


class _Identities:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._plan = draft, draft.plan
        self._slots = {element: list(draft.slots(element)) for element in draft.root.iter()}
        #: Values that no other id or key has, so that one constraint cannot upset another.
        self._taken: set[Hashable] = set()
        #: By simple type, or by step where that has a default. Each value is offered once.
        self._unused: dict[Any, Iterator[Example]] = {}
        self._settled: set[Slot] = set()

    def settle(self) -> Plan:
        slots = [slot for own in self._slots.values() for slot in own]
        ids = [slot for slot in slots if self._may_be(slot.step, "ID")]
        for slot in ids:
            self._make_distinct(slot, set())
        constraints = [
            (scope, each.ref or each)
            for scope in self._slots
            for each in self._draft.nodes[scope].step.declaration.identities
        ]
        for scope, identity in constraints:
            if not isinstance(identity, XsdKeyref):
                self._settle_key(scope, identity)
        for scope, identity in constraints:
            if isinstance(identity, XsdKeyref):
                self._settle_keyref(scope, identity)
        references = [slot for slot in slots if self._may_be(slot.step, "IDREF")]
        if references and not ids:
            self._want(self._draft.root, lambda step: self._may_be(step, "ID"), lambda _: True)
        for slot, target in zip(references, cycle(ids)):
            if slot not in ids:
                self._refer(slot, target, len(self._draft.values[slot].text.split()))
        return self._plan

    def _may_be(self, step: Step, builtin: str) -> bool:
        def has(scalar: Scalar) -> bool:
            parts = [scalar.item] if scalar.item else scalar.members[:1]
            return scalar.builtin == builtin or any(map(has, parts))

        simple_type = step.type.simple_type
        return simple_type is not None and has(self._draft.navigator.shapes.scalar(simple_type))

    def _make_distinct(self, slot: Slot, beside: set[Hashable]) -> None:
        """Gives the slot an unused value, or failing that one that is not in `beside`."""
        if slot not in self._settled:
            self._settled.add(slot)
            step = slot.step
            source = step.type if step.declaration.value_constraint is None else step
            unused = self._unused.setdefault(source, self._draft.candidates(slot))
            example = next((it for it in unused if it.key not in self._taken), None)
            others = (it for it in self._draft.candidates(slot) if it.key not in beside)
            if example := example or next(others, None):
                self._draft.set(slot, example)
                self._taken.add(example.key)
        beside.add(self._draft.values[slot].key)

    def _settle_key(self, scope: Element, identity: Any) -> None:
        columns: dict[int, set[Hashable]] = defaultdict(set)
        for row in self._rows(scope, identity, needs_fields=identity.needs_every_field):
            for column, slot in enumerate(row):
                self._make_distinct(slot, columns[column])

    def _settle_keyref(self, scope: Element, keyref: Any) -> None:
        if not (rows := list(self._rows(scope, keyref, needs_fields=False))):
            return
        key, nodes = keyref.refer.ref or keyref.refer, self._draft.nodes
        scopes = [it for it in scope.iter() if _has_identity(nodes[it].step, key)]
        if not scopes:
            self._want(scope, lambda step: _has_identity(step, key), lambda _: True)
            return
        targets = list(self._rows(scopes[0], key, needs_fields=False))
        if not targets:
            selected = (element for element, _ in key.selector.matches(Subtree(scopes[0])))
            if (first := next(selected, None)) is None:
                self._want_match(scopes[0], key.selector)
            else:
                self._row(first, key, needs_fields=True)
        for row, target in zip(rows, cycle(targets)):
            for slot, key_slot in zip(row, target, strict=True):
                self._refer(slot, key_slot)

    def _rows(self, scope: Element, identity: Any, *, needs_fields: bool) -> Iterator[list[Slot]]:
        """The fields of each selected element that has them all."""
        selected = dict(identity.selector.matches(Subtree(scope)))
        return filter(None, (self._row(it, identity, needs_fields=needs_fields) for it in selected))

    def _row(self, element: Element, identity: Any, *, needs_fields: bool) -> list[Slot]:
        row = []
        for path in identity.fields:
            if slot := next(self._fields(element, path), None):
                row.append(slot)
            elif needs_fields:
                self._want_match(element, path)
        return row if len(row) == len(identity.fields) else []

    def _fields(self, start: Element, path: IdentityPath) -> Iterator[Slot]:
        for element, test in path.matches(Subtree(start)):
            for slot in self._slots[element]:
                if slot.step.is_attribute == bool(test) and (
                    not test or test.matches(slot.step.name[1:])
                ):
                    yield slot

    def _refer(self, slot: Slot, target: Slot, times: int = 1) -> None:
        """Copies the target's value. If the reference cannot have it, both get another."""
        draft = self._draft
        text = " ".join([draft.values[target].text] * times)
        example = draft.examples.read(slot.step.type, text, {})
        if example and slot.step.declaration.fixed is None:
            draft.set(slot, draft.values[target] if example.written != text else example)
            return
        for own in islice(draft.candidates(slot), _MOST_TRIED):
            if shared := draft.examples.read(target.step.type, own.text, {}):
                draft.set(slot, own)
                draft.set(target, shared)
                return

    def _want_match(self, start: Element, path: IdentityPath) -> None:
        def ends(step: Step) -> bool:
            return any(
                _matches(it._replace(steps=it.steps[-1:] * (not it.attribute)), [step])
                for it in path.branches
            )

        self._want(start, ends, lambda route: any(_matches(it, route) for it in path.branches))

    def _want(self, start: Element, ends: Any, fits: Any) -> None:
        """Plans the shortest route from `start` that fits, and that is not planned yet."""
        node = self._draft.nodes[start]
        path = node.path
        routes = self._draft.navigator.routes(
            [(node.step,)], lambda step: 0 if ends(step) else None
        )
        for route in islice(routes, _MOST_TRIED):
            paths = ((*path, *(it.name for it in route[1:end])) for end in range(2, len(route) + 1))
            if len(route) > 1 and fits(route[1:]) and self._plan.avoided.isdisjoint(paths):
                self._plan = self._plan.wanting(path[:-1], route)
                return


def _has_identity(step: Step, identity: Any) -> bool:
    own = () if step.is_attribute else step.declaration.identities
    return any((each.ref or each) is identity for each in own)


def _matches(branch: PathBranch, route: Sequence[Step]) -> bool:
    tests = [*branch.steps, *filter(None, [branch.attribute])]
    if len(route) < len(tests) or (len(route) > len(tests) and not branch.at_any_depth):
        return False
    return route[-1].is_attribute == bool(branch.attribute) and all(
        test.matches(step.name.removeprefix("@"))
        for test, step in zip(reversed(tests), reversed(route), strict=False)
    )
