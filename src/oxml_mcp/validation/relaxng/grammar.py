"""A loaded RELAX NG schema."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from oxml_mcp.document import Document
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import LimitError
from oxml_mcp.limits import NATIVE, Limits
from oxml_mcp.validation.report import Report

_TOO_DEEP = "The RELAX NG schema's definitions nest too deeply for the stack."

_Recipe: TypeAlias = tuple[File, Resolver, Limits]


class RelaxNG:
    """Load once, then validate any number of documents. Raises SchemaError if it is incorrect.

    `schemas` maps the location of each included file, or its file name, to its text.
    """

    def __init__(
        self,
        grammar: str | File,
        *,
        schemas: Mapping[str, str | File] | None = None,
        limits: Limits = NATIVE,
        resolver: Resolver | None = None,
    ) -> None:
        resolver = resolver or Resolver(schemas)
        main = resolver.main(grammar)
        self.__setstate__((main, resolver.for_module(main), limits))

    def __getstate__(self) -> _Recipe:
        """A pickle holds the texts, and is loaded anew from them."""
        return self._recipe

    def __setstate__(self, recipe: _Recipe) -> None:
        # The datatypes take longer to import than most calls, so only this validator pays.
        from oxml_mcp.validation.relaxng.automaton import Automaton
        from oxml_mcp.validation.relaxng.loading import Loader

        self._recipe = main, resolver, limits = recipe
        try:
            with collector_paused():
                loader = Loader(resolver, limits)
                self._automaton = Automaton(loader.load(main), loader.patterns)
                #: Whether Schematron is embedded in it.
                self.has_rules = loader.has_rules
        except RecursionError:
            raise LimitError(_TOO_DEEP) from None

    def validate(self, document: Document) -> Report:
        from oxml_mcp.validation.relaxng.validation import Validation

        try:
            with collector_paused():
                return Validation(self._automaton, document).report()
        except RecursionError:
            raise LimitError(_TOO_DEEP) from None
