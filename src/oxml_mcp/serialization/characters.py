"""Character expansion: character maps, Unicode normalization, escaping and the encoding."""

from __future__ import annotations

import codecs
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from oxml_mcp.limits import Limits, check_output_size
from oxml_mcp.serialization.escaping import escape_text, reference
from oxml_mcp.serialization.parameters import Parameters, SerializationError

#: Around text that XSLT's disable-output-escaping wrote. No XML text can hold this character.
UNESCAPED = "\x00"
# XML 1.1 reads these as line ends or forbids them.
_CONTROLS = re.compile("[\x7f-\x9f\u2028]")
_SPECIAL_IN_TEXT = re.compile("[&<>\x00-\x08\x0b-\x1f\x7f-\x9f\u2028]")
_SPECIAL_IN_VALUE = re.compile('[&<>"\x00-\x1f\x7f-\x9f\u2028]')

Escape = Callable[[str], str]


class Characters:
    def __init__(self, parameters: Parameters, limits: Limits) -> None:
        self._parameters, self._limits = parameters, limits
        self._form: Any = parameters.normalization_form
        self._is_unicode = codecs.lookup(parameters.encoding).name.startswith("utf")
        mapped = "".join(map(re.escape, parameters.use_character_maps))
        self._split_mapped = re.compile(f"([{mapped}])").split if mapped else None

    def writer(self, escape: Escape | None, *, maps: bool = True) -> Escape:
        """Writes a text or a value. Without `escape`, references cannot be used either."""

        find_special = (_SPECIAL_IN_TEXT if escape is escape_text else _SPECIAL_IN_VALUE).search
        keeps_unicode = self._is_unicode and self._form == "none"

        def escaped(text: str) -> str:
            if not find_special(text) and (keeps_unicode or text.isascii()):
                return text
            if text.isascii() and "\x7f" not in text:
                return escape(text) if escape else text
            text = self.normalized(text)
            return self.with_references(escape(text)) if escape else text

        return self.mapping(escaped) if maps else escaped

    def mapping(self, escape: Escape) -> Escape:
        """`escape`, for all but the mapped characters."""
        split, replacements = self._split_mapped, self._parameters.use_character_maps
        if split is None:
            return escape

        def mapped(text: str) -> str:
            parts = split(text)
            parts[::2] = map(escape, parts[::2])
            parts[1::2] = map(replacements.__getitem__, parts[1::2])
            check_output_size(sum(map(len, parts)), self._limits)
            return "".join(parts)

        return mapped

    def normalized(self, text: str) -> str:
        return text if self._form == "none" else unicodedata.normalize(self._form, text)

    def with_references(self, text: str) -> str:
        text, encoding = _CONTROLS.sub(reference, text), self._parameters.encoding
        if self._is_unicode:
            return text
        return text.encode(encoding, "xmlcharrefreplace").decode(encoding)

    def cdata(self, text: str) -> str:
        """What needs a reference goes between two sections."""
        text = self.normalized(text)
        for character in set(text) - set("\t\n"):
            if character < " " or self.with_references(character) != character:
                text = text.replace(character, f"{UNESCAPED}&#{ord(character)};{UNESCAPED}")
        parts = text.replace("]]>", "]]]]><![CDATA[>").split(UNESCAPED)
        parts[::2] = (part and f"<![CDATA[{part}]]>" for part in parts[::2])
        return "".join(parts)

    def finished(self, output: str) -> str:
        """Checks what no reference could stand for: names, comments, scripts and plain text."""
        if not self._is_unicode:
            try:
                output.encode(self._parameters.encoding)
            except UnicodeEncodeError as error:
                character = f"U+{ord(output[error.start]):04X}"
                cause = f"{self._parameters.encoding} has no {character}. Set `encoding` to UTF-8"
                raise SerializationError("SERE0008", cause) from None
        return (
            "\ufeff" + output if self._parameters.byte_order_mark and self._is_unicode else output
        )


def unless_unescaped(write: Escape, text: str) -> str:
    """`write`, for the parts of a text whose escaping is not disabled."""
    parts = text.split(UNESCAPED)
    parts[::2] = map(write, parts[::2])
    return "".join(parts)


def encoded(output: str, encoding: str) -> bytes:
    """The bytes of a finished output. Python's UTF-16 and UTF-32 add their own byte order mark."""
    return (output.removeprefix("\ufeff") if "".encode(encoding) else output).encode(encoding)
