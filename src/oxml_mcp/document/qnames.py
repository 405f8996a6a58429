"""Names with prefixes, as Namespaces in XML defines them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import chain, count, filterfalse

from oxml_mcp.document.characters import NCNAME, SPACE
from oxml_mcp.document.nodes import join_name


def split_qname(name: str) -> tuple[str, str] | None:
    """The prefix ("" for none) and the local part, or None unless it is a [7] QName."""
    prefix, colon, local = name.rpartition(":")
    is_qname = NCNAME.fullmatch(local) and (not colon or NCNAME.fullmatch(prefix))
    return (prefix, local) if is_qname else None


def resolve_name(qualified: str, scope: Mapping[str, str]) -> str | None:
    """`{uri}local` for a QName, or None if its prefix is not bound."""
    prefix, _, local = qualified.strip(SPACE).rpartition(":")
    uri = scope.get(prefix, None if prefix else "")
    return None if uri is None else join_name(uri, local)


def free_prefix(stem: str, is_taken: Callable[[str], bool]) -> str:
    """The stem itself, or else with the first number that makes it free."""
    return next(filterfalse(is_taken, chain([stem], (f"{stem}{n}" for n in count(2)))))
