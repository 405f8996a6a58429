"""A built schema, as both the full validator and the fast check consult it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from xmlschema.validators import XsdElement, XsdList, XsdUnion

from oxml_mcp.document.nodes import split_name
from oxml_mcp.errors import truncate
from oxml_mcp.validation.xsd.components.content_model import ContentModel
from oxml_mcp.validation.xsd.components.derivation import lineage
from oxml_mcp.validation.xsd.components.wildcards import admits
from oxml_mcp.validation.xsd.missing import Missing, missing_error
from oxml_mcp.validation.xsd.names import XS, XSI, format_namespace

# These read the types of other elements than the one that they are declared for.
_NEEDS_WHOLE_DOCUMENT_TYPES = [
    XS + tag for tag in ("key", "keyref", "unique", "assert", "alternative")
]

_ID_ROLES = {XS + role: role for role in ("ID", "IDREF", "ENTITY", "NOTATION")}


class Attribution(NamedTuple):
    """What an element's place in its parent's content says about it."""

    #: None where a wildcard took the element and there is no declaration to go by.
    declaration: XsdElement | None
    process_contents: str = "strict"
    #: For what a wildcard took, the type that the content declares for that name elsewhere.
    sibling_type: Any = None


class Grammar:
    def __init__(
        self, maps: Any, missing: Sequence[Missing] = (), *, with_xsd_elements: bool
    ) -> None:
        self.maps = maps
        self.version: str = maps.xsd_version
        self.missing = missing
        #: The global declarations. xmlschema adds xs:schema and the like to every schema's.
        self.elements: Mapping[str, XsdElement] = {
            name: declaration
            for name, declaration in maps.elements.items()
            if with_xsd_elements or not name.startswith(XS)
        }
        #: For the layers above, to keep what they work out from this schema.
        self.memo: dict[object, Any] = {}
        self.model = cache(self._model)
        self.declaration_for = cache(self._declaration_for)
        self.defaulted_attributes = cache(_defaulted_attributes)
        self.id_role = cache(_id_role)
        self.records_type = cache(self._records_type)

    def _model(self, complex_type: Any) -> ContentModel:
        return ContentModel(complex_type.content)

    def _records_type(self, xsd_type: Any) -> bool:
        """Whether IDs, identity constraints or assertions need to know which elements have it."""
        if self.needs_every_type or self.id_role(xsd_type.simple_type):
            return True
        return xsd_type.is_complex() and any(
            self.id_role(attribute.type) if name else attribute.process_contents != "skip"
            for name, attribute in xsd_type.attributes.items()
        )

    @cached_property
    def needs_every_type(self) -> bool:
        roots = [schema.root for schema in self.maps.owned_schemas]
        return any(
            root.find(f".//{tag}") is not None
            for root in roots
            for tag in _NEEDS_WHOLE_DOCUMENT_TYPES
        )

    @cached_property
    def names_by_local(self) -> Mapping[str, list[str]]:
        names = defaultdict(list)
        for name in self.elements:
            names[split_name(name)[1]].append(name)
        return names

    @cached_property
    def schemas(self) -> list[Any]:
        """The schema documents, the main one first. xmlschema's own order differs between runs."""
        owned = (it for it in self.maps.owned_schemas if hasattr(it.source, "part"))
        return sorted(owned, key=lambda schema: schema.source.index)

    @cached_property
    def prefixes(self) -> Mapping[str, str]:
        """By URI, the prefix that the schema documents first give it."""
        bindings = (each for schema in self.schemas for each in schema.namespaces.items())
        return {uri: prefix for prefix, uri in reversed(list(bindings)) if prefix}

    def unreached_file(self, component: Any) -> str | None:
        """The name of the supplied schema that defines it, if the main one does not reach that."""
        part = None if component is None else getattr(component.schema.source, "part", None)
        return None if part is None or part.is_reached else str(part.file.name)

    def root_attribution(self, governor: Any) -> Attribution:
        """`governor` is an element declaration, or a type, as in a part of an RPC message."""
        return Attribution(
            governor if isinstance(governor, XsdElement) else self.declaration_for(governor)
        )

    def _declaration_for(self, xsd_type: Any) -> XsdElement:
        declaration: XsdElement = self.maps.validator.create_element("_", nillable="true")
        declaration._set_type(xsd_type)
        return declaration

    def bind(self, matched: Any, tag: str, parent_type: Any) -> Attribution:
        """`matched` is the declaration or the wildcard that a child matched."""
        if isinstance(matched, XsdElement):
            return Attribution(matched)
        if matched.process_contents == "skip":
            return Attribution(None, "skip")
        if tag not in self.elements:
            self.require(tag, strictly=matched.process_contents == "strict")
        sibling_type = self._declared_type(tag, parent_type) if self.version == "1.1" else None
        return Attribution(self.elements.get(tag), matched.process_contents, sibling_type)

    def _declared_type(self, tag: str, parent_type: Any) -> Any:
        for ancestor in lineage(parent_type):
            if ancestor.model_group is not None and tag in self.model(ancestor).declarations:
                return self.model(ancestor).declarations[tag].type
        return None

    def attribute(self, xsd_type: Any, name: str) -> Any:
        """The declaration that governs an attribute, or None."""
        declared = declared_attributes(xsd_type)
        if name in declared:
            return declared[name]
        if name.startswith(XSI):
            return self.maps.attributes.get(name)
        wildcard = declared.get(None)
        if wildcard is None or wildcard.process_contents == "skip" or not admits(wildcard, name):
            return None
        return self.maps.attributes.get(name)

    def require(self, name: str, *, strictly: bool = True) -> None:
        """Called for a name that nothing declares. Raises if a missing schema might.

        An import without a location promises no schema, so a lax wildcard does without it.
        """
        uri, local = split_name(name)
        missing = [
            each
            for each in self.missing
            if each.namespace in (uri, None) and (strictly or each.location)
        ]
        if missing:
            reason = f'the document uses "{truncate(local)}" in {format_namespace(uri)}'
            raise missing_error(missing, reason)


def declared_attributes(xsd_type: Any) -> Mapping[Any, Any]:
    """By name. The key None holds the type's wildcard."""
    return {} if xsd_type.is_simple() else xsd_type.attributes


def _defaulted_attributes(xsd_type: Any) -> list[tuple[str, Any]]:
    declared = declared_attributes(xsd_type)
    return [(name, use) for name, use in declared.items() if use.value_constraint is not None]


def _id_role(simple_type: Any) -> str:
    """One of _ID_ROLES, or "varies" for a list or union that has one, or else empty."""
    for ancestor in () if simple_type is None else lineage(simple_type):
        if ancestor.name in _ID_ROLES:
            return _ID_ROLES[ancestor.name]
        if isinstance(ancestor, XsdList | XsdUnion):
            parts = [ancestor.item_type] if isinstance(ancestor, XsdList) else ancestor.member_types
            return "varies" if any(map(_id_role, parts)) else ""
    return ""
