"""Cuts a long list of results into pages that a client will accept."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

_SEPARATOR_CHARACTERS = 3  # quotes and a comma, so that empty values fill a page too


def fill_page(items: Iterable[T], characters: int, size: Callable[[T], int]) -> list[T]:
    """The leading items that fit in `characters`, and always the first. Draws no more than that."""
    page: list[T] = []
    for item in items:
        characters -= size(item) + _SEPARATOR_CHARACTERS
        if characters < 0 and page:
            break
        page.append(item)
    return page


def paging_note(noun: str, offset: int, shown: int, total: int) -> str:
    """Says how to get the rest, or that `offset` is past the end. Empty when neither applies."""
    if total and offset >= total:
        return f"`offset` {offset} is past the end: the {noun} number {total}."
    if offset + shown >= total:
        return ""
    return (
        f"Showing {noun} {offset + 1} to {offset + shown} of {total}. "
        f"Repeat the call with `offset`: {offset + shown} for more."
    )
