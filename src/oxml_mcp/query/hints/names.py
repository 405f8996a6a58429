"""Names that occur nowhere in the documents but nearly do, and prefixes that are not bound."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from oxml_mcp.document import Document
from oxml_mcp.document.characters import LOOSE_NAME, SPACE
from oxml_mcp.document.prefixes import prefixes_for
from oxml_mcp.document.qnames import free_prefix
from oxml_mcp.errors import truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.lazy import regex
from oxml_mcp.query.hints.expectations import ExpectedName
from oxml_mcp.query.hints.rewriting import Rewrite
from oxml_mcp.query.request import Request
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.xpath import UnboundPrefixError
from oxml_mcp.xpath.name_tests import Prefixes, wildcard_test
from oxml_mcp.xpath.vocabulary import Name, Vocabulary

_EXPLAINED = 5
_LONGEST_URI = 2_000
_LITERAL_OR_PREFIXED_NAME = regex(
    rf""""[^"]*"|'[^']*'|Q\{{[^}}]*\}}|({LOOSE_NAME})(?::({LOOSE_NAME}|\*))?"""
)


def prefixed_names(request: Request) -> list[tuple[str, str]]:
    """Each prefix with its local name or `*`. This works on a query that does not compile."""
    return [
        (match[1], match[2])
        for source in (request.xpath, *request.columns.values())
        for match in _LITERAL_OR_PREFIXED_NAME.finditer(source)
        if match[2] and not source[match.end() :].lstrip(SPACE).startswith("(")
    ]


def suggest_bindings(
    error: UnboundPrefixError, request: Request, documents: Sequence[Document]
) -> None:
    """Gives the error a remedy that binds each of the query's prefixes."""
    vocabulary, suggested = Vocabulary(*documents), _suggested(documents)
    declared: dict[str, list[str]] = {prefix: [uri] for prefix, uri in suggested.items()}
    for document in documents:
        for prefix, uri in document.bindings:
            declared.setdefault(prefix, []).append(uri)
    bound = dict(request.namespaces)
    for prefix, local in prefixed_names(request):
        if prefix not in bound and prefix != "xml":
            own = declared.get(prefix, [])
            with_name = [name.uri for name in vocabulary.namesakes(local) if name.uri]
            uris = [uri for uri in with_name if uri in own] or own or with_name
            if uris and len(uris[0]) <= _LONGEST_URI:
                bound[prefix] = uris[0]
    advice = "Bind it with {namespaces}; {xml_inspect} gives all of a document's prefixes."
    if error.prefix in bound:
        error.remedy = Remedy(advice, namespaces=request.explicit(bound))
    elif suggested:
        first = {
            truncate(key): truncate(uri, _LONGEST_URI) for key, uri in islice(suggested.items(), 10)
        }
        error.cause += f" The document does not declare it. Its own bindings: {encode_json(first)}."
        error.remedy = Remedy(advice)
    else:
        error.cause += " The document has no namespaces."
        error.remedy = Remedy("Either leave the prefix out, or bind it with {namespaces}.")


def near_name_hint(
    request: Request,
    documents: Sequence[Document],
    expected: Sequence[ExpectedName],
    missing: Sequence[Name],
) -> Hint | None:
    """One hint for all the `missing` names that something in the documents resembles."""
    vocabulary = Vocabulary(*documents)
    present = {each.name for each in expected}.difference(missing)
    likely_uris = {name.uri for name in present if not name.is_attribute}
    meant: dict[Name, list[Name]] = {}
    for name in missing:
        candidates = vocabulary.meant_by(name, likely_uris)
        if candidates and len(candidates[0].uri) <= _LONGEST_URI:
            meant[name] = candidates
            likely_uris.add(candidates[0].uri)
    if not meant:
        return None
    renaming = _Renaming(request, vocabulary, _suggested(documents))
    for each in expected:
        if each.name in meant:
            renaming.rename(each, meant[each.name][0])
    return Hint(" ".join(islice(_explanations(meant), _EXPLAINED)), renaming.remedy())


def in_any_namespace(request: Request, expected: Sequence[ExpectedName]) -> Remedy:
    """The query with these names matched by their local part alone."""
    rewrite = Rewrite(request)
    for each in expected:
        local = each.name.local
        test = f"*[local-name()='{local}']" if request.version == "1.0" else f"*:{local}"
        rewrite.replace(each.column, (each.use.start, each.use.end), test)
    return rewrite.remedy()


def describe_namespace(uri: str) -> str:
    return f"the namespace {truncate(uri, 200)}" if uri else "no namespace"


def _suggested(documents: Sequence[Document]) -> dict[str, str]:
    return prefixes_for(binding for document in documents for binding in document.bindings)


def _explanations(meant: Mapping[Name, Sequence[Name]]) -> Iterator[str]:
    """Elements that lack the same namespace share a sentence, since a URI is long."""
    moved: dict[object, list[Name]] = {}
    for name, (first, *others) in meant.items():
        only_moved = not (others or name.is_attribute) and first == name._replace(uri=first.uri)
        moved.setdefault((name.uri, first.uri) if only_moved else name, []).append(name)
    for name, *alike in moved.values():
        more = ", ".join(f"`{truncate(each.local)}`" for each in alike[:_EXPLAINED])
        yield _explain(name, meant[name]) + (f" The same goes for {more}." if more else "")


def _explain(name: Name, candidates: Sequence[Name]) -> str:
    says_uri = any(other.uri != name.uri for other in candidates)

    def described(name: Name) -> str:
        kind = "attribute" if name.is_attribute else "element"
        place = f" in {describe_namespace(name.uri)}" if says_uri else ""
        return f"{kind} `{truncate(name.local)}`{place}"

    others = " and the ".join(map(described, candidates[:_EXPLAINED]))
    return f"The document has no {described(name)}, but it has the {others}."


class _Renaming(Rewrite):
    """Binds a prefix for each new name that needs one."""

    def __init__(self, request: Request, vocabulary: Vocabulary, suggested: Mapping[str, str]):
        super().__init__(request)
        self._vocabulary = vocabulary
        self._suggested = {uri: prefix for prefix, uri in suggested.items()}
        #: Prefixes bound to a URI that the document never uses: the URI is what is mistaken.
        self._misbound = {key for key, uri in self.namespaces.items() if uri not in vocabulary.uris}

    def rename(self, expected: ExpectedName, name: Name) -> None:
        column, use = expected.column, expected.use
        prefix = self.source(column)[use.start : use.end].rpartition(":")[0]
        if prefix in self._misbound and (name.uri if prefix else not name.is_attribute):
            self._misbound.remove(prefix)
            self.namespaces[prefix] = name.uri
        start, axis = use.start, ""
        if name.is_attribute != use.is_attribute:
            start, axis = self.step_start(column, use), "@" if name.is_attribute else ""
        self.replace(column, (start, use.end), axis + self._name_test(name))

    def _name_test(self, name: Name) -> str:
        if name.uri and not Prefixes(self.namespaces).qualified(name):
            self.namespaces[self._free_prefix(self._suggested[name.uri])] = name.uri
        return Prefixes(self.namespaces).qualified(name) or wildcard_test(name, self._vocabulary)

    def _free_prefix(self, stem: str) -> str:
        # XPath 3.1 has prefixes of its own, which the query may be using.
        used = " ".join([self.request.xpath, *self.request.columns.values()])
        return free_prefix(stem, lambda each: each in self.namespaces or f"{each}:" in used)
