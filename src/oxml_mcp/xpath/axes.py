"""The thirteen axes, each in its own direction, and the node tests."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import (
    COMMENT,
    INSTRUCTION,
    XML_NAMESPACE,
    Attribute,
    Namespace,
    Node,
    Text,
    children,
    is_element,
    split_instruction,
    split_name,
)
from oxml_mcp.document.tree import Document

Axis: TypeAlias = Callable[[Document, Node], Iterable[Node]]


def _child(document: Document, node: Node) -> Iterable[Node]:
    return children(node) if isinstance(node, Element) else ()


def _descendant(document: Document, node: Node) -> Iterator[Node]:
    unfinished = [children(node)] if isinstance(node, Element) else []
    while unfinished:
        for child in unfinished[-1]:
            yield child
            if isinstance(child, Element):
                unfinished.append(children(child))
                break
        else:
            unfinished.pop()


def _descendant_or_self(document: Document, node: Node) -> Iterable[Node]:
    return chain([node], _descendant(document, node))


def _parent(document: Document, node: Node) -> Iterable[Node]:
    parent = document.parent(node)
    return () if parent is None else [parent]


def _ancestor_or_self(document: Document, node: Node) -> Iterable[Node]:
    return chain([node], document.ancestors(node))


def _siblings(document: Document, node: Node, direction: int) -> Iterable[Node]:
    parent = document.parent(node)
    if parent is None or isinstance(node, Attribute | Namespace):
        return ()
    siblings = list(children(parent))[::direction]
    return siblings[siblings.index(node) + 1 :]


def _following(document: Document, node: Node) -> Iterator[Node]:
    if isinstance(node, Attribute | Namespace):
        yield from _descendant(document, node.owner)
    for ancestor in _ancestor_or_self(document, node):
        for sibling in _siblings(document, ancestor, 1):
            yield from _descendant_or_self(document, sibling)


def _preceding(document: Document, node: Node) -> Iterator[Node]:
    for ancestor in _ancestor_or_self(document, node):
        for sibling in _siblings(document, ancestor, -1):
            yield from reversed(list(_descendant_or_self(document, sibling)))


def _attribute(document: Document, node: Node) -> Iterable[Node]:
    if not isinstance(node, Element):
        return ()
    return [Attribute(node, name) for name, _ in node.items()]


def _namespace(document: Document, node: Node) -> Iterable[Node]:
    if not (isinstance(node, Element) and is_element(node)):
        return ()
    bindings = {**document.names.in_scope(node), "xml": XML_NAMESPACE}
    return [Namespace(node, prefix, uri) for prefix, uri in sorted(bindings.items()) if uri]


AXES: Mapping[str, Axis] = {
    "ancestor": Document.ancestors,
    "ancestor-or-self": _ancestor_or_self,
    "attribute": _attribute,
    "child": _child,
    "descendant": _descendant,
    "descendant-or-self": _descendant_or_self,
    "following": _following,
    "following-sibling": lambda document, node: _siblings(document, node, 1),
    "namespace": _namespace,
    "parent": _parent,
    "preceding": _preceding,
    "preceding-sibling": lambda document, node: _siblings(document, node, -1),
    "self": lambda document, node: [node],
}
AXIS_NAMES = tuple(AXES)
REVERSE_AXES = frozenset({"ancestor", "ancestor-or-self", "preceding", "preceding-sibling"})

_IS_KIND: Mapping[str, Callable[[Node], bool]] = {
    "node": lambda node: True,
    "element": is_element,
    "attribute": lambda node: isinstance(node, Attribute),
    "namespace": lambda node: isinstance(node, Namespace),
    "text": lambda node: isinstance(node, Text),
    "comment": lambda node: isinstance(node, Element) and node.tag is COMMENT,
    "processing-instruction": lambda node: isinstance(node, Element) and node.tag is INSTRUCTION,
}


def node_matcher(kind: str, uri: str | None, local: str | None) -> Callable[[Node], bool]:
    """None matches any URI or name."""
    is_kind = _IS_KIND[kind]
    if uri is None and local is None:
        return is_kind

    def matches(node: Node) -> bool:
        if not is_kind(node):
            return False
        own_uri, own_local = expanded_name(node)
        return uri in (None, own_uri) and local in (None, own_local)

    return matches


def expanded_name(node: Node | None) -> tuple[str, str]:
    """The namespace URI and the local name, each "" where the node has none."""
    if isinstance(node, Element):
        if isinstance(tag := node.tag, str) and tag[0] != "#":
            return split_name(tag) if tag[0] == "{" else ("", tag)
        return "", split_instruction(node)[0] if node.tag is INSTRUCTION else ""
    if isinstance(node, Attribute):
        return split_name(node.name)
    return "", node.prefix if isinstance(node, Namespace) else ""
