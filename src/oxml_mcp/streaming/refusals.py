"""What to say of a query that needs more of a large file at once than may be held."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from oxml_mcp.errors import LimitError, OxmlError
from oxml_mcp.remedies import Remedy
from oxml_mcp.streaming.records import DOWNWARD_AXES
from oxml_mcp.xpath import XPath, syntax

_FORMS = (
    "Such a file is read in one pass, and this query cannot be. What works is a downward path "
    "whose predicates and columns look only inside the match or at its ancestors' attributes, "
    "such as //order[status = 'open']/total. Use it alone, with {limit} for the first few; under "
    "count, sum, min, max, avg or distinct-values; or as in: for $o in //order where $o/total > 0 "
    "group by $c := $o/@customer let $sum := sum($o/total) order by $sum descending "
    "return map { 'customer': $c, 'sum': $sum }. A value that depends on the whole file, such as "
    "an average to compare with, needs a query of its own first."
)


def refusal(xpath: XPath, columns: Sequence[XPath], error: OxmlError) -> LimitError:
    """`error` says what is too large."""
    path = _plain_path(xpath)
    if path is None or (path == xpath.source.strip() and not columns):
        return LimitError(error.cause, Remedy(_FORMS))
    advice = f"{_FORMS} This counts the query's path, without its conditions."
    return LimitError(error.cause, Remedy(advice, xpath=f"count({path})"))


def _plain_path(xpath: XPath) -> str | None:
    """The first path from the root, as far as it leads down, without its predicates."""
    for node in xpath.tree.walk():
        if isinstance(node, syntax.Path) and isinstance(node.source, syntax.Root):
            steps = takewhile(lambda step: step.axis in DOWNWARD_AXES, node.steps)
            written = (xpath.source[slice(*step.span)].partition("[")[0].strip() for step in steps)
            path = "".join("/" if step == "//" else f"/{step}" for step in written)
            return path.rstrip("/") or None
    return None
