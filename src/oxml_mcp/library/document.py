"""Parse once, then ask."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeAlias, Unpack, cast

from oxml_mcp.document.prefixes import suggested_prefixes
from oxml_mcp.document.signature import is_signed
from oxml_mcp.edit import Edit
from oxml_mcp.errors import ArgumentError
from oxml_mcp.formatting.formatter import EmptyElements
from oxml_mcp.inputs.formats import Format
from oxml_mcp.library.arguments import Parameters, checked
from oxml_mcp.library.context import Parsed, for_one_call, tree_of
from oxml_mcp.library.matches import Matches, QueryOptions, XmlNode
from oxml_mcp.library.query import Query, ask
from oxml_mcp.library.reading import Folders, Input, name_of, read_source, reading_for, resolver_for
from oxml_mcp.library.results import Diff, Edited
from oxml_mcp.library.schemas import (
    RelaxNG,
    Rules,
    RuleSets,
    Schema,
    as_parsed,
    as_schema,
    validated,
    validator_for,
)
from oxml_mcp.library.stylesheet import (
    Stylesheet,
    Transformed,
    XsltOptions,
    as_stylesheet,
    transformed,
)
from oxml_mcp.limits import FILE_BYTES, MIB, NATIVE, Limits
from oxml_mcp.operations import Context, diff, edit, format, inspect, transform
from oxml_mcp.operations.schema import InferredSchema, infer
from oxml_mcp.remedies import distinct_hints
from oxml_mcp.validation.report import Report

#: One edit or several. A mapping has the fields of an `Edit`.
Edits: TypeAlias = Edit | Mapping[str, Any] | Iterable[Edit | Mapping[str, Any]]

_EDIT_FIELDS = Parameters(Edit)


@checked
class XmlDocument(Parsed):
    """A parsed document. Made by `parse`."""

    @property
    def root(self) -> XmlNode:
        return cast(XmlNode, self.query("/*")[0])

    @property
    def prefixes(self) -> dict[str, str]:
        """A prefix for each of the document's namespaces. By default they are all bound."""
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
        schema: Schema | RelaxNG | Rules | Input | None = None,
        *,
        rules: RuleSets = (),
        dtd: bool | Input | None = None,
        relaxng: RelaxNG | Input | None = None,
    ) -> Report:
        """Runs all that are given. `dtd` is True for the DOCTYPE, the default, or a DTD."""
        return validated(validator_for(schema, rules, dtd, relaxng), self).report

    def transform(
        self, stylesheet: Stylesheet | Input | None = None, **options: Unpack[XsltOptions]
    ) -> Transformed:
        """By default, with the stylesheet that the document names."""
        if stylesheet is None:
            return transformed(None, self._source, self._context, options)
        return as_stylesheet(stylesheet, options).transform(self, **options)

    def infer_schema(self) -> InferredSchema:
        """An XML Schema that this document satisfies."""
        inferred = infer(self._source, for_one_call(self._context))
        assert inferred
        return inferred

    def svrl(self, rules: RuleSets) -> str:
        """The standard report of Schematron."""
        return validated(validator_for(None, rules, False), self).svrl()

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
        request = format.Request(indent, empty_elements, tabs, keep_blank_lines)
        return format.run(request, self._source, for_one_call(self._context)).xml

    def to_json(
        self,
        *,
        force_list: str | Collection[str] = (),
        lossless: bool = True,
        schema: Schema | Input | None = None,
    ) -> dict[str, Any]:
        """With `schema`, it decides the arrays and the types."""
        resolves = bool(self._tree.source.doctype.first_reference or self._tree.parts)
        request = transform.Request(
            "xml_to_json",
            force_list=as_list(force_list),
            lossless=lossless,
            xsd=as_schema(schema),
            resolves=resolves,
        )
        return dict(transform.run(request, self._source, for_one_call(self._context)).value)

    def edit(self, edits: Edits, namespaces: Mapping[str, str] | None = None) -> Edited:
        """Applies all the edits in order, or raises EditError. This document stays as it is."""
        context = for_one_call(self._context)
        (draft,) = edit.run(edit_request(edits, namespaces), self._source, context).drafts
        return Edited(draft, context.hints)

    def diff(
        self,
        other: Parsed | Input,
        namespaces: Mapping[str, str] | None = None,
        *,
        ignore: str | Iterable[str] = (),
        keys: str | Iterable[str] = (),
        ignore_order: bool = False,
    ) -> Diff:
        """The changes from this document to `other`."""
        context = for_one_call(self._context)
        request = diff.Request(
            namespaces,
            namespaces is None,
            ignore=as_list(ignore),
            keys=as_list(keys),
            ignore_order=ignore_order,
        )
        result = diff.run(request, tree_of(self), tree_of(as_parsed(other)), context)
        return Diff(list(map(result.describe, result.differences)), context.hints)


@checked
def parse(
    xml: Input,
    *,
    name: str | None = None,
    schemas: Mapping[str, Input] | None = None,
    resolve: Folders = (),
    format: Format | None = None,
    recover: bool = False,
    max_document_mib: int = FILE_BYTES // MIB,
) -> XmlDocument:
    """`xml` is text, bytes, a Path or an open file. Bytes are decoded by XML's own rule.

    Its DTD, entities and included files are read only from `schemas`, which has them by their
    locations, and from the folders in `resolve`. `format` says what it is, where no name does.
    `recover` repairs damaged text, and adds the repairs that guess.
    """
    reading = reading_for(xml, format, recover)
    source = read_source(xml, name, max_document_mib * MIB, reading)
    document = XmlDocument(source, resolver_for(schemas, resolve), reading)
    document._path = name_of(xml)
    return document


@checked
def json_to_xml(
    value: Any,
    *,
    root_name: str | None = None,
    schema: Schema | Input | None = None,
    limits: Limits = NATIVE,
) -> str:
    """Without `root_name`, the value is an object whose one key is the root element.

    With `schema` the XML is valid, or a TransformError names the place in `value`.
    """
    request = transform.Request("json_to_xml", root_name, xsd=as_schema(schema))
    try:
        return str(transform.run(request, value, Context(limits)).value)
    except (AttributeError, TypeError):  # to look at every key first would slow each call
        if _has_only_str_keys(value):
            raise
        raise ArgumentError("Each key in `value` must be a str.") from None


def _has_only_str_keys(value: object) -> bool:
    if isinstance(value, dict):
        return all(isinstance(key, str) and _has_only_str_keys(value[key]) for key in value)
    return not isinstance(value, list) or all(map(_has_only_str_keys, value))


def edit_request(edits: Edits, namespaces: Mapping[str, str] | None) -> edit.Request:
    given = [edits] if isinstance(edits, Edit | Mapping) else edits
    listed = []
    for each in given:
        fields = vars(each) if isinstance(each, Edit) else each
        _EDIT_FIELDS.check((), fields)
        listed.append(Edit(**fields))
    return edit.Request(listed, namespaces, namespaces is None, needs_all=True)


def as_list(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
