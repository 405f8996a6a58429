"""Chooses the XSD version, and joins the built schema to its fast check."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from oxml_mcp.document import Document
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import SchemaError, format_list
from oxml_mcp.limits import Limits
from oxml_mcp.validation.report import Report
from oxml_mcp.validation.xsd.assessment.walk import Root, assess
from oxml_mcp.validation.xsd.fast.elements import FastCheck
from oxml_mcp.validation.xsd.grammar import Grammar
from oxml_mcp.validation.xsd.loading.building import build
from oxml_mcp.validation.xsd.loading.composition import Composition
from oxml_mcp.validation.xsd.names import XS, format_namespace

_NEW_IN_11 = ("assert", "assertion", "alternative", "openContent", "defaultOpenContent", "override")


@dataclass(frozen=True)
class SchemaValidator:
    grammar: Grammar
    fast: FastCheck
    hints: list[str]
    #: The keys of `schemas` that were not used.
    unused: list[str]
    #: The names of the files that the main schema reaches.
    reached: list[str]

    def validate(self, document: Document, roots: Sequence[Root] | None = None) -> Report:
        report = assess(self.grammar, document, self.fast, roots=roots)
        return Report(report.violations, [*report.hints, *self.hints])


def load_validator(
    main: File, resolver: Resolver, version: str, limits: Limits, lenient: bool = False
) -> SchemaValidator:
    """ "auto" is 1.0 for a schema that is correct and whole as 1.0, and otherwise 1.1."""
    if version == "auto":
        composition = Composition(main, resolver, "1.0", limits, lenient=lenient)
        if not composition.left_out and not (lenient and _has_elements_of_11(composition)):
            with suppress(SchemaError):
                return _validator(composition)
        version = "1.1"
    return _validator(Composition(main, resolver, version, limits, lenient=lenient))


def _has_elements_of_11(composition: Composition) -> bool:
    """A lenient load would pass over them as 1.0."""
    roots = [part.file.root for part in composition.parts]
    return any(root.find(f".//{XS}{tag}") is not None for root in roots for tag in _NEW_IN_11)


def _validator(composition: Composition) -> SchemaValidator:
    grammar, hints = build(composition), []
    if missing := [str(each) for each in composition.missing if each.location]:
        hints.append(
            f"Not supplied, and not needed for this verdict: {format_list(missing, 'and')}."
        )
    for copy in dict.fromkeys(composition.skipped_copies):
        hints.append(
            f"Skipped {quoted(copy.name)}: it is a second copy of the schema for "
            f"{format_namespace(copy.namespace)}, and the first one is used."
        )
    for url, name in composition.stand_ins.items():
        hints.append(f"{quoted(name)} was taken for {quoted(url)}.")
    reached = (part.file.name for part in composition.parts if part.is_reached)
    return SchemaValidator(
        grammar, FastCheck(grammar), hints, composition.unused, list(dict.fromkeys(reached))
    )
