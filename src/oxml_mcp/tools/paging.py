"""Cuts a long list of results into pages that a client will accept."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from oxml_mcp.limits import NATIVE, UNLIMITED, text_weight
from oxml_mcp.operations.paging import Page
from oxml_mcp.tools.tokens import PAGE_TOKENS, estimate_tokens

T = TypeVar("T")

_SEPARATOR_CHARACTERS = 3  # quotes and a comma, so that empty values fill a page too


def page_of(items: Iterable[T], characters: int, as_text: Callable[[T], str]) -> list[T]:
    """The leading items that fit in `characters`, and always the first. Consumes no more.

    Unless `max_characters` was raised, they also fit a client's limit on tokens.
    """
    page: list[T] = []
    tokens = PAGE_TOKENS if characters <= NATIVE.page_characters else UNLIMITED
    for item in items:
        text = as_text(item)
        characters -= text_weight(text) + _SEPARATOR_CHARACTERS
        tokens -= estimate_tokens(text) + 1
        if page and min(characters, tokens) < 0:
            break
        page.append(item)
    return page


def paging_note(noun: str, page: Page[Any]) -> str:
    """Says how to get the rest, or that `offset` is past the end. Empty when neither applies."""
    if page.total and page.offset >= page.total:
        return f"`offset` {page.offset} is past the end: the {noun} number {page.total}."
    if (end := page.next_offset) is None:
        return ""
    return (
        f"Showing {noun} {page.offset + 1} to {end} of {page.total}. "
        f"Repeat the call with `offset`: {end} for more."
    )
