"""Indexes of a document, each built on first use and kept for as long as the document is."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import wraps
from itertools import chain, count, filterfalse, islice, repeat
from typing import Concatenate, ParamSpec, TypeVar
from xml.etree.ElementTree import Element

from oxml_mcp.document.built import ELEMENTS
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.nodes import COMMENT, INSTRUCTION, Node
from oxml_mcp.document.tree import Document
from oxml_mcp.xpath.axes import AXES, node_matcher
from oxml_mcp.xpath.context import DynamicContext
from oxml_mcp.xpath.fast.lists import PassingTags, all_children, child_lister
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
    """The top's descendants that pass the test."""
    matches, top = node_matcher(*test), document.top
    if test.kind in _TAG_OF_KIND:
        found = list(filter(matches, document.by_tag(_TAG_OF_KIND[test.kind])))
    elif test.kind != "element":
        return list(filter(matches, AXES["descendant"](document, top)))
    elif test.name:
        found = document.by_tag(test.name)
    else:
        passes = PassingTags(test)
        found = [element for element in top.iter() if passes[element.tag]]
    return list(islice(found, 1 if found and found[0] is top else 0, None))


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


def child_texts(
    parents: Sequence[Element], tag: str, context: DynamicContext
) -> list[str | None] | None:
    """Each parent's text for this child tag. None if such a child repeats or has children.

    A document keeps them, since a look-up takes a fifth of the time of a search of the children.
    """
    document = context.common_document(parents) if context.has_whole_documents else None
    known = document.indexes.setdefault((child_texts, tag), {}) if document else None
    if known:
        with suppress(KeyError):
            return list(map(known.__getitem__, parents))
    texts: list[str | None] = list(map(Element.findtext, parents, repeat(tag)))
    children = list(chain.from_iterable(map(Element.findall, parents, repeat(tag))))
    if len(children) != len(texts) - texts.count(None) or any(map(len, children)):
        return None
    if known is not None:
        known.update(zip(parents, texts, strict=True))
    return texts


def nearest_siblings(
    document: Document, elements: Sequence[Element], test: NodeTest, *, forward: bool
) -> list[Element | None]:
    """For each, the nearest sibling element in that direction that passes the test."""
    known = document.indexes.setdefault((nearest_siblings, test, forward), {})
    passes = PassingTags(test)
    for parent in set(map(document.parents.get, filterfalse(known.__contains__, elements))):
        nearest = None
        for child in () if parent is None else parent[:: -1 if forward else 1]:
            known[child] = nearest
            if passes[child.tag]:
                nearest = child
    return list(map(known.get, elements))


@_per_document
def _scan_counter(document: Document) -> count[int]:
    return count()


def in_order(document: Document, nodes: set[Node], tag: str | None = None) -> list[Node]:
    """`tag` is the one that all the nodes have, if that is known."""
    if len(nodes) < 2:
        return list(nodes)
    if not tag and not ELEMENTS.issuperset(map(type, nodes)):
        return sorted(nodes, key=document.order_key)
    if next(_scan_counter(document)) < _SCANS_BEFORE_INDEXING:
        return list(islice(filter(nodes.__contains__, document.top.iter(tag)), len(nodes)))
    return sorted(nodes, key=document.order.__getitem__)  # type: ignore[arg-type]
