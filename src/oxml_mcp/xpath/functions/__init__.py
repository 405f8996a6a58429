"""The function library. Importing a module declares its functions in `registry`.

`registry.BUILT_IN` imports each module when one of its functions is first asked for.
"""

from oxml_mcp.xpath.functions.registry import BUILT_IN, Function, function_signatures

__all__ = ["BUILT_IN", "Function", "function_signatures"]
