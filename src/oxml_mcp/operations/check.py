"""Checks that documents are well-formed."""

from __future__ import annotations

from copy import copy
from typing import NamedTuple

from oxml_mcp.errors import EncodingError, LocatedError, NotWellFormedError
from oxml_mcp.inspection.check import Checker, describe_fault
from oxml_mcp.operations.context import Context, Json
from oxml_mcp.operations.sources import Documents, Source, each
from oxml_mcp.remedies import Wording


class Result(NamedTuple):
    """For one document."""

    name: str | None
    nodes: int = 0
    fault: LocatedError | None = None

    @property
    def verdict(self) -> str:
        return f"The document is well-formed ({self.nodes} nodes)."

    def to_json(self, wording: Wording) -> Json:
        if self.fault:
            return {"well_formed": False, **describe_fault(self.fault, wording)}
        return {"well_formed": True, "nodes": self.nodes}


def run(documents: Documents, context: Context) -> list[Result]:
    is_many = not isinstance(documents, Source)
    checker = Checker(context.limits, context.resolver, context.hints, names_hints=is_many)
    faults = (NotWellFormedError, EncodingError) if is_many else (NotWellFormedError,)

    def check(source: Source) -> Result:
        try:
            if stored := context.stored(source):
                return Result(source.name, checker.check_stored(stored))
            return Result(source.name, checker.check_text(context.text(source), source.name))
        except faults as error:
            return Result(source.name, fault=copy(error))  # a traceback would hold the text

    return list(each(documents, check))


def failures(results: list[Result], wording: Wording) -> list[Json]:
    return [{"document": r.name, **describe_fault(r.fault, wording)} for r in results if r.fault]
