from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element

from oxml_mcp.browser.tabs.base import (
    PAGE_ENTRIES,
    Tab,
    counted,
    marked_part,
    output,
    page_position,
)
from oxml_mcp.browser.units import Units
from oxml_mcp.browser.wording import ON_THE_PAGE
from oxml_mcp.browser.workspace import PlacedError
from oxml_mcp.document import Document
from oxml_mcp.document.nodes import (
    COMMENT,
    INSTRUCTION,
    Attribute,
    Namespace,
    Node,
    Text,
    is_element,
)
from oxml_mcp.errors import ExpressionError
from oxml_mcp.limits import BROWSER, MIB, check_output_size
from oxml_mcp.operations import Json
from oxml_mcp.operations.query import Request, run_on_trees
from oxml_mcp.query import Window
from oxml_mcp.query.evaluation import Evaluation
from oxml_mcp.query.pages import Page
from oxml_mcp.xpath import Item, is_node

_KINDS: dict[object, str] = {COMMENT: "comment", INSTRUCTION: "instruction"}


class QueryTab(Tab):
    tool = "xml_query"

    def view(self, offset: int) -> Json:
        found = self.evaluate(self.request())
        page = self.page(found, Window(offset, PAGE_ENTRIES, MIB))
        items = found.items[offset : offset + len(page.entries)]
        matches = [
            {"value": entry.text, **self._entry(item, found)}
            for entry, item in zip(page.entries, items, strict=True)
        ]
        has_nodes, note = self.highlight(found, offset)
        nouns = ("match", "matches") if has_nodes else ("value",)
        summary = counted(page.count, *nouns) + note if page.count else "No nodes matched"
        return {
            "kind": "matches",
            "summary": summary + self.method(found),
            "page": page_position(page.count, offset, len(matches)),
            "matches": matches,
            "built": self._built(found),
        }

    def whole_result(self) -> tuple[str, str]:
        page = self.whole_page(found := self.evaluate(self.request()))
        is_markup = self._built(found) and self.arguments.get("output") in (None, "xml")
        return "".join(f"{entry.text}\n" for entry in page.entries), "xml" if is_markup else "txt"

    def request(self) -> Request:
        return self.request_for(Request, xpath=self.arguments.get("xpath", ""), columns={})

    def evaluate(self, request: Request) -> Evaluation:
        documents, workspace = self.documents(), self.workspace
        with self.errors_placed():
            found, collected = run_on_trees(request, documents, self.context)
        for name, error in collected.errors.items() if collected else ():
            if workspace.files["documents", name] not in workspace.scope:
                self.skipped += 1
                self.hints.append(f"Skipped {name}: {ON_THE_PAGE.explain(error.cause, None)}")
        return found

    def page(self, found: Evaluation, window: Window) -> Page:
        with self.errors_placed():
            page = found.page(window, with_sources=self.workspace.has_many)
        self.hints += page.hints
        return page

    def whole_page(self, found: Evaluation) -> Page:
        """The output limit still holds, so a result is whole or refused, never cut."""
        page = self.page(found, Window(characters=2 * BROWSER.output_bytes))
        is_cut = page.cut_from or page.next_offset is not None
        size = sum(entry.length for entry in page.entries)
        check_output_size(2 * BROWSER.output_bytes if is_cut else size, BROWSER)
        return page

    def highlight(self, found: Evaluation, offset: int) -> tuple[bool, str]:
        """Marks the matches. Gives whether any is a node, and a note if some are left unmarked."""
        near, first = marked_part(found.items, offset)
        places = [place for item in near if (place := self.place(item, found))]
        self.marks += ({**place, "kind": "match"} for place in places)
        is_partial = places and len(near) < len(found.items)
        note = f" · {first + 1:,} to {first + len(near):,} highlighted" if is_partial else ""
        return bool(places), note

    def method(self, found: Evaluation) -> str:
        files = f" · {counted(len(found.context.documents), 'file')}" * self.workspace.has_many
        version = found.query.xpath.version
        return f"{files} · {'XQuery' if version == 'xquery' else f'XPath {version}'}"

    def place(self, item: Item, found: Evaluation) -> Json | None:
        return (
            self.workspace.place(item, found.context.document_of(item)) if is_node(item) else None
        )

    @contextmanager
    def errors_placed(self) -> Iterator[None]:
        try:
            yield
        except ExpressionError as error:
            if error.file:  # a column's, which the message names
                raise
            place = {"input": "xpath", **Units(self.arguments["xpath"]).word(error.offset)}
            raise PlacedError(error, place) from None

    def _built(self, found: Evaluation) -> Json | None:
        """The result as a document, if it is one element that the query has made."""
        item = found.items[0] if len(found.items) == 1 else None
        if not isinstance(item, Element) or self.place(item, found):
            return None
        document = found.context.document_of(item)
        if not (is_element(item) or (item is document.top and sum(map(is_element, item)) == 1)):
            return None
        from oxml_mcp.serialization.fragments import write_node  # most queries build nothing

        return output("result.xml", write_node(document, item, BROWSER), "xml")

    def _entry(self, item: Item, found: Evaluation) -> Json:
        if not is_node(item) or not (place := self.place(item, found)):
            return {"place": None, "where": ""}
        document = found.context.document_of(item)
        where = self.workspace.where(place, document.positions.line(item))
        return {"place": place, "where": f"{_label(item, document)} · {where}"}


def _label(node: Node, document: Document) -> str:
    if isinstance(node, Text):
        return "text"
    if isinstance(node, Namespace):
        return "namespace"
    if isinstance(node, Attribute):
        return "@" + document.names.qualified(node)
    return document.names.qualified(node) if is_element(node) else _KINDS.get(node.tag, "document")
