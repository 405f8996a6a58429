"""What counts as a document's content: all but layout, syntax, and the nodes to ignore."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import SPACE, words
from oxml_mcp.document.nodes import (
    XML_SPACE,
    Attribute,
    Node,
    Text,
    is_element,
    join_name,
    split_name,
)
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.document.tokens import PREFIX_IN_VALUE
from oxml_mcp.formatting.layout import has_line_break
from oxml_mcp.formatting.prose import prose_tags

_LARGE_SUBTREE = 200  # nodes
_KEY_ELEMENTS = ("key", "name", "dt")
_XSI_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"
_FAULT_CODES = ("faultcode", "{http://www.w3.org/2003/05/soap-envelope}Value")
_SCHEMA_NAMESPACES = ("{http://www.w3.org/2001/XMLSchema}", "{http://schemas.xmlsoap.org/wsdl/")
_SCHEMA_REFERENCES = {
    *("type", "ref", "base", "itemType", "memberTypes", "substitutionGroup", "refer"),
    *("element", "message", "binding"),
}


class Run(NamedTuple):
    """Text among an element's children. It goes on past an ignored child."""

    node: Text
    value: str


Child: TypeAlias = Element | Run


class Rules:
    """What the two sides of a comparison share."""

    def __init__(self, document: Document, other: Document, ignore_order: bool) -> None:
        self.ignore_order = ignore_order
        self._other = other
        self._prose_tags = prose_tags(document)
        #: Stray text on one side is a change of its own, and does not make all layout count.
        self.prose_tags = self._prose_tags and self._prose_tags & self._other_prose_tags
        bindings = {*document.bindings, *other.bindings}
        uris = dict(bindings)
        #: The prefixes that stand for more than one namespace.
        self.rebound = {prefix for prefix, uri in bindings if uris[prefix] != uri}
        #: Whether a name in a value, as in xsi:type="p:Book", may be written in several ways.
        self.resolves_values = len(set(uris.values())) < len(bindings) or not all(
            bindings <= one.names.in_scope(one.root).items() for one in (document, other)
        )
        self.fingerprints: dict[Hashable, int] = {}

    def has_text(self, element: Element, runs: Sequence[str]) -> bool:
        """Whether an element has more than layout between its children."""
        joined = "".join(runs)
        if not joined or joined.strip(SPACE):
            return bool(joined)
        has_gap = not all(map(has_line_break, filter(None, runs[1:-1])))
        return has_gap and (
            element.tag in self._prose_tags or element.tag in self._other_prose_tags
        )

    @cached_property
    def _other_prose_tags(self) -> set[str]:
        return prose_tags(self._other)


class Content:
    """One side of a comparison."""

    def __init__(self, document: Document, rules: Rules, ignored: Collection[Node]) -> None:
        self.document = document
        self.ignored = frozenset(ignored)
        self._rules = rules
        self._numbers = rules.fingerprints
        self._fingerprints: dict[Element, int] = {}
        self._is_plain = not self.ignored and not rules.resolves_values

    def attributes(self, element: Element) -> Mapping[str, str]:
        """With each value as it is compared."""
        if self._is_plain:
            return dict(element.items())
        return {
            name: self.comparable(value, element, name)
            for name, value in element.items()
            if Attribute(element, name) not in self.ignored
        }

    def text(self, leaf: Element) -> str:
        """The text of a node without children, as it is compared."""
        if self._is_plain or not leaf.text or not isinstance(leaf.tag, str):
            return leaf.text or ""
        return "" if Text(leaf, False) in self.ignored else self.comparable(leaf.text, leaf)

    def comparable(self, value: str, element: Element, attribute: str = "") -> str:
        """With namespaces in place of prefixes where the value is known to hold names.

        Any other value may hold names too, so a prefix of two meanings has its namespace added.
        """
        if not self._rules.resolves_values:
            return value
        if _holds_names(element.tag, attribute):
            scope = self.document.names.in_scope(element)
            return " ".join(resolve_name(name, scope) or name for name in words(value))
        if self._rules.rebound and ":" in value and (attribute or " " not in value):
            scope = self.document.names.in_scope(element)
            return PREFIX_IN_VALUE.sub(lambda match: self._with_namespace(match, scope), value)
        return value

    def keeps_space(self, element: Element, inherited: bool) -> bool:
        """Whether white space is content throughout `element`."""
        return (
            inherited
            or element.tag in self._rules.prose_tags
            or element.get(XML_SPACE) == "preserve"
        )

    def parts(self, element: Element) -> tuple[list[Element], list[str]]:
        """The child nodes, and the text before the first and after each, as it is compared."""
        nodes, runs = self._parts_as_written(element)
        if self._rules.resolves_values and not any(map(is_element, nodes)):
            runs = [self.comparable(run, element) for run in runs]
        return nodes, runs

    def _parts_as_written(self, element: Element) -> tuple[list[Element], list[str]]:
        nodes = list(element)
        if not self.ignored:
            return nodes, [element.text or "", *[node.tail or "" for node in nodes]]
        kept, runs = [], [[self._unless_ignored(Text(element, False), element.text)]]
        for node in nodes:
            if node not in self.ignored:
                kept.append(node)
                runs.append([])
            runs[-1].append(self._unless_ignored(Text(node, True), node.tail))
        return kept, ["".join(run) for run in runs]

    def with_runs(self, element: Element, nodes: list[Element], runs: list[str]) -> list[Child]:
        """The result of `parts`, in one list."""
        # A run stands at the first of the text nodes that it joins.
        first_texts = [Text(element, False) if element.text else None]
        for node in element:
            if node not in self.ignored:
                first_texts.append(None)
            if node.tail and not first_texts[-1]:
                first_texts[-1] = Text(node, True)
        children: list[Child] = []
        for text, run, following in zip(first_texts, runs, [*nodes, None], strict=True):
            if text and run:
                children.append(Run(text, run))
            if following is not None:
                children.append(following)
        return children

    def fingerprint(self, child: Child, keeps_space: bool) -> int:
        """Equal for children of equal content, on either side. `keeps_space` is the parent's."""
        numbers = self._numbers
        if isinstance(child, Run):
            return numbers.setdefault(child.value, len(numbers))
        number = self._fingerprints.get(child)
        if number is None:
            attributes = frozenset(self.attributes(child).items()) if child.keys() else None
            content = self._content_key(child, keeps_space) if len(child) else self.text(child)
            number = numbers.setdefault((child.tag, attributes, content), len(numbers))
            self._fingerprints[child] = number
        return number

    def _content_key(self, element: Element, keeps_space: bool) -> Hashable:
        keeps_space = self.keeps_space(element, keeps_space)
        nodes, runs = self.parts(element)
        has_text = keeps_space or self._rules.has_text(element, runs)
        if not nodes:  # all are ignored, so it compares as an element without children
            return runs[0] if has_text else ""
        numbers = [self.fingerprint(node, keeps_space) for node in nodes]
        texts = runs if has_text and any(runs) else []
        if self._rules.ignore_order:
            pairs = sorted((numbers[key], numbers[value]) for key, value in entries(nodes))
            bound = tuple(pairs) if len(pairs) > 1 else ()
            return tuple(sorted(numbers)), tuple(sorted(filter(None, texts))), bound
        return tuple(numbers), tuple(texts)

    def _unless_ignored(self, node: Text, value: str | None) -> str:
        return "" if not value or node in self.ignored else value

    def _with_namespace(self, prefix: re.Match[str], scope: Mapping[str, str]) -> str:
        uri = scope.get(prefix[1], "") if prefix[1] in self._rules.rebound else ""
        return join_name(uri, prefix[0])


def _holds_names(tag: str, attribute: str) -> bool:
    if not attribute:
        return tag in _FAULT_CODES
    return attribute == _XSI_TYPE or (
        attribute in _SCHEMA_REFERENCES and tag.startswith(_SCHEMA_NAMESPACES)
    )


def entries(children: Sequence[Child]) -> list[tuple[int, int]]:
    """The index of each key and of its value, where they alternate, as in a plist's `dict`."""
    elements = ((index, each) for index, each in enumerate(children) if not isinstance(each, Run))
    names = ((index, local_name(each)) for index, each in elements if is_element(each))
    first = next(names, (0, None))
    if first[1] not in _KEY_ELEMENTS:
        return []
    indexes, local_names = zip(first, *names, strict=True)
    if len(indexes) % 2 or set(local_names[::2]) != {first[1]} or first[1] in local_names[1::2]:
        return []
    return list(zip(indexes[::2], indexes[1::2], strict=True))


def is_blank(child: Child) -> bool:
    return isinstance(child, Run) and not child.value.strip(SPACE)


def is_large(child: Child) -> bool:
    """A large element is searched for its differences, which is quicker than its fingerprint."""
    if isinstance(child, Run) or not len(child):
        return False
    return next(islice(child.iter(), _LARGE_SUBTREE, None), None) is not None


def local_name(child: Child) -> Hashable:
    """Only children with the same local name are paired, unless one was renamed."""
    if isinstance(child, Run):
        return Run
    return split_name(child.tag)[1] if isinstance(child.tag, str) else child.tag


def elements_of(children: Sequence[Child]) -> list[Element | None]:
    """Each child that is an element, and None for the others."""
    return [
        child if isinstance(child, Element) and isinstance(child.tag, str) else None
        for child in children
    ]
