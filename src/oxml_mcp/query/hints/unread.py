"""An included file or a DTD that was not read, where it could change the answer."""

from __future__ import annotations

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.external import Unread
from oxml_mcp.document.nodes import XINCLUDE_NAMESPACE, split_name
from oxml_mcp.query.hints.expectations import Expectations
from oxml_mcp.query.hints.routes import Route


def bearing_on(expectations: Expectations, document: Document) -> list[Unread]:
    """Those of the document's unread parts that the query could have reached."""
    includes = [each for each in document.unread if each.kind == "xinclude"]
    found = _reached_includes(expectations, document, includes) if includes else []
    if len(includes) < len(document.unread) and _may_use_the_dtd(expectations, document.top):
        found += (each for each in document.unread if each.kind == "dtd")
    return found


def _reached_includes(
    expectations: Expectations, document: Document, includes: list[Unread]
) -> list[Unread]:
    top, downward = document.top, [r for r in expectations.routes if r.axis != "attribute"]
    parents = _reached((r.previous for r in downward if r.axis in ("child", "text")), top)
    ancestors = _reached((r.previous for r in downward if r.axis.startswith("descendant")), top)
    ancestors |= _reached(expectations.read, top)

    def is_reached(include: Unread) -> bool:
        node: Element | None = top if include.node is None else include.node
        if node is not None and split_name(node.tag)[0] == XINCLUDE_NAMESPACE:
            node = document.parent(node)
        if node in parents:
            return True
        while node is not None and node not in ancestors:
            node = document.parent(node)
        return node is not None

    return list(filter(is_reached, includes))


def _reached(routes: Iterable[Route | None], top: Element) -> set[Element]:
    return {element for route in set(routes) if route for element in route.elements(top)}


def _may_use_the_dtd(expectations: Expectations, top: Element) -> bool:
    """A default applies only to an element that lacks the attribute."""
    return not expectations.functions.isdisjoint(("id", "idref", "element-with-id")) or any(
        route.name is None or element.get(route.name) is None
        for route in expectations.routes
        if route.axis == "attribute" and route.previous
        for element in route.previous.elements(top)
        if element is not top
    )
