"""Functions on nodes, and those that parse XML."""

from __future__ import annotations

import re
from functools import reduce
from itertools import pairwise
from xml.etree.ElementTree import Element

from oxml_mcp.document import parse
from oxml_mcp.document.characters import normalize_space, words
from oxml_mcp.document.nodes import (
    XML_NAMESPACE,
    Attribute,
    Namespace,
    Node,
    children,
    is_element,
    join_name,
    string_value,
)
from oxml_mcp.errors import LocatedError
from oxml_mcp.xpath.axes import AXES, expanded_name
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.functions.strings import joined_uri
from oxml_mcp.xpath.parsing.reader import STANDARD_PREFIXES
from oxml_mcp.xpath.values.atomic import QName, Uri
from oxml_mcp.xpath.values.casting import resolve_qname
from oxml_mcp.xpath.values.items import Items, kind_of

_TEXT_DECLARATION = re.compile(
    r"""<\?xml(?:\s+version\s*=\s*(["'])1\.\d+\1)?\s+encoding\s*=\s*(["'])[\w.-]+\2\s*\?>""",
    re.ASCII,
)
_XML_BASE = join_name(XML_NAMESPACE, "base")
_XML_LANG = join_name(XML_NAMESPACE, "lang")
_NAMELESS = '*[Q{http://www.w3.org/2005/xpath-functions}local-name()=""]'


@function("name(node()?) as xs:string", given="frame", omitted=".", xpath1="(node-set?)")
def _name(frame: Frame, node: Node | None) -> str:
    uri, local = expanded_name(node)
    if uri and isinstance(node, Element | Attribute):
        return frame.context.document_of(node).names.qualified(node)
    return local


@function("local-name(node()?) as xs:string", omitted=".", xpath1="(node-set?)")
def _local_name(node: Node | None) -> str:
    return expanded_name(node)[1]


@function("namespace-uri(node()?) as xs:anyURI", omitted=".", xpath1="(node-set?)")
def _namespace_uri(node: Node | None) -> Uri:
    return Uri(expanded_name(node)[0])


@function("node-name(node()?) as xs:QName?", given="frame", omitted=".")
def _node_name(frame: Frame, node: Node | None) -> QName | None:
    name = _name(frame, node)
    return QName(expanded_name(node)[0], name) if name else None


@function("nilled(node()?) as xs:boolean?", omitted=".")
def _nilled(node: Node | None) -> bool | None:
    """Only validation makes an element nilled."""
    return False if node is not None and is_element(node) else None


@function("base-uri(node()?) as xs:anyURI?", given="frame", omitted=".")
def _base_uri(frame: Frame, node: Node | None) -> Uri | None:
    if node is None or isinstance(node, Namespace):
        return None
    line = AXES["ancestor-or-self"](frame.context.document_of(node), node)
    written = (up.get(_XML_BASE) for up in line if isinstance(up, Element))
    bases = [base for base in written if base is not None]
    document = frame.context.document_of(node)
    if name := document.base_uri or document.name:
        bases.append(name)
    return Uri(reduce(joined_uri, reversed(bases))) if bases else None


@function("lang(xs:string?, node()) as xs:boolean", given="frame", omitted=".", xpath1="(string)")
def _lang(frame: Frame, wanted: str | None, node: Node) -> bool:
    for ancestor in AXES["ancestor-or-self"](frame.context.document_of(node), node):
        if isinstance(ancestor, Element) and (language := ancestor.get(_XML_LANG)) is not None:
            return f"{language}-".lower().startswith(f"{wanted or ''}-".lower())
    return False


@function("root(node()?) as node()?", given="frame", omitted=".")
def _root(frame: Frame, node: Node | None) -> Node | None:
    return None if node is None else frame.context.document_of(node).root_node(node)


@function("has-children(node()?) as xs:boolean", omitted=".")
def _has_children(node: Node | None) -> bool:
    return isinstance(node, Element) and next(children(node), None) is not None


@function("innermost(node()*) as node()*", given="frame")
def _innermost(frame: Frame, nodes: Items) -> Items:
    above = {up for node in nodes for up in AXES["ancestor"](frame.context.document_of(node), node)}
    return frame.context.in_document_order(node for node in nodes if node not in above)


@function("outermost(node()*) as node()*", given="frame")
def _outermost(frame: Frame, nodes: Items) -> Items:
    given = set(nodes)
    return frame.context.in_document_order(
        node
        for node in nodes
        if given.isdisjoint(AXES["ancestor"](frame.context.document_of(node), node))
    )


@function("generate-id(node()?) as xs:string", given="frame", omitted=".")
def _generate_id(frame: Frame, node: Node | None) -> str:
    if node is None:
        return ""
    document = frame.context.document_of(node)
    index, kind, detail = document.order_key(node)
    within = f"k{kind}x{str(detail).encode().hex()}" if kind else ""
    return f"{frame.context.label(document)}n{index}{within}"


@function("path(node()?) as xs:string?", given="frame", omitted=".")
def _path(frame: Frame, node: Node | None) -> str | None:
    if node is None:
        return None
    line = list(AXES["ancestor-or-self"](frame.context.document_of(node), node))
    start = "" if kind_of(line[-1]) == "document-node" else f"Q{{{STANDARD_PREFIXES['fn']}}}root()"
    return "/".join([start, *[_path_step(frame, *pair) for pair in pairwise(line)][::-1]]) or "/"


def _path_step(frame: Frame, node: Node, parent: Node) -> str:
    (uri, local), kind = expanded_name(node), kind_of(node)
    if kind == "attribute":
        return f"@Q{{{uri}}}{local}" if uri else f"@{local}"
    if kind == "namespace":
        return f"namespace::{local or _NAMELESS}"
    test = f"Q{{{uri}}}{local}" if kind == "element" else f"{kind}({local})"
    # Numbering all the siblings at once keeps the paths of many of them linear.
    places: dict[Node, int] = frame.context.memo.setdefault(_path_step, {})
    if node not in places:
        counts: dict[object, int] = {}
        for sibling in AXES["child"](frame.context.document_of(parent), parent):
            key = kind_of(sibling), expanded_name(sibling)
            places[sibling] = counts[key] = counts.get(key, 0) + 1
    return f"{test}[{places[node]}]"


@function("id(xs:string*, node()) as element()*", given="frame", omitted=".", xpath1="(object)")
@function("element-with-id(xs:string*, node()) as element()*", given="frame", omitted=".")
def _id(frame: Frame, texts: Items, node: Node) -> Items:
    ids = frame.context.document_of(node).ids
    return frame.context.in_document_order(
        ids[word] for text in texts for word in words(text) if word in ids
    )


@function("idref(xs:string*, node()) as node()*", given="frame", omitted=".")
def _idref(frame: Frame, ids: Items, node: Node) -> Items:
    document, wanted = frame.context.document_of(node), {normalize_space(text) for text in ids}
    declared = {
        (attribute.element, attribute.name)
        for attribute in document.source.doctype.attributes
        if attribute.type in ("IDREF", "IDREFS")
    }
    qualified = document.names.qualified
    return [
        attribute
        for element in filter(is_element, document.tree_nodes if declared else ())
        for attribute in (Attribute(element, name) for name, _ in element.items())
        if (qualified(element), qualified(attribute)) in declared
        and not wanted.isdisjoint(words(string_value(attribute)))
    ]


def _bindings(frame: Frame, element: Element) -> dict[str, str]:
    return {**frame.context.document_of(element).names.in_scope(element), "xml": XML_NAMESPACE}


@function("in-scope-prefixes(element()) as xs:string*", given="frame")
def _in_scope_prefixes(frame: Frame, element: Element) -> Items:
    return sorted(_bindings(frame, element))


@function("namespace-uri-for-prefix(xs:string?, element()) as xs:anyURI?", given="frame")
def _namespace_uri_for_prefix(frame: Frame, prefix: str | None, element: Element) -> Uri | None:
    uri = _bindings(frame, element).get(prefix or "")
    return Uri(uri) if uri else None


@function("resolve-QName(xs:string?, element()) as xs:QName?", given="frame")
def _resolve_qname(frame: Frame, name: str | None, element: Element) -> QName | None:
    return None if name is None else resolve_qname(name, _bindings(frame, element))


@function("parse-xml(xs:string?) as document-node(element(*))?", given="frame")
def _parse_xml(frame: Frame, text: str | None) -> Node | None:
    return None if text is None else _parsed(frame, text, is_fragment=False)


@function("parse-xml-fragment(xs:string?) as document-node()?", given="frame")
def _parse_xml_fragment(frame: Frame, text: str | None) -> Node | None:
    if text is None:
        return None
    declaration = _TEXT_DECLARATION.match(text)
    content = text[declaration.end() if declaration else 0 :]
    return _parsed(frame, f"<fragment>{content}</fragment>", is_fragment=True)


def _parsed(frame: Frame, text: str, *, is_fragment: bool) -> Node:
    """A copy, since the context would have to keep a parsed tree to find it from its nodes."""
    try:
        document = parse(text, frame.limits, compact=False)
    except LocatedError as error:
        cause = f"the text cannot be read as XML: {error.cause.removesuffix('.')}"
        raise Fault("FODC0006", cause) from None
    builder = frame.builder()
    builder.start_document()
    for node in children(document.root if is_fragment else document.top):
        builder.copy(document, node)
    builder.end()
    builder.document.source = document.source  # its DTD says which attributes are IDs
    return builder.document.top
