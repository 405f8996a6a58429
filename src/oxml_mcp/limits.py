"""The bounds on one call. A host picks a set and passes it in."""

from __future__ import annotations

import sys
from dataclasses import dataclass

from oxml_mcp.errors import LimitError
from oxml_mcp.remedies import Remedy

KIB = 1024
MIB = 1024 * KIB
UNLIMITED = sys.maxsize

ELEMENT_DEPTH = 256  # as libxml2
ENTITY_DEPTH = 64  # expat before 2.7 recurses on the C stack
DECLARED_ATTRIBUTES = 1_000  # for one element in a DOCTYPE; expat is quadratic in them
NAMESPACE_CHARACTERS = 4_096  # expat copies the URI into every name that uses it
EXPRESSION_BYTES = 16 * KIB
EXPRESSION_DEPTH = 64
TAIL_CALLS = 1_000_000  # in a row, in a stylesheet; an endless loop is stopped in seconds
MOST_PAGE_CHARACTERS = MIB  # that a caller may ask for
FILE_BYTES = 128 * MIB  # of a file that is held whole, unless its host is told otherwise
SAVED_FILES = 10_000  # by one call
JSON_DEPTH = 150  # the MCP SDKs give up near 200
NUMBER_DIGITS = 10_000  # arithmetic on longer numbers cannot be interrupted


@dataclass(frozen=True)
class Limits:
    """The limits that differ by host. Sizes are in bytes of UTF-8."""

    inline_bytes: int = 8 * MIB
    expansion_bytes: int = 8 * MIB
    output_bytes: int = 32 * MIB
    range_items: int = 10_000_000
    call_depth: int = 20_000  # of users' functions and templates
    page_characters: int = 40_000  # clients refuse larger results
    summary_characters: int = 10_500  # xml_inspect, in each of its two forms


NATIVE = Limits()
EDGE = Limits(
    inline_bytes=2 * MIB,
    expansion_bytes=2 * MIB,
    output_bytes=8 * MIB,
    range_items=1_000_000,
    call_depth=10_500,  # much more would not fit its heap
)
BROWSER = Limits(inline_bytes=32 * MIB, summary_characters=200_000)
UNPAGED = Limits(
    inline_bytes=UNLIMITED,
    output_bytes=UNLIMITED,
    page_characters=UNLIMITED,
    summary_characters=UNLIMITED,
)


def utf8_size(text: str) -> int:
    if text.isascii():
        return len(text)
    if len(text) <= 64 * KIB:
        return len(text.encode("utf-8", "surrogatepass"))
    # In pieces, because the encoder first reserves up to four bytes for each character.
    pieces = (text[start : start + 64 * KIB] for start in range(0, len(text), 64 * KIB))
    return sum(len(piece.encode("utf-8", "surrogatepass")) for piece in pieces)


def text_weight(text: str) -> int:
    """What a text takes of a page. Wide scripts cost more tokens, about as they do more bytes."""
    return utf8_size(text)


def cut_to_weight(text: str, weight: int) -> str:
    return text[:weight].encode("utf-8", "replace")[:weight].decode("utf-8", "ignore")


def format_size(size: int) -> str:
    """A limit as the manual writes it, such as `8 MiB`."""
    for unit, name in ((MIB, "MiB"), (KIB, "KiB")):
        if size >= unit and size % unit == 0:
            return f"{size // unit:,} {name}"
    return f"{size:,} bytes"


def check_output_size(size: int, limits: Limits) -> None:
    """Writers call this as their output grows, so that a huge one is never built."""
    if size > limits.output_bytes:
        raise LimitError(
            f"The output is larger than the output limit of {format_size(limits.output_bytes)}.",
            Remedy("Ask for a part of the document with {xml_query}."),
        )
