"""Over many documents, a name means in each what it would mean in that document alone.

A query is compiled with the first document's bindings, which are nearly always those of all. If
another document shows that they are not, the names at issue are rewritten to fit every document.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from oxml_mcp.document import Document
from oxml_mcp.operations.namespaces import bindings_of
from oxml_mcp.query import Request
from oxml_mcp.query.compiling import CompiledQuery
from oxml_mcp.query.hints.rewriting import Rewrite
from oxml_mcp.xpath import NameUse
from oxml_mcp.xpath.name_tests import string_literal
from oxml_mcp.xpath.vocabulary import Name, occurs


class MixedNamespaces:
    def __init__(self, query: CompiledQuery, given: Iterable[str] = ()) -> None:
        """The prefixes in `given` were bound by the caller, and mean the same everywhere."""
        self._request = request = query.request
        #: Each name whose namespace came from a document, with its column and its prefix.
        self._uses: list[tuple[str | None, NameUse, str]] = []
        for column, xpath in ((None, query.xpath), *query.columns.items()):
            source = Rewrite(request).source(column)
            for use in xpath.names:
                prefix, _, local = source[use.start : use.end].rpartition(":")
                is_step = not re.search(r"(?:element|attribute)\s*\(\s*\Z", source[: use.start])
                is_own = prefix in request.implicit if prefix else not use.is_attribute
                is_bound = prefix not in given and use.uri == request.namespaces.get(prefix, "")
                if is_step and is_own and is_bound and local == use.local:
                    self._uses.append((column, use, prefix))

    def is_misread(self, document: Document) -> bool:
        """Whether this document binds one of the query's names to another namespace."""
        own = bindings_of(document)
        for _, use, prefix in self._uses:
            differs = own.get(prefix, "") != use.uri
            if differs and self._uri_in(document, use, prefix) not in (None, use.uri):
                return True
        return False

    def request_for_all(
        self, documents: Iterable[tuple[Document, bool]], *, keeps_bindings: bool = False
    ) -> Request:
        """Each document comes with whether it is only a part, so that any name may yet occur."""
        uris: list[dict[str, None]] = [{} for _ in self._uses]
        for document, is_part in documents:
            for found, (_, use, prefix) in zip(uris, self._uses, strict=True):
                if (uri := self._uri_in(document, use, prefix, is_part)) is not None:
                    found[uri] = None
        request, pairs = self._request, list(zip(uris, self._uses, strict=True))
        defaults = {uri for found, (*_, prefix) in pairs for uri in found if not prefix}
        if len(defaults) == 1 and not keeps_bindings:  # a plain name is quicker to find
            request = _with_default(request, defaults.pop())
        rewrite = Rewrite(request)
        for found, (column, use, prefix) in pairs:
            if found.keys() - {request.namespaces.get(prefix, "")}:
                rewrite.replace(column, (use.start, use.end), _name_test(use, prefix, found))
        columns = {name: rewrite.rewritten(name) for name in request.columns}
        return replace(request, xpath=rewrite.rewritten(None), columns=columns)

    def _uri_in(
        self, document: Document, use: NameUse, prefix: str, is_part: bool = False
    ) -> str | None:
        """The name's namespace in this document. None if it makes no difference there."""
        uri = bindings_of(document).get(prefix, use.uri if prefix else "")
        # A prefix that means something else here must not match by its first meaning either.
        meanings = (uri, use.uri) if prefix else (uri,)
        names = (Name(each, use.local, use.is_attribute) for each in meanings)
        return uri if is_part or any(occurs(document, name) for name in names) else None


def _with_default(request: Request, uri: str) -> Request:
    namespaces = {key: each for key, each in request.namespaces.items() if key}
    implicit = {key: each for key, each in request.implicit.items() if key}
    default = {"": uri} if uri else {}
    return replace(request, namespaces=default | namespaces, implicit=default | implicit)


def _name_test(use: NameUse, prefix: str, uris: Iterable[str]) -> str:
    in_any = " or ".join(f"namespace-uri()={string_literal(uri)}" for uri in uris)
    if not prefix:  # name() keeps out a prefixed namesake, such as the `atom:link` of an RSS feed
        return f"*[name()='{use.local}'][{in_any}]"
    declared = f"{'../' * use.is_attribute}namespace::{prefix}"
    in_own = f"namespace-uri()={declared} or not({declared}) and ({in_any})"
    return f"*[local-name()='{use.local}'][{in_own}]"
