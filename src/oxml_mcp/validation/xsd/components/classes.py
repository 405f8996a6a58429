"""xmlschema's schema classes for XSD 1.0 and 1.1, with our overrides of its components.

They have schemas for schemas of their own, so nothing here changes xmlschema for other users.
"""

from __future__ import annotations

from collections.abc import Container
from copy import copy
from functools import cache, cached_property
from typing import Any
from xml.etree.ElementTree import Element

import xmlschema.validators as library
from xmlschema import XMLSchemaException
from xmlschema.validators.builders import XsdBuilders

from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.validation.xsd.components import simple_types
from oxml_mcp.validation.xsd.components.assertion_xpath import XPathTest
from oxml_mcp.validation.xsd.components.content_model import ContentModel
from oxml_mcp.validation.xsd.components.derivation import ANY_TYPE, is_derived
from oxml_mcp.validation.xsd.components.identity_paths import IdentityPath
from oxml_mcp.validation.xsd.components.model_rules import restricts
from oxml_mcp.validation.xsd.components.wildcards import AnyAttribute
from oxml_mcp.validation.xsd.names import BUILT_IN_NAMESPACES, MODEL_GROUPS, XS

#: What xmlschema raises by accident.
BUILD_FAULTS = (ArithmeticError, AttributeError, AssertionError, LookupError, TypeError, ValueError)


class _Element(library.XsdElement):
    #: One for each alternative.
    tests: tuple[XPathTest | None, ...] = ()

    def is_emptiable(self) -> bool:
        """xmlschema asks this of local elements before it has read their minOccurs."""
        return int(self.elem.get("minOccurs", "1")) == 0

    def _parse_alternatives(self) -> None:
        """xmlschema reads an alternative's type, but is not shown its test."""
        self.alternatives = []
        for written in self.elem.iterfind(XS + "alternative"):
            without_test = Element(written.tag, {k: v for k, v in written.items() if k != "test"})
            without_test.extend(written)
            alternative = library.XsdAlternative(without_test, self.schema, self)
            alternative.path = written.get("test")
            self.alternatives.append(alternative)
            self.tests += (None if alternative.path is None else XPathTest(written, self.schema),)

    def _parse_substitution_group(self, substitution_group: str) -> None:
        """xmlschema misreads `final`, and leaves out the members of a blocked head's group."""
        try:
            head = self.maps.elements[self.schema.resolve_qname(substitution_group)]
        except (KeyError, ValueError, RuntimeError) as error:
            return self.parse_error(error)
        if self.type.name == ANY_TYPE and "type" not in self.elem.attrib:
            self._set_type(head.type)
        if not is_derived(self.type, head.type, head.final.split()):
            self.parse_error(f"the type of {self!r} does not let it substitute for {head!r}")
        self.maps.substitution_groups.setdefault(head.name, set()).add(self)
        self.substitution_group = head.name
        return None


class _AttributeGroup(library.XsdAttributeGroup):
    def _parse(self) -> None:
        base: Any = self.base_attributes
        extends = self.derivation == "extension" and base is not None
        if extends:
            # xmlschema would widen the wildcard in place, even one that a named group shares.
            self.base_attributes = {name: use for name, use in base.items() if name}  # type: ignore[assignment]
        super()._parse()
        if extends and None in base:
            wildcard: Any = copy(self.get(None, base[None]))
            wildcard.union(base[None])
            self[None] = wildcard
        # A prohibited attribute is simply not declared, so a wildcard may still take it.
        for name in [name for name, attribute in self.items() if attribute.use == "prohibited"]:
            del self[name]
            if extends and name in base:
                self[name] = base[name]


class _Group(library.XsdGroup):
    def is_restriction(self, other: Any, check_occurs: bool = True) -> bool:
        if super().is_restriction(other, check_occurs):
            return True
        is_whole = isinstance(self.parent, library.XsdComplexType) and other is self.restriction
        return is_whole and restricts(ContentModel(self), ContentModel(other))


class _ComplexType(library.XsdComplexType):
    tests: tuple[XPathTest, ...] = ()

    def _parse_content_tail(self, elem: Element, **kwargs: Any) -> None:
        """Keeps xs:assert from xmlschema, which would run it before the content has its types."""
        self.attributes = self.builders.attribute_group_class(elem, self.schema, self, **kwargs)
        if elem.tag == XS + "extension" and not any(child.tag in MODEL_GROUPS for child in elem):
            self._inherit_mixed()
        own = (XPathTest(child, self.schema) for child in elem.iterfind(XS + "assert"))
        self.tests = (*getattr(self.base_type, "tests", ()), *own)

    def _inherit_mixed(self) -> None:
        """An extension that adds no particle has its base's content type (XSD 1.1, 3.4.2.3.3)."""
        if isinstance(self.content, library.XsdGroup) and getattr(self.base_type, "mixed", False):
            self.mixed = self.content.mixed = True


class _Identity(library.XsdIdentity):
    @cached_property
    def needs_every_field(self) -> bool:
        return isinstance(self, library.XsdKey)

    def _parse(self) -> None:
        """xmlschema's own check of the paths takes 60 ms to compile, in every process."""
        self.name = join_name(self.target_namespace, self.elem.get("name", ""))
        self.elements = {}
        selectors, fields = (self.elem.findall(XS + tag) for tag in ("selector", "field"))
        if not (selectors and "name" in self.elem.attrib):
            self.parse_error("an identity constraint needs a name and a selector, or else a ref")
        written = selectors[0] if selectors else self.elem
        paths: list[Any] = [IdentityPath(each, self) for each in (written, *fields)]
        self.selector, self.fields = paths[0], paths[1:]

    def update_elements(self, base_element: Any) -> None:
        """Selectors run on the document, not on the schema."""


class _Located(library.XsdComponent):
    """xmlschema trips over some incorrect definitions instead of naming their fault."""

    __slots__ = ()

    def parse(self, elem: Element) -> None:
        try:
            super().parse(elem)
        except XMLSchemaException:
            raise
        except OverflowError:
            problem = "its default or fixed value is a date or duration that is too large."
            raise self.schema.source.error(elem, problem) from None  # type: ignore[attr-defined]
        except BUILD_FAULTS:
            problem = "this definition cannot be built. Check the kind of what it refers to."
            raise self.schema.source.error(elem, problem) from None  # type: ignore[attr-defined]


def _subclass(ours: type, stock: type) -> Any:
    """`stock` is the class for one XSD version, and `ours` may be written for either."""
    if issubclass(stock, ours):
        return type(stock.__name__, (_Located, stock), {})
    return type(
        stock.__name__, (_Located, ours) if issubclass(ours, stock) else (_Located, ours, stock), {}
    )


def _builders(stock: XsdBuilders) -> XsdBuilders:
    overrides = {
        "element_class": _Element,
        "attribute_class": library.XsdAttribute,
        "attribute_group_class": _AttributeGroup,
        "any_attribute_class": AnyAttribute,
        "group_class": _Group,
        "complex_type_class": _ComplexType,
        "atomic_restriction_class": simple_types.Restriction,
        "list_class": simple_types.List,
        "union_class": simple_types.Union,
    }
    facets = [facet for facet in simple_types.FACETS if facet.meta_tag() in stock.facets]
    classes = {role: _subclass(ours, getattr(stock, role)) for role, ours in overrides.items()}
    for role in ("unique_class", "key_class", "keyref_class"):
        own = getattr(stock, role)  # which comes first, to read `ref` and `refer`
        classes[role] = type(own.__name__, (_Located, own, _Identity), {})
    return XsdBuilders(None, *facets, **classes)


class _Schema10(library.XMLSchema10):
    builders = _builders(library.XMLSchema10.builders)
    META_SCHEMA = library.XMLSchema10.META_SCHEMA
    BASE_SCHEMAS = library.XMLSchema10.BASE_SCHEMAS


class _Schema11(library.XMLSchema11):
    XSD_VERSION = "1.1"
    builders = _builders(library.XMLSchema11.builders)
    META_SCHEMA = library.XMLSchema11.META_SCHEMA
    BASE_SCHEMAS = library.XMLSchema11.BASE_SCHEMAS


@cache
def schema_class(version: str) -> Any:
    """With its schema for schemas built, which takes a while."""
    chosen: Any = _Schema10 if version == "1.0" else _Schema11
    maps = chosen.meta_schema.maps
    maps.build()
    for name in ("appinfo", "documentation"):
        for wildcard in maps.elements[XS + name].type.content.iter_elements():
            wildcard.process_contents = "skip"  # an example in a comment need not be correct
    for key in maps.identities.values():
        if key.local_name == "identityConstraint":
            key.needs_every_field = False  # an xs:key that is a reference has no name
    return chosen


def meta_maps(version: str) -> Any:
    return schema_class(version).meta_schema.maps


def built_in_names(version: str, *, facets: bool) -> Container[str]:
    names: Container[str] = (
        schema_class(version).builders.facets if facets else meta_maps(version).types
    )
    return names


def is_built_in(tag: str, name: str, version: str) -> bool:
    """Whether xmlschema has this definition, as part of xml.xsd or of the schema for schemas."""
    if split_name(name)[0] not in BUILT_IN_NAMESPACES:
        return False
    try:
        meta_maps(version).lookup(tag, name)
    except (KeyError, ValueError):
        return False
    return True
