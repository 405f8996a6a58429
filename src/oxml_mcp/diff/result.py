"""Compares two documents by meaning."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from oxml_mcp.diff.comparison import Comparison, Difference
from oxml_mcp.diff.content import Content, Rules
from oxml_mcp.diff.identical_markup import IdenticalMarkup
from oxml_mcp.diff.keys import KeyFinder
from oxml_mcp.diff.matching import Side
from oxml_mcp.diff.report import Change, DocumentView, describe
from oxml_mcp.document import Document
from oxml_mcp.document.characters import words
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.unread import unread_include_hints
from oxml_mcp.limits import Limits
from oxml_mcp.xpath.name_tests import NameTests

if TYPE_CHECKING:
    from oxml_mcp.diff.expressions import Expressions


@dataclass(frozen=True)
class Result:
    differences: Sequence[Difference]
    hints: Sequence[str]
    views: tuple[DocumentView, DocumentView]

    def describe(self, difference: Difference) -> Change:
        """Paths and lines are worked out here, so that only those of one page are."""
        return describe(difference, *self.views)


def compare(
    document: Document,
    other: Document,
    namespaces: Mapping[str, str],
    limits: Limits,
    *,
    ignore: Sequence[str] = (),
    keys: Sequence[str] = (),
    ignore_order: bool = False,
    other_namespaces: Mapping[str, str] | None = None,
) -> Result:
    """`other_namespaces` is for a caller that takes each document's own bindings."""
    other_namespaces = namespaces if other_namespaces is None else other_namespaces
    rules = Rules(document, other, ignore_order)
    sides, views, evaluated = [], [], []
    for each, bindings in ((document, namespaces), (other, other_namespaces)):
        if ignore or keys:
            from oxml_mcp.diff.expressions import Expressions  # XPath is slow to import

            evaluated.append(Expressions(each, (document, other), bindings, limits, ignore, keys))
        content = Content(each, rules, evaluated[-1].ignored if evaluated else ())
        finder = KeyFinder(content.ignored)
        sides.append(Side(content, finder, evaluated[-1].key if keys else None))
        views.append(DocumentView(each, finder, NameTests(each, bindings), limits))
    identical = (
        IdenticalMarkup(document, other) if IdenticalMarkup.can_decide(document, other) else None
    )
    with collector_paused():
        differences = Comparison(sides[0], sides[1], rules, identical).differences()
    hints = _unused(evaluated) if evaluated and differences else []
    if _doctype(document) != _doctype(other):
        hints.append("The DOCTYPEs differ. Only their effect on the content was compared.")
    hints += unread_include_hints(document, other)
    return Result(differences, hints, (views[0], views[1]))


def _unused(evaluated: Sequence[Expressions]) -> list[str]:
    return [
        evaluated[0].why_unused(source)
        for source in evaluated[0].xpaths
        if not any(side.selects_any(source) for side in evaluated)
    ]


def _doctype(document: Document) -> list[str]:
    doctype = document.source.doctype
    return words(document.text[doctype.start : doctype.end].replace("'", '"'))
