"""Wording that the messages of several validity constraints share."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from oxml_mcp.errors import truncate

_MOST_CHOICES = 12


def tag(name: str) -> str:
    return f"<{truncate(name)}>"


def quoted(text: str) -> str:
    return f'"{truncate(text)}"'


def one_of(choices: Iterable[str], count: int) -> str:
    *others, last = islice(choices, _MOST_CHOICES + 1)
    if count > _MOST_CHOICES + 1:
        last = f"{count - _MOST_CHOICES} others"
    return f"{', '.join(others)} or {last}" if others else last
