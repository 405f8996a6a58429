"""Bounds a content model before it is built: groups that each use another twice grow as 2^n."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import join_name
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.errors import LimitError
from oxml_mcp.validation.xsd.loading.trees import PartTree
from oxml_mcp.validation.xsd.names import XS

MOST_PARTICLES = 20_000

_GROUP = XS + "group"
_LEAVES = (XS + "element", XS + "any")


def check_model_sizes(trees: Sequence[PartTree]) -> None:
    groups = {
        join_name(tree.part.namespace, group.get("name", "")): (tree, group)
        for tree in trees
        for group in tree.root.iterfind(_GROUP)
    }
    sizes: dict[str | None, int] = {}

    def size(tree: PartTree, element: Element) -> int:
        if element.tag in _LEAVES:
            return 1
        if element.tag != _GROUP or "ref" not in element.attrib:
            return sum(size(tree, child) for child in element)
        name = resolve_name(element.attrib["ref"], tree.get_namespaces())
        if name not in sizes:
            sizes[name] = 0  # xmlschema reports a group that is circular or undefined
            sizes[name] = size(*groups[name]) if name in groups else 0
        return 1 + sizes[name]

    for tree in trees if groups else ():
        for model in (*tree.root.iterfind(_GROUP), *tree.root.iter(XS + "complexType")):
            if size(tree, model) > MOST_PARTICLES:
                raise LimitError(
                    f"With its groups written out, a content model has more than "
                    f"{MOST_PARTICLES:,} particles, the limit."
                )
