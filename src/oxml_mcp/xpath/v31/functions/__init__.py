"""The function library. Importing a module declares its functions in `registry`."""

from oxml_mcp.xpath.v31.functions import (  # noqa: F401
    borrowed,
    collections,
    constructors,
    date_pictures,
    dates,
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
from oxml_mcp.xpath.v31.functions.registry import DECLARED, Builtin, find_builtin, why_unknown

__all__ = ["DECLARED", "Builtin", "find_builtin", "why_unknown"]
