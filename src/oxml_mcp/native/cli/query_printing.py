"""How `oxml-mcp query` prints values and rows."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

from oxml_mcp.json_text import encode_json
from oxml_mcp.native.cli.command import Result, display_name
from oxml_mcp.native.cli.failures import place
from oxml_mcp.query.csv_text import CsvWriter, labelled_table
from oxml_mcp.query.evaluation import known_columns
from oxml_mcp.query.pages import Page

DELIMITERS = {",": ",", ";": ";", "|": "|", "\t": "\t", "\\t": "\t", "tab": "\t"}


class Printer:
    """For the answer to the file `path`, or to all the files if that is None."""

    def __init__(self, options: Namespace, path: str | None = None) -> None:
        self._options, self._path = options, path
        self._csv = _csv_writer(options)

    def result(self, page: Page) -> Result:
        options, header = self._options, ""
        if options.json:
            return Result("", page.to_json(), page.hints)
        if page.query.xpath.is_serialized:
            return Result(page.encoded(self.entries(page)), hints=page.hints)
        if page.columns and options.output != "jsonl":
            if self._path and len(options.files) > 1 and not known_columns(page.query):
                names, *rows = page.table(self._labels(page))
                records = [dict(zip(map(str, names), row, strict=True)) for row in rows]
                return Result("", hints=page.hints, records=records)
            labels: list[str] | None = [] if self._is_labelled(page) else None
            header = self._csv.header(labelled_table(page.columns, [], labels)[0])
        page.flush(self.entries)
        return Result(page.flushed, hints=[*page.hints, *self._csv.hints()], header=header)

    def entries(self, page: Page) -> str:
        labels = self._labels(page)
        if not page.columns:
            return self._lines(page.texts, labels)
        header, *rows = page.table(labels)
        if self._options.output != "jsonl":
            return self._csv.rows(rows)
        return "".join(f"{encode_json(dict(zip(header, row, strict=True)))}\n" for row in rows)

    def _is_labelled(self, page: Page) -> bool:
        """Whether each value or row begins with the name of its file."""
        options = self._options
        if not page.query.request.is_table:
            return bool(options.with_filename)
        several = options.with_filename or len(options.files) > 1
        return several if self._path else page.has_sources

    def _labels(self, page: Page) -> list[str | None] | None:
        if not self._is_labelled(page):
            return None
        names = (entry.source or self._path for entry in page.entries)
        return [name and display_name(name) for name in names]

    def _lines(self, texts: list[str], labels: list[str | None] | None) -> str:
        end = "\0" if self._options.null else "\n"
        if not labels:
            return "".join([text + end for text in texts])
        starts = (f"{place(name)}:" if name else "" for name in labels)
        return "".join(start + text + end for start, text in zip(starts, texts, strict=True))


def _csv_writer(options: Namespace) -> CsvWriter:
    return CsvWriter(DELIMITERS[options.delimiter or ","], mark=options.bom)


def with_one_header(results: Iterator[Result], options: Namespace) -> Iterator[Result]:
    """Columns that come from the data wait for the last file, which may add to them."""
    for result in results:
        if not result.records:
            yield result
            continue
        rest = [result, *results]
        columns = list({name: None for each in rest for row in each.records for name in row})
        for each in rest:
            rows = (list(map(row.get, columns)) for row in each.records)
            csv = _csv_writer(options)
            header, output = csv.header(columns), csv.rows(rows)
            yield replace(each, header=header, output=output, hints=[*each.hints, *csv.hints()])
