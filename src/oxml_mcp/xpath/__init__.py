"""XPath 1.0, 3.1 and XQuery's FLWOR clauses, through one pipeline.

    text -> parsing -> syntax -> optimizer -> compiler (with `fast`) -> closures -> typed items

The engine is imported on first use, because elementpath takes long to load.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from oxml_mcp.xpath.static_context import VERSIONS, NameUse, StaticContext, UnboundPrefixError

if TYPE_CHECKING:
    from oxml_mcp.xpath.axes import AXIS_NAMES as AXIS_NAMES
    from oxml_mcp.xpath.context import DocumentResolver as DocumentResolver
    from oxml_mcp.xpath.context import DynamicContext as DynamicContext
    from oxml_mcp.xpath.context import Frame as Frame
    from oxml_mcp.xpath.expression import XPath as XPath
    from oxml_mcp.xpath.faults import Fault as Fault
    from oxml_mcp.xpath.functions import BUILT_IN as BUILT_IN
    from oxml_mcp.xpath.functions import Function as Function
    from oxml_mcp.xpath.functions import function_signatures as function_signatures
    from oxml_mcp.xpath.python_values import from_python as from_python
    from oxml_mcp.xpath.python_values import is_node as is_node
    from oxml_mcp.xpath.python_values import to_python as to_python
    from oxml_mcp.xpath.values.atomic import Untyped as Untyped
    from oxml_mcp.xpath.values.items import Array as Array
    from oxml_mcp.xpath.values.items import Item as Item
    from oxml_mcp.xpath.values.items import Items as Items
    from oxml_mcp.xpath.values.items import Map as Map

__all__ = ["VERSIONS", "NameUse", "StaticContext", "UnboundPrefixError"]

_MODULES = {
    "axes": "AXIS_NAMES",
    "context": "DocumentResolver DynamicContext Frame",
    "expression": "XPath",
    "faults": "Fault",
    "functions": "BUILT_IN Function function_signatures",
    "python_values": "from_python is_node to_python",
    "values.atomic": "Untyped",
    "values.items": "Array Item Items Map",
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names.split():
            globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
            return globals()[name]
    raise AttributeError(name)
