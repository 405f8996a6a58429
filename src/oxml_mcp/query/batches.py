"""A batch of a query's documents, read by another process. The answer must not depend on which.

So a helper takes on only the plain case. If a file cannot be read, or the evaluation produces
a hint, it gives up, and the query's own process reads the batch.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from oxml_mcp.document import Document
from oxml_mcp.limits import MIB
from oxml_mcp.lru import Lru
from oxml_mcp.query.compiling import CompiledQuery
from oxml_mcp.query.rendering import Renderer
from oxml_mcp.query.request import Request
from oxml_mcp.streaming.queries import Partial, Plan
from oxml_mcp.streaming.stored_document import StoredDocument
from oxml_mcp.xpath import DynamicContext, Items

_BYTES_PER_PLAN = 8 * MIB  # with the totals of its latest batch


class Task(NamedTuple):
    """The same for all the batches."""

    request: Request
    variables: Mapping[str, Items]
    now: datetime
    #: As `Plan.run` takes it.
    keep: int | None


class Batch(NamedTuple):
    partial: Partial
    #: Hints from parsing the documents.
    hints: list[str]
    #: The documents that the query's own `Diagnosis` must see, each with whether it caused a
    #: finding. The others are needed only while that `Diagnosis` has open questions.
    to_observe: dict[str, bool]


def read_batch(
    task: Task, query: CompiledQuery, sources: Iterable[StoredDocument], cache: Lru[Hashable, Any]
) -> Batch | None:
    """`cache` keeps the plan for the helper's next batch."""
    parts = query.xpath, tuple(query.columns.values()), task.request.output == "path"
    plan: Plan = cache.get_or_make((Plan, *parts), lambda: Plan(*parts), _BYTES_PER_PLAN)
    render = Renderer(query, with_sources=True)
    diagnosis = query.diagnosis(has_result=None, several=True)
    shared = DynamicContext(variables=task.variables)
    shared.now = task.now
    hints: list[str] = []
    to_observe: dict[str, bool] = {}
    known = diagnosis.findings, diagnosis.open_questions

    def make_context(documents: Sequence[Document]) -> DynamicContext:
        nonlocal known
        for document in documents:
            diagnosis.observe(document)
            hints.extend(document.hints)
            before, known = known, (diagnosis.findings, diagnosis.open_questions)
            if known != before:
                to_observe[document.name or ""] = known[0] != before[0]
        return shared.fork(documents)

    partial = plan.run_on_batch(sources, make_context, render.each, task.keep)
    if partial is None or not shared.notes.is_blank or any(render.hints()):
        return None
    return Batch(partial, hints, to_observe)
