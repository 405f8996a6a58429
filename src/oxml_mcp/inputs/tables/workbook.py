"""An xlsx workbook's sheets, each as the CSV of its values. Our own reader parses every part."""

from __future__ import annotations

import csv
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from io import StringIO
from unicodedata import normalize
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document, parse
from oxml_mcp.document.decoding import decode_chunks
from oxml_mcp.document.nodes import split_name
from oxml_mcp.document.sections import Splitter
from oxml_mcp.errors import ArgumentError, LimitError, LocatedError, OxmlError, list_some, truncate
from oxml_mcp.inputs.formats import SheetText
from oxml_mcp.inputs.tables.cells import converter, number_text
from oxml_mcp.inputs.tables.markup import MOST_COLUMNS
from oxml_mcp.limits import NATIVE, format_size

_MOST_ROWS = 1_048_576  # as in Excel
# A few bytes can claim a cell far to the right, or pack a million blank ones.
_FREE_EMPTY_CELLS = 2_000_000
_EMPTY_CELLS_PER_VALUE = 100
_NAMES_IN_HINT = 20
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_DIGITS = "0123456789"


class DamagedWorkbookError(OxmlError):
    """A part is missing, or holds what no spreadsheet program writes."""


class Workbook:
    def __init__(self, name: str, part: Callable[[str], Iterable[bytes] | None], limit: int):
        """`part` gives a member of the archive. `limit` bounds the size of a sheet's values."""
        self.name, self._part, self._limit = name, part, limit
        main = next(iter(self._related("", "officeDocument").values()), "xl/workbook.xml")
        self._main, self._root = main, self._whole(main)
        parts = self._related(main, "worksheet")
        sheets = self._root.iterfind("{*}sheets/{*}sheet")
        # Hidden ones last, since the first is the one that people see first.
        ordered = sorted(sheets, key=lambda sheet: sheet.get("state", "visible") != "visible")
        #: Each worksheet's name, with its part. Charts have no cells, and are left out.
        self.sheets = {
            sheet.get("name", ""): parts[key]
            for sheet in ordered
            for attribute, key in sheet.items()
            if attribute.endswith("}id") and key in parts
        }
        if not self.sheets:
            raise self._damaged("it has no worksheet")

    def text(self, sheet: str | None) -> SheetText:
        """The CSV of that sheet, or else of the first."""
        name = next(iter(self.sheets)) if sheet is None else self._find(sheet)
        reader = _SheetReader(self._strings, cache(self._converter), self._limit)
        try:
            for root in self._sections(self.sheets[name], 2):
                reader.add(root)
        except (ValueError, LookupError):
            raise self._damaged(f"row {reader.number:,} has a wrong place or value") from None
        hints = list(reader.hints())
        if sheet is None and (others := list(self.sheets)[1:]):
            example = truncate(f"{self.name}!{others[0]}", 300)
            hints.append(
                f'This is the first sheet, "{truncate(name)}". The workbook also has '
                f'{_listed(others)}: name one as in "{example}".'
            )
        return SheetText(reader.output.getvalue(), hints)

    def _find(self, sheet: str) -> str:
        """As in a formula, the name may be quoted, and its case does not matter."""
        if sheet in self.sheets:
            return sheet
        wanted = sheet[1:-1].replace("''", "'") if sheet[0] == "'" == sheet[-1] else sheet
        for name in self.sheets:
            if _folded(name) == _folded(wanted):
                return name
        raise ArgumentError(
            f'"{truncate(self.name, 300)}" has no sheet "{truncate(sheet)}". '
            f"It has {_listed(list(self.sheets))}."
        )

    @cached_property
    def _strings(self) -> list[str]:
        # Some programs name the part, and leave it out when it would be empty.
        parts = filter(self._part, self._related(self._main, "sharedStrings").values())
        roots = (root for part in parts for root in self._sections(part, 1))
        return [_rich_text(item) for root in roots for item in root.iterfind("{*}si")]

    @cached_property
    def _formats(self) -> tuple[list[int], dict[int, str]]:
        """The id of each style's number format, and the codes that the workbook defines."""
        part = next(iter(self._related(self._main, "styles").values()), None)
        styles = self._whole(part) if part else Element("")
        ids = [int(each.get("numFmtId", 0)) for each in styles.iterfind("{*}cellXfs/{*}xf")]
        defined = styles.iterfind("{*}numFmts/{*}numFmt")
        return ids, {int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in defined}

    def _converter(self, style: str) -> Callable[[str], str]:
        ids, codes = self._formats
        if int(style) >= len(ids):
            return number_text
        settings = self._root.iterfind("{*}workbookPr")
        is_1904 = any(each.get("date1904") in ("1", "true") for each in settings)
        return converter(ids[int(style)], codes.get(ids[int(style)]), is_1904=is_1904)

    def _related(self, source: str, kind: str) -> dict[str, str]:
        """The parts of one kind that a part refers to, by their ids."""
        folder, file = posixpath.split(source)
        relations = posixpath.join(folder, "_rels", f"{file}.rels")
        return {
            each.get("Id", ""): posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
            for each in (self._whole(relations) if self._part(relations) else ())
            if each.get("Type", "").endswith(f"/{kind}") and (target := each.get("Target"))
        }

    def _whole(self, part: str) -> Element:
        (root,) = self._sections(part, 0)
        return root

    def _sections(self, part: str, depth: int) -> Iterator[Element]:
        """The root of each section. Only the outermost `depth` elements are split."""
        pieces = self._part(part)
        if pieces is None:
            raise self._damaged(f'its part "{truncate(part)}" is missing')
        texts = decode_chunks(self._within_limit(pieces))
        try:
            for _, section in Splitter(
                texts, self._parse, self._limit, lambda _, tags: min(depth, len(tags))
            ):
                yield section.root
        except LocatedError as error:
            error.file = f"{self.name}!/{part}"
            raise

    def _within_limit(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        size = 0
        for piece in pieces:
            if (size := size + len(piece)) > self._limit:
                raise _too_large(self._limit)
            yield piece

    def _parse(self, text: str) -> Document:
        document = parse(text, NATIVE, compact=False)
        if document.has_doctype:  # whose entities would have their limit anew in each section
            raise self._damaged("a part has a DOCTYPE, which the format forbids")
        return document

    def _damaged(self, cause: str) -> DamagedWorkbookError:
        name = truncate(self.name, 300)
        return DamagedWorkbookError(f'"{name}" cannot be read as a workbook: {cause}.')


class _SheetReader:
    def __init__(
        self, strings: list[str], converter: Callable[[str], Callable[[str], str]], limit: int
    ) -> None:
        self._strings, self._converter, self._limit = strings, converter, limit
        self.output = StringIO(newline="")
        self._write_row = csv.writer(self.output).writerow
        #: The numbers of the last row read and the last row written.
        self.number = self._written = 0
        self._empty_cells_left = _FREE_EMPTY_CELLS
        self._uncalculated: list[str] = []
        self._merged: list[str] = []

    def add(self, root: Element) -> None:
        namespace = f"{{{split_name(root.tag)[0]}}}"
        for row in root.iter(f"{namespace}row"):
            self.number = int(row.get("r") or self.number + 1)
            values = self._values(row, namespace)
            filled = len(values) - values.count("")
            self._empty_cells_left += _EMPTY_CELLS_PER_VALUE * filled
            self._empty_cells_left -= max(len(row), len(values), 1)
            if self._empty_cells_left < 0:
                raise LimitError(
                    f"The sheet has more than {_FREE_EMPTY_CELLS:,} empty cells, and more than "
                    f"{_EMPTY_CELLS_PER_VALUE} for each value. Delete its unused rows and columns."
                )
            if filled:
                self._write(values)
        for merged in root.iter(f"{namespace}mergeCell"):
            first, _, last = (area := merged.get("ref", "")).partition(":")
            if first.rstrip(_DIGITS) == last.rstrip(_DIGITS):
                self._merged.append(area)

    def hints(self) -> Iterator[str]:
        if cells := self._uncalculated:
            yield (
                f"{len(cells):,} formula(s), such as in {truncate(cells[0])}, were saved without "
                "a value, so they are empty here. Open the workbook and save it again."
            )
        if areas := self._merged:
            yield (
                f"{len(areas):,} cell(s) are merged over several rows, such as "
                f"{truncate(areas[-1])}. Only the first of those rows has the value."
            )

    def _values(self, row: Element, namespace: str) -> list[str]:
        values: list[str] = []
        column, value_tag = -1, f"{namespace}v"
        for cell in row:
            place = cell.get("r")
            column = _column(place.rstrip(_DIGITS)) if place else column + 1
            if not len(cell):
                continue
            kind, value = cell.get("t", "n"), cell.findtext(value_tag)
            if kind == "inlineStr":
                value = "".join(map(_rich_text, cell.iterfind(f"{namespace}is")))
            elif not value:
                if (value is None or kind != "str") and cell.find(f"{namespace}f") is not None:
                    self._uncalculated.append(place or f"row {self.number}")
            elif kind == "n":
                value = self._converter(cell.get("s", "0"))(value)
            elif kind == "s":
                value = self._strings[int(value)]
            elif kind == "b":
                value = "false" if value in ("0", "false") else "true"
            elif kind == "str":
                value = _unescaped(value)
            if value:
                if column != len(values):
                    if not len(values) < column < MOST_COLUMNS:
                        raise ValueError
                    values += [""] * (column - len(values))
                values.append(value)
        return values

    def _write(self, values: list[str]) -> None:
        if not self._written < self.number <= _MOST_ROWS:
            raise ValueError
        if self.output.tell() + sum(map(len, values)) > self._limit:
            raise _too_large(self._limit)  # many cells may share one long text
        self.output.write("\r\n" * (self.number - self._written - 1))
        self._write_row(values)
        self._written = self.number


def _folded(name: str) -> str:
    return normalize("NFC", name).strip().casefold()


def _listed(names: list[str]) -> str:
    return list_some([f'"{truncate(name)}"' for name in names], _NAMES_IN_HINT)


@cache
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError
    return sum(26**power * (ord(c) - 64) for power, c in enumerate(reversed(letters))) - 1


def _rich_text(item: Element) -> str:
    """Its own text and that of its runs, without the phonetic guides."""
    if len(item) == 1 and not len(item[0]):
        return _unescaped(item[0].text or "")
    texts = (*item.iterfind("{*}t"), *item.iterfind("{*}r/{*}t"))
    return _unescaped("".join(each.text or "" for each in texts))


def _unescaped(text: str) -> str:
    """The format writes a carriage return, among others, as _x000D_."""
    if "_x" not in text:
        return text
    units = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _too_large(limit: int) -> LimitError:
    return LimitError(
        f"The sheet unpacks to more than the limit of {format_size(limit)} for a file "
        "(--max-document-mib)."
    )
