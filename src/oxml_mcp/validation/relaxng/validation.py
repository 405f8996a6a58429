"""Walks a document through the automaton, and goes on after each violation."""

from __future__ import annotations

from collections.abc import Mapping
from functools import reduce
from operator import and_, or_
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import SPACE, words
from oxml_mcp.document.nodes import Attribute, Node, is_element, own_text, split_name
from oxml_mcp.document.paths import Paths
from oxml_mcp.errors import format_list, truncate
from oxml_mcp.validation.relaxng.automaton import Automaton, State
from oxml_mcp.validation.relaxng.derivatives import required_next
from oxml_mcp.validation.relaxng.patterns import Leaf
from oxml_mcp.validation.report import Report, Violation
from oxml_mcp.validation.xsd.assessment.findings import LazyScope
from oxml_mcp.validation.xsd.names import LONGEST_NAME, format_namespace

_MOST_VALUES = 20_000


class Validation:
    def __init__(self, automaton: Automaton, document: Document) -> None:
        self._automaton, self._document = automaton, document
        self._patterns, self._values = automaton.patterns, automaton.values
        self._text = self._patterns.text.bit
        self._faults: list[tuple[Node, str]] = []
        self._attribute_leaves: dict[tuple[int, str], list[Leaf]] = {}
        #: Where the verdict depends on no more than this. The value is None if any will do.
        self._after_attribute: dict[tuple[State, str, str | None], State] = {}
        self._ids: dict[str, Element] = {}
        self._id_references: list[tuple[Node, str]] = []

    def report(self) -> Report:
        document = self._document
        self._children(document.top, self._automaton.start)
        for node, name in self._id_references:
            if name not in self._ids:
                self._report(node, f'No element has the ID "{truncate(name)}".')
        self._faults.sort(key=lambda fault: document.order_key(fault[0]))
        paths = Paths(document)
        return Report([Violation(node, text, document, paths) for node, text in self._faults], [])

    def _element(self, element: Element, state: State) -> int:
        """Gives the element patterns that it matches, or would match without its violations."""
        for name, value in element.items():
            state = (
                self._after_attribute.get((state, name, None))
                or self._after_attribute.get((state, name, value))
                or self._attribute(Attribute(element, name), value, state)
            )
        closed = state.closed or self._automaton.closed(state)
        if not closed.contents:
            closed = self._missing_attributes(element, state)
        if len(element) and any(map(is_element, element)):
            return self._children(element, closed)
        return self._only_text(element, own_text(element) if len(element) else element.text, closed)

    # Attributes

    def _attribute(self, node: Attribute, value: str, state: State) -> State:
        key = state.attributes, node.name
        if (leaves := self._attribute_leaves.get(key)) is None:
            named = state.attributes & self._automaton.attributes[node.name]
            leaves = self._attribute_leaves[key] = list(self._patterns.members(named))
        if not leaves:
            return self._unexpected_attribute(node, state)
        matched, scope = 0, LazyScope(self._document, node.owner)
        for leaf in leaves:
            matched |= leaf.bit if self._values.accepts(leaf.content, value, scope) else 0
        contents = reduce(or_, [leaf.content.first for leaf in leaves])
        if not matched:
            self._report(node, self._values.explain(contents, value, scope))
            matched = sum(leaf.bit for leaf in leaves)
        elif contents & self._values.reference_leaves:
            self._note_references(node, self._values.matched(contents, value, scope), value)
        elif (
            not contents & self._values.scoped_leaves and len(self._after_attribute) < _MOST_VALUES
        ):
            takes_any = all(leaf.content.kind == "text" for leaf in leaves)
            known = state, node.name, None if takes_any else value
            self._after_attribute[known] = self._automaton.after(state, matched)
        return self._automaton.after(state, matched)

    def _unexpected_attribute(self, node: Attribute, state: State) -> State:
        start = self._automaton.inside(state.elements)
        cause = f'{self._tag(node.owner)} may not have the attribute "{self._name(node)}"'
        if start.attributes & self._automaton.attributes[node.name]:
            self._report(node, f"{cause} together with its other attributes.")
        else:
            allowed = self._describe(state.attributes, node.owner)
            self._report(node, f"{cause}. It may have {allowed}." if allowed else f"{cause}.")
        return state

    def _missing_attributes(self, element: Element, state: State) -> State:
        required = self._automaton.derivatives.required_attributes
        every, some = zip(*(required(rest) for _, rest in state.contents), strict=True)
        names = self._describe(reduce(and_, every), element, "and")
        names = names or self._describe(reduce(or_, some), element)
        self._report(element, f"{self._tag(element)} lacks the required attribute {names}.")
        return self._automaton.closed_anyway(state)

    # Text

    def _only_text(self, element: Element, text: str | None, state: State) -> int:
        text, matched = text or "", state.first & self._text
        is_blank, has_values = not text.strip(SPACE), state.first & self._values.leaves
        if has_values:
            scope = LazyScope(self._document, element)
            matched = self._values.matched(state.first, text, scope)
            self._note_references(element, matched, text)
        after = self._automaton.after(state, matched)
        if accepted := after.accepted | (state.accepted if is_blank else 0):
            return accepted
        if has_values and not matched:
            self._report(element, self._values.explain(state.first, text, scope))
        elif is_blank or matched:
            self._incomplete(element, state if is_blank else after)
        else:
            self._unexpected_text(element, text, state)
        return state.elements

    def _after_text(self, parent: Element, text: str, state: State) -> State:
        if state.first & self._text:
            return self._automaton.after(state, self._text)
        self._unexpected_text(parent, text, state)
        return state

    def _unexpected_text(self, element: Element, text: str, state: State) -> None:
        cause = f'{self._tag(element)} may not have the text "{truncate(text.strip(SPACE))}" here.'
        self._report(element, f"{cause} {self._expected(element, element, state)}")

    # Children

    def _children(self, parent: Element, state: State) -> int:
        automaton, text = self._automaton, parent.text
        # After a misplaced child, what seems to be missing is most likely that child.
        is_excused = False
        for index, child in enumerate(parent[:]):
            if text and text.strip(SPACE):
                state = self._after_text(parent, text, state)
            text, tag = child.tail, child.tag
            if type(tag) is not str:
                continue
            inside = state.children.get(tag) or automaton.child(state, tag)
            if inside.contents:
                matched = self._element(child, inside)
                state, is_excused = (
                    state.next.get(matched) or automaton.after(state, matched),
                    False,
                )
            elif skipped := self._after_missing(parent, index, state, is_excused=is_excused):
                state, is_excused = skipped, False
            else:
                self._misplaced(parent, child, state)
                is_excused = True
        if text and text.strip(SPACE):
            state = self._after_text(parent, text, state)
        if not state.accepted and not is_excused:
            self._incomplete(parent, state)
        return state.accepted or state.elements

    def _after_missing(
        self, parent: Element, index: int, state: State, *, is_excused: bool
    ) -> State | None:
        """The state after a child that follows something missing, unless the next child fits."""
        automaton, child = self._automaton, parent[index]
        later = (parent[place] for place in range(index + 1, len(parent)))
        following = next(filter(is_element, later), None)
        if following is not None and automaton.child(state, following.tag).contents:
            return None
        named = automaton.elements[child.tag]
        fitting = self._patterns.select(
            lambda leaf: automaton.after_skipping(state, leaf.bit).contents, named
        )
        inside = automaton.inside(fitting)
        if not inside.contents:
            return None
        if not is_excused:
            self._report(
                child, f"{self._required(child, state)} is missing before {self._tag(child)}."
            )
        return automaton.after_skipping(state, self._element(child, inside))

    def _misplaced(self, parent: Element, child: Element, state: State) -> None:
        uri, local = split_name(child.tag)
        allowed = (
            name for leaf in self._patterns.members(state.first) for name in leaf.name_class.names
        )
        if other := next(
            (name for name in allowed if split_name(name)[1] == local and name != child.tag), None
        ):
            wanted = format_namespace(split_name(other)[0])
            message = f"is in {format_namespace(uri)}, but must be in {wanted}."
        else:
            message = f"is not allowed here. {self._expected(parent, child, state)}"
        self._report(child, f"{self._tag(child)} {message}")
        inside = self._automaton.inside(self._automaton.elements.by_name.get(child.tag, 0))
        if inside.contents:
            self._element(child, inside)

    def _incomplete(self, element: Element, state: State) -> None:
        missing = self._required(element, state)
        message = f"{self._tag(element)} is incomplete: {missing} is missing."
        if not len(element) and not element.keys():
            message += self._attribute_instead(element)
        self._report(element, message)

    def _attribute_instead(self, element: Element) -> str:
        """A schema may offer the choice between content and an attribute."""
        automaton = self._automaton
        start = automaton.inside(automaton.elements[element.tag])
        enough = self._patterns.select(
            lambda leaf: automaton.closed(automaton.after(start, leaf.bit)).accepted,
            start.attributes,
        )
        return f" Or give it the attribute {self._describe(enough, element)}." if enough else ""

    # IDs

    def _note_references(self, node: Element | Attribute, matched: int, text: str) -> None:
        leaf = next(self._patterns.members(matched & self._values.reference_leaves), None)
        element = node if isinstance(node, Element) else node.owner
        for name in words(text) if leaf else ():
            if leaf and leaf.datatype.name.startswith("IDREF"):
                self._id_references.append((node, name))
            elif leaf and leaf.datatype.name != "ID":
                if name not in self._document.source.doctype.unparsed_entities:
                    self._report(node, f'The DTD declares no unparsed entity "{truncate(name)}".')
            elif name in self._ids:
                line = self._document.positions.line(self._ids[name])
                self._report(node, f'The ID "{truncate(name)}" is already used on line {line}.')
            else:
                self._ids[name] = element

    # Wording

    def _expected(self, parent: Element, place: Element, state: State) -> str:
        allowed = self._describe(state.first, place)
        if parent is self._document.top:
            return f"The root must be {allowed}." if allowed else "The schema allows no document."
        if not allowed:
            return f"{self._tag(parent)} takes no more content."
        end = f", or the end of {self._tag(parent)}" if state.accepted else ""
        return f"Expected {allowed}{end}."

    def _required(self, place: Element, state: State) -> str:
        leaves = reduce(or_, (required_next(rest) for _, rest in state.contents))
        return self._describe(leaves, place) or "content that nothing fits"

    def _describe(self, leaves: int, place: Element, conjunction: str = "or") -> str:
        scope: Mapping[str, str] = LazyScope(self._document, place)
        names: list[str] = []
        for leaf in self._patterns.members(leaves):
            described = leaf.name_class.describe(scope, is_attribute=leaf.kind == "attribute")
            names += (
                described
                if any(leaf.name_class)
                else ["text" if leaf.kind == "text" else "a value"]
            )
        return format_list(names, conjunction)

    def _name(self, node: Element | Attribute) -> str:
        return truncate(self._document.names.qualified(node), LONGEST_NAME)

    def _tag(self, element: Element) -> str:
        return f"<{self._name(element)}>"

    def _report(self, node: Node, message: str) -> None:
        self._faults.append((node, message))
