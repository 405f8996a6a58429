"""The two collations that need no locale. Each maps a string to one of the same length."""

from __future__ import annotations

from collections.abc import Callable

from oxml_mcp.errors import truncate
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values.items import Items

CODEPOINTS = "http://www.w3.org/2005/xpath-functions/collation/codepoint"
CASE_BLIND = "http://www.w3.org/2005/xpath-functions/collation/html-ascii-case-insensitive"
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


def folding(collation: str | None) -> Callable[[str], str]:
    if collation in (None, CODEPOINTS):
        return str
    if collation == CASE_BLIND:
        return lambda text: text.translate(_ASCII_LOWER)
    known = f"The collations are {CODEPOINTS} and {CASE_BLIND}"
    raise Fault("FOCH0002", f'the collation "{truncate(str(collation))}" is not supported. {known}')


def folded(values: Items, collation: str | None) -> Items:
    """Atomic values, with the strings among them as the collation sees them."""
    fold = folding(collation)
    return values if fold is str else [fold(v) if isinstance(v, str) else v for v in values]
