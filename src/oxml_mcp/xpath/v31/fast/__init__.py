"""The fast paths. Each token here gives what the plain tokens that it replaces would give.

The one difference, which section 2.3.4 of the specification allows: work that cannot change the
result is skipped, and so is any error in it.
"""

from oxml_mcp.xpath.v31.fast.loops import hoisted
from oxml_mcp.xpath.v31.fast.paths import handed_over
from oxml_mcp.xpath.v31.tokens.base import Token


def quickened(root: Token) -> Token:
    """Takes `root` apart, so it is of no use afterwards."""
    return hoisted(handed_over(root), [])
