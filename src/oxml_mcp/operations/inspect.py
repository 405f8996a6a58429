"""Outlines one document, or many as one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from oxml_mcp.inspection.outline import Outline
from oxml_mcp.inspection.summary import summarize
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.operations.context import Context, Json
from oxml_mcp.operations.sharing import each_shared
from oxml_mcp.operations.sources import Documents, Source, each
from oxml_mcp.streaming.stored_document import WHOLE_BYTES


def run(documents: Documents, context: Context, characters: int = UNLIMITED) -> Json:
    """The summary, within `characters`. It is empty if no document could be read."""
    if (merged := _merged(each_shared(documents, context, _outline_of_all))) is None:
        return {}
    summary, hints = summarize(merged, characters)
    context.hints += hints
    return summary


def _outline_of_all(documents: Documents, context: Context) -> list[Outline]:
    """One outline, or none."""
    # Questions about one document are likely to follow, so its tree is built where it is kept.
    keeps_tree = bool(context.trees) and isinstance(documents, Source)

    def outline_of(source: Source) -> Outline:
        stored = context.stored(source, UNLIMITED if keeps_tree else WHOLE_BYTES)
        if not stored:
            return Outline.of(context.tree(source))
        if keeps_tree and not stored.is_large:
            with suppress(MemoryError):  # one pass needs no room for a tree
                return Outline.of(stored.document())
        return Outline.read(stored)

    merged = _merged(each(documents, outline_of))
    return [] if merged is None else [merged]


def _merged(outlines: Iterator[Outline]) -> Outline | None:
    if merged := next(outlines, None):
        for outline in outlines:
            merged.merge(outline)
    return merged
