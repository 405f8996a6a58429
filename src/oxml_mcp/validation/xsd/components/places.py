"""What depends on where in its file a part of a schema was written."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element


def written_scope(schema: Any, element: Element) -> Mapping[str, str]:
    """The namespace bindings at an element of a schema's tree."""
    is_built_in = schema.meta_schema is None
    scope: Mapping[str, str] = schema.namespaces if is_built_in else schema.source.scope(element)
    return scope


def written_element(component: Any) -> Element | None:
    """A component's element as it stands in its file. None for one that is built in or made up."""
    if not hasattr(component.schema.source, "written"):
        return None
    written: Element | None = component.schema.source.written(component.elem)
    return written


def default_xpath_namespace(schema: Any, element: Element) -> str:
    """The namespace of unprefixed element names in the XPath that `element` holds."""
    setting = "xpathDefaultNamespace"
    uri: str = element.get(setting, schema.root.get(setting, ""))
    keywords: dict[str, str] = {
        "##local": "",
        "##targetNamespace": schema.target_namespace,
        "##defaultNamespace": written_scope(schema, element).get("", ""),
    }
    return keywords.get(uri, uri)
