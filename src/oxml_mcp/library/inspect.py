"""Summaries, and whether files are well-formed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from oxml_mcp.document.resolver import Resolver
from oxml_mcp.inspection.check import Checker, describe_fault
from oxml_mcp.inspection.outline import Outline
from oxml_mcp.inspection.summary import summarize
from oxml_mcp.library.corpus import Corpus
from oxml_mcp.library.parsed import Parsed
from oxml_mcp.limits import UNLIMITED, UNPAGED
from oxml_mcp.remedies import Wording
from oxml_mcp.store import Selection


class InspectMethods(Parsed):
    def inspect(self) -> dict[str, Any]:
        """What xml_inspect gives, with nothing left out."""
        summary, hints = summarize(Outline.of(self._document), UNLIMITED)
        return {**summary, "hints": hints}


class CorpusInspectMethods(Corpus):
    """Each method holds one file at a time, and reads a large one in one pass."""

    def inspect(self, documents: str | Iterable[str] | None = None) -> dict[str, Any]:
        """The merged outline, as xml_inspect gives it, with nothing left out."""
        selection = self._selection(documents)
        outline = Outline.merged(selection, self._parse)
        summary, hints = summarize(outline, UNLIMITED) if selection.document_count else ({}, [])
        return {**summary, "documents": selection.names, **_finished(selection), "hints": hints}

    def check(self, documents: str | Iterable[str] | None = None) -> dict[str, Any]:
        """`well_formed` is true if every document is. `failures` places each one's first fault."""
        selection = self._selection(documents)
        checker = Checker(UNPAGED, Resolver(self._schemas, self._store))
        failures = [
            {"document": name, **describe_fault(error, Wording())}
            for name, error in checker.failures(selection)
        ]
        verdict = {"well_formed": not failures and not selection.errors, "failures": failures}
        return {**verdict, **_finished(selection), "hints": checker.hints}


def _finished(selection: Selection) -> dict[str, Any]:
    selection.store.close()
    return {"document_count": selection.document_count, "skipped": selection.skipped(Wording())}
