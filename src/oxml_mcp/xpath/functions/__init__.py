"""The function library. Importing a module declares its functions in `registry`."""

from oxml_mcp.xpath.functions import (  # noqa: F401
    collections,
    constructors,
    conversions,
    date_pictures,
    dates,
    documents,
    higher_order,
    json_reading,
    json_writing,
    nodes,
    number_pictures,
    numbers,
    patterns,
    sequences,
    serializing,
    strings,
)
from oxml_mcp.xpath.functions.registry import BUILT_IN, Function, function_signatures

__all__ = ["BUILT_IN", "Function", "function_signatures"]
