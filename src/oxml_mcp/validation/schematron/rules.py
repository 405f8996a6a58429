"""A loaded rule set."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

from oxml_mcp.document import Document
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.resolver import File, Reference, Resolver
from oxml_mcp.errors import ArgumentError, SchemaError, format_list, truncate
from oxml_mcp.limits import NATIVE, Limits
from oxml_mcp.validation.report import Report

if TYPE_CHECKING:
    from oxml_mcp.validation.schematron.findings import Outcome
    from oxml_mcp.validation.schematron.model import Program
    from oxml_mcp.xslt.stylesheet import Stylesheet

ALL_PATTERNS, DEFAULT_PHASE = "#ALL", "#DEFAULT"

_LITERAL_LOCATION = re.compile(
    r"""\b(?:document|json-doc|(?:doc|unparsed-text)(?:-available|-lines)?)\s*\(\s*(['"])([^'"]*)\1\s*\)"""
)

_LoadArguments: TypeAlias = tuple[File, Resolver, str | None, Limits]


class Rules:
    """Load once, then validate any number of documents. Raises SchemaError if it is incorrect.

    The rules are Schematron, or a stylesheet that writes SVRL.
    `schemas` maps the location of each include or code list, or its file name, to its text.
    A host gives its `resolver` in place of `schemas`.
    Without `require_phase`, a `phase` that they do not define means their default.
    """

    def __init__(
        self,
        schematron: str | File,
        *,
        phase: str | None = None,
        schemas: Mapping[str, str | File] | None = None,
        limits: Limits = NATIVE,
        resolver: Resolver | None = None,
        require_phase: bool = True,
    ) -> None:
        resolver = resolver or Resolver(schemas)
        main = resolver.main(schematron)
        self.__setstate__((main, resolver.for_module(main), phase, limits))
        if require_phase:
            check_phase(phase, [self])

    def __getstate__(self) -> _LoadArguments:
        """A pickle holds the texts, and is loaded anew from them."""
        return self._load_arguments

    def __setstate__(self, arguments: _LoadArguments) -> None:
        # Importing XPath takes longer than most calls, so it waits until rules are loaded.
        from oxml_mcp.xslt.errors import StylesheetError
        from oxml_mcp.xslt.transformation import running

        self._load_arguments = self._main, resolver, phase, self._limits = arguments
        #: The ids of its phases, and the one that is run. None stands for all patterns.
        self.phases: list[str] = []
        self.phase: str | None = None
        try:
            with collector_paused(), running(self._limits):
                self._loaded = self._load(resolver, phase)
        except StylesheetError as error:
            raise SchemaError(error.cause, error.remedy) from None
        # Literal locations are found now, so that a cache knows all that the rules depend on.
        self._named: dict[tuple[str, str], File] = {}
        for name, module in self._xslt.modules.items():
            values = (text for each in module.document.root.iter() for _, text in each.items())
            for _, location in sorted(set(_LITERAL_LOCATION.findall(" ".join(values)))):
                # Compilers to XSLT look from the main file, wherever the call is written.
                references = (
                    Reference(location, each.as_base(), "data")
                    for each in (module.file, self._main)
                )
                if location and (file := next(filter(None, map(resolver.find, references)), None)):
                    self._named[location, name] = file

    def _load(self, resolver: Resolver, phase: str | None) -> Program | Stylesheet:
        from oxml_mcp.validation.schematron.loading import load_program, phases_of
        from oxml_mcp.validation.schematron.source import SourceReader
        from oxml_mcp.xslt.stylesheet import Stylesheet

        reader = SourceReader(resolver, self._limits)
        if reader.is_stylesheet(self._main):
            stylesheet = Stylesheet(self._main, resolver, self._limits)
            self._xslt = stylesheet.program
            return stylesheet
        root = reader.read(self._main)
        self.phases = list(phases_of(root))
        if phase != ALL_PATTERNS and phase not in self.phases:
            phase = (root.get("defaultPhase") or ALL_PATTERNS).strip()
        self.phase = None if phase == ALL_PATTERNS else phase
        program = load_program(root, self.phase, resolver, self._limits)
        self._xslt = program.xslt
        return program

    @property
    def name(self) -> str:
        return self._main.name

    def validate(self, document: Document, resolver: Resolver | None = None) -> Report:
        """Raises SchemaError if a rule fails with an error, or reads a file that is missing."""
        return self.run(document, resolver).report.checked()

    def run(
        self, document: Document, resolver: Resolver | None = None, *, fast: bool = True
    ) -> Outcome:
        """`resolver` finds the files whose locations are computed. By default, `schemas` does."""
        from oxml_mcp.validation.schematron.compiled import StylesheetOutcome
        from oxml_mcp.validation.schematron.findings import SchematronOutcome
        from oxml_mcp.validation.schematron.model import Program
        from oxml_mcp.validation.schematron.run import Run
        from oxml_mcp.xslt.errors import StylesheetError
        from oxml_mcp.xslt.reading import Reader
        from oxml_mcp.xslt.transformation import Transformation, running

        finder = resolver or Resolver(self._load_arguments[1].supplied)
        reader = Reader(self._xslt, self._main, finder)
        reader.may_miss, reader.known = False, self._named
        try:
            with running(self._limits):
                if isinstance(self._loaded, Program):
                    return SchematronOutcome(Run(self._loaded, document, reader, fast=fast))
                run = Transformation(self._xslt, reader.source(document), {}, reader)
                return StylesheetOutcome(self._loaded, run)
        except StylesheetError as error:  # in a template, which is checked when it first runs
            raise SchemaError(error.cause, error.remedy) from None


def check_phase(phase: str | None, rule_sets: list[Rules]) -> None:
    """At least one of the rule sets must define it."""
    known = [name for each in rule_sets for name in each.phases]
    if phase and phase not in (ALL_PATTERNS, DEFAULT_PHASE, *known):
        names = format_list(map(quoted, known), "and")
        raise ArgumentError(
            f'The rules have no phase "{truncate(phase)}". They have {names or "no phases"}.'
        )
