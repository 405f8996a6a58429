"""Over many files, an unprefixed name means in each what it would mean in that file alone."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from oxml_mcp.document import Document
from oxml_mcp.document.prefixes import default_namespace
from oxml_mcp.errors import OxmlError
from oxml_mcp.query import Request
from oxml_mcp.query.compiling import CompiledQuery
from oxml_mcp.query.hints.rewriting import Rewrite
from oxml_mcp.streaming.stored_document import StoredDocument
from oxml_mcp.xpath.spelling import string_literal
from oxml_mcp.xpath.vocabulary import Name, occurs


class DefaultNamespaces:
    def __init__(self, query: CompiledQuery) -> None:
        self._request = query.request
        self._bound = query.request.namespaces.get("", "")
        #: The unprefixed element names, each with its column.
        self._uses = [
            (column, use)
            for column, xpath in ((None, query.xpath), *query.columns.items())
            for use in xpath.names
            if not use.is_attribute
            and Rewrite(query.request).source(column)[use.start : use.end] == use.local
        ]

    def is_missed(self, document: Document) -> bool:
        """Whether the query, as it was compiled, leaves out elements of this document."""
        default = default_namespace(document)
        return default != self._bound and self._has_a_name(document, default)

    def request_for_all(self, sources: Iterable[StoredDocument]) -> Request:
        """Reads each small file, and the beginning of each large one."""
        uris: dict[str, None] = {}
        for source in sources:
            with suppress(OxmlError, OSError):  # it is reported when the query reads it
                head = source.head()
                default = default_namespace(head)
                if source.is_large or self._has_a_name(head, default):
                    uris[default] = None
        if len(uris) > 1:
            return self._with_any_of(uris)
        return self._with_default(next(iter(uris), self._bound))

    def _has_a_name(self, document: Document, uri: str) -> bool:
        return any(occurs(document, Name(uri, use.local, False)) for _, use in self._uses)

    def _with_default(self, uri: str) -> Request:
        namespaces = {key: each for key, each in self._request.namespaces.items() if key}
        implicit = {key: each for key, each in self._request.implicit.items() if key}
        default = {"": uri} if uri else {}
        return replace(self._request, namespaces=default | namespaces, implicit=default | implicit)

    def _with_any_of(self, uris: Iterable[str]) -> Request:
        """name() keeps out a prefixed namesake, such as the `atom:link` of an RSS feed."""
        in_any = " or ".join(f"namespace-uri()={string_literal(uri)}" for uri in uris)
        rewrite = Rewrite(self._request)
        for column, use in self._uses:
            rewrite.replace(column, (use.start, use.end), f"*[name()='{use.local}'][{in_any}]")
        columns = {name: rewrite.rewritten(name) for name in self._request.columns}
        return replace(self._with_default(""), xpath=rewrite.rewritten(None), columns=columns)
