"""References to definitions that no file has: an error if a file is missing, or else repaired."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import words
from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.errors import truncate
from oxml_mcp.validation.xsd.components.classes import is_built_in
from oxml_mcp.validation.xsd.loading.composition import Composition
from oxml_mcp.validation.xsd.loading.trees import PartTree
from oxml_mcp.validation.xsd.missing import missing_error
from oxml_mcp.validation.xsd.names import XS, XSD_NAMESPACE

#: The attributes that refer to a definition, with its kind. None is the kind of the referrer.
_KINDS = {
    **dict.fromkeys(("type", "base", "itemType", "memberTypes"), "type"),
    "substitutionGroup": XS + "element",
    "ref": None,
}
_IDENTITY_CONSTRAINTS = (XS + "key", XS + "keyref", XS + "unique")


class _Undefined(NamedTuple):
    tree: PartTree
    parent: Element
    element: Element
    attribute: str
    name: str


def require_referenced(trees: Sequence[PartTree], composition: Composition) -> None:
    """Raises if a definition that is referred to can only be in a schema that is missing."""
    for undefined in _undefined(trees, composition.version) if composition.missing else ():
        uri, local = split_name(undefined.name)
        if missing := [each for each in composition.missing if each.namespace in (uri, None)]:
            raise missing_error(missing, f'nothing else defines "{truncate(local)}"')


def allow_anything_for_undefined(trees: Sequence[PartTree], version: str) -> None:
    """For a lenient load: an undefined type becomes any type, and an element a wildcard."""
    for tree, parent, element, attribute, name in list(_undefined(trees, version)):
        written = element.attrib.pop(attribute, None)
        if attribute == "base" and parent.tag == XS + "complexContent":
            element.set(attribute, tree.qualify(XSD_NAMESPACE, "anyType"))
            element.tag = XS + "restriction"
        elif attribute in ("base", "itemType", "memberTypes"):
            element.set(attribute, tree.qualify(XSD_NAMESPACE, "string"))
            if parent.tag == XS + "simpleContent":
                element.tag = XS + "extension"
            if attribute == "base":
                element[:] = [child for child in element if "ttribute" in child.tag]
        elif attribute == "ref" and element.tag == XS + "element":
            element.tag = XS + "any"
            element.attrib |= {
                "namespace": split_name(name)[0] or "##local",
                "processContents": "lax",
            }
        elif attribute == "ref" and written:
            parent.remove(element)


def _undefined(trees: Sequence[PartTree], version: str) -> Iterator[_Undefined]:
    defined = {
        (each.key[0], join_name(tree.part.namespace, each.name))
        for tree in trees
        for each in tree.part.definitions
    }
    for tree in trees:
        for parent, element in ((each, child) for each in tree.root.iter() for child in each):
            for attribute in _KINDS.keys() & element.keys():
                kind = _KINDS[attribute] or element.tag
                for written in words(element.attrib[attribute]):
                    name = resolve_name(written, tree.get_namespaces()) or written
                    if not (
                        (kind, name) in defined
                        or kind in _IDENTITY_CONSTRAINTS
                        or is_built_in(XS + "simpleType" if kind == "type" else kind, name, version)
                    ):
                        yield _Undefined(tree, parent, element, attribute, name)
