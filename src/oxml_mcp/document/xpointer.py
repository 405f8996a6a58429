"""XPointer: an ID, the element() and xmlns() schemes, and downward paths in xpointer()."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import XML_NAMESPACE, is_element, join_name, string_value
from oxml_mcp.document.tokens import LITERAL
from oxml_mcp.document.tree import Document

_PART = re.compile(r"\s*+([\w:.-]++)\(((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+)\)")
_ELEMENT_SCHEME = re.compile(r"([^/]*+)((?:/[1-9][0-9]{0,8})*+)")
_NAME = r"[^\W\d][\w.-]*+(?::[\w.-]++)?"
_START = re.compile(rf"id\(({LITERAL})\)|")
_STEP = re.compile(rf"(//?)(\*|{_NAME})")
_PREDICATE = re.compile(
    rf"\[\s*+(?:([0-9]{{1,9}})|(last\(\))|(@?)({_NAME})(?:\s*+=\s*+({LITERAL}))?)\s*+\]"
)
_ALL_CHILDREN = "/node()"


def select(document: Document, pointer: str) -> tuple[list[Element], bool]:
    """The elements that it points to, and whether their content is meant in their place.

    Raises NotImplementedError if the answer depends on a pointer that is not understood.
    """
    parts = _PART.findall(pointer) if "(" in pointer else [("element", pointer)]
    if not parts:
        raise NotImplementedError
    namespaces = {"xml": XML_NAMESPACE}
    for scheme, data in parts:
        found: list[Element] = []
        if scheme == "xmlns":
            prefix, _, uri = data.partition("=")
            namespaces[prefix.strip()] = uri.strip()
        elif scheme == "element" and (steps := _ELEMENT_SCHEME.fullmatch(data)):
            found = _with_id(document, steps[1]) if steps[1] else [document.top]
            for step in map(int, steps[2].split("/")[1:]):
                found = [child for node in found for child in _children(node)[step - 1 : step]]
        elif scheme == "xpointer":
            found = _follow_path(document, data.strip().removesuffix(_ALL_CHILDREN), namespaces)
        else:
            raise NotImplementedError
        if found := [node for node in found if node is not document.top]:
            return found, data.strip().endswith(_ALL_CHILDREN)
    return [], False


def _follow_path(document: Document, path: str, namespaces: Mapping[str, str]) -> list[Element]:
    """The xpointer() scheme never became a standard, so only its usual forms are read."""
    start = _START.match(path)
    assert start
    nodes = _with_id(document, start[1][1:-1]) if start[1] else [document.top]
    position = start.end()
    while step := _STEP.match(path, position):
        if step[1] == "//":
            nodes = _with_descendants(nodes)
        tag = None if step[2] == "*" else _expanded(step[2], namespaces)
        groups = [[each for each in _children(node) if tag in (None, each.tag)] for node in nodes]
        position = step.end()
        while predicate := _PREDICATE.match(path, position):
            groups = [_filtered(group, predicate, namespaces) for group in groups]
            position = predicate.end()
        nodes = [node for group in groups for node in group]
        if nodes[1:]:
            nodes.sort(key=document.order.__getitem__)
    if position < len(path):
        raise NotImplementedError
    return nodes


def _filtered(
    siblings: list[Element], predicate: re.Match[str], namespaces: Mapping[str, str]
) -> list[Element]:
    number, last, is_attribute, written, literal = predicate.groups()
    if number or last:
        return siblings[-1:] if last else siblings[max(int(number) - 1, 0) : int(number)]
    name = _expanded(written, namespaces)

    def values(node: Element) -> Iterable[str]:
        if is_attribute:
            return (value for key, value in node.items() if key == name)
        return (string_value(child) for child in node if child.tag == name)

    return [
        node
        for node in siblings
        if any(not literal or value == literal[1:-1] for value in values(node))
    ]


def _with_descendants(nodes: list[Element]) -> list[Element]:
    found: dict[Element, None] = {}
    for node in nodes:
        if node not in found:
            found |= dict.fromkeys(node.iter())
    return list(found)


def _with_id(document: Document, identifier: str) -> list[Element]:
    return [document.ids[identifier]] if identifier in document.ids else []


def _children(node: Element) -> list[Element]:
    return list(filter(is_element, node))


def _expanded(name: str, namespaces: Mapping[str, str]) -> str:
    prefix, _, local = name.rpartition(":")
    if prefix and prefix not in namespaces:
        raise NotImplementedError
    return join_name(namespaces[prefix], local) if prefix else local
