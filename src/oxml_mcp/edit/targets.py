"""Evaluates an edit's expressions: which nodes it changes, and the value for each."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node, is_element, split_name, string_value
from oxml_mcp.edit.hints import without_widening
from oxml_mcp.edit.lookup import Lookup
from oxml_mcp.edit.numbers import check_finite
from oxml_mcp.edit.request import MARKUP_ACTIONS, Edit, FieldError, Refusal, check_characters
from oxml_mcp.errors import OxmlError, truncate
from oxml_mcp.lru import Lru
from oxml_mcp.query import Request
from oxml_mcp.query.compiling import CompiledQuery, compile_query
from oxml_mcp.query.named_documents import NamedDocuments
from oxml_mcp.remedies import Hint
from oxml_mcp.serialization.escaping import escape_text
from oxml_mcp.serialization.fragments import write_node
from oxml_mcp.xpath import DynamicContext, XPath, is_node


class Targets:
    """The nodes of one edit in some documents, which together are the context."""

    def __init__(
        self,
        edit: Edit,
        documents: Sequence[Document],
        request: Request,
        named: NamedDocuments,
        cache: Lru[Hashable, Any],
        lookup: Lookup | None,
    ) -> None:
        """`request` is the edit's XPath as a query."""
        self._edit = edit
        self._limits = request.limits
        self._value_query: CompiledQuery | None = None
        self._has_blank_value = False
        field = "xpath"
        try:
            self._query = compile_query(request, cache, documents)
            if self._query.asks_about_includes:
                documents = [document.without_includes for document in documents]
            named.share(documents)
            self._context = DynamicContext(documents, resolver=named)
            #: For each document in turn.
            self.nodes = self._select(documents, lookup)
            if edit.value_xpath:
                field, request = "value_xpath", replace(request, xpath=edit.value_xpath)
                self._value_query = compile_query(request, cache, documents, at_node=True)
        except OxmlError as error:
            raise FieldError(field, error) from None

    def hints(self) -> list[str]:
        """The hints on both expressions. Call it after the values have been computed."""
        documents = list(self.nodes)
        found = self._query.hints(documents, has_result=any(self.nodes.values()))
        hints = [without_widening(hint, self._query.request) for hint in found]
        if self._value_query and self._has_blank_value:
            # Their remedies are for `xpath`.
            found = self._value_query.hints(documents, has_result=False)
            hints += [hint.cause if isinstance(hint, Hint) else hint for hint in found]
        return [*hints, *self._context.hints]

    def value_at(self, node: Node) -> tuple[str, bool]:
        """The text, name or markup, and whether it is a copy of nodes."""
        if self._value_query is None:
            return self._edit.value or "", False
        try:
            return self._computed(self._value_query.xpath, node)
        except OxmlError as error:
            raise FieldError("value_xpath", error) from None

    def _select(
        self, documents: Sequence[Document], lookup: Lookup | None
    ) -> dict[Document, list[Node]]:
        nodes: dict[Document, list[Node]] = {document: [] for document in documents}
        xpath, context = self._query.xpath, self._context
        for item in lookup.evaluate(xpath, context) if lookup else xpath.evaluate(context):
            if not is_node(item):
                shown = truncate(xpath.to_text(item))
                raise Refusal(f'The expression must select nodes, but gives the value "{shown}".')
            found = nodes.get(context.document_of(item))
            if found is None:
                raise Refusal("The expression selects a node that is in none of the documents.")
            found.append(item)
        return nodes

    def _computed(self, xpath: XPath, node: Node) -> tuple[str, bool]:
        items = xpath.evaluate(self._context, node)
        is_markup = self._edit.action in MARKUP_ACTIONS
        if not items or (len(items) > 1 and not is_markup):
            raise Refusal(
                f"The value's expression gives {len(items) or 'no'} items here, and must give one. "
                "Narrow the nodes with a predicate, or use string() or string-join()."
            )
        is_copy = is_markup and any(map(is_node, items))
        value = "".join(
            self._copy(item) if is_copy and is_node(item) else xpath.to_text(item) for item in items
        )
        check_characters(value)
        check_finite(value, xpath, self._context, node)
        self._has_blank_value |= not value
        return value, is_copy

    def _copy(self, node: Node) -> str:
        if not isinstance(node, Element):
            return escape_text(string_value(node))
        document = self._context.document_of(node)
        if node is document.top:
            return "".join(map(self._copy, node))
        markup = write_node(document, node, self._limits)
        needs_no_default = is_element(node) and (
            not document.names.in_scope(node).get("")
            and any(not split_name(inner.tag)[0] for inner in filter(is_element, node.iter()))
        )
        if not needs_no_default:
            return markup
        name_end = len("<") + len(document.names.qualified(node))
        return f'{markup[:name_end]} xmlns=""{markup[name_end:]}'
