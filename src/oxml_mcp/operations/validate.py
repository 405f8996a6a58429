"""Validates documents against an XML Schema, RELAX NG, a DTD and Schematron rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from oxml_mcp.document.cache import load_cached
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import ArgumentError
from oxml_mcp.operations.context import Context, Json
from oxml_mcp.operations.sources import Documents, Source, each
from oxml_mcp.validation.relaxng import RelaxNG
from oxml_mcp.validation.report import Report
from oxml_mcp.validation.schematron import Rules
from oxml_mcp.validation.schematron.rules import check_phase
from oxml_mcp.validation.validator import Validator
from oxml_mcp.validation.verdict import verdict_of
from oxml_mcp.validation.xsd import Schema
from oxml_mcp.validation.xsd.cache import cached_schema

if TYPE_CHECKING:
    from oxml_mcp.validation.schematron.findings import Outcome


class Request(NamedTuple):
    xsd: File | Schema | None = None
    rules: Sequence[File | Rules] = ()
    #: A file replaces the external subset. None means the DOCTYPE, if nothing else is given.
    dtd: bool | File | None = None
    relaxng: File | RelaxNG | None = None
    phase: str | None = None
    xsd_version: str = "auto"


class Result(NamedTuple):
    """For one document."""

    name: str | None
    report: Report
    #: The run of each rule set.
    outcomes: list[Outcome]

    @property
    def verdict(self) -> str:
        return verdict_of(self.report)

    def svrl(self) -> str:
        from oxml_mcp.validation.schematron.svrl import write_svrl

        for outcome in self.outcomes:
            if outcome.report.failure:  # SVRL cannot say that it is incomplete
                raise outcome.report.failure
        return write_svrl(self.outcomes)

    def to_json(self) -> Json:
        """Without the violations, which a host may page."""
        count = len(self.report.violations)
        return {"valid": self.report.valid} | ({"violation_count": count} if count else {})


def load(request: Request, context: Context) -> Validator:
    """Separate from `run`, so that a host can load once for many runs."""
    schema = request.xsd and load_schema(request.xsd, request.xsd_version, context)
    rules = [_load_rules(given, request.phase, context) for given in dict.fromkeys(request.rules)]
    if request.phase and not rules:
        raise ArgumentError("`phase` chooses among Schematron patterns, so it needs `rules`.")
    check_phase(request.phase, rules)
    return Validator(
        schema, rules, request.dtd, request.relaxng and _load_relaxng(request.relaxng, context)
    )


def run(validator: Validator, documents: Documents, context: Context) -> Iterator[Result]:
    """One document is in memory at a time. Its hints are in its report."""
    reader = context.as_written().changed(resolver=validator.reading(context.resolver))

    @collector_paused()  # a tree that no cache keeps is freed before it could be walked
    def validate(source: Source) -> Result:
        if validator.checks_dtd:  # which needs a reading of its own
            source = source._replace(tree=None)
        document = reader.tree(source, keep=isinstance(documents, Source))
        outcomes: list[Outcome] = []
        report = validator.validate(document, context.resolver, outcomes)
        return Result(source.name, report, outcomes)

    return each(documents, validate)


def reports(request: Request, documents: Documents, context: Context) -> Iterator[Result]:
    """Loads and runs. The results have no `outcomes`, so they can pass between processes."""
    results = run(load(request, context), documents, context)
    return (result._replace(outcomes=[]) for result in results)


def load_schema(main: File | Schema, version: str, context: Context) -> Schema:
    if isinstance(main, Schema):
        return main
    with context.loading(main):
        return cached_schema(context.resolver, main, version, context.limits)


def _load_relaxng(main: File | RelaxNG, context: Context) -> RelaxNG:
    if isinstance(main, RelaxNG):
        return main

    def load(resolver: Resolver) -> RelaxNG:
        return RelaxNG(main, resolver=resolver, limits=context.limits)

    with context.loading(main):
        return load_cached(context.resolver, ("relaxng", context.limits), main, load)


def _load_rules(main: File | Rules, phase: str | None, context: Context) -> Rules:
    if isinstance(main, Rules):
        return main

    def load(resolver: Resolver) -> Rules:
        return Rules(main, phase=phase, resolver=resolver, limits=limits, require_phase=False)

    limits = context.limits
    with context.loading(main):
        return load_cached(context.resolver, ("rules", phase, limits), main, load)
