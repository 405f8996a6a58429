"""A rule for each instruction, which translates it to the syntax tree that XQuery also has.

Where XQuery has no such node, the node and its compiler rule stand beside the translation.
"""

from oxml_mcp.xslt.instructions import (  # noqa: F401
    calls,
    construction,
    control,
    copying,
    evaluation,
    grouping,
    iteration,
    merging,
    numbering,
    results,
    sorting,
)
