"""The names that XSD reserves, and how names are written in messages."""

from __future__ import annotations

from collections.abc import Mapping

from oxml_mcp.document.nodes import XML_NAMESPACE, split_name
from oxml_mcp.errors import truncate

XSD_NAMESPACE = "http://www.w3.org/2001/XMLSchema"
XSI_NAMESPACE = "http://www.w3.org/2001/XMLSchema-instance"
VERSIONING_NAMESPACE = "http://www.w3.org/2007/XMLSchema-versioning"
#: Their schemas come with xmlschema.
BUILT_IN_NAMESPACES = frozenset({XSD_NAMESPACE, XSI_NAMESPACE, XML_NAMESPACE})

XS = f"{{{XSD_NAMESPACE}}}"
XSI = f"{{{XSI_NAMESPACE}}}"
MODEL_GROUPS = frozenset(XS + tag for tag in ("sequence", "choice", "all", "group"))
XSI_TYPE = XSI + "type"
XSI_NIL = XSI + "nil"
XSI_LOCATIONS = (XSI + "schemaLocation", XSI + "noNamespaceSchemaLocation")

LONGEST_NAME = 200


def format_name(name: str, scope: Mapping[str, str], *, attribute: bool = False) -> str:
    """The name as one would write it in `scope`, or `{uri}local` where one could not."""
    uri, local = split_name(name)
    if not uri or (uri == scope.get("") and not attribute):
        return truncate(local, LONGEST_NAME)
    prefix = next((prefix for prefix, bound in scope.items() if prefix and bound == uri), None)
    return truncate(f"{prefix}:{local}" if prefix else name, LONGEST_NAME)


def format_namespace(uri: str) -> str:
    return f'the namespace "{truncate(uri, LONGEST_NAME)}"' if uri else "no namespace"
