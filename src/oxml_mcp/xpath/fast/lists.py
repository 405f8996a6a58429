"""The children or attributes of many nodes in one list, with no call for each node."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, repeat
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import INSTRUCTION, Attribute, Node, Text, string_value
from oxml_mcp.lazy import regex
from oxml_mcp.xpath.axes import node_matcher
from oxml_mcp.xpath.syntax import ANY_NODE, NodeTest

Lister: TypeAlias = Callable[[Iterable[Node]], list[Node]]

# Element.findall() takes anything else for a path.
_FINDABLE = regex(r"(?:\{[^{}*][^{}]*\})?[^{}.]+")
_KEPT_TAGS = 1_000
_new: Any = tuple.__new__  # a NamedTuple's own constructor takes twice as long


def element_name(test: NodeTest) -> str | None:
    return test.name if test.kind == "element" else None


def findable_name(test: NodeTest) -> str | None:
    name = element_name(test)
    return name if name and _FINDABLE.fullmatch(name) else None


def matcher(test: NodeTest) -> Callable[[Node], bool]:
    if name := element_name(test):
        return lambda node: isinstance(node, Element) and node.tag == name
    if test.kind == "element":
        passes = PassingTags(test)
        return lambda node: isinstance(node, Element) and passes[node.tag]
    return node_matcher(*test)


class PassingTags(dict[Any, bool]):
    """For a test with a wildcard, such as `*:title`."""

    def __init__(self, test: NodeTest) -> None:
        self._matches = node_matcher(*test)

    def __missing__(self, tag: Any) -> bool:
        if len(self) > _KEPT_TAGS:
            self.clear()
        verdict = self[tag] = self._matches(Element(tag))
        return verdict


def child_lister(test: NodeTest) -> Lister:
    if name := findable_name(test):
        return partial(_named_children, name)
    if test in _CHILD_LISTERS:
        return _CHILD_LISTERS[test]
    if test.kind == "element":
        passes = PassingTags(test)
        return lambda nodes: [
            child
            for node in nodes
            if isinstance(node, Element)
            for child in node[:]
            if passes[child.tag]
        ]
    matches = matcher(test)
    return lambda nodes: list(filter(matches, all_children(nodes)))


def attribute_lister(test: NodeTest) -> Lister:
    if test.kind == "attribute" and (name := test.name):
        return lambda nodes: [
            _new(Attribute, (node, name))
            for node in nodes
            if isinstance(node, Element) and node.get(name) is not None
        ]
    if test in (ANY_NODE, NodeTest("attribute")):
        return _attributes
    matches = matcher(test)
    return lambda nodes: list(filter(matches, _attributes(nodes)))


def string_values(nodes: Iterable[Any]) -> list[str]:
    return [
        node.text or ""
        if isinstance(node, Element) and not len(node) and node.tag is not INSTRUCTION
        else string_value(node)
        for node in nodes
    ]


def count_attributes(nodes: Iterable[Node]) -> int:
    return sum([len(node.keys()) for node in nodes if isinstance(node, Element)])


def all_children(nodes: Iterable[Node]) -> list[Node]:
    found = []
    for node in nodes:
        if isinstance(node, Element):
            if node.text and isinstance(node.tag, str):
                found.append(_new(Text, (node, False)))
            for child in node[:]:
                found.append(child)
                if child.tail:
                    found.append(_new(Text, (child, True)))
    return found


def _named_children(name: str, nodes: Iterable[Any]) -> list[Node]:
    try:
        return list(chain.from_iterable(map(Element.findall, nodes, repeat(name))))
    except TypeError:  # some are attributes or texts
        return _named_children(name, [node for node in nodes if isinstance(node, Element)])


def _texts(nodes: Iterable[Node]) -> list[Node]:
    found = []
    for node in nodes:
        if isinstance(node, Element):
            if node.text and isinstance(node.tag, str):
                found.append(_new(Text, (node, False)))
            for child in node[:] if len(node) else ():
                if child.tail:
                    found.append(_new(Text, (child, True)))
    return found


def _elements(nodes: Iterable[Node]) -> list[Node]:
    return [
        child
        for node in nodes
        if isinstance(node, Element)
        for child in node[:]
        if isinstance(child.tag, str)
    ]


def _attributes(nodes: Iterable[Node]) -> list[Node]:
    return [
        _new(Attribute, (node, name))
        for node in nodes
        if isinstance(node, Element)
        for name in node.keys()  # noqa: SIM118 (iterating over an element gives its children)
    ]


_CHILD_LISTERS: dict[NodeTest, Lister] = {
    ANY_NODE: all_children,
    NodeTest("text"): _texts,
    NodeTest("element"): _elements,
}
