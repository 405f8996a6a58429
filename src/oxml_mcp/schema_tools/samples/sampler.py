"""Makes a draft, validates it, and changes its plan until it is valid or nothing more helps."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import parse
from oxml_mcp.document.nodes import Attribute
from oxml_mcp.errors import ArgumentError, LimitError, format_list
from oxml_mcp.limits import MIB, Limits, format_size, text_weight
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.schema_tools.navigation import Navigator, Route, label
from oxml_mcp.schema_tools.samples.draft import Draft, Path, Plan, TooLarge
from oxml_mcp.schema_tools.samples.feasibility import Feasibility
from oxml_mcp.schema_tools.samples.identities import settle_identities
from oxml_mcp.schema_tools.samples.sample import Sample
from oxml_mcp.schema_tools.samples.values import Examples
from oxml_mcp.typed_json.markup import build_document, write_document
from oxml_mcp.validation.report import Violation

LARGEST_SAMPLE = MIB
_MOST_ROOTS = 10
_MOST_ATTEMPTS = 150
_MOST_ELEMENTS = 100_000  # in all attempts together
_LITERAL = re.compile(r"""'([^']*)'|"([^"]*)"|(?<![\w.])([0-9]+)""")


class _Attempt(NamedTuple):
    draft: Draft
    xml: str
    #: Each with the draft's node that it is about.
    faults: list[tuple[Element | Attribute, Violation]]


def make_sample(
    navigator: Navigator, route: Route, *, is_full: bool, room: int, limits: Limits
) -> Sample:
    """A whole document that has `route`. With `is_full`, all that is optional below its end."""
    room = min(room, LARGEST_SAMPLE)
    if route:
        return _Sampler(navigator, route, room, limits).sample(is_full)
    if not (roots := navigator.roots):
        cause = "The schema declares no element that can be a root."
        raise ArgumentError(cause, Remedy("Name one of its types with {path}."))
    samples = []
    for root in roots[:_MOST_ROOTS]:
        samples.append(_Sampler(navigator, (root,), room, limits).sample(is_full))
        if not samples[-1].violations:
            break
    sample = samples[0] if samples[-1].violations else samples[-1]
    if len(roots) > 1:
        listed = format_list(map(label, roots), "and")
        cause = f"The schema has {len(roots):,} possible roots: {listed}."
        sample.hints.append(Hint(cause, Remedy("Choose one with {path}.")))
    return sample


class _Sampler:
    def __init__(self, navigator: Navigator, route: Route, room: int, limits: Limits) -> None:
        self._navigator, self._route, self._room, self._limits = navigator, route, room, limits
        self._examples = Examples(navigator.shapes)
        self._feasibility = Feasibility(navigator, self._examples)
        self._path = tuple(step.name for step in route)
        self._is_type = navigator.grammar.elements.get(route[0].name) is not route[0].declaration
        self._optional_room = 0
        self._attempts = self._elements = 0

    def sample(self, is_full: bool) -> Sample:
        try:
            best = self._best(Plan().wanting((), self._route))
        except TooLarge:
            best = None
        if best is None or text_weight(best.xml) > self._room:
            is_fixed = self._room == LARGEST_SAMPLE
            size = format_size(self._room) if is_fixed else f"{self._room:,} characters"
            raise LimitError(
                f"What the schema requires is too deep, or larger than the limit of {size}.",
                None if is_fixed else Remedy("Raise {max_characters}."),
            )
        hints: list[str] = []
        if self._is_type:
            hints.append("Its root stands for a type. The schema declares no element of that name.")
        if is_full:
            self._attempts, self._optional_room = 0, self._room
            full = self._best(best.draft.plan)
            if len(full.faults) <= len(best.faults) and text_weight(full.xml) <= self._room:
                best = full
            else:
                hints.append("No valid way was found to add what is optional, so it is left out.")
            hints += self._omissions(best.draft)
        return Sample(best.xml, [each.detached() for _, each in best.faults], hints)

    def _omissions(self, draft: Draft) -> Iterator[str]:
        if draft.cut_short:
            cause = "To fit the size, some elements have only what is required."
            yield Hint(cause, Remedy("See all of one with {path}, or raise {max_characters}."))
        if names := sorted(re.sub(r"\{[^}]*\}", "", path[-1]) for path in draft.plan.avoided):
            yield f"Left out in places, to satisfy a constraint: {format_list(names, 'and')}."

    def _best(self, plan: Plan) -> _Attempt:
        best = latest = self._attempt(plan)
        while latest.faults and self._has_budget:
            better = next(
                (it for it in self._variants(latest) if len(it.faults) < len(latest.faults)), None
            )
            if better is None:
                plan = latest.draft.plan
                avoided = {
                    path
                    for node, _ in latest.faults
                    if (path := self._removable_path(latest.draft, node))
                }
                if not avoided:
                    break
                better = self._attempt(replace(plan, avoided=plan.avoided | avoided))
            latest = better
            best = min(best, latest, key=lambda attempt: len(attempt.faults))
        return best

    @property
    def _has_budget(self) -> bool:
        return self._attempts < _MOST_ATTEMPTS and self._elements < _MOST_ELEMENTS

    def _attempt(self, plan: Plan) -> _Attempt:
        navigator, root = self._navigator, self._route[0]
        while True:
            draft = Draft(navigator, self._examples, self._feasibility, plan)
            draft.make(root, 2 * self._room)
            if self._optional_room:
                draft.expand(self._path, self._optional_room)
            self._attempts += 1
            self._elements += len(draft.nodes)
            if (plan := settle_identities(draft)) != draft.plan and self._has_budget:
                continue
            document = build_document(draft.root, navigator.grammar.prefixes, self._limits)
            xml = write_document(document, self._limits, indent=True)
            if not self._optional_room or (size := text_weight(xml)) <= self._room:
                break
            self._optional_room = int(self._optional_room * 0.95 * self._room / size)
        # The text is what is validated, so that each violation has its line.
        document = parse(xml, self._limits)
        roots = [(document.root, root.declaration)] if self._is_type else None
        violations = navigator.schema.validate(document, roots).violations
        drafted = dict(zip(document.root.iter(), draft.root.iter(), strict=True))
        faults: list[tuple[Element | Attribute, Violation]] = []
        for each in violations:
            node: Any = each.node
            element = drafted[node if isinstance(node, Element) else node.owner]
            is_attribute = isinstance(node, Attribute)
            faults.append((Attribute(element, node.name) if is_attribute else element, each))
        return _Attempt(draft, xml, faults)

    def _removable_path(self, draft: Draft, at: Element | Attribute) -> Path | None:
        """The nearest path at or above a fault that the sample could do without."""
        node = draft.nodes[at.owner if isinstance(at, Attribute) else at]
        paths = [(*node.path, f"@{at.name}")] if isinstance(at, Attribute) else []
        while node.parent is not None:
            paths += [node.path] if node.is_avoidable else []
            node = draft.nodes[node.parent]
        asked_for = {self._path[:end] for end in range(len(self._path) + 1)}
        return next((it for it in paths if it not in draft.plan.avoided | asked_for), None)

    def _variants(self, attempt: _Attempt) -> Iterator[_Attempt]:
        """One change at a time to what the assertions of the first failing element mention."""
        draft = attempt.draft
        elements = (at for at, _ in attempt.faults if isinstance(at, Element))
        failing = (it for it in elements if getattr(draft.nodes[it].step.type, "tests", ()))
        for element in islice(failing, 1):
            for plan in _changed_plans(draft, element):
                if self._attempts > _MOST_ATTEMPTS * 3 // 4 or not self._has_budget:
                    return  # keep the remaining attempts for leaving things out
                try:
                    yield self._attempt(plan)
                except TooLarge:
                    continue


def _changed_plans(draft: Draft, element: Element) -> Iterator[Plan]:
    plan, node = draft.plan, draft.nodes[element]
    tests = " ".join(test.text for test in node.step.type.tests)
    words = set(re.findall(r"[\w.-]+", tests))
    literals = ["".join(groups) for groups in _LITERAL.findall(tests)]
    literals += [str(int(it) + gap) for it in literals if it.isdecimal() for gap in (1, -1)]
    slots = [
        slot
        for each in element.iter()
        for slot in draft.slots(each)
        if slot.step.expanded_name[1] in words or (each is element and not slot.step.is_attribute)
    ]
    present = {*map(draft.path, slots), *(draft.nodes[child].path for child in element)}
    for step in draft.navigator.below(node.step.type):
        if step.expanded_name[1] not in words:
            continue
        if (path := (*node.path, step.name)) in present:
            yield replace(plan, avoided=plan.avoided | {path})
            continue
        yield (wanting := plan.wanting(node.path, (step,)))
        for text in dict.fromkeys(literals) if step.type.simple_type is not None else ():
            yield replace(wanting, texts={**plan.texts, path: text})
    for slot in slots:
        others = (example.text for example in islice(draft.candidates(slot), 3))
        for text in dict.fromkeys([*literals, *others, "0"]):
            if text != draft.values[slot].text and draft.examples.read(slot.step.type, text, {}):
                yield replace(plan, texts={**plan.texts, draft.path(slot): text})
