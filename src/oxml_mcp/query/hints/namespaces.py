"""A name that matches in one namespace, while its namesakes in another are silently left out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.errors import truncate
from oxml_mcp.query.hints.expectations import ExpectedName
from oxml_mcp.query.hints.names import describe_namespace, in_any_namespace, prefixed_names
from oxml_mcp.query.request import Request
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.xpath.vocabulary import Name, occurs


class OtherNamespaces:
    """Among many documents, those that have an element of the query only in another namespace."""

    def __init__(self, expected: Sequence[ExpectedName]) -> None:
        self._expected = expected
        self._names = {each.name: None for each in expected if not each.name.is_attribute}
        #: By the name in the query: the other namespace, and the documents.
        self._found: dict[Name, tuple[str, dict[str | None, None]]] = {}

    def observe(self, document: Document) -> None:
        uris = {uri for _, uri in document.bindings}
        suspects = [name for name in self._names if (name.uri not in uris if name.uri else uris)]
        suspects = [name for name in suspects if not occurs(document, name)]
        if not suspects:
            return
        tags = dict.fromkeys(each.tag for each in document.root.iter())
        present = [Name(*split_name(tag), False) for tag in tags if isinstance(tag, str)]
        others = {name.local: name.uri for name in present if name not in self._names}
        for name in suspects:
            if name.local in others:
                self._found.setdefault(name, (others[name.local], {}))[1][document.name] = None

    @property
    def findings(self) -> int:
        return sum(len(documents) for _, documents in self._found.values())

    def hints(self, request: Request, missing: Sequence[Name]) -> Iterator[Hint]:
        found = {name: where for name, where in self._found.items() if name not in missing}
        if found:
            name, (uri, documents) = next(iter(found.items()))
            yield Hint(
                f"In {len(documents)} of the documents, such as {next(iter(documents))}, "
                f"`{truncate(name.local)}` is in {describe_namespace(uri)}, so it did not match.",
                in_any_namespace(request, [e for e in self._expected if e.name in found]),
            )


def rebound_prefix_hints(
    request: Request, expected: Sequence[ExpectedName], document: Document
) -> Iterator[Hint]:
    """For a host that binds the document's own prefixes, of which one may have several URIs."""
    used = {"", *(prefix for prefix, _ in prefixed_names(request))} & request.implicit.keys()
    for prefix in sorted(used):
        bound = request.namespaces.get(prefix)
        others = [uri for its, uri in document.bindings if its == prefix and uri != bound]
        if not others or bound is None or bound != request.implicit[prefix]:
            continue
        tags = {each.tag for each in document.root.iter()}
        affected = [each for each in expected if each.name.uri == bound]
        has_namesakes = any(
            join_name(uri, each.name.local) in tags for each in affected for uri in others
        )
        if prefix or has_namesakes:
            what = f"the prefix `{truncate(prefix)}`" if prefix else "the default namespace"
            yield Hint(
                f"The document binds {what} to {truncate(bound, 200)}, which was used, and "
                f"elsewhere to {describe_namespace(others[0])}.",
                in_any_namespace(request, affected)
                if affected
                else Remedy("Choose with {namespaces}."),
            )
