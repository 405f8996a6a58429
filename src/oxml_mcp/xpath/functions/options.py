"""Reads the map of options that some functions take."""

from __future__ import annotations

from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.values.items import Item, Map
from oxml_mcp.xpath.values.types import SequenceType, one


def option(options: Map | None, name: str, kind: SequenceType) -> Item:
    """None if it is not set."""
    if options is None or name not in options.entries:
        return None
    value = kind.convert(options.get(name), f"the option `{name}`")
    return value[0] if value else None


def flag(options: Map | None, name: str) -> bool:
    return bool(option(options, name, one("boolean")))


def choice(options: Map | None, name: str, default: str, *others: str) -> str:
    chosen = option(options, name, one("string"))
    if chosen not in (None, default, *others):
        raise Fault("FOJS0005", f"the option `{name}` is one of {', '.join((default, *others))}")
    return chosen or default
