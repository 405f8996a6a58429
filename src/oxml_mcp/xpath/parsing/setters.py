"""The declarations of a prolog that change how the rest is read, and its options."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from oxml_mcp.document.characters import NCNAME, normalize_space
from oxml_mcp.document.nodes import XML_NAMESPACE, is_reserved_binding, join_name
from oxml_mcp.errors import truncate
from oxml_mcp.serialization.parameters import OUTPUT_NAMESPACE, SerializationError, read_parameter
from oxml_mcp.xpath.parsing.builder import Builder
from oxml_mcp.xpath.parsing.reader import XQUERY_NAMESPACE, Token
from oxml_mcp.xpath.static_context import DecimalFormat
from oxml_mcp.xpath.values.collations import CODEPOINTS

_SIGNS = {field.replace("_", "-"): field for field in DecimalFormat._fields}


class Setters:
    def __init__(self, parser: Builder) -> None:
        self._parser = parser
        self._seen: set[tuple[str, ...]] = set()
        self.decimal_formats = dict(parser.static.decimal_formats)
        self.keeps_namespaces = True
        #: The serialization parameters, by their W3C names.
        self.output: dict[str, Any] = {}
        #: By the word after `declare`.
        self.readers: dict[str, Callable[[], None]] = {
            "base-uri": self._base_uri,
            "boundary-space": self._boundary_space,
            "construction": lambda: self._ignored("strip", "preserve"),
            "copy-namespaces": self._copy_namespaces,
            "decimal-format": lambda: self._decimal_format(join_name(*parser.read_name(""))),
            "default": self._default,
            "namespace": self._namespace,
            "ordering": lambda: self._ignored("ordered", "unordered"),
        }

    def version(self) -> None:
        """From just after `xquery`."""
        parser = self._parser
        if parser.accept("version") and parser.string() not in ("1.0", "3.0", "3.1"):
            raise parser.token.fails("this is XQuery 3.1, which also reads versions 1.0 and 3.0")
        if parser.accept("encoding") and not re.fullmatch(r"[A-Za-z][\w.-]*", parser.string()):
            raise parser.token.out_of_place("the name of an encoding")

    def option(self) -> None:
        parser, name = self._parser, self._parser.next_token
        (uri, local), value = parser.read_name(XQUERY_NAMESPACE), parser.string()
        if uri == OUTPUT_NAMESPACE and not parser.is_skimming:
            self._once(name, "option", local)
            try:
                namespaces = {**parser.namespaces, "": parser.constructor_namespace}
                self.output[local] = read_parameter(local, value, namespaces)
            except SerializationError as error:
                raise name.fails(error.reason) from None

    def _once(self, place: Token, *what: str) -> None:
        if (key := what or (place.text,)) in self._seen:
            raise place.fails("this is declared twice")
        self._seen.add(key)

    def _one_of(self, *words: str) -> str:
        if (word := self._parser.advance()).text not in words:
            raise word.out_of_place(" or ".join(f"`{each}`" for each in words))
        return word.text

    def _ignored(self, *words: str) -> None:
        """No node has a schema's type, and results are always in order."""
        self._once(self._parser.token)
        self._one_of(*words)

    def _base_uri(self) -> None:
        self._once(self._parser.token)
        self._parser.base_uri = normalize_space(self._parser.string())

    def _boundary_space(self) -> None:
        self._once(self._parser.token)
        self._parser.keeps_boundary_space = self._one_of("strip", "preserve") == "preserve"

    def _copy_namespaces(self) -> None:
        self._once(self._parser.token)
        self.keeps_namespaces = self._one_of("preserve", "no-preserve") == "preserve"
        self._parser.expect(",")
        self._parser.inherits_namespaces = self._one_of("inherit", "no-inherit") == "inherit"

    def _namespace(self) -> None:
        parser, prefix = self._parser, self._parser.advance()
        if not NCNAME.fullmatch(prefix.text):
            raise prefix.out_of_place("a prefix")
        self._once(prefix, "namespace", prefix.text)
        parser.expect("=")
        parser.bind(prefix.text, self._uri(prefix.text))

    def _uri(self, prefix: str) -> str:
        uri = normalize_space(self._parser.string())
        if is_reserved_binding(prefix, uri) or uri == XML_NAMESPACE:
            raise self._parser.token.fails("this prefix or namespace is reserved")
        return uri

    def _default(self) -> None:
        parser = self._parser
        word = self._one_of("element", "function", "order", "collation", "decimal-format")
        self._once(parser.token, "default", word)
        if word == "decimal-format":
            self._decimal_format("")
        elif word == "order":
            parser.expect("empty")
            parser.empty_is_greatest = self._one_of("least", "greatest") == "greatest"
        elif word == "collation":
            if parser.collation() != CODEPOINTS:
                raise parser.token.fails(
                    "only code points can be the default. Name it in each call"
                )
        else:
            parser.expect("namespace")
            if word == "element":
                parser.bind("", self._uri(""))
            else:
                parser.function_namespace = self._uri("")

    def _decimal_format(self, name: str) -> None:
        parser, place = self._parser, self._parser.token
        self._once(place, "decimal-format", name)
        signs: dict[str, str] = {}
        while parser.next_token.text != ";":
            field = _SIGNS[self._one_of(*_SIGNS)]
            self._once(parser.token, "decimal-format", name, field)
            parser.expect("=")
            sign = signs[field] = parser.string()
            is_wrong = field not in ("infinity", "NaN") and len(sign) != 1
            if is_wrong or (field == "zero_digit" and unicodedata.decimal(sign, None) != 0):
                raise parser.token.fails(f'"{truncate(sign)}" cannot be this sign')
        found = self.decimal_formats[name] = DecimalFormat(**signs)
        if len(set(found.picture_signs)) < len(found.picture_signs):
            raise place.fails(
                "two signs of this format are the same. Declare both decimal-separator and "
                "grouping-separator to swap them"
            )
