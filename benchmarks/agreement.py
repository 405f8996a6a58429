"""When our answer and a peer's are the same, though the libraries write them differently."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from saxonche import PyXdmValue

from benchmarks import peer_server


def same_items(ours: Sequence[str], peer: Any) -> bool:
    if isinstance(peer, PyXdmValue):
        return list(ours) == [item.get_string_value("utf-8") for item in peer]
    return list(ours) == [
        str(item) if type(item) is int else peer_server.to_string(getattr(item, "value", item))
        for item in peer_server.as_list(peer)
    ]


def same_results(ours: dict[str, Any], peer: dict[str, Any]) -> bool:
    return all(ours[key] == value for key, value in peer.items())


def same_but_for_layout(ours: dict[str, Any], peer: dict[str, Any]) -> bool:
    return _nodes(ours["xml"]) == _nodes(peer["xml"])


def same_json(ours: dict[str, Any], peer: dict[str, Any]) -> bool:
    return _lossy(ours["value"]) == _lossy(peer["value"])


def _nodes(xml: str) -> list[object]:
    return [
        (node.tag, node.items(), _unspaced(node.text), _unspaced(node.tail))
        for node in peer_server.parse(xml).iter()
    ]


def _lossy(value: Any) -> object:
    """Less what xmltodict drops: the order of content, and white space."""
    if isinstance(value, list):
        return list(map(_lossy, value))
    if isinstance(value, dict):
        kept = ((key, _lossy(member)) for key, member in value.items() if key != "#order")
        return {key: member for key, member in kept if member or key != "#text"}
    return _unspaced(value)


def _unspaced(text: str | None) -> str:
    return "".join((text or "").split())
