"""A loaded rule set."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

from oxml_mcp.document import Document
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.reader import collector_paused
from oxml_mcp.document.resolver import File, Reference, Resolver
from oxml_mcp.errors import ArgumentError, LimitError, truncate
from oxml_mcp.limits import NATIVE, Limits
from oxml_mcp.validation.report import Report
from oxml_mcp.validation.xsd.names import spell_list

if TYPE_CHECKING:
    from oxml_mcp.validation.schematron.findings import Outcome

ALL_PATTERNS, DEFAULT_PHASE = "#ALL", "#DEFAULT"

_LITERAL_LOCATION = re.compile(r"""\b(?:document|doc|doc-available)\s*\(\s*(['"])(.*?)\1\s*\)""")
_TOO_DEEP = (
    "The functions, variables or abstract rules of the rule set nest too deeply for the stack."
)

_Recipe: TypeAlias = tuple[File, Resolver, str | None, Limits]


class Rules:
    """Load once, then validate any number of documents. Raises SchemaError if it is incorrect.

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

    def __getstate__(self) -> _Recipe:
        """A pickle holds the texts, and is loaded anew from them."""
        return self._recipe

    def __setstate__(self, recipe: _Recipe) -> None:
        # Importing XPath takes longer than most calls, so only rules pay for it.
        from oxml_mcp.validation.schematron.loading import load_program, phases_of
        from oxml_mcp.validation.schematron.source import SourceReader

        self._recipe = self._main, resolver, phase, self._limits = recipe
        try:
            with collector_paused():
                root = SourceReader(resolver, self._limits).read(self._main)
                #: The ids of its phases.
                self.phases = list(phases_of(root))
                if phase != ALL_PATTERNS and phase not in self.phases:
                    phase = (root.get("defaultPhase") or ALL_PATTERNS).strip()
                #: The phase that is run. None stands for all patterns.
                self.phase = None if phase == ALL_PATTERNS else phase
                self._program = load_program(root, self.phase, self._limits)
        except RecursionError:
            raise LimitError(_TOO_DEEP) from None
        # Literal locations are found now, so that a cache knows all that the rules depend on.
        self._named = {"": self._main}
        for written in root.walk():
            for _, location in _LITERAL_LOCATION.findall(" ".join(written.element.attrib.values())):
                for base in (written.origin.file, self._main):
                    if location not in self._named and (
                        file := resolver.find(Reference(location, base.as_base(), "data"))
                    ):
                        self._named[location] = file
        self._code_lists: dict[File, Document] = {}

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
        from oxml_mcp.validation.schematron.findings import Outcome
        from oxml_mcp.validation.schematron.run import Run
        from oxml_mcp.validation.xsd.loading.files import parse_source

        finder = resolver or Resolver(self._recipe[1].supplied)
        opened: dict[File, Document] = {}

        def find_document(location: str, holder: Document | None) -> Document | None:
            if holder is None and location in self._named:
                file, kept = self._named[location], self._code_lists
            else:
                base = self._main.as_base() if holder is None else finder.base(holder.name)
                found = finder.find(Reference(location, base, "data"))
                if found is None:
                    return None
                file, kept = found, opened
            if file not in kept:
                kept[file] = parse_source(file, self._limits, f"The file {quoted(file.name)}")
            return kept[file]

        try:
            with collector_paused():
                return Outcome(Run(self._program, document, find_document, self._limits, fast=fast))
        except RecursionError:
            raise LimitError(_TOO_DEEP) from None


def check_phase(phase: str | None, rule_sets: list[Rules]) -> None:
    """At least one of the rule sets must define it."""
    known = [name for each in rule_sets for name in each.phases]
    if phase and phase not in (ALL_PATTERNS, DEFAULT_PHASE, *known):
        names = spell_list(map(quoted, known), "and")
        raise ArgumentError(
            f'The rules have no phase "{truncate(phase)}". They have {names or "no phases"}.'
        )
