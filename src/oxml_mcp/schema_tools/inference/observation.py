"""What has been seen of each kind of element. Its size depends on the vocabulary, not the data."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import NCNAME, SPACE
from oxml_mcp.document.nodes import (
    XML_ID,
    XML_LANG,
    XML_SPACE,
    Attribute,
    is_element,
    join_name,
    split_name,
    string_value,
)
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.document.unread import refuse_unread_includes
from oxml_mcp.errors import ArgumentError, SchemaError, truncate
from oxml_mcp.remedies import Remedy
from oxml_mcp.schema_tools.inference.datatypes import ANY_VALUE, Candidates, narrowed
from oxml_mcp.schema_tools.inference.ordering import END, START, Pair
from oxml_mcp.validation.columns import (
    Children,
    are_blank,
    attribute_names,
    attribute_values,
    grouped,
)
from oxml_mcp.validation.xsd import Schema
from oxml_mcp.validation.xsd.names import (
    BUILT_IN_NAMESPACES,
    XS,
    XSD_NAMESPACE,
    XSI_LOCATIONS,
    XSI_NAMESPACE,
    XSI_NIL,
    XSI_TYPE,
)

#: The `parent` of a Kind that is a global element, or a named type.
GLOBAL, NAMED_TYPE = "#element", "#type"

_XML_ATTRIBUTES = {
    XML_LANG: re.compile("([a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*)?"),
    XML_SPACE: re.compile("default|preserve"),
    XML_ID: NCNAME,
}


class Kind(NamedTuple):
    """Elements that share a declaration, or an xsi:type."""

    parent: str
    name: str

    def child(self, tag: str) -> Kind:
        """XSD can only refer to an element of another namespace, so that one is global."""
        is_local = split_name(tag)[0] in ("", split_name(self.name)[0])
        return Kind(self.name if is_local else GLOBAL, tag)


@dataclass(eq=False)
class Observed:
    count: int = 0
    attribute_counts: Counter[str] = field(default_factory=Counter)
    #: For each attribute, and under "" for the text.
    values: dict[str, Candidates] = field(default_factory=dict)
    has_text: bool = False
    has_space: bool = False
    #: In the order in which they were first seen.
    pairs: dict[Pair, None] = field(default_factory=dict)
    #: The children that every element has. None until one that is not nil is seen.
    always: set[str] | None = None
    has_repeated_child: bool = False
    is_nillable: bool = False
    has_xsi_type: bool = False
    #: Whether it has an xml:lang or the like with a value that xml.xsd refuses.
    has_odd_xml_attribute: bool = False

    @property
    def children(self) -> list[str]:
        return [name for name in dict.fromkeys(after for _, after in self.pairs) if name != END]

    def add_values(self, name: str, texts: set[str]) -> None:
        self.values[name] = narrowed(self.values.get(name, ANY_VALUE), texts)

    def merge(self, other: Observed) -> None:
        self.count += other.count
        self.attribute_counts.update(other.attribute_counts)
        for name, theirs in other.values.items():
            self.values[name] = tuple(it for it in self.values.get(name, ANY_VALUE) if it in theirs)
        self.pairs |= other.pairs
        if other.always is not None:
            self.always = other.always & (other.always if self.always is None else self.always)
        for flag in ("has_text", "has_space", "has_repeated_child", "is_nillable", "has_xsi_type"):
            setattr(self, flag, getattr(self, flag) or getattr(other, flag))


class Observations:
    def __init__(self) -> None:
        #: The first is the first document's root.
        self.kinds: dict[Kind, Observed] = defaultdict(Observed)
        #: By URI.
        self.prefixes: dict[str, str] = {}
        #: The local names of attributes that a DTD supplies, and that may be absent without it.
        self.defaulted: set[str] = set()
        self.document_count = 0

    def add(self, document: Document) -> None:
        """Raises, having learnt nothing, if no schema can accept the document."""
        root = document.root
        if split_name(root.tag)[0] in BUILT_IN_NAMESPACES:
            cause = "This document is itself a schema."
            raise ArgumentError(cause, Remedy("To ask what it allows, give it as {xsd_document}."))
        refuse_unread_includes(document, "No schema was inferred")
        types, nils = _instance_attributes(document)
        self.prefixes = {uri: it for it, uri in reversed(document.bindings) if it} | self.prefixes
        for attribute in document.source.doctype.attributes:
            if attribute.default is not None:
                self.defaulted.add(attribute.name.rpartition(":")[2])
        self.document_count += 1
        # All elements of one kind at one depth are taken together, so that most loops run in C.
        waiting = [(Kind(GLOBAL, root.tag), [root])]
        while waiting:
            level: dict[Kind, list[Element]] = defaultdict(list)
            for kind, elements in waiting:
                observed = self.kinds[kind]
                if nils and not nils.keys().isdisjoint(elements):
                    observed.is_nillable = True
                if types and kind.parent != NAMED_TYPE:
                    by_type = grouped(elements, map(types.get, elements))
                    elements = by_type.pop(None, [])
                    observed.has_xsi_type |= bool(by_type)
                    for name, typed in by_type.items():
                        if name and not name.startswith(XS):
                            level[Kind(NAMED_TYPE, name)] += typed
                _observe_attributes(observed, elements)
                elements = [it for it in elements if not nils.get(it)] if nils else elements
                for tag, children in _observe_content(observed, elements).items():
                    level[kind.child(tag)] += children
            waiting = list(level.items())


def _observe_attributes(observed: Observed, elements: list[Element]) -> None:
    observed.count += len(elements)
    counts = Counter(attribute_names(elements))
    for name in (XSI_TYPE, XSI_NIL, *XSI_LOCATIONS):
        del counts[name]
    observed.attribute_counts.update(counts)
    for name in counts:
        if usual := _XML_ATTRIBUTES.get(name):
            texts = set(attribute_values(elements, name)) - {None}
            observed.has_odd_xml_attribute |= not all(map(usual.fullmatch, texts))
        if observed.values.get(name) != ():
            observed.add_values(name, set(attribute_values(elements, name)) - {None})


def _observe_content(observed: Observed, elements: list[Element]) -> dict[str, list[Element]]:
    """Gives their children by name."""
    children = Children(elements)
    texts, by_tag = children.texts(), children.by_tag()
    observed.has_space |= any(texts)
    observed.has_text = observed.has_text or not are_blank(texts)
    if by_tag:
        observed.values[""] = ()
    elif elements:  # a comment may divide a text
        observed.add_values(
            "", set(map(string_value, elements)) if children.parents else {it or "" for it in texts}
        )
    symbols = {tag: symbol_of(tag) for tag in by_tag}
    for sequence in children.sequences():
        names = [symbols[tag] for tag in sequence if tag in symbols]
        observed.pairs.update(dict.fromkeys(pairwise((START, *names, END))))
        observed.has_repeated_child |= len(distinct := set(names)) < len(names)
        observed.always = distinct if observed.always is None else observed.always & distinct
    return {tag: group for tag, group in by_tag.items() if symbols[tag] == tag}


def symbol_of(tag: str) -> str:
    """The name, or `{uri}*` in a namespace that no schema of ours may define."""
    uri = split_name(tag)[0]
    return join_name(uri, "*") if uri in BUILT_IN_NAMESPACES else tag


def _instance_attributes(document: Document) -> tuple[dict[Element, str], dict[Element, bool]]:
    """Each xsi:type and each xsi:nil, by element."""
    types, nils = {}, {}
    is_bound = any(uri == XSI_NAMESPACE for _, uri in document.bindings)
    elements: Iterable[Element] = filter(Element.keys, document.root.iter()) if is_bound else ()
    for element in elements:
        if (nil := element.get(XSI_NIL)) is not None:
            nils[element] = is_nil = nil.strip(SPACE) in ("true", "1")
            if not is_nil and nil.strip(SPACE) not in ("false", "0"):
                raise _unacceptable(document, element, XSI_NIL, "is neither true nor false")
            if is_nil and (string_value(element) or any(map(is_element, element))):
                raise _unacceptable(document, element, XSI_NIL, "is on an element with content")
        if (written := element.get(XSI_TYPE)) is not None:
            name = resolve_name(written, document.names.in_scope(element))
            if name is None or not NCNAME.fullmatch(split_name(name)[1]):
                raise _unacceptable(document, element, XSI_TYPE, "is no name with a bound prefix")
            if name.startswith(XS) and (problem := _type_violation(document, element, name)):
                raise _unacceptable(document, element, XSI_TYPE, f"does not fit: {problem}")
            types[element] = name
    return types, nils


def _type_violation(document: Document, element: Element, name: str) -> str:
    """Why an element does not have the built-in type that it names."""
    schema = _empty_schema()
    if (built_in := schema.grammar.maps.types.get(name)) is None:
        return "XSD has no such type"
    violations = schema.validate(document, [(element, built_in)]).violations
    return violations[0].message.removesuffix(".") if violations else ""


@cache
def _empty_schema() -> Schema:
    return Schema(f'<schema xmlns="{XSD_NAMESPACE}"><element name="_"/></schema>')


def _unacceptable(document: Document, element: Element, name: str, problem: str) -> SchemaError:
    attribute = (
        f'{document.names.qualified(Attribute(element, name))}="{truncate(element.attrib[name])}"'
    )
    line = document.positions.line(element)
    return SchemaError(
        f"No schema can accept this document: at line {line}, {attribute} {problem}."
    )
