"""One call as a tool sees it: checked arguments, the host, and the document it is about."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from oxml_mcp.document import Document, parse
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import ArgumentError, LimitError, truncate
from oxml_mcp.limits import spell_size, utf8_size
from oxml_mcp.lru import Lru
from oxml_mcp.tools.host import Host
from oxml_mcp.tools.stored import HANDLE_PREFIX, read_stored

_LOCATION = re.compile(
    r"\s*(?:[a-zA-Z][\w+.-]*:[/\\][^<\n]*|[.~]{0,2}[/\\][^<\n]+|[^<\n{\[]+\.[a-zA-Z]\w{1,9})\s*"
)
_LONGEST_LOCATION = 2048
_MARKUP_KEY = re.compile(r"://|\.(?:xsd|dtd|mod|ent|xml|sch|wsdl)$", re.IGNORECASE)


@dataclass
class Call:
    #: Checked against the declaration, with defaults filled in. An absent argument has no key.
    arguments: dict[str, Any]
    host: Host
    hints: list[str] = field(default_factory=list)

    @cached_property
    def compiled(self) -> Lru[Hashable, Any]:
        """The host's cache of compiled things, or else one that ends with this call."""
        return Lru(0) if self.host.compiled is None else self.host.compiled

    @property
    def page_characters(self) -> int:
        """The room for a result, as `limits.text_weight` counts it."""
        return int(self.arguments.get("max_characters", self.host.limits.page_characters))

    def text(self, inline: str = "xml", stored: str = "document") -> str:
        """The XML given in the argument `inline`, or named by the argument `stored`."""
        if inline in self.arguments and stored in self.arguments:
            raise ArgumentError(f"Send either `{inline}` or `{stored}`, not both.")
        if stored in self.arguments:
            return read_stored(self.arguments[stored], self.host.documents, inline, stored)
        if inline not in self.arguments:
            other = f", or `{stored}`" if self.host.documents else ""
            raise ArgumentError(f"The argument `{inline}` is missing. Send the XML text{other}.")
        return self.checked_inline(self.arguments[inline], f"`{inline}`")

    def named_text(
        self, value: str, label: str, *, is_markup: bool = True
    ) -> tuple[str | None, str]:
        """For a value that is a text, a handle or a listed name: the listed name, and the text."""
        store = self.host.documents
        is_handle = value.startswith(HANDLE_PREFIX)
        if store and "<" not in value and len(value) <= _LONGEST_LOCATION:
            if (text := store.read(value)) is not None:
                return None if is_handle else value, text
            if is_handle or (is_markup and _LOCATION.fullmatch(value) and store.has_files()):
                argument = label.rpartition(" ")[2].strip("`")
                return value, read_stored(value, store, argument, argument)
        return None, self.checked_inline(value, label, is_markup=is_markup)

    def checked_inline(self, text: str, label: str, *, is_markup: bool = True) -> str:
        """`text`, once it is known to be within the size limit and to be no path or URL."""
        limit = self.host.limits.inline_bytes
        # A character is at most four bytes, and to count them takes longer than many a query.
        if 4 * len(text) > limit and (size := utf8_size(text)) > limit:
            raise LimitError(
                f"{label} is {size:,} bytes, over the limit of {spell_size(limit)} for an inline "
                "document. Send a part of it, or have the operator list the file with --documents."
            )
        if is_markup and len(text) <= _LONGEST_LOCATION and _LOCATION.fullmatch(text):
            listed = self.host.documents and self.host.documents.has_files()
            raise ArgumentError(
                f"{label} looks like a path or URL ({truncate(text.strip())}), "
                "and no tool opens one. "
                "Send the content itself"
                + (", or a listed file's name: xml_inspect lists them." if listed else ".")
            )
        return text

    @cached_property
    def resolver(self) -> Resolver:
        """Finds DTDs, entities and included files in `schemas`, and among the listed files."""
        supplied = {}
        for key, given in self.arguments.get("schemas", {}).items():
            label = f'"{truncate(key)}" in `schemas`'
            # The text of an entity or of an included text file may look like anything.
            listed, text = self.named_text(given, label, is_markup=bool(_MARKUP_KEY.search(key)))
            supplied[key] = File(listed or key, text, listed is not None)
        return Resolver(supplied, self.host.documents, self.host.compiled)

    def parse(
        self,
        text: str,
        name: str | None = None,
        keep: bool = True,
        *,
        resolver: Resolver | None = None,
    ) -> Document:
        """Parses, through the host's cache if `keep`, and takes over the reader's hints."""
        trees, limits, resolver = self.host.trees, self.host.limits, resolver or self.resolver
        if trees and keep:
            document = trees.parse(text, limits, name, resolver)
        else:
            document = parse(text, limits, name=name, resolver=resolver, compact=keep)
        self.hints += document.hints
        return document

    def document(self, inline: str = "xml", stored: str = "document") -> Document:
        return self.parse(self.text(inline, stored), self.arguments.get(stored))
