"""A batch of a query's documents, read by another process. The answer must not depend on which.

So a helper takes on only the plain case. If a file cannot be read, or the evaluation has anything
to remark, it gives up, and the query's own process reads the batch.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from oxml_mcp.document import Document
from oxml_mcp.query.compiling import CompiledQuery
from oxml_mcp.query.rendering import Renderer
from oxml_mcp.query.request import Request
from oxml_mcp.streaming.queries import Partial, Plan
from oxml_mcp.streaming.stored_document import StoredDocument
from oxml_mcp.xpath import DynamicContext, Items


class Task(NamedTuple):
    """The same for all the batches."""

    request: Request
    variables: Mapping[str, Items]
    now: datetime
    #: As `Plan.run` takes it.
    keep: int | None


class Batch(NamedTuple):
    partial: Partial
    #: The reader's.
    hints: list[str]
    #: The documents that the query's own `Diagnosis` must see, each with whether that holds even
    #: if it has no open questions.
    telling: dict[str, bool]


def read_batch(task: Task, query: CompiledQuery, sources: Iterable[StoredDocument]) -> Batch | None:
    needs_origins = task.request.output == "path"
    plan = Plan(query.xpath, list(query.columns.values()), needs_origins)
    render = Renderer(query, with_sources=True)
    diagnosis = query.diagnosis(has_result=None, several=True)
    shared = DynamicContext(variables=task.variables)
    shared.now = task.now
    hints: list[str] = []
    telling: dict[str, bool] = {}

    def make_context(documents: Sequence[Document]) -> DynamicContext:
        for document in documents:
            findings, questions = diagnosis.findings, diagnosis.open_questions
            diagnosis.observe(document)
            hints.extend(document.hints)
            if diagnosis.findings != findings or diagnosis.open_questions != questions:
                telling[document.name or ""] = diagnosis.findings != findings
        return shared.fork(documents)

    partial = plan.run_on_batch(sources, make_context, render.each, task.keep)
    if partial is None or not shared.notes.is_blank or any(render.hints()):
        return None
    return Batch(partial, hints, telling)
