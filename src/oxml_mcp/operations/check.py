"""Checks that documents are well-formed."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING, NamedTuple

from oxml_mcp.errors import EncodingError, LocatedError, NotWellFormedError
from oxml_mcp.inspection.check import Checker, describe_fault
from oxml_mcp.operations.context import Context, Json
from oxml_mcp.operations.sources import Documents, Source, each
from oxml_mcp.remedies import Wording

if TYPE_CHECKING:
    from oxml_mcp.edit.splices import Splice
    from oxml_mcp.operations.faults import Fault


class Result(NamedTuple):
    """For one document."""

    name: str | None
    nodes: int = 0
    fault: LocatedError | None = None
    #: With `recover`: the faults that `patch` repairs. `fault` is then the first that it leaves.
    repaired: Sequence[Fault] = ()
    patch: str = ""
    splices: Sequence[Splice] = ()

    @property
    def is_well_formed(self) -> bool:
        return not (self.fault or self.repaired)

    def faults(self, wording: Wording) -> list[Json]:
        left = [describe_fault(self.fault, wording)] if self.fault else []
        return [*(fault._asdict() for fault in self.repaired), *left]

    @property
    def verdict(self) -> str:
        return f"The document is well-formed ({self.nodes} nodes)."

    def to_json(self, wording: Wording) -> Json:
        """Without the list of faults and the patch, which a host may page."""
        if not self.is_well_formed:
            return {
                "well_formed": False,
                **self._replace(repaired=self.repaired[:1]).faults(wording)[0],
            }
        return {"well_formed": True, "nodes": self.nodes}


def run(documents: Documents, context: Context) -> list[Result]:
    is_many, context = not isinstance(documents, Source), context.as_written()
    checker = Checker(context.limits, context.resolver, context.hints, names_hints=is_many)
    faults = (NotWellFormedError, EncodingError) if is_many else (NotWellFormedError,)

    def check(source: Source) -> Result:
        try:
            context.refuse_table(source)
            if context.reading.recover:
                context.require_xml(source)  # a patch would break a page for browsers
                return _with_every_fault(source, context, checker)
            if stored := context.stored(source):
                return Result(source.name, checker.check_stored(stored))
            return Result(source.name, checker.check_text(context.text(source), source.name))
        except faults as error:
            return Result(source.name, fault=copy(error))  # a traceback would hold the text

    return list(each(documents, check))


def _with_every_fault(source: Source, context: Context, checker: Checker) -> Result:
    from oxml_mcp.operations.faults import survey  # slow to import

    found = survey(source, context, lambda text: checker.check_text(text, source.name))
    return Result(
        source.name, found.nodes, found.remaining, found.faults, found.patch, found.splices
    )


def failures(results: list[Result], wording: Wording) -> list[Json]:
    return [{"document": each.name, **fault} for each in results for fault in each.faults(wording)]


def patch_of(results: list[Result]) -> str:
    return "".join(result.patch for result in results)
