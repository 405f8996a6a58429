"""Every fault of a damaged document, and the patch that repairs them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from typing import NamedTuple

from oxml_mcp.document import Document
from oxml_mcp.document.characters import SURROGATE
from oxml_mcp.document.decoding import (
    Decoded,
    WrongLabelError,
    declared_label,
    decode_file,
)
from oxml_mcp.document.sections import Place
from oxml_mcp.edit.draft import Draft
from oxml_mcp.edit.splices import Splice
from oxml_mcp.errors import LocatedError, NotWellFormedError
from oxml_mcp.inputs.repair.fixes import (
    Damage,
    Fix,
    Tally,
    apply_fixes,
    original_offset,
    without_overlaps,
)
from oxml_mcp.inputs.repair.repairer import Repairer
from oxml_mcp.operations.context import Context
from oxml_mcp.operations.sources import Source

_UNNAMED = "document.xml"


class Fault(NamedTuple):
    line: int
    column: int
    message: str


class Survey(NamedTuple):
    faults: list[Fault]
    patch: str
    #: The first fault that the patch leaves.
    remaining: LocatedError | None
    #: Of the document after the patch.
    nodes: int
    #: The patch, as changes to the text.
    splices: Sequence[Splice] = ()


def survey(source: Source, context: Context, check: Callable[[str], int]) -> Survey:
    """`check` counts the nodes of a text, or raises NotWellFormedError."""
    text, saved, fixes = _read(source, context)
    if not fixes:
        with suppress(NotWellFormedError):
            return Survey([], "", None, check(text))
    repairer = Repairer(context.limits, Tally(), guesses=True)
    found, end = repairer.find(text)
    fixes = without_overlaps([*fixes, *found]) if repairer.has_root else []
    remaining, nodes = None, 0
    try:
        nodes = check(apply_fixes(text, fixes, end))
    except NotWellFormedError as error:
        remaining = copy(error)
        if not error.file:
            remaining.relocate(text, original_offset(text, fixes, error.offset))
    original = Document()
    original.text = text
    draft = Draft(original, context.patch_name(source.name) if source.name else _UNNAMED, saved)
    draft.splice(splices := [(fix.start, fix.end, fix.replacement) for fix in fixes])
    store, name = context.store, source.name
    prefix = store.repository_prefix(name) if store and name and saved else ""
    # No file can hold a lone surrogate, and no reply can carry the line that has one.
    patch = "" if SURROGATE.search(text) else draft.patch(prefix)
    return Survey(list(_placed(text, fixes)), patch, remaining, nodes, splices)


def _read(source: Source, context: Context) -> tuple[str, Decoded | None, list[Fix]]:
    """The text, its bytes if it is a file, and the repair of an impossible label."""
    try:
        source = context.with_bytes(source)
    except WrongLabelError as error:
        assert error.data is not None
        saved = decode_file(error.data, "UTF-8")
        label = declared_label(saved.text) or ""
        start = saved.text.index(label, saved.text.index("encoding") + len("encoding"))
        return saved.text, saved, [Fix(start, start + len(label), "UTF-8", Damage.LABEL)]
    return context.text(source), source.saved, []


def _placed(text: str, fixes: list[Fix]) -> Iterator[Fault]:
    place = Place()
    for fix in fixes:
        if fix.damage:
            between = text[place.offset : fix.start]
            place = place.after(between, len(between))
            yield Fault(place.line, place.column, fix.damage.describe(fix.quote(text)))
