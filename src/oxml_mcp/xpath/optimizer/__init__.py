"""Rewrites a syntax tree so that loops stay linear. The result is the same.

The one difference, which section 2.3.4 of XPath 3.1 allows: work that cannot change the result is
skipped, and so is any error in it.
"""

from oxml_mcp.xpath.optimizer.hoisting import optimize, optimize_body

__all__ = ["optimize", "optimize_body"]
