"""The hints for an included file or a DTD that was not read."""

from __future__ import annotations

from collections.abc import Iterable

from oxml_mcp.document.external import NOT_LISTED, OUTSIDE_FOLDER
from oxml_mcp.document.nodes import XINCLUDE_NAMESPACE
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.remedies import Hint, Remedy

_NAMED = 5
_INCLUDE, _FALLBACK = f"{{{XINCLUDE_NAMESPACE}}}include", f"{{{XINCLUDE_NAMESPACE}}}fallback"
_CONSEQUENCES = {
    "xinclude": "An xi:include was not read, so the answer lacks what is in",
    "dtd": "The DTD was not read, so the answer lacks any default attributes or IDs from",
}


def unread_hints(reasons: dict[tuple[str, str], str]) -> Iterable[Hint]:
    """`reasons` has the kind and the location of each part, with why it was not read."""
    for kind, consequence in _CONSEQUENCES.items():
        parts = {location: why for (its, location), why in reasons.items() if its == kind}
        if parts:
            yield Hint(f"{consequence} {_listed(parts)}.", _remedy(parts))


def refuse_missing_includes(document: Document, *, were_sought: bool = True) -> None:
    """A verdict would be on a part of the document. Without `were_sought`, only known faults count.

    An include whose fallback was used has left the tree.
    """
    parts = {
        part.location: part.reason
        for part in document.unread
        if part.node is not None and part.node.tag == _INCLUDE
        if part.reason or (were_sought and part.node.find(_FALLBACK) is None)
    }
    if parts:
        cause = f"No verdict, because an xi:include was not read: {_listed(parts)}."
        raise ArgumentError(cause, _remedy(parts))


def _listed(parts: dict[str, str]) -> str:
    named = [
        f'"{truncate(location, 200)}"' + (f" ({reason})" if reason else "")
        for location, reason in parts.items()
    ]
    more = f" and {len(named) - _NAMED} more" if named[_NAMED:] else ""
    return ", ".join(named[:_NAMED]) + more


def _remedy(parts: dict[str, str]) -> Remedy | None:
    """No further file mends a wrong pointer."""
    is_out_of_reach = not {"", NOT_LISTED, OUTSIDE_FOLDER}.isdisjoint(parts.values())
    return Remedy("Supply it with {external_files}.") if is_out_of_reach else None
