"""XPath: our own 1.0 back end in `v1`, and 3.1 on elementpath in `v31`."""

from oxml_mcp.xpath.items import CompiledXPath, Foreign, Item, NameUse, UnboundPrefixError
from oxml_mcp.xpath.versions import VERSIONS, compile_xpath

__all__ = [
    "VERSIONS",
    "CompiledXPath",
    "Foreign",
    "Item",
    "NameUse",
    "UnboundPrefixError",
    "compile_xpath",
]
