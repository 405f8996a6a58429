"""Whether a document is well-formed, and how many nodes it has."""

from __future__ import annotations

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document, parse, refuse_leading_space
from oxml_mcp.document.doctype import EXTERNAL_MARK, Doctype
from oxml_mcp.document.external import NO_SUCH_FILE
from oxml_mcp.document.nodes import COMMENT, INSTRUCTION, XINCLUDE_NAMESPACE
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.document.sections import enclosed
from oxml_mcp.document.skim import Skimmed, skim
from oxml_mcp.document.unread import SUPPLY_IT, refuse_missing_includes, unread_hints
from oxml_mcp.errors import ArgumentError, LocatedError, truncate
from oxml_mcp.limits import Limits
from oxml_mcp.remedies import Wording
from oxml_mcp.store.errors import quote_names
from oxml_mcp.streaming.stored_document import StoredDocument

_MOST_HINTS = 5


@dataclass
class Checker:
    limits: Limits
    resolver: Resolver | None = None
    hints: list[str] = field(default_factory=list)
    #: Whether a hint names its document.
    names_hints: bool = False

    def check_text(self, text: str, name: str | None = None) -> int:
        """The number of nodes. Raises NotWellFormedError."""
        return count_nodes(self._read(text, name))

    def check_stored(self, stored: StoredDocument) -> int:
        """As `check_text`, in one pass if the document is large."""
        name, nodes = stored.name, 0
        for section, read in stored.sections(lambda text: self._read(text, name)):
            nodes += count_nodes(read)
            if section.reopened:
                nodes -= self.check_text(enclosed(section.prolog, section.reopened), name)
        return nodes

    def _read(self, text: str, name: str | None) -> Skimmed | Document:
        refuse_leading_space(text)
        skimmed = None if XINCLUDE_NAMESPACE in text else skim(text, self.limits)
        return skimmed or self.parse(text, name)

    def parse(self, text: str, name: str | None, keep: bool = False) -> Document:
        document = parse(
            text, self.limits, name=name, resolver=self.resolver, need_values=False, compact=False
        )
        hints, resolver = list(document.hints), self.resolver
        doctype = document.source.doctype
        includes = [part for part in document.unread if part.kind == "xinclude"]
        if includes or doctype.unavailable:
            were_sought = bool(resolver and resolver.reaches_any(resolver.base(name)))
            _refuse_missing_entities(doctype, were_sought)
            refuse_missing_includes(document, were_sought=were_sought)
            hints += unread_hints({(part.kind, part.location): part.reason for part in includes})
        for entity, _, reason in doctype.unavailable[:1]:
            subject = f"In {quote_names(name)}, the" if name and self.names_hints else "The"
            hints.append(
                f"{subject} entity &{truncate(entity)}; {reason}, so its text was not checked."
            )
        if len(self.hints) < _MOST_HINTS:
            self.hints += (hint for hint in hints if hint not in self.hints)
        return document


def _refuse_missing_entities(doctype: Doctype, were_sought: bool) -> None:
    """As for an xi:include. An entity with no declaration is no fault, if the DTD was not read."""
    for entity, _, reason in doctype.unavailable:
        is_gone = NO_SUCH_FILE in reason
        if is_gone or (were_sought and doctype.entities.get(entity) == EXTERNAL_MARK):
            cause = f"No verdict, because the entity &{truncate(entity)}; {reason}."
            raise ArgumentError(cause, None if is_gone else SUPPLY_IT)


def describe_fault(error: LocatedError, wording: Wording) -> dict[str, Any]:
    place = {"line": error.line, "column": error.column}
    other_file = {"file": error.file} if error.file else {}
    return {**other_file, **place, "message": wording.explain(error.cause, error.remedy)}


def count_nodes(document: Skimmed | Document) -> int:
    if isinstance(document, Skimmed):
        return document.count_nodes()
    document = document.without_includes
    nodes = list(document.top.iter())
    attributes = sum(map(len, map(Element.keys, nodes)))
    texts = sum(len(list(filter(None, map(attrgetter(slot), nodes)))) for slot in ("text", "tail"))
    # What a comment or instruction says is kept as its `text`, but is no text node.
    remarks = [*document.by_tag(COMMENT), *document.by_tag(INSTRUCTION)]
    return len(nodes) + attributes + texts - sum(bool(remark.text) for remark in remarks)
