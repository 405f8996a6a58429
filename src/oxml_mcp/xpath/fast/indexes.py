"""Indexes of a document, each built on first use and kept for as long as the document is."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import wraps
from itertools import count, islice
from typing import Concatenate, ParamSpec, TypeVar
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import COMMENT, INSTRUCTION, Node
from oxml_mcp.document.reader import collector_paused
from oxml_mcp.document.tree import Document
from oxml_mcp.xpath.axes import AXES, node_matcher
from oxml_mcp.xpath.fast.lists import all_children, child_lister
from oxml_mcp.xpath.syntax import NodeTest

P = ParamSpec("P")
T = TypeVar("T")

# `Document.order` takes the time of about this many scans, and a quarter of the tree's memory.
_SCANS_BEFORE_INDEXING = 8
_TAG_OF_KIND = {"comment": COMMENT, "processing-instruction": INSTRUCTION}


def _per_document(
    build: Callable[Concatenate[Document, P], T],
) -> Callable[Concatenate[Document, P], T]:
    @wraps(build)
    def look_up(document: Document, /, *given: P.args, **unused: P.kwargs) -> T:
        key = build, given
        if key not in document.indexes:
            with collector_paused():
                document.indexes[key] = build(document, *given, **unused)
        return document.indexes[key]  # type: ignore[no-any-return]

    return look_up


@_per_document
def all_matching(document: Document, test: NodeTest) -> list[Node]:
    """The document node's descendants that pass the test."""
    matches = node_matcher(*test)
    if test.kind in _TAG_OF_KIND:
        return list(filter(matches, document.by_tag(_TAG_OF_KIND[test.kind])))
    if test.kind != "element":
        return list(filter(matches, AXES["descendant"](document, document.top)))
    if test.name:
        return list(document.by_tag(test.name))
    samples = {element.tag: element for element in document.root.iter()}
    tags = {tag for tag, sample in samples.items() if matches(sample)}
    return [element for element in document.root.iter() if element.tag in tags]


@_per_document
def children_matching(document: Document, parent: Element, test: NodeTest) -> list[Node]:
    return child_lister(test)((parent,))


@_per_document
def ranks(document: Document, parent: Element, with_texts: bool) -> Mapping[Node, int]:
    """Each child's index."""
    return dict(zip(all_children((parent,)) if with_texts else parent, count()))


@_per_document
def nests(document: Document, tag: str) -> bool:
    """Whether one element with this tag is inside another."""
    return any(len(list(outer.iter(tag))) > 1 for outer in filter(len, document.by_tag(tag)))


@_per_document
def _scan_counter(document: Document) -> count[int]:
    return count()


def in_order(document: Document, nodes: set[Node], tag: str | None = None) -> list[Node]:
    """`tag` is the one that all the nodes have, if that is known."""
    if len(nodes) < 2:
        return list(nodes)
    if not tag and set(map(type, nodes)) != {Element}:
        return sorted(nodes, key=document.order_key)
    if next(_scan_counter(document)) < _SCANS_BEFORE_INDEXING:
        return list(islice(filter(nodes.__contains__, document.top.iter(tag)), len(nodes)))
    return sorted(nodes, key=document.order.__getitem__)  # type: ignore[arg-type]
