"""Outlines one document, or many as one."""

from __future__ import annotations

from contextlib import suppress

from oxml_mcp.inspection.outline import Outline
from oxml_mcp.inspection.summary import summarize
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.operations.context import Context, Json
from oxml_mcp.operations.sources import Documents, Source, each
from oxml_mcp.streaming.stored_document import WHOLE_BYTES


def run(documents: Documents, context: Context, characters: int = UNLIMITED) -> Json:
    """The summary, within `characters`. It is empty if no document could be read."""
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

    outlines = each(documents, outline_of)
    if (merged := next(outlines, None)) is None:
        return {}
    for outline in outlines:
        merged.merge(outline)
    summary, hints = summarize(merged, characters)
    context.hints += hints
    return summary
