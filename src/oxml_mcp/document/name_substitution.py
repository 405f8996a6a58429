"""Gets past expat what it wrongly refuses: fifth-edition names, and XML 1.1's control characters.

Each such character is replaced by one of the same class that expat accepts and that the document
lacks. Offsets do not change. All that expat reports is translated back.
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
from oxml_mcp.document.characters import FORBIDDEN, NCNAME
from oxml_mcp.errors import LimitError
from oxml_mcp.lazy import regex

_Role = Literal["start", "part", "none"]

_POOLS: Mapping[_Role, tuple[range, ...]] = {
    "start": (range(0x4E00, 0x9FA6), range(0xAC00, 0xD7A4)),  # ideographs, Hangul
    "part": (range(0x0300, 0x1000),),  # combining marks and digits lie among these
    "none": (range(0xE000, 0xF900),),  # private use
}
_NAMES = regex(
    f"[<&][/?]?({tokens.NAME})|(?<={tokens.S})({tokens.NAME}){tokens.S}*+=",
)
_REFERENCES = regex(
    f"{tokens.COMMENT}|{tokens.INSTRUCTION}|{tokens.CDATA}|{tokens.CHARACTER_REFERENCE.pattern}",
    re.DOTALL,
)
# Expat also refuses a namespace URI that holds the separator which ElementTree gives it.
_SEPARATOR = "}"
_PADDING = ""  # as a key: what fills the rest of a replaced reference, and is restored to nothing


class Substitution:
    def __init__(self, characters: Mapping[str, str], controls: Mapping[str, str]) -> None:
        self._controls = controls
        self._applying = str.maketrans(dict(characters))
        self._restoring = str.maketrans(
            {new: old for old, new in {**characters, **controls}.items()}
        )

    def __bool__(self) -> bool:
        return bool(self._restoring)

    def apply(self, text: str) -> str:
        return text.translate(self._applying) if self._applying else text

    def apply_to_references(self, content: str) -> str:
        """Replaces the references to control characters. The characters themselves stay errors."""

        def replacement(token: re.Match[str]) -> str:
            new = token[0][0] == "&" and self._controls.get(tokens.referenced_character(token))
            return new.ljust(len(token[0]), self._controls[_PADDING]) if new else token[0]

        return _REFERENCES.sub(replacement, content) if self._controls else content

    def restore(self, text: str) -> str:
        return text.translate(self._restoring) if self._restoring else text

    def restore_tree(self, top: Element) -> None:
        if not self:
            return
        restore_name = lru_cache(maxsize=None)(self.restore)  # so that equal names share memory
        for node in top.iter():
            if isinstance(node.tag, str):
                node.tag = restore_name(node.tag)
            node.text = node.text and self.restore(node.text)
            node.tail = node.tail and self.restore(node.tail)
            if attributes := node.items():
                node.attrib = {restore_name(key): self.restore(text) for key, text in attributes}


NO_SUBSTITUTION = Substitution({}, {})


def choose_substitution(content: str, declared_names: str, xml_version: str) -> Substitution:
    """`content` is all the text that expat will see: the document, its entities and defaults."""
    in_names = set(declared_names)
    if not content.isascii():
        in_names.update("".join(chain(*set(_NAMES.findall(content)))))
    refused = [
        character
        for character in sorted(in_names)
        if not character.isascii() and "none" != _role(character) != _expat_role(character)
    ]
    if "xmlns" in content and _SEPARATOR in content:
        refused.append(_SEPARATOR)
    if not refused and xml_version == "1.0":
        return NO_SUBSTITUTION
    taken = in_names.union(content, tokens.expand_characters(content))
    controls = [c for c in map(chr, range(1, 0x20)) if c in taken and FORBIDDEN.match(c)]
    controls = [*controls, _PADDING] if controls and xml_version == "1.1" else []
    unused = {role: _unused(role, chain(*pool), taken) for role, pool in _POOLS.items()}
    try:
        return Substitution(
            {character: next(unused[_role(character)]) for character in refused},
            {character: next(unused["none"]) for character in controls},
        )
    except StopIteration:
        raise LimitError(
            "The document uses too many different characters: about 30,000 is the limit where "
            "names hold characters that only the fifth edition of XML 1.0 allows."
        ) from None


def _unused(role: _Role, codes: Iterable[int], taken: set[str]) -> Iterator[str]:
    return (c for c in map(chr, codes) if c not in taken and _expat_role(c) == role)


def _role(character: str) -> _Role:
    if NCNAME.fullmatch(character):
        return "start"
    return "part" if NCNAME.fullmatch("a" + character) else "none"


def _expat_role(character: str) -> _Role:
    if expat_accepts(f"<{character}/>"):
        return "start"
    return "part" if expat_accepts(f"<a{character}/>") else "none"


def expat_accepts(document: str) -> bool:
    try:
        expat.ParserCreate().Parse(document, True)
    except expat.ExpatError:
        return False
    return True
