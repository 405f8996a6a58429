"""Why a query found nothing, and the arguments to send instead."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import count, islice

from oxml_mcp.document import Document
from oxml_mcp.document.characters import NCNAME, SPACE
from oxml_mcp.document.prefixes import suggested_prefixes
from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.xpath import NameUse, UnboundPrefixError
from oxml_mcp.xpath.spelling import Prefixes, wildcard_test
from oxml_mcp.xpath.vocabulary import Name, Vocabulary, occurs

_EXPLAINED = 5
_LONGEST_URI = 2_000
_AXIS = re.compile(r"(?:@|[a-z][a-z-]{3,17}\s*::)\s*$")
_LITERAL_OR_PREFIXED_NAME = re.compile(
    rf""""[^"]*"|'[^']*'|Q\{{[^}}]*\}}|({NCNAME.pattern})(?::({NCNAME.pattern}|\*))?"""
)


def nan_hints(culprit: str | None) -> list[str]:
    if culprit is None:
        return []
    cause = f'"{truncate(culprit)}" is not a number'
    if not culprit:
        cause = 'a path matched nothing or has the empty value "", which is not a number'
    return [f"The result is NaN because {cause}. The predicate [number(.) = .] keeps only numbers."]


def with_binding(
    error: UnboundPrefixError, document: Document, expression: str, namespaces: Mapping[str, str]
) -> ExpressionError:
    """The error, with `namespaces` that bind each of the expression's prefixes."""
    vocabulary, suggested = Vocabulary(document), suggested_prefixes(document)
    declared: dict[str, list[str]] = {prefix: [uri] for prefix, uri in suggested.items()}
    for prefix, uri in document.bindings:
        declared.setdefault(prefix, []).append(uri)
    bound = dict(namespaces)
    for match in _LITERAL_OR_PREFIXED_NAME.finditer(expression):
        prefix, local = match.groups()
        is_call = expression[match.end() :].lstrip(SPACE).startswith("(")
        if not local or is_call or prefix in bound or prefix == "xml":
            continue
        own = declared.get(prefix, [])
        with_name = [name.uri for name in vocabulary.namesakes(local) if name.uri]
        uris = [uri for uri in with_name if uri in own] or own or with_name
        if uris and len(uris[0]) <= _LONGEST_URI:
            bound[prefix] = uris[0]
    if error.prefix in bound:
        advice = f"For this document send `namespaces`: {encode_json(bound)}."
    elif suggested:
        first = {
            truncate(key): truncate(uri, _LONGEST_URI) for key, uri in islice(suggested.items(), 10)
        }
        advice = f"The document does not declare it. Its own bindings: {encode_json(first)}."
    else:
        advice = "The document has no namespaces, so leave the prefix out."
    cause = f"{error.cause} {advice} xml_inspect gives all of a document's `prefixes`."
    return ExpressionError(cause, expression, error.offset)


def name_hints(
    document: Document, expression: str, namespaces: Mapping[str, str], uses: Sequence[NameUse]
) -> list[str]:
    """One hint for all the names that occur nowhere in the document, but nearly do."""
    names = dict.fromkeys(map(_name_of, uses))
    if all(occurs(document, name) for name in names):
        return []
    vocabulary = Vocabulary(document)
    missing = [name for name in names if name not in vocabulary]
    likely_uris = {name.uri for name in names if name in vocabulary and not name.is_attribute}
    meant: dict[Name, list[Name]] = {}
    for name in missing:
        candidates = vocabulary.meant_by(name, likely_uris)
        if candidates and len(candidates[0].uri) <= _LONGEST_URI:
            meant[name] = candidates
            likely_uris.add(candidates[0].uri)
    if not meant:
        return []
    repair = _Repair(document, vocabulary, expression, namespaces)
    for use in sorted(uses, key=lambda use: use.start, reverse=True):
        if _name_of(use) in meant:
            repair.replace(use, meant[_name_of(use)][0])
    explanations = [_explain(*pair) for pair in islice(meant.items(), _EXPLAINED)]
    return [f"{' '.join(explanations)} Send {repair.arguments()}"]


def _name_of(use: NameUse) -> Name:
    return Name(use.uri, use.local, use.is_attribute)


def _explain(name: Name, candidates: Sequence[Name]) -> str:
    says_uri = any(other.uri != name.uri for other in candidates)

    def spelled(name: Name) -> str:
        kind = "attribute" if name.is_attribute else "element"
        place = f"the namespace {truncate(name.uri, 200)}" if name.uri else "no namespace"
        return f"{kind} `{truncate(name.local)}`" + (f" in {place}" if says_uri else "")

    others = " and the ".join(map(spelled, candidates[:_EXPLAINED]))
    return f"The document has no {spelled(name)}, but it has the {others}."


class _Repair:
    """The expression and its `namespaces`, as names are replaced from the last to the first."""

    def __init__(
        self,
        document: Document,
        vocabulary: Vocabulary,
        expression: str,
        namespaces: Mapping[str, str],
    ) -> None:
        self._vocabulary = vocabulary
        self._expression = expression
        self._namespaces = dict(namespaces)
        self._suggested = {uri: prefix for prefix, uri in suggested_prefixes(document).items()}
        #: Prefixes bound to a URI that the document never uses: the URI is what is mistaken.
        self._misbound = {key for key, uri in namespaces.items() if uri not in vocabulary.uris}

    def arguments(self) -> str:
        namespaces = {"namespaces": self._namespaces} if self._namespaces else {}
        return encode_json({"xpath": self._expression, **namespaces})

    def replace(self, use: NameUse, name: Name) -> None:
        before, after = self._expression[: use.start], self._expression[use.end :]
        prefix = self._expression[use.start : use.end].rpartition(":")[0]
        if prefix in self._misbound and (name.uri if prefix else not name.is_attribute):
            self._misbound.remove(prefix)
            self._namespaces[prefix] = name.uri
        if name.is_attribute != use.is_attribute:
            before = _AXIS.sub("", before) + ("@" if name.is_attribute else "")
        self._expression = before + self._name_test(name) + after

    def _name_test(self, name: Name) -> str:
        if name.uri and not Prefixes(self._namespaces).spell(name):
            self._namespaces[self._free_prefix(self._suggested[name.uri])] = name.uri
        return Prefixes(self._namespaces).spell(name) or wildcard_test(name, self._vocabulary)

    def _free_prefix(self, stem: str) -> str:
        prefix, numbers = stem, count(2)
        # XPath 3.1 has prefixes of its own, which the expression may be using.
        while prefix in self._namespaces or f"{prefix}:" in self._expression:
            prefix = f"{stem}{next(numbers)}"
        return prefix
