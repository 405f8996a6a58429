"""How text reaches expat.

It goes as UTF-8 behind a byte order mark. That overrides the declaration's label, and keeps expat
from taking a NUL for a sign of UTF-16.
"""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import ParseError
from xml.parsers import expat

from oxml_mcp.errors import LimitError
from oxml_mcp.limits import ELEMENT_DEPTH, KIB

# Pieces start small, so that a limit is seen soon after it is passed. They grow, up to a share of
# the text, because expat before 2.6 reads an unfinished token again from its start with each piece.
_FIRST_PIECE = 30 * KIB
_SHARES = 16


def create_parser(*, namespaces: bool = True) -> expat.XMLParserType:
    """A parser that follows internal parameter entities. Expat itself never opens anything."""
    parser = expat.ParserCreate("utf-8", "}" if namespaces else None)
    parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
    return parser


def encode(text: str) -> bytes:
    """A lone surrogate is let through, for expat to refuse with its place."""
    return text.encode("utf-8", "surrogatepass")


def pieces(text: str, start: int) -> Iterator[str]:
    size, largest = _FIRST_PIECE, max(_FIRST_PIECE, len(text) // _SHARES)
    while start < len(text):
        yield text[start : start + size]
        start += size
        size = min(2 * size, largest)


def too_deep() -> LimitError:
    return LimitError(f"Elements are nested more than {ELEMENT_DEPTH} deep, the depth limit.")


def raise_if_out_of_memory(error: expat.ExpatError | ParseError) -> None:
    """Expat reports a failed allocation as it does a fault in the text."""
    if error.code == expat.errors.codes[expat.errors.XML_ERROR_NO_MEMORY]:
        raise MemoryError from None
