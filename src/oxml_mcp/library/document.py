"""Parse once, then ask."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias, Unpack, get_args

from oxml_mcp.document.decoding import decode_file
from oxml_mcp.document.prefixes import suggested_prefixes
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.document.signature import is_signed
from oxml_mcp.edit import Edit
from oxml_mcp.errors import ArgumentError
from oxml_mcp.formatting.formatter import EmptyElements
from oxml_mcp.library.context import Parsed, for_one_call, tree_of
from oxml_mcp.library.matches import Matches
from oxml_mcp.library.query import Query, QueryOptions, ask
from oxml_mcp.library.results import Diff, Edited
from oxml_mcp.library.schemas import Rules, Schema, validator_for
from oxml_mcp.limits import NATIVE, Limits
from oxml_mcp.operations import Context, Source, diff, edit, format, inspect, transform, validate
from oxml_mcp.remedies import distinct_hints
from oxml_mcp.validation.report import Report

#: One edit or several. A mapping has the fields of an `Edit`.
Edits: TypeAlias = Edit | Mapping[str, Any] | Iterable[Edit | Mapping[str, Any]]


class XmlDocument(Parsed):
    """A parsed document. Made by `parse`."""

    @property
    def prefixes(self) -> dict[str, str]:
        """A prefix for each of the document's namespaces, to pass to `query`."""
        return suggested_prefixes(tree_of(self))

    @property
    def is_signed(self) -> bool:
        """Whether it has an XML signature, which `format` or an edit would break."""
        return is_signed(tree_of(self))

    def query(
        self,
        xpath: str | Query,
        namespaces: Mapping[str, str] | None = None,
        **options: Unpack[QueryOptions],
    ) -> Matches:
        return ask(xpath, namespaces, options, self._source, self._context)

    def inspect(self) -> dict[str, Any]:
        """What xml_inspect gives, with nothing left out."""
        context = for_one_call(self._context)
        return {**inspect.run(self._source, context), "hints": distinct_hints(context.hints)}

    def validate(
        self,
        schema: Schema | Rules | None = None,
        *,
        rules: Rules | Iterable[Rules] = (),
        dtd: bool | str | None = None,
    ) -> Report:
        """Runs all that are given. `dtd` is True for the DOCTYPE, the default, or a DTD's text."""
        return _validated(self, schema, rules, dtd).report

    def svrl(self, rules: Rules | Iterable[Rules]) -> str:
        """The standard report of Schematron."""
        return _validated(self, None, rules, False).svrl()

    def format(
        self,
        indent: int = 2,
        empty_elements: EmptyElements = "self-closing",
        *,
        tabs: bool = False,
        keep_blank_lines: bool = False,
    ) -> str:
        if indent not in range(256):
            raise ArgumentError("`indent` must be an integer from 0 to 255.")
        if empty_elements not in get_args(EmptyElements):
            raise ArgumentError(f"`empty_elements` must be one of {get_args(EmptyElements)}.")
        request = format.Request(indent, empty_elements, tabs, keep_blank_lines)
        return format.run(request, self._source, for_one_call(self._context)).xml

    def to_json(
        self, *, force_list: Sequence[str] = (), lossless: bool = True, schema: Schema | None = None
    ) -> dict[str, Any]:
        """With `schema`, it decides the arrays and the types."""
        request = transform.Request(
            "xml_to_json", force_list=force_list, lossless=lossless, xsd=schema
        )
        return dict(transform.run(request, self._source, for_one_call(self._context)).value)

    def edit(self, edits: Edits, namespaces: Mapping[str, str] | None = None) -> Edited:
        """Applies all the edits in order, or raises EditError. This document stays as it is."""
        context = for_one_call(self._context)
        (draft,) = edit.run(edit_request(edits, namespaces), self._source, context).drafts
        return Edited(draft, context.hints)

    def diff(
        self,
        other: XmlDocument,
        namespaces: Mapping[str, str] | None = None,
        *,
        ignore: str | Sequence[str] = (),
        keys: str | Sequence[str] = (),
        ignore_order: bool = False,
    ) -> Diff:
        """The changes from this document to `other`."""
        context = for_one_call(self._context)
        request = diff.Request(
            namespaces, ignore=as_list(ignore), keys=as_list(keys), ignore_order=ignore_order
        )
        result = diff.run(request, tree_of(self), tree_of(other), context)
        return Diff(list(map(result.describe, result.differences)), context.hints)

    def __reduce__(self) -> tuple[Any, ...]:
        """The text travels, and is parsed again on arrival."""
        return _parse, (self._source._replace(tree=None), self._context.resolver)


def parse(
    xml: str | bytes, *, name: str | None = None, schemas: Mapping[str, str] | None = None
) -> XmlDocument:
    """`xml` is the content, never a path. Bytes are decoded by XML's own rule.

    `schemas` maps the location of each DTD, entity or included file to its text.
    """
    if isinstance(xml, str):
        return _parse(Source(name, xml), Resolver(schemas))
    if not isinstance(xml, bytes | bytearray):
        raise TypeError(f"parse() takes the content as str or bytes, not {type(xml).__name__}")
    saved = decode_file(xml)
    return _parse(Source(name, saved.text, saved=saved), Resolver(schemas))


def _parse(source: Source, resolver: Resolver) -> XmlDocument:
    context = Context()
    context.resolver, context.compacts_from = resolver, 0
    return XmlDocument(source._replace(tree=context.tree(source)), context)


def _validated(document: XmlDocument, schema: Any, rules: Any, dtd: Any) -> validate.Result:
    context = for_one_call(document._context)
    return next(validate.run(validator_for(schema, rules, dtd, context), document._source, context))


def json_to_xml(
    value: Any,
    *,
    root_name: str | None = None,
    schema: Schema | None = None,
    limits: Limits = NATIVE,
) -> str:
    """Without `root_name`, the value is an object whose one key is the root element.

    With `schema` the XML is valid, or a TransformError names the place in `value`.
    """
    request = transform.Request("json_to_xml", root_name, xsd=schema)
    return str(transform.run(request, value, Context(limits)).value)


def edit_request(edits: Edits, namespaces: Mapping[str, str] | None) -> edit.Request:
    given = [edits] if isinstance(edits, Edit | Mapping) else edits
    listed = [each if isinstance(each, Edit) else Edit(**each) for each in given]
    return edit.Request(listed, namespaces, needs_all=True)


def as_list(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
