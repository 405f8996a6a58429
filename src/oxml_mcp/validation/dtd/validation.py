"""The validity constraints on a document's elements and attributes. Comments give their names."""

from __future__ import annotations

from collections.abc import Container, Iterable
from difflib import get_close_matches
from itertools import chain
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import SPACE, normalize_space, normalize_tokens
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.declarations import AttributeDeclaration, Dtd, ElementDeclaration
from oxml_mcp.document.nodes import (
    Attribute,
    Node,
    Text,
    children,
    is_element,
    own_text,
    string_value,
)
from oxml_mcp.document.paths import Paths
from oxml_mcp.document.tokens import declaration_name
from oxml_mcp.errors import SchemaError, line_and_column, list_some, truncate
from oxml_mcp.remedies import Remedy
from oxml_mcp.validation.dtd.attribute_types import expectation
from oxml_mcp.validation.dtd.automaton import Automata, Automaton, State
from oxml_mcp.validation.dtd.declaration_rules import check_declarations
from oxml_mcp.validation.dtd.fast import FastCheck
from oxml_mcp.validation.dtd.violations import one_of, quoted, tag
from oxml_mcp.validation.dtd.written_form import WrittenForm
from oxml_mcp.validation.report import Position, Violation

_MOST_FILES = 20
_MOST_SUGGESTIONS = 50  # each compares a name with all that are declared
_NOT_STANDALONE = 'is declared outside the internal subset, which standalone="yes" does not allow'


def validate_dtd(document: Document, *, fast: bool = True) -> list[Violation]:
    """Those in the DTD come first, and then those of the document in its order.

    Parse the document with `Resolver.for_validation`. Raises SchemaError if a part of the DTD could
    not be read.
    """
    doctype, paths = document.source.doctype, Paths(document)
    dtd = doctype.dtd
    if not dtd:
        message = "The document has no DOCTYPE, so no DTD declares its elements."
        return [Violation(document.root, message, document, paths)]
    if dtd.unread:
        raise _incomplete(dtd)
    in_dtd = [
        *check_declarations(dtd),
        *(  # Entity Declared
            (place, f"The entity &{truncate(name)}; is not declared.")
            for name, place in doctype.undeclared.items()
        ),
    ]
    automata: Automata = dtd.memo.setdefault("automata", Automata())
    try:
        with collector_paused():
            found = _Validation(document, dtd, automata).run(fast and not in_dtd)
    finally:
        automata.end_document()
    found.sort(key=lambda fault: document.order_key(fault[0]))
    violations = [
        Violation(None, message, known_position=Position("/", *line_and_column(text, at), file))
        for (file, text, at), message in in_dtd
    ]
    return violations + [Violation(node, message, document, paths) for node, message in found]


def _incomplete(dtd: Dtd) -> SchemaError:
    locations = list(dict.fromkeys(f'"{truncate(each.location, 300)}"' for each in dtd.unread))
    return SchemaError(
        f"No verdict: the DTD needs {list_some(locations, _MOST_FILES)}.",
        Remedy("Nothing is fetched: supply what is missing with {external_files}."),
    )


class _Validation:
    def __init__(self, document: Document, dtd: Dtd, automata: Automata) -> None:
        self._document = document
        self._dtd = dtd
        self._qualified = document.names.qualified
        self._written = {part: WrittenForm(part) for part in document.parts or [document]}
        self._has_hidden_markup = any(s.escaped or s.referring for s in self._written.values())
        self._automata = automata
        self._suggestions: dict[tuple[str, str], str] = {}
        self._ids: dict[str, Node] = {}
        self._references: list[tuple[Node, str]] = []
        self._found: list[tuple[Node, str]] = []

    def run(self, fast: bool) -> list[tuple[Node, str]]:
        dtd, root = self._dtd, self._document.root
        if dtd.root and dtd.root != (name := self._qualified(root)):  # Root Element Type
            self._add(
                root, f"The root element is {tag(name)}, but the DOCTYPE says {tag(dtd.root)}."
            )
        elements: Iterable[Element] = filter(is_element, root.iter())
        other_ids: Container[str] = ()
        document = self._document
        is_plain = not (self._has_hidden_markup or dtd.standalone or document.parts)
        if fast and is_plain and document.names.is_uniform:
            check = FastCheck(document, dtd, self._automata)
            elements, other_ids = check.doubtful(), check.ids
            if document.bindings and root.tag not in check.doubtful_tags:
                self._check_attributes(root, self._qualified(root))
        for element in elements:
            self._check_element(element)
        for node, name in self._references:  # IDREF
            if name not in self._ids and name not in other_ids:
                self._add(node, f"No element has the ID {quoted(name)}.")
        return self._found

    def _add(self, node: Node, message: str) -> None:
        self._found.append((node, message))

    # Element Valid

    def _check_element(self, element: Element) -> None:
        name = self._qualified(element)
        declaration = self._dtd.elements.get(name)
        if not declaration:
            near = self._suggestion("", name, self._dtd.elements)
            self._add(element, f"The element {tag(name)} is not declared.{near}")
        elif declaration.content == "EMPTY":
            if len(element) or element.text or self._has_hidden_content(element):
                self._add(element, f"{tag(name)} is declared EMPTY, but has content.")
        elif declaration.content == "children":
            self._check_children(element, declaration)
            self._check_no_text(element, declaration)
        elif declaration.content == "mixed" and len(element):
            self._check_children(element, declaration)
        if declaration or name in self._dtd.attributes:
            self._check_attributes(element, name)

    def _check_children(self, parent: Element, declaration: ElementDeclaration) -> None:
        automaton = self._automata.of(declaration)
        state = automaton.start
        for child in parent:
            if not isinstance(child.tag, str):
                continue
            name = self._qualified(child)
            if following := automaton.step(state, name):
                state = following
                continue
            if name in self._dtd.elements:  # or else it has its violation already
                where = f"here in {tag(declaration.name)}"
                expected = _expected(automaton, state, declaration)
                self._add(child, f"{tag(name)} is not allowed {where}. {expected}")
            state = automaton.recover(state, name)
        if not state.may_end:
            expected = _expected(automaton, state, declaration)
            self._add(parent, f"{tag(declaration.name)} ends too early. {expected}")

    def _check_no_text(self, element: Element, declaration: ElementDeclaration) -> None:
        text, name = own_text(element), declaration.name
        if text.strip(SPACE):
            for node in children(element):
                if isinstance(node, Text) and (words := normalize_space(string_value(node))):
                    self._add(
                        node, f"{tag(name)} holds only elements, but has the text {quoted(words)}."
                    )
        elif self._has_hidden_markup and self._is_escaped(element):
            cause = "a CDATA section or a character reference"
            self._add(element, f"{tag(name)} holds only elements, but has {cause}.")
        elif text and self._dtd.standalone and declaration.is_external:
            self._add(element, f"{tag(name)} has white space, and its content {_NOT_STANDALONE}.")

    def _is_escaped(self, element: Element) -> bool:
        part, original = self._document.original(element)
        return original in self._written[part].escaped

    def _has_hidden_content(self, element: Element) -> bool:
        if not self._has_hidden_markup:
            return False
        part, original = self._document.original(element)
        return original in self._written[part].referring or self._is_escaped(element)

    # Attributes

    def _check_attributes(self, element: Element, name: str) -> None:
        declared = self._dtd.attributes.get(name, {})
        given: dict[str, tuple[Node, str]] = {}
        for key, value in element.items():
            attribute = Attribute(element, key)
            given[self._qualified(attribute) if key[0] == "{" else key] = attribute, value
        if self._document.bindings:  # to a DTD, these are attributes like any other
            for prefix, uri in self._document.names.declared(element).items():
                given[declaration_name(prefix)] = element, uri
        for key, (node, value) in given.items():
            if key in declared:
                self._check_value(node, declared[key], value)
                if self._dtd.standalone and declared[key].is_external:
                    self._check_standalone(element, node, declared[key])
            elif not self._is_added_by_xinclude(element, key):  # Attribute Value Type
                near = self._suggestion(name, key, declared)
                self._add(
                    node, f"The attribute {quoted(key)} is not declared for {tag(name)}.{near}"
                )
        for key in self._dtd.required_attributes(name):  # Required Attribute
            if key not in given:
                self._add(element, f"{tag(name)} lacks the required attribute {quoted(key)}.")

    def _is_added_by_xinclude(self, element: Element, key: str) -> bool:
        part, original = self._document.original(element)
        if original is element:
            return False
        own = {part.names.qualified(Attribute(original, name)) for name in original.attrib}
        return key not in own and key not in map(declaration_name, part.names.declared(original))

    def _check_value(self, node: Node, declaration: AttributeDeclaration, value: str) -> None:
        type_ = declaration.type
        if type_ != "CDATA" and " " in value:  # an included file may have been read without the DTD
            value = normalize_tokens(value)
        wanted = None if type_ == "CDATA" else expectation(declaration, value)
        if declaration.presence == "#FIXED" and value != declaration.default:
            wanted = f"{quoted(declaration.default or '')} (#FIXED)"  # Fixed Attribute Default
        if wanted:
            subject = f"The attribute {quoted(declaration.name)} of {tag(declaration.element)}"
            self._add(node, f"{subject} is {quoted(value)}, but must be {wanted}.")
        elif type_ == "ID":
            if (first := self._ids.setdefault(value, node)) is not node:
                self._add(
                    node, f"The ID {quoted(value)} is already used at {self._place(first, node)}."
                )
        elif type_ in ("IDREF", "IDREFS"):
            self._references += ((node, name) for name in value.split(" "))
        elif type_ in ("ENTITY", "ENTITIES"):  # Entity Name
            for name in value.split(" "):
                if not self._is_unparsed_entity(name):
                    self._add(node, f"{quoted(name)} is not declared as an entity with NDATA.")

    def _is_unparsed_entity(self, name: str) -> bool:
        dtds = (part.source.doctype.dtd for part in self._written)
        return any(dtd and name in dtd.entities and dtd.entities[name].notation for dtd in dtds)

    def _check_standalone(
        self, element: Element, node: Node, declaration: AttributeDeclaration
    ) -> None:
        """Standalone Document Declaration"""
        part, original = self._document.original(element)
        if part is not self._document.without_includes:
            return
        written = self._written[part].written_value(original, declaration.name)
        subject = f"the attribute {quoted(declaration.name)} of {tag(declaration.element)}"
        if written is None:
            self._add(node, f"The default for {subject} {_NOT_STANDALONE}.")
        elif declaration.type != "CDATA" and written != normalize_tokens(written):
            self._add(node, f"The type that removes spaces from {subject} {_NOT_STANDALONE}.")

    def _place(self, node: Node, seen_from: Node) -> str:
        positions = self._document.positions
        file, line = positions.file(node), f"line {positions.line(node)}"
        if file == positions.file(seen_from):
            return line
        return f"{line} of {truncate(file or self._document.name or 'the main document', 300)}"

    def _suggestion(self, scope: str, name: str, declared: Iterable[str]) -> str:
        if (scope, name) not in self._suggestions and len(self._suggestions) < _MOST_SUGGESTIONS:
            near = get_close_matches(truncate(name).lower(), map(truncate, declared), 1, 0.75)
            self._suggestions[scope, name] = f" Did you mean {quoted(near[0])}?" if near else ""
        return self._suggestions.get((scope, name), "")


def _expected(automaton: Automaton, state: State, declaration: ElementDeclaration) -> str:
    names = automaton.expected(state)
    first = ["text"] if declaration.content == "mixed" else []
    last = [f"</{truncate(declaration.name)}>"] if state.may_end and not first else []
    choices = chain(first, map(tag, names), last)
    return f"Expected {one_of(choices, len(first) + len(names) + len(last))}."
