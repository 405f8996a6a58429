"""The checks on a whole schema, once its components are built."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from xmlschema.validators import (
    XMLSchemaModelError,
    XsdAttribute,
    XsdComplexType,
    XsdElement,
    XsdGlobals,
    XsdGroup,
)
from xmlschema.validators.exceptions import XMLSchemaModelDepthError
from xmlschema.validators.models import check_model

from oxml_mcp.document.nodes import XML_NAMESPACE, join_name
from oxml_mcp.validation.xsd.components.content_model import ContentModel
from oxml_mcp.validation.xsd.components.derivation import ANY_TYPE
from oxml_mcp.validation.xsd.components.model_rules import has_competing_particles, model_fault
from oxml_mcp.validation.xsd.components.simple_types import value_constraint_fault
from oxml_mcp.validation.xsd.names import XS


class CheckedMaps(XsdGlobals):
    def iter_ancestors(self) -> Iterator[Any]:
        """A schema's own xml.xsd, which may allow other values, replaces the built-in one.

        This is the one step of `build` between copying the built-in definitions and loading ours.
        """
        yield from super().iter_ancestors()
        maps: Any = {
            XS + "attribute": self.attributes,
            XS + "attributeGroup": self.attribute_groups,
        }
        for schema in self.namespaces.get(XML_NAMESPACE, ()):
            for child in schema.root if schema.maps is self else ():
                built = maps[child.tag]._store if child.tag in maps else {}
                name = join_name(XML_NAMESPACE, child.get("name", ""))
                if name in built and built[name].maps is not self:
                    del built[name]

    def check(self, schemas: Iterable[Any] | None = None) -> None:
        """xmlschema's own check compares every pair of particles, and refuses correct models."""
        super().check(())  # without a schema, it checks only the substitution groups
        for definition in self.iter_globals():
            if definition.maps is self and definition.schema.validation == "strict":
                for component in definition.iter_components():
                    if isinstance(component, XsdElement | XsdAttribute):
                        _check_value_constraint(component)
                    elif isinstance(component, XsdComplexType) and isinstance(
                        component.content, XsdGroup
                    ):
                        _check_restriction(component)
                        _check_model(component)


def _check_value_constraint(declaration: Any) -> None:
    """xmlschema's built-in types have checked it by Python's rules, which allow `1_0`."""
    text = declaration.value_constraint
    if text is None or (simple_type := declaration.type.simple_type) is None:
        return
    if fault := value_constraint_fault(simple_type, text):
        kind = "default" if declaration.fixed is None else "fixed"
        declaration.parse_error(f"the {kind} value {fault}")


def _check_restriction(xsd_type: Any) -> None:
    base = xsd_type.base_type
    if xsd_type.derivation != "restriction" or base.name == ANY_TYPE or not base.is_complex():
        return
    if not xsd_type.content.is_restriction(base.content):
        xsd_type.parse_error("the content is no restriction of its base type's")
    opened = xsd_type.open_content
    if opened and opened.mode != "none" and not base.open_content:
        wildcard = xsd_type.builders.create_any_content_group(xsd_type, opened.any_element)
        if not wildcard.is_restriction(base.content):
            xsd_type.parse_error("the restriction has open content, and its base type has none")


def _check_model(xsd_type: Any) -> None:
    """A model is refused only if xmlschema's approximate rules and our exact ones agree."""
    model = ContentModel(xsd_type.content)
    if not has_competing_particles(model):
        return
    try:
        check_model(xsd_type.content)
    except XMLSchemaModelDepthError:
        pass
    except XMLSchemaModelError:
        if fault := model_fault(model, xsd_type.xsd_version):
            raise xsd_type.source.error(xsd_type.elem, fault) from None
