"""A loaded schema."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from oxml_mcp.document import Document
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.limits import NATIVE, Limits
from oxml_mcp.validation.report import Report

if TYPE_CHECKING:
    from oxml_mcp.validation.xsd.assessment.walk import Root
    from oxml_mcp.validation.xsd.grammar import Grammar

VERSIONS = ("auto", "1.0", "1.1")

_Recipe: TypeAlias = tuple[File, Resolver, str, Limits, bool]


class Schema:
    """Load once, then validate any number of documents. Raises SchemaError if it is incorrect.

    `xsd` is an XML Schema, or a WSDL, which stands for its schemas. `schemas` maps the location of
    each include or import, or its file name, to its text.
    A host gives its `resolver` in place of `schemas`.
    `lenient` loads an incorrect schema as well as it can: what is undefined may be anything.
    """

    def __init__(
        self,
        xsd: str | File,
        *,
        schemas: Mapping[str, str | File] | None = None,
        version: str = "auto",
        limits: Limits = NATIVE,
        resolver: Resolver | None = None,
        lenient: bool = False,
    ) -> None:
        if version not in VERSIONS:
            raise ArgumentError(
                f'The XSD version is "auto", "1.0" or "1.1", not "{truncate(version)}".'
            )
        resolver = resolver or Resolver(schemas)
        main = resolver.main(xsd)
        self.__setstate__((main, resolver.for_module(main), version, limits, lenient))

    def __getstate__(self) -> _Recipe:
        """A pickle holds the texts, and is loaded anew from them."""
        return self._recipe

    def __setstate__(self, recipe: _Recipe) -> None:
        main, resolver, version, limits, lenient = recipe
        with collector_paused():
            # Importing xmlschema takes longer than most calls, so only validation pays for it.
            from oxml_mcp.validation.xsd.loading.validator import load_validator

            self._validator = load_validator(main, resolver, version, limits, lenient)
        #: "1.0" or "1.1".
        self.version = self._validator.grammar.version
        self._recipe = main, resolver, self.version, limits, lenient
        #: The keys of `schemas` that were not used.
        self.unused = self._validator.unused
        #: The names of the files that the main schema reaches.
        self.reached = self._validator.reached

    @property
    def grammar(self) -> Grammar:
        """The built components, for code that maps documents by their types."""
        return self._validator.grammar

    def validate(self, document: Document, roots: Sequence[Root] | None = None) -> Report:
        """Raises SchemaError if the verdict needs a schema that is missing.

        With `roots`, only those elements are validated, each against its declaration or type.
        """
        with collector_paused():
            return self._validator.validate(document, roots)
