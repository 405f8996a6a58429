"""The hints for an included file or a DTD that was not read."""

from __future__ import annotations

from collections.abc import Iterable

from oxml_mcp.document.external import NO_FOLDER_GIVEN, NOT_LISTED, OUTSIDE_FOLDER, Unread
from oxml_mcp.document.nodes import XINCLUDE_NAMESPACE
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import ArgumentError, list_some, truncate
from oxml_mcp.remedies import Hint, Remedy

SUPPLY_IT = Remedy("Supply it with {external_files}.")

_NAMED = 5
_FILE_EXISTS = (NO_FOLDER_GIVEN, NOT_LISTED, OUTSIDE_FOLDER)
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


def unread_include_hints(*documents: Document) -> list[str]:
    parts = (part for each in documents for part in each.unread if part.kind == "xinclude")
    return list(unread_hints({(part.kind, part.location): part.reason for part in parts}))


def refuse_missing_includes(document: Document, *, were_sought: bool = True) -> None:
    """A verdict must cover the whole document. Without `were_sought`, only known faults count."""
    parts = {part.location: part.reason for part in document.unread if _is_gap(part, were_sought)}
    if parts:
        cause = f"No verdict, because an xi:include was not read: {_listed(parts)}."
        raise ArgumentError(cause, _remedy(parts))


def refuse_unread_includes(document: Document, outcome: str) -> None:
    """Refuses any xi:include that is still in the tree, even one with an unused fallback."""
    left = (it for it in document.unread if it.node is not None and it.node.tag == _INCLUDE)
    if parts := {part.location: part.reason for part in left}:
        cause = f"{outcome}, because an xi:include was not read: {_listed(parts)}."
        raise ArgumentError(cause, _remedy(parts))


def _is_gap(part: Unread, was_sought: bool) -> bool:
    if part.kind != "xinclude" or part.node is None:
        return False
    if part.reason in _FILE_EXISTS:  # a fallback stands only for a file that is missing
        return was_sought
    # An include whose fallback was used has left the tree.
    is_unmet = bool(part.reason) or (was_sought and part.node.find(_FALLBACK) is None)
    return part.node.tag == _INCLUDE and is_unmet


def _listed(parts: dict[str, str]) -> str:
    named = [
        (f'"{truncate(location, 200)}"' if location else "the document itself")
        + (f" ({reason})" if reason else "")
        for location, reason in parts.items()
    ]
    return list_some(named, _NAMED)


def _remedy(parts: dict[str, str]) -> Remedy | None:
    """No option mends a wrong pointer, or a file that does not exist."""
    if not {NOT_LISTED, OUTSIDE_FOLDER}.isdisjoint(parts.values()):
        return Remedy("Name that file itself with {external_files}.")
    is_out_of_reach = not {"", NO_FOLDER_GIVEN}.isdisjoint(parts.values())
    return SUPPLY_IT if is_out_of_reach else None
