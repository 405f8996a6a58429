"""The one way from a text to a tree, whatever its format or damage."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from oxml_mcp.document import Document, parse
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.decoding import CutCharacterError, WrongLabelError, decode_chunks
from oxml_mcp.document.reader import RefusedError
from oxml_mcp.errors import ArgumentError, EncodingError, NotWellFormedError, truncate
from oxml_mcp.inputs.formats import TRY_RECOVERY, SheetText, decode_as, format_of, split_sheet
from oxml_mcp.inputs.repair.fixes import Damage, Tally, apply_fixes, original_offset
from oxml_mcp.limits import UNLIMITED, Limits
from oxml_mcp.remedies import Remedy

if TYPE_CHECKING:
    from oxml_mcp.document.resolver import Resolver
    from oxml_mcp.inputs.tables.markup import Table

_WHAT = {"html": "HTML", "csv": "CSV", "tsv": "TSV", "sheet": "a worksheet"}


class Reading(NamedTuple):
    """How a text becomes a tree. Hosts fill it with `request_from`."""

    #: One of FORMATS, in place of what the name says.
    format: str | None = None
    #: Repairs inline text too, and adds the repairs that guess.
    recover: bool = False
    #: Whether a name means a file, in which the repairs that have one meaning are made unasked.
    repairs_named: bool = True
    #: Set by the operations that judge or rewrite the text itself, so that nothing is repaired.
    as_written: bool = False
    #: The text is a section of a streamed file, and is already converted to XML and repaired.
    is_section: bool = False

    def format_of(self, name: str | None, text: str = "") -> str:
        by_name = "sheet" if isinstance(text, SheetText) else format_of(name)
        # `format` says that a .tsv is a table, and not where its cells end.
        is_named = by_name == "sheet" or (by_name, self.format) == ("tsv", "csv")
        return by_name if is_named else self.format or by_name

    def repairs(self, name: str | None) -> bool:
        return not self.as_written and (self.recover or (self.repairs_named and name is not None))

    def accepted(self, name: str | None, text: str) -> tuple[str, ...]:
        """The values of `Document.read_as` that this reading can give."""
        format = self.format_of(name, text)
        if format != "xml" or not self.repairs(name):
            return (format, f"recovered {format}") if self.recover else (format,)
        return "xml", "recovered" if self.recover else "repaired"

    def require_xml(self, name: str | None, text: str) -> None:
        """For the operations that change the text itself."""
        format = self.format_of(name, text)
        if format == "xml" or (format == "html" and not self.format and text.startswith("<?xml")):
            return
        subject = f'"{truncate(name, 300)}"' if name else "The text"
        cause = f"{subject} is {_WHAT[format]}, not XML"
        if format == "html":
            cause += ", and writing it as XML would change how a browser reads it."
        elif format == "sheet":
            example = truncate(f"{(split_sheet(name or '') or [name])[0]}!/xl/workbook.xml", 300)
            cause += f'. The workbook\'s own XML is in members such as "{example}".'
        else:
            cause += ", so it has no markup to check or change."
        raise ArgumentError(cause, Remedy("{xml_query} reads it."))

    def table(self, texts: Iterable[str], format: str, name: str | None) -> Table:
        from oxml_mcp.inputs.tables.markup import Table  # slow to import

        return Table(texts, format, name, recover=self.recover)

    def decode_again(self, error: EncodingError, name: str | None) -> str:
        """For a file that failed to decode by the rule of its name."""
        format = self.format_of(name)
        if error.data is None or (format == "xml" and not self.repairs(name)):
            raise error
        if format != "xml":
            return decode_as(error.data, format)
        tally = Tally()
        text = TolerantText("".join(self.decode_chunks([error.data], tally)))
        text.tally, text.error = tally, copy(error)
        return text

    def decode_chunks(self, chunks: Iterable[bytes], tally: Tally) -> Iterator[str]:
        """With the repairs that apply to bytes."""

        def tolerates(error: EncodingError) -> bool:
            if isinstance(error, WrongLabelError):
                tally.add(Damage.LABEL, error.line)
            elif isinstance(error, CutCharacterError) and self.recover:
                tally.add(Damage.CUT_CHARACTER, error.line)
            else:
                error.remedy = TRY_RECOVERY
                return False
            return True

        return decode_chunks(chunks, tolerates)


class TolerantText(str):
    """A text whose bytes needed repairs."""

    tally: Tally
    #: The error to raise in a tool that does not repair.
    error: EncodingError


def read_tree(
    text: str,
    limits: Limits,
    *,
    name: str | None,
    resolver: Resolver | None,
    reading: Reading,
    compact: bool,
) -> Document:
    def parse_text(text: str, explains: bool = True) -> Document:
        return parse(text, limits, name=name, resolver=resolver, compact=compact, explains=explains)

    if reading.is_section:
        return parse_text(text)
    if (format := reading.format_of(name, text)) == "html":
        return _page(text, name, limits)
    if format != "xml":
        return _table(text, format, name, reading, parse_text)
    if reading.repairs(name):
        return _repaired(text, limits, name, reading, parse_text)
    try:
        return parse_text(text)
    except NotWellFormedError as error:
        if not reading.as_written:
            offer_recovery(error)
        raise


def offer_recovery(error: NotWellFormedError) -> None:
    if not (error.remedy or error.file or error.is_other_format):
        error.remedy = TRY_RECOVERY


def _repaired(
    text: str,
    limits: Limits,
    name: str | None,
    reading: Reading,
    parse_text: Callable[..., Document],
) -> Document:
    if not isinstance(text, TolerantText):
        try:
            return parse_text(text, explains=False)
        except (RefusedError, NotWellFormedError):
            pass  # outside the handler, the half-built tree is freed before the next is begun
    from oxml_mcp.inputs.repair.repairer import Repairer  # slow to import

    tally = Tally(text.tally if isinstance(text, TolerantText) else None)
    repairer = Repairer(limits, tally, guesses=reading.recover)
    fixes, end = repairer.find(text)
    if not repairer.has_root:  # then it is no XML, and the reader says what it is
        fixes = []
    repairer.count(text, fixes)
    try:
        document = parse_text(apply_fixes(text, fixes, end) if fixes else text)
    except NotWellFormedError as error:
        if fixes and not error.file:
            error.relocate(text, original_offset(text, fixes, error.offset))
        if not reading.recover:
            offer_recovery(error)
        raise
    if fixes or tally.counts:
        document.read_as = "recovered" if reading.recover else "repaired"
        document.hints = [*tally.hints(name), *document.hints]
    return document


def _table(
    text: str, format: str, name: str | None, reading: Reading, parse_text: Callable[..., Document]
) -> Document:
    table = reading.table([text], format, name)
    document = parse_text("".join(table))
    document.read_as = f"recovered {format}" if table.too_wide else format
    document.hints = list(table.hints())
    return document


@collector_paused()
def _page(text: str, name: str | None, limits: Limits) -> Document:
    from oxml_mcp.document.builder import Builder
    from oxml_mcp.inputs.html import build_html  # slow to import

    # The limit on the input's size bounds the tree, as it does a parsed one.
    builder = Builder(replace(limits, output_bytes=UNLIMITED, range_items=UNLIMITED))
    builder.start_document()
    hints = build_html(text, builder)
    builder.end()
    document = builder.document
    document.name, document.text, document.read_as, document.hints = name, text, "html", hints
    return document
