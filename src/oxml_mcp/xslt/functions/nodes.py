"""XSLT's functions on nodes: keys, accumulators, copies and unparsed entities."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from oxml_mcp.document.external import Reference
from oxml_mcp.document.locations import join_location
from oxml_mcp.document.nodes import DOCUMENT, Attribute, Namespace, Node, children, is_element
from oxml_mcp.errors import truncate
from oxml_mcp.xpath import Fault, Frame, Function, Item, Items, is_node
from oxml_mcp.xpath.axes import AXES
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import Call, Root, Syntax
from oxml_mcp.xpath.values.atomic import Uri
from oxml_mcp.xpath.values.items import context_item, context_node
from oxml_mcp.xslt.functions.properties import name_in
from oxml_mcp.xslt.functions.registry import function
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.transformation import transformation_of


def _key_below(frame: Frame, name: str, values: Items, top: Node) -> Items:
    run = transformation_of(frame)
    key = run.program.keys.get(name) or run.program.keys.get(name_in(frame, name, "XTDE1260"))
    if key is None:
        raise Fault("XTDE1260", f'no <xsl:key> is named "{truncate(name)}"')
    document = run.document_of(top)
    if document.top.tag != DOCUMENT:
        raise Fault("XTDE1270", "key() looks in a tree that has a document node")
    found: Items = key.find(frame, document, values)
    if top is document.top:
        return found
    return [node for node in found if top in AXES["ancestor-or-self"](document, node)]


class _InDocumentOrder(Function):
    def result_type(self, arguments: object) -> StaticType:
        return StaticType("node", many=True, optional=True, order="document")


_KEY = _InDocumentOrder(
    "key(xs:string, xs:anyAtomicType*, node()) as node()*", _key_below, given="frame"
)


def _key_call(arguments: tuple[Syntax, ...], written: StyleElement) -> Syntax:
    """It depends on the tree and not on the node, so a loop looks a constant key up once."""
    return Call(_KEY, (*arguments, Root())[:3])


@function(_KEY.head, given="item", direct=_key_call, needs_run=True)
def _key(frame: Frame, item: Item, name: str, values: Items, top: Node | None = None) -> Items:
    return _key_below(
        frame, name, values, _document_node(frame, item, "XTDE1270") if top is None else top
    )


def _document_node(frame: Frame, item: Item, code: str) -> Element:
    top = frame.context.document_of(context_node(item)).top
    if top.tag != DOCUMENT:
        raise Fault(code, "this tree has no document node")
    return top


def _accumulator(frame: Frame, item: Item, name: str, *, is_after: bool) -> Items:
    found = transformation_of(frame).program.accumulators.get(name_in(frame, name, "XTDE3340"))
    if found is None:
        raise Fault("XTDE3340", f'no accumulator is named "{truncate(name)}"')
    if isinstance(node := context_node(item), Attribute | Namespace):
        raise Fault("XTTE3360", "attributes and namespaces have no accumulators")
    return found.value(frame, node, is_after=is_after)  # type: ignore[no-any-return]


@function("accumulator-before(xs:string) as item()*", given="item", needs_run=True)
def _accumulator_before(frame: Frame, item: Item, name: str) -> Items:
    return _accumulator(frame, item, name, is_after=False)


@function("accumulator-after(xs:string) as item()*", given="item", needs_run=True)
def _accumulator_after(frame: Frame, item: Item, name: str) -> Items:
    return _accumulator(frame, item, name, is_after=True)


def keep_accumulators(frame: Frame, copy: Node, original: Node) -> None:
    run = transformation_of(frame)
    if run.program.accumulators:
        below = [
            AXES["descendant-or-self"](run.document_of(each), each) for each in (copy, original)
        ]
        run.originals.update(
            (new, run.originals.get(old, old)) for new, old in zip(*below, strict=True)
        )


@function("copy-of(item()*) as item()*", given="item", creates_nodes=True)
def _copy_of(frame: Frame, item: Item, items: Items | None = None) -> Items:
    out = XsltOutput(frame, None)
    for each in [context_item(item)] if items is None else items:
        out.copy_item(each)
        if is_node(each):
            keep_accumulators(frame, out.items[-1], each)
    return out.items


@function("snapshot(item()*) as item()*", given="item", creates_nodes=True)
def _snapshot(frame: Frame, item: Item, items: Items | None = None) -> Items:
    given = [context_item(item)] if items is None else items
    return [_with_ancestors(frame, each) if is_node(each) else each for each in given]


def _with_ancestors(frame: Frame, node: Node) -> Node:
    """A copy, below copies of its ancestors and their attributes."""
    run = transformation_of(frame)
    document = run.document_of(node)
    out = XsltOutput(frame, document.base_uri or document.name)
    ancestors: list[Element] = list(AXES["ancestor"](document, node))[::-1]  # type: ignore[assignment]
    for ancestor in ancestors:
        if is_element(ancestor):
            out.open_copy(document, ancestor)
            out.add([Attribute(ancestor, name) for name in ancestor.attrib])
        else:
            out.start_document()
    if not (ancestors and isinstance(node, Attribute | Namespace)):
        out.copy(document, node)
    for _ in ancestors:
        out.end()
    copy = out.items[0]
    for ancestor in ancestors:
        if run.program.accumulators:
            run.originals[copy] = run.originals.get(ancestor, ancestor)
        if ancestor is ancestors[-1] and isinstance(node, Attribute | Namespace):
            return node._replace(owner=copy)
        copy = next(children(copy))
    keep_accumulators(frame, copy, node)
    return copy  # type: ignore[no-any-return]


def _unparsed_entity(frame: Frame, name: str, node: Node) -> Reference | None:
    dtd = frame.context.document_of(_document_node(frame, node, "XTDE1370")).source.doctype.dtd
    entity = dtd.entities.get(name) if dtd else None
    return (
        entity.value if entity and entity.notation and isinstance(entity.value, Reference) else None
    )


@function(
    "unparsed-entity-uri(xs:string, node()) as xs:anyURI",
    given="frame",
    omitted=".",
    needs_run=True,
)
def _unparsed_entity_uri(frame: Frame, name: str, node: Node) -> Uri:
    found = _unparsed_entity(frame, name, node)
    return Uri(join_location(found.base.name, found.location) if found else "")


@function(
    "unparsed-entity-public-id(xs:string, node()) as xs:string",
    given="frame",
    omitted=".",
    needs_run=True,
)
def _unparsed_entity_public_id(frame: Frame, name: str, node: Node) -> str:
    found = _unparsed_entity(frame, name, node)
    return (found and found.public_id) or ""
