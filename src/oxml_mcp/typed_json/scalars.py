"""A simple type's values as JSON, and JSON values as its text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from xmlschema.validators import XsdAtomicBuiltin, XsdList, XsdUnion

from oxml_mcp.document.characters import NCNAME, SPACE, normalize_space
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.json_mapping.values import format_decimal
from oxml_mcp.validation.xsd.components.derivation import lineage
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError
from oxml_mcp.validation.xsd.values.decoding import PATTERN, decode

# Every JSON reader holds these exactly. Decimals and longer integers would lose digits.
_JSON_TYPES = {
    "boolean": "boolean",
    **dict.fromkeys(("float", "double"), "number"),
    **dict.fromkeys(("int", "short", "byte"), "integer"),
    **dict.fromkeys(("unsignedInt", "unsignedShort", "unsignedByte"), "integer"),
}
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_INTEGER = re.compile(r"([-+]?)0*([0-9]{1,15})")
_DOUBLE = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_TO_SPACES = str.maketrans("\t\r\n", "   ")
_MOST_PADDING = 20
_QUALIFIER = re.compile(r"^(?:\{[^}]*\}|[^:]*:)")


class Scalar:
    def __init__(self, simple_type: Any) -> None:
        self.type = simple_type
        #: The name of the built-in type that it restricts, or "list" or "union".
        self.builtin = "anySimpleType"
        #: By tag. Of two facets of one kind, the nearer.
        self.facets: dict[str, Any] = {}
        self.item: Scalar | None = None
        self.members: list[Scalar] = []
        #: One facet for each step of restriction that has patterns.
        self.patterns: list[Any] = []
        for ancestor in lineage(simple_type):
            if isinstance(ancestor, XsdAtomicBuiltin):
                self.builtin = ancestor.local_name or ""
                break
            if isinstance(ancestor, XsdList):
                self.builtin, self.item = "list", Scalar(ancestor.item_type)
                break
            if isinstance(ancestor, XsdUnion):
                self.builtin, self.members = "union", list(map(Scalar, ancestor.member_types))
                break
            facets = getattr(ancestor, "facets", {})
            self.facets = {**facets, **self.facets}
            if PATTERN in facets:
                self.patterns.append(facets[PATTERN])
        self.json_type = _JSON_TYPES.get(self.builtin, "string")
        #: Whether a value may be or hold QNames, which JSON writes as `{uri}local`.
        self.has_names: bool = self.builtin in ("QName", "NOTATION") or any(
            each.has_names for each in (self.item, *self.members) if each
        )
        self._white_space = None if self.builtin == "union" else simple_type.white_space

    def read(self, text: str, scope: Mapping[str, str]) -> str | int | float | bool:
        """Text that JSON's own types cannot hold, such as INF or a wrong value, stays a string."""
        if self.has_names and (words := self.words(text)):
            return " ".join((is_name and resolve_name(it, scope)) or it for it, is_name in words)
        if self._white_space != "collapse":
            return text.translate(_TO_SPACES) if self._white_space == "replace" else text
        text = normalize_space(text)
        match self.json_type:
            case "boolean":
                return _BOOLEANS.get(text, text)
            case "integer" if integer := _INTEGER.fullmatch(text):
                return int(integer[1] + integer[2])
            case "number" if _DOUBLE.fullmatch(text) and math.isfinite(number := float(text)):
                return number
        return text.replace(" ", "") if self.builtin == "base64Binary" else text

    def accepts(self, text: str) -> bool:
        try:
            decode(self.type, text, {})
        except InvalidValueError:
            return False
        return True

    def words(self, text: str) -> list[tuple[str, bool]]:
        """A list's items or the one value, each with whether it is a QName. Empty if none is."""
        words = normalize_space(text).split(" ") if self.item else [text.strip(SPACE)]
        marked = [(word, (self.item or self)._is_name(word)) for word in words]
        return marked if any(is_name for _, is_name in marked) else []

    def _is_name(self, word: str) -> bool:
        if not (self.has_names and NCNAME.fullmatch(_QUALIFIER.sub("", word))):
            return False
        accepting = (each for each in self.members if each.has_names or each.accepts(word))
        return not self.members or next(accepting)._is_name(word)

    def write(self, value: Any) -> str:
        """Raises TransformError for a number that may have lost digits."""
        if isinstance(value, str):
            return value
        if isinstance(value, bool):
            text = "true" if value else "false"
        elif self.json_type == "number" and isinstance(value, float) and math.isfinite(value):
            text = repr(value).upper() if self.builtin == "float" else repr(value)  # as zeep has it
        else:
            text = format_decimal(value)
        return self.fitting_form(text)

    def fitting_form(self, text: str) -> str:
        """A text of the same value that matches the patterns, if there is one."""
        return next(filter(self._fits_patterns, self._lexical_forms(text)), text)

    def _fits_patterns(self, text: str) -> bool:
        return all(pattern.re_match(text) for pattern in self.patterns)

    def _lexical_forms(self, text: str) -> Iterator[str]:
        """A pattern may ask for `1`, `007` or `1.50`, which as JSON are just true, 7 and 1.5."""
        yield text
        if self.json_type == "boolean" and text in ("true", "false"):
            yield "1" if text == "true" else "0"
        elif self.json_type == "integer":
            yield from (text.zfill(width) for width in range(_MOST_PADDING))
        elif self.json_type == "number" or self.builtin == "decimal":
            whole, _, fraction = text.partition(".")
            if not (fraction := fraction.rstrip("0")):
                yield whole
            if "E" not in text:
                yield from (f"{whole}.{fraction:0<{width}}" for width in range(1, _MOST_PADDING))
