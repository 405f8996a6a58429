"""Functions on nodes, and those that parse XML."""

from __future__ import annotations

import re
from functools import reduce
from itertools import pairwise
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document, parse
from oxml_mcp.document.characters import normalize_space, words
from oxml_mcp.document.nodes import (
    DOCUMENT,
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
from oxml_mcp.xpath.v1.axes import AXES, expanded_name
from oxml_mcp.xpath.v1.functions import has_language, written_name
from oxml_mcp.xpath.v31.context import Run
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.functions.registry import function
from oxml_mcp.xpath.v31.functions.strings import joined_uri
from oxml_mcp.xpath.v31.values.atomic import QName, Uri
from oxml_mcp.xpath.v31.values.casting import resolve_qname
from oxml_mcp.xpath.v31.values.items import Items, kind_of

_TEXT_DECLARATION = re.compile(
    r"""<\?xml(?:\s+version\s*=\s*(["'])1\.\d+\1)?\s+encoding\s*=\s*(["'])[\w.-]+\2\s*\?>""",
    re.ASCII,
)
_XML_BASE = join_name(XML_NAMESPACE, "base")
_NAMELESS = '*[Q{http://www.w3.org/2005/xpath-functions}local-name()=""]'


@function("name(node()?) as xs:string", given="run", omitted=".")
def _name(run: Run, node: Node | None) -> str:
    return "" if node is None else written_name(run.document_of(node), node)


@function("local-name(node()?) as xs:string", omitted=".")
def _local_name(node: Node | None) -> str:
    return expanded_name(node)[1]


@function("namespace-uri(node()?) as xs:anyURI", omitted=".")
def _namespace_uri(node: Node | None) -> Uri:
    return Uri(expanded_name(node)[0])


@function("node-name(node()?) as xs:QName?", given="run", omitted=".")
def _node_name(run: Run, node: Node | None) -> QName | None:
    name = _name(run, node)
    return QName(expanded_name(node)[0], name) if name else None


@function("nilled(node()?) as xs:boolean?", omitted=".")
def _nilled(node: Node | None) -> bool | None:
    """Only validation makes an element nilled."""
    return False if node is not None and is_element(node) else None


@function("document-uri(node()?) as xs:anyURI?", omitted=".")
def _document_uri(node: Node | None) -> None:
    """A document arrives as text, from nowhere."""


@function("base-uri(node()?) as xs:anyURI?", given="run", omitted=".")
def _base_uri(run: Run, node: Node | None) -> Uri | None:
    if node is None or isinstance(node, Namespace):
        return None
    line = AXES["ancestor-or-self"](run.document_of(node), node)
    written = (up.get(_XML_BASE) for up in line if isinstance(up, Element))
    bases = [base for base in written if base is not None]
    return Uri(reduce(joined_uri, reversed(bases))) if bases else None


@function("lang(xs:string?, node()) as xs:boolean", given="run", omitted=".")
def _lang(run: Run, wanted: str | None, node: Node) -> bool:
    return has_language(run.document_of(node), node, wanted or "")


@function("root(node()?) as node()?", given="run", omitted=".")
def _root(run: Run, node: Node | None) -> Node | None:
    return None if node is None else run.document_of(node).top


@function("has-children(node()?) as xs:boolean", omitted=".")
def _has_children(node: Node | None) -> bool:
    return isinstance(node, Element) and next(children(node), None) is not None


@function("innermost(node()*) as node()*", given="run")
def _innermost(run: Run, nodes: Items) -> Items:
    above = {up for node in nodes for up in AXES["ancestor"](run.document_of(node), node)}
    return run.in_document_order(node for node in nodes if node not in above)


@function("outermost(node()*) as node()*", given="run")
def _outermost(run: Run, nodes: Items) -> Items:
    given = set(nodes)
    return run.in_document_order(
        node for node in nodes if given.isdisjoint(AXES["ancestor"](run.document_of(node), node))
    )


@function("generate-id(node()?) as xs:string", given="run", omitted=".")
def _generate_id(run: Run, node: Node | None) -> str:
    if node is None:
        return ""
    document, index, kind, detail = run.order_key(node)
    return f"d{document}n{index}k{kind}x{str(detail).encode().hex()}"


@function("path(node()?) as xs:string?", given="run", omitted=".")
def _path(run: Run, node: Node | None) -> str | None:
    if node is None:
        return None
    line = AXES["ancestor-or-self"](run.document_of(node), node)
    return "/" + "/".join([_path_step(run, *pair) for pair in pairwise(line)][::-1])


def _path_step(run: Run, node: Node, parent: Node) -> str:
    (uri, local), kind = expanded_name(node), kind_of(node)
    if kind == "attribute":
        return f"@Q{{{uri}}}{local}" if uri else f"@{local}"
    if kind == "namespace":
        return f"namespace::{local or _NAMELESS}"
    test = f"Q{{{uri}}}{local}" if kind == "element" else f"{kind}({local})"
    # Numbering all the siblings at once keeps the paths of many of them linear.
    places: dict[Node, int] = run.kept.setdefault(id(_path_step), {})
    if node not in places:
        counts: dict[object, int] = {}
        for sibling in AXES["child"](run.document_of(parent), parent):
            key = kind_of(sibling), expanded_name(sibling)
            places[sibling] = counts[key] = counts.get(key, 0) + 1
    return f"{test}[{places[node]}]"


@function("id(xs:string*, node()) as element()*", given="run", omitted=".")
@function("element-with-id(xs:string*, node()) as element()*", given="run", omitted=".")
def _id(run: Run, texts: Items, node: Node) -> Items:
    ids = run.document_of(node).ids
    return run.in_document_order(ids[word] for text in texts for word in words(text) if word in ids)


@function("idref(xs:string*, node()) as node()*", given="run", omitted=".")
def _idref(run: Run, ids: Items, node: Node) -> Items:
    document, wanted = run.document_of(node), {normalize_space(text) for text in ids}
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


def _bindings(run: Run, element: Element) -> dict[str, str]:
    return {**run.document_of(element).names.in_scope(element), "xml": XML_NAMESPACE}


@function("in-scope-prefixes(element()) as xs:string*", given="run")
def _in_scope_prefixes(run: Run, element: Element) -> Items:
    return sorted(_bindings(run, element))


@function("namespace-uri-for-prefix(xs:string?, element()) as xs:anyURI?", given="run")
def _namespace_uri_for_prefix(run: Run, prefix: str | None, element: Element) -> Uri | None:
    uri = _bindings(run, element).get(prefix or "")
    return Uri(uri) if uri else None


@function("resolve-QName(xs:string?, element()) as xs:QName?", given="run")
def _resolve_qname(run: Run, name: str | None, element: Element) -> QName | None:
    return None if name is None else resolve_qname(name, _bindings(run, element))


@function("parse-xml(xs:string?) as document-node(element(*))?", given="run")
def _parse_xml(run: Run, text: str | None) -> Node | None:
    return None if text is None else run.adopt(_parsed(run, text))


@function("parse-xml-fragment(xs:string?) as document-node()?", given="run")
def _parse_xml_fragment(run: Run, text: str | None) -> Node | None:
    if text is None:
        return None
    declaration = _TEXT_DECLARATION.match(text)
    document = _parsed(
        run, f"<fragment>{text[declaration.end() if declaration else 0 :]}</fragment>"
    )
    # The wrapper becomes the document node, but first the names are read while it is an element.
    document.names.in_scope(document.root)
    document.root.tag, document.top = DOCUMENT, document.root
    return run.adopt(document)


def _parsed(run: Run, text: str) -> Document:
    try:
        return parse(text, run.limits)
    except LocatedError as error:
        cause = f"the text cannot be read as XML: {error.cause.removesuffix('.')}"
        raise Fault("FODC0006", cause) from None
