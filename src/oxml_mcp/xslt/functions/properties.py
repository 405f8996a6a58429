"""The functions that tell what this processor is and has (sections 20.4 and 24)."""

from __future__ import annotations

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import split_name
from oxml_mcp.errors import truncate
from oxml_mcp.serialization.parameters import expanded_name
from oxml_mcp.version import __version__
from oxml_mcp.xpath import Fault, Frame, Items
from oxml_mcp.xpath.parsing.reader import FUNCTIONS_NAMESPACE, STANDARD_PREFIXES
from oxml_mcp.xpath.values.atomic import INSTANCES, QName
from oxml_mcp.xpath.values.casting import TARGETS
from oxml_mcp.xslt.elements import ELEMENTS, EXSLT_FUNCTION, XSLT
from oxml_mcp.xslt.functions.registry import arities, function
from oxml_mcp.xslt.scope import TRANSLATORS
from oxml_mcp.xslt.transformation import transformation_of

_PROPERTIES = {
    "version": "3.0",
    "vendor": "oxml-mcp",
    "vendor-url": "urn:oxml-mcp",
    "product-name": "oxml-mcp",
    "product-version": __version__,
    "is-schema-aware": "no",
    "supports-serialization": "yes",
    "supports-backwards-compatibility": "yes",
    "supports-namespace-axis": "yes",
    "supports-streaming": "no",
    "supports-dynamic-evaluation": "yes",
    "supports-higher-order-functions": "yes",
    "xpath-version": "3.1",
    "xsd-version": "1.1",
}
_UNSUPPORTED_ELEMENTS = ("import-schema", "use-package")


def name_in(frame: Frame, written: str, code: str, default_namespace: str = "") -> str:
    """A name that is given as a string, with the prefixes at the place of the call."""
    try:
        if ":" not in written and not default_namespace and written.isidentifier():
            return written
        return expanded_name(
            written.strip(SPACE), {**frame.environment.namespaces, "": default_namespace}
        )
    except (KeyError, ValueError):
        raise Fault(
            code, f'"{truncate(written)}" is no name, or its prefix is not declared'
        ) from None


@function("system-property(xs:string) as xs:string", given="frame")
def _system_property(frame: Frame, name: str) -> str:
    uri, local = split_name(name_in(frame, name, "XTDE1390"))
    return _PROPERTIES.get(local, "") if uri == XSLT else ""


@function("available-system-properties() as xs:QName*")
def _available_system_properties() -> Items:
    return [QName(XSLT, f"xsl:{name}") for name in _PROPERTIES]


@function("function-available(xs:string, xs:integer) as xs:boolean", given="frame")
def _function_available(frame: Frame, name: str, arity: int | None = None) -> bool:
    uri, local = split_name(name_in(frame, name, "XTDE1400", FUNCTIONS_NAMESPACE))
    return arities(transformation_of(frame).program, uri, local)(arity)


@function("element-available(xs:string) as xs:boolean", given="frame")
def _element_available(frame: Frame, name: str) -> bool:
    expanded = name_in(frame, name, "XTDE1440", frame.environment.namespaces.get("#default", ""))
    uri, local = split_name(expanded)
    if uri == XSLT:
        return local in ELEMENTS and local not in _UNSUPPORTED_ELEMENTS
    return bool(uri) and expanded in (*TRANSLATORS, EXSLT_FUNCTION)


@function("type-available(xs:string) as xs:boolean", given="frame")
def _type_available(frame: Frame, name: str) -> bool:
    uri, local = split_name(
        name_in(frame, name, "XTDE1428", frame.environment.namespaces.get("", ""))
    )
    known = *INSTANCES, *TARGETS, "anyType", "anySimpleType", "untyped", "NOTATION"
    return uri == STANDARD_PREFIXES["xs"] and local in known
