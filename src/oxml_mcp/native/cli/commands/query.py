"""oxml-mcp query."""

from __future__ import annotations

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from oxml_mcp.disk.store import LocalStore, expand_paths
from oxml_mcp.document import Document
from oxml_mcp.document.prefixes import own_namespaces
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import MIB, UNLIMITED, UNPAGED
from oxml_mcp.lru import Lru
from oxml_mcp.native.cli.command import STDIN, Command, Result, display_name
from oxml_mcp.native.cli.default_namespaces import DefaultNamespaces
from oxml_mcp.native.cli.failures import RunStopped, describe, exit_status
from oxml_mcp.native.cli.options import add_namespace_option, integer
from oxml_mcp.native.cli.query_printing import Printer, with_one_header
from oxml_mcp.query import Request, Window
from oxml_mcp.query.compiling import CompiledQuery, compile_query
from oxml_mcp.query.hints.names import prefixed_names
from oxml_mcp.query.named_documents import NamedDocuments, Skip, reraise
from oxml_mcp.query.pages import Page
from oxml_mcp.query.stored import StoredQuery, heads
from oxml_mcp.remedies import Remedy
from oxml_mcp.store import Store, UnknownNameError
from oxml_mcp.streaming.stored_document import StoredDocument
from oxml_mcp.xpath import VERSIONS, UnboundPrefixError, from_python

_TABLES = ("csv", "jsonl")
_COMPILED_BYTES = 32 * MIB
_COMPACTED_CHARACTERS = MIB  # a smaller tree is gone too soon to repay the time


class _OtherDefaultNamespace(Exception):
    """Ends a reading that would leave out a file's elements."""


class QueryCommand(Command):
    @staticmethod
    def add_options(parser: ArgumentParser) -> None:
        parser.add_argument("xpath", metavar="XPATH", help="XPath 1.0 or 3.1, with FLWOR")
        add_namespace_option(parser)
        pairs: dict[str, Any] = {"type": _pair, "action": "append", "default": []}
        parser.add_argument(
            "-c",
            "--column",
            dest="columns",
            metavar="NAME=XPATH",
            help="make each match a row, with this column; repeatable",
            **pairs,
        )
        parser.add_argument("--var", metavar="NAME=VALUE", help="bind $NAME; repeatable", **pairs)
        parser.add_argument(
            "--together", action="store_true", help="make all the files one context, for totals"
        )
        parser.add_argument(
            "--output",
            choices=["text", "xml", "json", "path", *_TABLES],
            default="text",
            help="what a matched node becomes, or the form of a table (default: %(default)s)",
        )
        parser.add_argument(
            "--limit",
            type=integer(1, UNLIMITED),
            default=UNLIMITED,
            metavar="N",
            help="print only the first N matches",
        )
        parser.add_argument("--xpath-version", choices=VERSIONS, default="auto")
        parser.add_argument(
            "-H",
            "--with-filename",
            action="store_true",
            help="start each value with its file's name",
        )
        parser.add_argument(
            "-z", "--null", action="store_true", help="end each value with NUL, not a line break"
        )

    @staticmethod
    def usage_error(options: Namespace) -> str | None:
        if len(dict(options.columns)) < len(options.columns):
            return "each column needs a name of its own"
        if options.null and (options.columns or options.output in _TABLES):
            return "--null is for values, not for a table"
        return None

    def __init__(self, options: Namespace) -> None:
        super().__init__(options)
        self._variables = {name.lstrip("$"): from_python(value) for name, value in options.var}
        self._request = Request(
            options.xpath,
            version=options.xpath_version,
            output="table" if options.output in _TABLES else options.output,
            columns=dict(options.columns),
            variables=frozenset(self._variables),
            limits=UNPAGED,
        )
        self._window = Window(limit=options.limit)
        self._compiled: Lru[Hashable, Any] = Lru(_COMPILED_BYTES)
        self._latest: Document | None = None
        self._failures: dict[str, OxmlError | OSError] = {}

    def answer(self, path: str) -> Result:
        self._failures = {}
        source = StoredDocument(self.store, path, self._parse)
        query = self._compile([source.head()])
        return self._result(self._page(query, [source], reraise, path), path)

    def combine(self, results: Iterator[Result]) -> Iterator[Result]:
        return with_one_header(results)

    def answer_together(self) -> Result | None:
        if not self.options.together:
            return None
        # A file that was given twice, in whatever spelling, would count twice in a total.
        names = sorted({os.path.abspath(name): name for name in self.options.files}.values())
        try:
            page = self._page_of_all(names)
        except OxmlError as error:
            place_and_message = describe("oxml-mcp query", error)
            return Result("", status=exit_status(error), errors=[place_and_message])
        result = self._result(page)
        count = len(set(names) - self._failures.keys())
        if not count:
            return replace(result, output="", header="", data={})
        return replace(result, data={**result.data, "document_count": count})

    def _page_of_all(self, names: Sequence[str]) -> Page:
        """Starts with the first file's default namespace, which is nearly always that of all."""

        def parse(text: str, name: str, keep: bool = True) -> Document:
            document = self._parse(text, name, keep)
            if defaults and defaults.is_missed(document):
                raise _OtherDefaultNamespace
            return document

        defaults = None
        sources = [StoredDocument(self.store, name, parse) for name in names]
        query, skip = self._compile(list(self._declaring(sources))), self._failures.__setitem__
        if "" not in dict(self.options.namespaces) and not any(map(_is_pipe, names)):
            defaults = DefaultNamespaces(query)
        try:
            return self._page(query, sources, skip)
        except _OtherDefaultNamespace:
            fresh = (StoredDocument(self.store, name, self._parse) for name in names)
            request = DefaultNamespaces(query).request_for_all(fresh)
        sources = [StoredDocument(self.store, name, self._parse) for name in names]
        return self._page(compile_query(request, self._compiled), sources, skip)

    def _page(
        self,
        query: CompiledQuery,
        sources: Sequence[StoredDocument],
        skip: Skip,
        path: str | None = None,
    ) -> Page:
        write = None if self.options.json else Printer(self.options, path).entries
        stored = StoredQuery(query, sources, self._named(query), skip, self._variables, write=write)
        try:
            return stored.page(self._window, with_sources=self.options.together)
        except UnknownNameError as error:
            error.remedy = Remedy("doc() and collection() reach the FILEs, and {external_files}.")
            raise

    def _declaring(self, sources: Sequence[StoredDocument]) -> Iterator[Document]:
        """The first document, and the later ones that declare a prefix which is still unbound."""
        unbound = {prefix for prefix, _ in prefixed_names(self._request)}
        unbound -= {"xml", "xs", *dict(self.options.namespaces)}
        for number, head in enumerate(heads(sources)):
            if (declared := unbound & own_namespaces(head).keys()) or not number:
                yield head
            if not (unbound := unbound - declared):
                return

    def _compile(self, documents: Sequence[Document]) -> CompiledQuery:
        """The first document gives the default namespace, and a prefix has its first URI."""
        own = own_namespaces(*documents[:1])
        for document in documents[1:]:
            own = {**{key: uri for key, uri in own_namespaces(document).items() if key}, **own}
        bindings = {**own, **dict(self.options.namespaces)}
        namespaces = {prefix: uri for prefix, uri in bindings.items() if prefix or uri}
        request = replace(self._request, namespaces=namespaces, implicit=own)
        try:
            return compile_query(request, self._compiled, documents)
        except UnboundPrefixError:
            raise  # the next file may declare it
        except OxmlError as error:
            raise RunStopped("oxml-mcp query", error) from None

    def _parse(self, text: str, name: str, keep: bool = True) -> Document:
        """A small file's head is its whole tree, which is then asked for again."""
        latest = self._latest
        if latest and latest.name == name and latest.text == text:
            return latest
        self._latest = latest = None
        document = self.parse_text(text, name, keep and len(text) > _COMPACTED_CHARACTERS)
        self._latest = document if keep else None
        return document

    def _named(self, query: CompiledQuery) -> NamedDocuments:
        reads_documents = any(xpath.reads_documents for xpath in query.expressions)
        store = self._reachable if reads_documents else None
        return NamedDocuments(store, self.parse_text, self._failures.__setitem__)

    @cached_property
    def _reachable(self) -> Store:
        """What doc() and collection() may read: the FILEs, and the XML in --resolve folders."""
        limit = self.store.file_bytes
        return LocalStore([*self.options.files, *expand_paths(self.options.resolve, limit)], limit)

    def _result(self, page: Page, path: str | None = None) -> Result:
        result = Printer(self.options, path).result(page)
        errors = [describe(display_name(name), error) for name, error in self._failures.items()]
        data = dict(result.data)
        if data and errors:
            pairs = zip(self._failures, errors, strict=True)
            data["skipped"] = [{"document": name, "message": error[1]} for name, error in pairs]
        status = max(map(exit_status, self._failures.values()), default=0)
        return replace(result, data=data, hints=page.hints, status=status, errors=errors)


def _is_pipe(name: str) -> bool:
    """It cannot be read a second time."""
    return name == STDIN or (os.path.exists(name) and not os.path.isfile(name))


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise ArgumentTypeError("write a name, then =, then its value")
    return name, value


COMMAND = QueryCommand
