"""Checks that a query's names and literals occur in the documents, which come one at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from oxml_mcp.document import Document
from oxml_mcp.document.unread import unread_hints
from oxml_mcp.query.hints.dates import DateSearch
from oxml_mcp.query.hints.expectations import Expectations, ExpectedName
from oxml_mcp.query.hints.names import near_name_hint
from oxml_mcp.query.hints.namespaces import OtherNamespaces, rebound_prefix_hints
from oxml_mcp.query.hints.places import ElsewhereHint, Places
from oxml_mcp.query.hints.rewriting import Rewrite
from oxml_mcp.query.hints.roots import OtherRoots
from oxml_mcp.query.hints.scope import RelativePathSearch, one_context_hint
from oxml_mcp.query.hints.unread import bearing_on
from oxml_mcp.query.hints.values import ValueSearch
from oxml_mcp.query.request import Request
from oxml_mcp.remedies import Hint
from oxml_mcp.xpath.vocabulary import Name, occurs

_SAMPLE_CHARACTERS = 2_000_000  # of the documents in which a near name is looked for
_EXPLAINED = 3


class Diagnosis:
    """With `has_result`, what the result proves is not checked again, which is most of it.

    It is None while that is not known.
    """

    def __init__(
        self,
        request: Request,
        expectations: Expectations,
        *,
        has_result: bool | None,
        several: bool,
    ) -> None:
        self._request, self._expectations = request, expectations
        #: What no document has met so far. A step is kept with a document that has its name.
        self._steps: dict[ExpectedName, Document | None] = {
            each: None for each in expectations.names if not (has_result and each.role.is_required)
        }
        self._missing: dict[Name, None] = {each.name: None for each in self._steps}
        self._searches = [
            ValueSearch(each, is_blank=has_result is False)
            for each in expectations.values
            if not (has_result and each.role.is_required)
        ]
        self._dates = list(map(DateSearch, expectations.dates)) if request.version == "auto" else []
        self._relatives = list(map(RelativePathSearch, expectations.absolute_paths))
        self._names: set[str | None] = set()
        self._others = OtherNamespaces(expectations.names) if several else None
        self._roots = OtherRoots(expectations.names) if several else None
        self._samples: list[Document] = []
        self._sample_room = _SAMPLE_CHARACTERS
        self._unread: dict[tuple[str, str], str] = {}
        self._rebound: list[Hint] = []
        self._from_reader: list[str] = []

    def observe(self, document: Document) -> None:
        self._from_reader += document.hints
        self._names.add(document.name)
        if self._steps:
            self._observe_steps(document)
        self._searches = [search for search in self._searches if not search.finds(document)]
        for observer in (*self._dates, *self._relatives, self._others, self._roots):
            if observer:
                observer.observe(document)
        names = self._expectations.names
        if document.unread and not self._expectations.names_xinclude:
            for part in bearing_on(self._expectations, document):
                self._unread[part.kind, part.location] = part.reason
        if self._request.implicit and not self._rebound:
            self._rebound += rebound_prefix_hints(self._request, names, document)

    @property
    def open_questions(self) -> tuple[int, ...]:
        """It changes when a document has a name or a value that no earlier one had."""
        sampled = sum(sample is not None for sample in self._steps.values())
        near = sum(search.findings for search in self._searches)
        return len(self._steps), len(self._missing), sampled, len(self._searches), near

    @property
    def findings(self) -> int:
        """It changes when a document gives cause for a hint, other than one of the reader's."""
        observers = (*self._dates, *self._relatives, self._others, self._roots)
        counts = (observer.findings for observer in observers if observer)
        return sum(counts) + len(self._unread) + len(self._rebound)

    def pass_over(self, names: Iterable[str], hints: Iterable[str]) -> None:
        """For documents that another process has observed, with the reader's hints on them."""
        self._names.update(names)
        self._from_reader += hints

    def _observe_steps(self, document: Document) -> None:
        for step, sample in list(self._steps.items()):
            if step.route and step.route.reaches_any(document.top):
                del self._steps[step]
                self._missing.pop(step.name, None)
            elif sample is None and occurs(document, step.name):
                self._steps[step] = document
                self._missing.pop(step.name, None)
        if self._missing and self._sample_room > 0:
            self._samples.append(document)
            self._sample_room -= len(document.text)

    def hints(self) -> Iterator[str]:
        yield from dict.fromkeys(self._from_reader)
        request, missing = self._request, list(self._missing)
        names = self._expectations.names
        if (
            self._samples
            and missing
            and (hint := near_name_hint(request, self._samples, names, missing))
        ):
            yield hint
        elif self._steps or self._searches or self._dates or self._relatives:
            yield from self._corrections()
        if self._others:
            yield from self._others.hints(request, missing)
        if self._roots:
            yield from self._roots.hints(request, self._steps)
        if self._others and len(self._names) > 1 and (test := self._expectations.test):
            yield one_context_hint(request, test, len(self._names))
        yield from self._rebound
        yield from unread_hints(self._unread)

    def _corrections(self) -> Iterator[Hint]:
        """One hint, since one expression should have all the corrections."""
        rewrite, causes = Rewrite(self._request), []
        places: dict[Document, Places] = {}
        for step, document in self._steps.items():
            if document and step.is_downward and step.route and (start := step.route.previous):
                if document not in places:
                    places[document] = Places(document, self._request.namespaces)
                causes.append(places[document].redirect(step, start, rewrite))
        kind = ElsewhereHint if any(causes) else Hint
        if not any(causes):
            causes = [search.correct(rewrite) for search in self._searches]
            causes += (search.correct(rewrite) for search in self._dates)
            causes += (search.correct(rewrite) for search in self._relatives)
        if told := list(dict.fromkeys(filter(None, causes))):
            yield kind(" ".join(told[:_EXPLAINED]), rewrite.remedy())
