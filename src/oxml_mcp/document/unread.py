"""The hints for an included file or a DTD that was not read."""

from __future__ import annotations

from collections.abc import Iterable

from oxml_mcp.errors import truncate
from oxml_mcp.remedies import Hint, Remedy

_NAMED = 5
_CONSEQUENCES = {
    "xinclude": "An xi:include was not read, so the answer lacks what is in",
    "dtd": "The DTD was not read, so the answer lacks any default attributes or IDs from",
}


def unread_hints(reasons: dict[tuple[str, str], str]) -> Iterable[Hint]:
    """`reasons` has the kind and the location of each part, with why it was not read."""
    for kind, consequence in _CONSEQUENCES.items():
        parts = [
            f'"{truncate(location, 200)}"' + (f" ({reason})" if reason else "")
            for (its_kind, location), reason in reasons.items()
            if its_kind == kind
        ]
        if parts:
            more = f" and {len(parts) - _NAMED} more" if parts[_NAMED:] else ""
            cause = f"{consequence} {', '.join(parts[:_NAMED])}{more}."
            yield Hint(cause, Remedy("Supply it with {external_files}."))
