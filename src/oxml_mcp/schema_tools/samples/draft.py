"""The tree of a sample: what the schema requires, what a plan asks for, and all else that fits."""

from __future__ import annotations

import math
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element, QName, SubElement

from oxml_mcp.document.nodes import split_name
from oxml_mcp.limits import ELEMENT_DEPTH
from oxml_mcp.schema_tools.navigation import Navigator, Route, Step
from oxml_mcp.schema_tools.samples.feasibility import Feasibility
from oxml_mcp.schema_tools.samples.values import NO_EXAMPLE, Example, Examples
from oxml_mcp.validation.particles import Particle, Term
from oxml_mcp.validation.xsd.components.wildcards import admits
from oxml_mcp.validation.xsd.names import XSI_NIL, XSI_TYPE

#: The names of the steps from the root.
Path: TypeAlias = tuple[str, ...]

_DEEPEST = min(100, ELEMENT_DEPTH)  # making an element takes frames of the stack
_MOST_CUT_SHORT = 100  # after which the last twentieth of the room is left unused
_MARKUP = 12  # the characters of an element other than its name, text and indentation
_EQUALITY = re.compile(r"""@([\w.-]+)\s*(?:=|eq)\s*\(?\s*(?:'([^']*)'|"([^"]*)"|([\d.]+))""")


class TooLarge(Exception):
    """The draft has outgrown its room."""


@dataclass
class Plan:
    """What to do at a path, wherever it occurs, in place of the simplest thing."""

    #: By the parent's path and the name, the children and attributes to include.
    wanted: dict[Path, dict[str, Step]] = field(default_factory=dict)
    avoided: frozenset[Path] = frozenset()
    texts: dict[Path, str] = field(default_factory=dict)

    def wanting(self, above: Path, route: Route) -> Plan:
        wanted = dict(self.wanted)
        for step in route:
            old = wanted.get(above, {}).get(step.name, step)
            step = step if old.type is old.declaration.type else old
            wanted[above] = {**wanted.get(above, {}), step.name: step}
            above = (*above, step.name)
        return Plan(wanted, self.avoided, self.texts)


class Node(NamedTuple):
    """What a draft knows about one of its elements."""

    step: Step
    path: Path
    parent: Element | None
    #: Whether its parent could do without it.
    is_avoidable: bool


class Slot(NamedTuple):
    """An attribute, or an element's simple content."""

    element: Element
    step: Step


class Draft:
    def __init__(
        self, navigator: Navigator, examples: Examples, feasibility: Feasibility, plan: Plan
    ) -> None:
        self.navigator, self.examples, self.plan = navigator, examples, plan
        self._feasibility = feasibility
        self.nodes: dict[Element, Node] = {}
        self.values: dict[Slot, Example] = {}
        #: How often an element's optional content did not fit.
        self.cut_short = 0
        self._sizes: dict[Element, int] = {}
        self._room = 0

    def make(self, root: Step, room: int) -> None:
        """With what is required or wanted. Raises TooLarge past about `room` characters."""
        self._room = room
        self.root = Element(root.name)
        self._add(self.root, Node(root, (root.name,), None, False))

    def expand(self, path: Path, room: int) -> None:
        """Adds what is optional below a path, level by level, until it recurs or fills `room`."""
        self._room = room - sum(self._sizes.values())
        waiting = deque(it for it in self.root.iter() if self.nodes[it].path == path)
        while waiting and (self.cut_short < _MOST_CUT_SHORT or self._room > room // 20):
            element = waiting.popleft()
            node = self.nodes[element]
            if XSI_NIL in element.attrib or self._recurs(node):
                continue
            before, full = self._room, Element(element.tag)
            self._room += sum(map(self._sizes.__getitem__, element.iter()))
            try:
                self._add(full, node, is_full=True)
            except TooLarge:
                self._room, self.cut_short = before, self.cut_short + 1
            else:
                self._move(full, element)
            waiting += element

    def _move(self, source: Element, target: Element) -> None:
        target.attrib, target.text, target[:] = source.attrib, source.text, source[:]
        self._sizes[target] = self._sizes[source]
        for slot in self.slots(source):
            self.values[slot._replace(element=target)] = self.values[slot]
        for child in target:
            self.nodes[child] = self.nodes[child]._replace(parent=target)

    def slots(self, element: Element) -> Iterator[Slot]:
        step = self.nodes[element].step
        for each in self.navigator.below(step.type) if element.keys() else ():
            if each.is_attribute and each.name[1:] in element.attrib:
                yield Slot(element, each)
        if step.type.simple_type is not None and XSI_NIL not in element.attrib:
            yield Slot(element, step._replace(type=step.type.simple_type))

    def path(self, slot: Slot) -> Path:
        path = self.nodes[slot.element].path
        return (*path, slot.step.name) if slot.step.is_attribute else path

    def candidates(self, slot: Slot) -> Iterator[Example]:
        return self.examples.of(slot.step.declaration, slot.step.type)

    def set(self, slot: Slot, example: Example) -> None:
        self.values[slot] = example
        written: Any = example.written
        if slot.step.is_attribute:
            slot.element.set(slot.step.name[1:], written)
        else:
            slot.element.text = written

    def _recurs(self, node: Node) -> bool:
        xsd_type = node.step.type
        while node.parent is not None:
            if (node := self.nodes[node.parent]).step.type is xsd_type:
                return True
        return False

    def _add(self, element: Element, node: Node, *, is_full: bool = False) -> None:
        step, texts = _select_alternative(node.step)
        xsd_type = self._feasibility.best_type(step)
        if xsd_type is None:
            element.set(XSI_NIL, "true")
        elif xsd_type is not step.declaration.type and not step.declaration.alternatives:
            element.set(XSI_TYPE, (QName(xsd_type.name),))  # type: ignore[arg-type]
        step = step if xsd_type is None else step._replace(type=xsd_type)
        self.nodes[element] = node = node._replace(step=step)
        wanted = dict(self.plan.wanted.get(node.path, {}))
        for each in self.navigator.below(step.type):
            if each.is_attribute and (
                each.declaration.use == "required"
                or each.name in texts
                or (
                    (
                        each.name in wanted
                        or (is_full and self._feasibility.has_value(each.declaration))
                    )
                    and (*node.path, each.name) not in self.plan.avoided
                )
            ):
                element.set(each.name[1:], "")
        size = 2 * (len(split_name(element.tag)[1]) + len(node.path)) + _MARKUP
        for slot in self.slots(element):
            text = self.plan.texts.get(self.path(slot), texts.get(slot.step.name))
            example = None if text is None else self.examples.read(slot.step.type, text, {})
            self.set(slot, example := example or next(self.candidates(slot), NO_EXAMPLE))
            size += len(example.text) + slot.step.is_attribute * (
                len(slot.step.expanded_name[1]) + 4
            )
        self._sizes[element] = size
        self._room -= size
        if self._room < 0 or len(node.path) > _DEEPEST:
            raise TooLarge
        shape = self.navigator.shapes.of_type(step.type)
        is_endless = self._feasibility.levels(step) == math.inf and self._recurs(node)
        if shape.is_mixed and step.declaration.fixed is not None:
            element.text = step.declaration.fixed
        elif shape.particle and xsd_type is not None and not is_endless:
            content = _Content(self._feasibility, self.plan, node.path, wanted, is_full)
            for child, is_avoidable in content.elements(shape.particle, False):
                child_node = Node(child, (*node.path, child.name), element, is_avoidable)
                self._add(SubElement(element, child.name), child_node)
            if shape.is_mixed and not len(element):
                element.text = "text"


def _select_alternative(step: Step) -> tuple[Step, dict[str, str]]:
    """With XSD 1.1's alternatives: the first type, and the attribute values that select it."""
    if step.type is step.declaration.type:
        for each in step.declaration.alternatives:
            found = _EQUALITY.findall(each.path or "")
            if (found or not each.path) and each.type.local_name != "error":
                texts = {f"@{name}": "".join(values) for name, *values in found}
                return step._replace(type=each.type), texts
    return step, {}


@dataclass
class _Content:
    """Chooses the children of one element."""

    feasibility: Feasibility
    plan: Plan
    path: Path
    #: The wanted children that are not yet placed.
    wanted: dict[str, Step]
    is_full: bool

    def elements(self, particle: Particle, is_avoidable: bool) -> Iterator[tuple[Step, bool]]:
        term, low, high = particle
        is_avoidable = is_avoidable or not low
        options: list[Any] = [term]
        if term.kind == "choice":
            options = list(term.items)
        elif term.kind == "leaf":
            options = self.feasibility.options(term)
        is_avoidable = is_avoidable or len(options) > 1
        for option in self._chosen(term, options, low, high):
            if isinstance(option, Step):
                yield option, is_avoidable
                continue
            is_empty = True
            for item in [option] if isinstance(option, Particle) else term.items:
                for each in self.elements(item, is_avoidable):
                    is_empty = False
                    yield each
            if is_empty and low:
                return  # nothing can be made of it, however often it is required

    def _chosen(self, term: Term, options: list[Any], low: int, high: float) -> Iterator[Any]:
        """An option for each occurrence. It is lazy, since one may place several wanted names."""
        done, used = 0, set()
        for name in list(self.wanted):
            if done < high and name in self.wanted and _has(term, name):
                if term.kind == "leaf":
                    option = self.wanted.pop(name)
                else:
                    option = next(it for it in options if _has(_term_of(it), name))
                done += 1
                used.add(option)
                yield option
        if done >= low and not (self.is_full and term.wildcard is None):
            return
        usable = [it for it in options if self._cost(it) < math.inf]
        if self.is_full and term.wildcard is None:
            for option in islice(
                (it for it in usable if it not in used),
                None if high == math.inf else int(high) - done,
            ):
                done += 1
                yield option
        if options and done < low:
            option = min(usable or options, key=self._cost)
            yield from (option for _ in range(low - done))

    def _cost(self, option: Step | Particle | Term) -> float:
        if isinstance(option, Step):
            is_avoided = (*self.path, option.name) in self.plan.avoided
            return math.inf if is_avoided else self.feasibility.levels(option)
        term = _term_of(option)
        if not self.plan.avoided:
            return self.feasibility.levels(term)
        if term.kind == "leaf":
            return min(map(self._cost, self.feasibility.options(term)), default=math.inf)
        costs = [self._cost(item) if item.low else 0 for item in term.items]
        return min(costs, default=math.inf) if term.kind == "choice" else max(costs, default=0)


def _term_of(option: Particle | Term) -> Term:
    return option.term if isinstance(option, Particle) else option


def _has(term: Term, name: str) -> bool:
    if term.wildcard is not None:
        return name[0] != "@" and admits(term.wildcard, name)
    return name in term.declarations or any(_has(item.term, name) for item in term.items)
