"""XSLT stylesheets, loaded once for any number of documents."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypedDict, Unpack

from oxml_mcp.document.resolver import File
from oxml_mcp.library.arguments import checked
from oxml_mcp.library.context import Parsed, for_one_call
from oxml_mcp.library.reading import Folders, Input, Xml, read_module, resolver_for
from oxml_mcp.library.schemas import as_parsed
from oxml_mcp.operations import Context, Source
from oxml_mcp.remedies import distinct_hints
from oxml_mcp.serialization.characters import encoded


class XsltOptions(TypedDict, total=False):
    #: A `str` is untyped text, and never an expression.
    parameters: Mapping[str, Any]
    initial_template: str
    initial_mode: str
    #: Overrides `xsl:output`.
    serialization: Mapping[str, Any]


@dataclass(frozen=True)
class Transformed(Xml):
    """`str()` gives the output, and `bytes()` gives it in its encoding."""

    output: str
    method: str
    encoding: str
    #: By `href`. Nothing is written to disk.
    result_documents: Mapping[str, Transformed] = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)
    hints: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return self.output

    def __bytes__(self) -> bytes:
        return encoded(self.output, self.encoding)


@checked
class Stylesheet:
    """XSLT 1.0 to 3.0. Load once, then transform any number of documents.

    One from a file finds its own modules, and reads data from its folder and from `resolve`.
    `schemas` supplies other files, by their locations. `parameters` hold for every run.
    """

    def __init__(
        self,
        stylesheet: Input | File,
        *,
        parameters: Mapping[str, Any] | None = None,
        schemas: Mapping[str, Input | File] | None = None,
        resolve: Folders = (),
    ) -> None:
        from oxml_mcp.operations import xslt  # slow to import

        self._main, self._parameters = read_module(stylesheet), dict(parameters or {})
        self._resolve, self._context = resolve, Context()
        self._context.resolver = resolver_for(schemas, resolve)
        self._loaded = xslt.load(xslt.Request(self._main, parameters), self._context).stylesheet

    def __getstate__(self) -> tuple[File, dict[str, Any]]:
        """A pickle holds the texts that were given, and is loaded anew from them."""
        schemas = self._context.resolver.supplied
        return self._main, {
            "parameters": self._parameters,
            "schemas": schemas,
            "resolve": self._resolve,
        }

    def __setstate__(self, state: tuple[File, dict[str, Any]]) -> None:
        Stylesheet.__init__(self, state[0], **state[1])

    def transform(
        self, document: Parsed | Input | None = None, **options: Unpack[XsltOptions]
    ) -> Transformed:
        """Without a document, the run begins at `initial_template` or `xsl:initial-template`."""
        return self._run(None if document is None else as_parsed(document)._source, options)

    __call__ = transform

    def _run(self, source: Source | None, options: XsltOptions) -> Transformed:
        own = options.get("parameters") or {}
        # Other parameters may be static ones, for which the operation loads it again.
        stylesheet = self._main if own else self._loaded
        return transformed(
            stylesheet,
            source,
            self._context,
            {**options, "parameters": {**self._parameters, **own}},
        )


def as_stylesheet(given: Stylesheet | Input, options: XsltOptions) -> Stylesheet:
    if isinstance(given, Stylesheet):
        return given
    return Stylesheet(given, parameters=options.get("parameters"))


def transformed(
    stylesheet: Any, source: Source | None, context: Context, options: XsltOptions
) -> Transformed:
    from oxml_mcp.operations import xslt

    context = for_one_call(context)
    (result,) = xslt.run(xslt.Request(stylesheet, **options), source, context)
    principal, *others = (
        (each.output, each.parameters.method, each.parameters.encoding)
        for each in (result.principal, *result.documents.values())
    )
    documents = {
        href: Transformed(*each) for href, each in zip(result.documents, others, strict=True)
    }
    return Transformed(*principal, documents, list(result.messages), distinct_hints(context.hints))
