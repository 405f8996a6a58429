"""Cuts a long list of results into pages that a client will accept."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from oxml_mcp.errors import LimitError
from oxml_mcp.limits import MOST_PAGE_CHARACTERS, NATIVE, UNLIMITED, text_weight
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.tokens import PAGE_TOKENS, estimate_tokens

T = TypeVar("T")

_SEPARATOR_CHARACTERS = 3  # quotes and a comma, so that empty values fill a page too


def refuse_oversized(call: Call, output: str, is_xml: bool) -> None:
    """For output that cannot be paged. A caller who sent the whole input gets the whole output."""
    if "document" not in call.arguments or (weight := text_weight(output)) <= call.page_characters:
        return
    wide = f" (counted as {weight:,}, for its wide script)" if weight > len(output) else ""
    sentences = [
        f"The result is {len(output):,} characters{wide}, "
        f"over `max_characters`, which is {call.page_characters:,}."
    ]
    store = call.host.documents
    if is_xml and store and (handle := store.keep(output)):
        sentences.append(f"It is kept: pass {handle} as `document` to work on it.")
    if weight <= MOST_PAGE_CHARACTERS:
        sentences.append(f"Send `max_characters`: {weight} to get it whole.")
    raise LimitError(" ".join([*sentences, "xml_query gives a part of a document."]))


def page_of(items: Iterable[T], characters: int, spell: Callable[[T], str]) -> list[T]:
    """The leading items that fit in `characters`, and always the first. Draws no more than that.

    Unless `max_characters` was raised, they also fit a client's limit on tokens.
    """
    page: list[T] = []
    tokens = PAGE_TOKENS if characters <= NATIVE.page_characters else UNLIMITED
    for item in items:
        text = spell(item)
        characters -= text_weight(text) + _SEPARATOR_CHARACTERS
        tokens -= estimate_tokens(text) + 1
        if page and min(characters, tokens) < 0:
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
