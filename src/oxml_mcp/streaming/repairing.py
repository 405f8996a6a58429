"""Splits a text that may be damaged. Repairing begins only where a section is refused."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

from oxml_mcp.document.sections import Section, Splitter
from oxml_mcp.document.tokens import COMMENT, INSTRUCTION, NAME
from oxml_mcp.errors import NotWellFormedError
from oxml_mcp.inputs.reading import offer_recovery
from oxml_mcp.inputs.repair.fixes import Tally
from oxml_mcp.limits import KIB, MIB, NATIVE

T = TypeVar("T")

_FIRST_TAG = re.compile(f"{COMMENT}|{INSTRUCTION}|<(?![!/])({NAME})", re.DOTALL)
_PIECE_CHARACTERS = 256 * KIB


def repaired_sections(
    splitter: Splitter[T], tally: Tally, largest: int, *, guesses: bool, look_ahead: int
) -> Iterator[tuple[Section, T]]:
    """`look_ahead` is how far a second document may begin, if one may.

    The root element must be known before the first section is given, and guesses need all the
    open elements. So those two kinds of repair start at the beginning.
    """
    if not (guesses or look_ahead):
        try:
            yield from splitter
        except NotWellFormedError:
            pass
        else:
            return
    from oxml_mcp.inputs.repair.repairer import Repairer  # slow to import

    repairer = Repairer(NATIVE, tally, guesses=guesses)
    context, place, rest = splitter.take_rest()
    repairer.resume(context, place)
    pieces = repairer.pieces(rest, max(look_ahead, MIB), largest)
    size = _PIECE_CHARACTERS
    splitter.go_on_with(text[n : n + size] for text in pieces for n in range(0, len(text), size))
    try:
        yield from splitter
    except NotWellFormedError as error:
        if not guesses:
            offer_recovery(error)
        raise


def root_ends_early(texts: Iterable[str], characters: int) -> bool:
    """Whether the first element's end tag is within about that many characters."""
    end_tag, before = "", ""
    for text in texts:
        before += text
        if not end_tag:
            name = next((found[1] for found in _FIRST_TAG.finditer(before) if found[1]), None)
            end_tag = f"</{name}" if name else ""
        if end_tag:
            if end_tag in before and re.search(f"{re.escape(end_tag)}\\s*>", before):
                return True
            before = before[-2 * len(end_tag) :]
        if (characters := characters - len(text)) <= 0 or len(before) > MIB:
            break
    return False
