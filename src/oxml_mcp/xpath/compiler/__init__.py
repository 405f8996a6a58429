"""Syntax tree to closures, as plainly as the specifications read.

This defines what an expression means. `fast` overrides parts of it, and must agree with it.
"""

from oxml_mcp.xpath.compiler import (  # noqa: F401
    branches,
    calls,
    collections,
    constructors,
    flwor,
    functions,
    operators,
    paths,
)
from oxml_mcp.xpath.compiler.base import Compiler

__all__ = ["Compiler"]
