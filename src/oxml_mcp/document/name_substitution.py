"""Gets fifth-edition names past expat, which applies the fourth edition's rules.

Each character that expat would wrongly refuse in a name is swapped, one for one, for a character
of the same class that it accepts and that the document lacks. All that expat reports is swapped
back.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import Literal
from xml.etree.ElementTree import Element
from xml.parsers import expat

from oxml_mcp.document import tokens
from oxml_mcp.document.characters import NCNAME
from oxml_mcp.errors import LimitError

_Role = Literal["start", "part", "none"]

_POOLS: Mapping[_Role, tuple[range, ...]] = {
    "start": (range(0x4E00, 0x9FA6), range(0xAC00, 0xD7A4)),  # ideographs, Hangul
    "part": (range(0x0300, 0x1000),),  # combining marks and digits lie among these
    "none": (range(0xE000, 0xF900),),  # private use
}
_NAMES = re.compile(
    f"[<&][/?]?({tokens.NAME})|(?<={tokens.S})({tokens.NAME}){tokens.S}*+=",
)
# Expat also refuses a namespace URI that holds the separator which ElementTree gives it.
_SEPARATOR = "}"
_ESCAPING_LEVELS = 66  # one for each level of entities, one for the text itself, one to spare


class StandIns:
    def __init__(self, swaps: Mapping[str, str]) -> None:
        self._swaps = swaps
        self._hiding = str.maketrans(dict(swaps))
        self._restoring = str.maketrans({stand_in: real for real, stand_in in swaps.items()})

    def __bool__(self) -> bool:
        return bool(self._swaps)

    def hide(self, text: str) -> str:
        return text.translate(self._hiding) if self._swaps else text

    def hide_doctype(self, doctype: str) -> str:
        """An entity's value can also spell a name with character references."""

        def hidden(reference: re.Match[str]) -> str:
            stand_in = self._swaps.get(tokens.referenced_character(reference))
            return f"&#{ord(stand_in):0{len(reference[0]) - 3}};" if stand_in else reference[0]

        return tokens.CHARACTER_REFERENCE.sub(hidden, self.hide(doctype)) if self else doctype

    def restore(self, text: str) -> str:
        return text.translate(self._restoring) if self._swaps else text

    def restore_tree(self, top: Element) -> None:
        if not self._swaps:
            return
        restore_name = lru_cache(maxsize=None)(self.restore)  # so that equal names share memory
        for node in top.iter():
            if isinstance(node.tag, str):
                node.tag = restore_name(node.tag)
            node.text = node.text and self.restore(node.text)
            node.tail = node.tail and self.restore(node.tail)
            if attributes := node.items():
                node.attrib = {restore_name(key): self.restore(text) for key, text in attributes}


NO_STAND_INS = StandIns({})


def choose_stand_ins(text: str, doctype: str) -> StandIns:
    """The swaps that `text` needs. `doctype` is the part of it that is its DOCTYPE."""
    in_doctype = _spelled_characters(doctype)
    in_names = set() if text.isascii() else set("".join(chain(*set(_NAMES.findall(text)))))
    refused = [
        character
        for character in sorted(in_names | in_doctype)
        if not character.isascii()
        and _role(character) != "none"
        and _role(character) != _expat_role(character)
    ]
    if "xmlns" in text and _SEPARATOR in text:
        refused.append(_SEPARATOR)
    if not refused:
        return NO_STAND_INS
    taken = _spelled_characters(text)
    unused = {role: _unused(role, chain(*pool), taken) for role, pool in _POOLS.items()}
    try:
        return StandIns({character: next(unused[_role(character)]) for character in refused})
    except StopIteration:
        raise LimitError(
            "The document uses too many different characters: about 30,000 is the limit where "
            "names hold characters that only the fifth edition of XML 1.0 allows."
        ) from None


def _spelled_characters(text: str) -> set[str]:
    """The characters in `text`, and those that its character references give at any level."""
    found = set(text)
    for _ in range(_ESCAPING_LEVELS):
        text, previous = tokens.expand_characters(text), text
        if len(text) == len(previous):
            break
        found.update(text)
    return found


def _unused(role: _Role, codes: Iterable[int], taken: set[str]) -> Iterator[str]:
    return (c for c in map(chr, codes) if c not in taken and _expat_role(c) == role)


def _role(character: str) -> _Role:
    if NCNAME.fullmatch(character):
        return "start"
    return "part" if NCNAME.fullmatch("a" + character) else "none"


def _expat_role(character: str) -> _Role:
    if _expat_accepts(f"<{character}/>"):
        return "start"
    return "part" if _expat_accepts(f"<a{character}/>") else "none"


def _expat_accepts(document: str) -> bool:
    try:
        expat.ParserCreate().Parse(document, True)
    except expat.ExpatError:
        return False
    return True
