"""Writes new values so that they read back exactly, in a document's encoding and line ends."""

from __future__ import annotations

import re

from oxml_mcp.document.decoding import Encoding
from oxml_mcp.edit.request import Refusal
from oxml_mcp.serialization.escaping import escape_attribute, escape_text

_NOT_ASCII_LETTER = re.compile(r"[^\w \t\r\n]", re.ASCII)
# XML 1.1 reads U+0085 and U+2028 as line ends, and forbids the others unless they are references.
_RESTRICTED_IN_11 = re.compile("[\x7f-\x9f\u2028]")


class Escaper:
    def __init__(self, encoding: Encoding, line_end: str, xml_version: str = "1.0") -> None:
        self.line_end = line_end
        self._encoding = encoding
        self._is_version_11 = xml_version == "1.1"
        self._has_all = encoding.codec.startswith("utf") and not self._is_version_11
        self._escaped: dict[str, str] = {}

    def text(self, value: str) -> str:
        return self.with_references(escape_text(value)).replace("\n", self.line_end)

    def attribute(self, value: str, quote: str) -> str:
        escaped = escape_attribute(value)
        if quote == "'":
            escaped = escaped.replace("&quot;", '"').replace("'", "&apos;")
        return self.with_references(escaped)

    def cdata(self, value: str) -> str:
        """The section is interrupted for what it cannot hold."""
        value = value.replace("]]>", "]]]]><![CDATA[>")

        def escape(match: re.Match[str]) -> str:
            escaped = "&#13;" if match[0] == "\r" else self.with_references(match[0])
            return match[0] if escaped == match[0] else f"]]>{escaped}<![CDATA["

        inside = re.sub("\r" if self._has_all else r"[^\t\n -Z\[\]a-z]", escape, value)
        return f"<![CDATA[{inside}]]>".replace("\n", self.line_end)

    def verbatim(self, value: str, kind: str) -> str:
        """For a name, a comment or an instruction, where a reference is not read as one."""
        if "\r" in value:
            raise Refusal(f"{kind} cannot hold a carriage return, which would read as a line feed.")
        if self.with_references(value) != value:
            missing = next(each for each in value if self.with_references(each) != each)
            reason = (
                "XML 1.1 takes it only as a reference"
                if self._encoding.has(missing)
                else f"the document's encoding, {self._encoding.label}, lacks it"
            )
            raise Refusal(
                f"{kind} cannot hold {missing} (U+{ord(missing):04X}): {reason}, and no reference "
                "can stand there."
            )
        return value.replace("\n", self.line_end)

    def with_references(self, markup: str) -> str:
        """With a character reference for each character that cannot be written as it is."""
        return markup if self._has_all else _NOT_ASCII_LETTER.sub(self._escape_character, markup)

    def _escape_character(self, match: re.Match[str]) -> str:
        character = match[0]
        if character not in self._escaped:
            is_restricted = self._is_version_11 and _RESTRICTED_IN_11.match(character)
            is_there = self._encoding.has(character) and not is_restricted
            self._escaped[character] = character if is_there else f"&#{ord(character)};"
        return self._escaped[character]
