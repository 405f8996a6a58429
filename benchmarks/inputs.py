"""HTML, tables and damaged XML: a first query on a listed file, beside a peer, and its growth.

Run by `make bench-inputs`.
"""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from random import Random

import openpyxl
from justhtml import JustHTML

from benchmarks import report, timing
from tests.inputs.samples import values, workbook

_WORDS = "order north invoice parcel green quiet harbour lamp paper river".split()  # noqa: SIM905
_GROWTH = 12


def main() -> None:
    print(report.machine())
    report.table(["Work", "Against", "Ours", "Ratio", "Target"], _lines())


def _page(count: int) -> bytes:
    words = Random(1)

    def text(length: int) -> str:
        return " ".join(words.choices(_WORDS, k=length))

    parts = (
        f'<div class="card" id=c{n}>\n<h2>{text(3)}</h2>\n<p>{text(20)} <a href="/p/{n}?a=1&b=2">'
        f"{text(2)}</a> <b>{text(1)}</b><br>{text(10)}\n<ul><li>{text(2)}<li>{text(2)}</ul></div>\n"
        for n in range(count)
    )
    return f"<!doctype html><title>Cards</title>{''.join(parts)}".encode()


def _rows(count: int) -> list[list[object]]:
    random, first = Random(2), date(2020, 1, 1)
    rows = (
        [f"{n:06}", *random.choices(_WORDS, k=3), first + timedelta(n % 999), n % 97, n % 5000 / 4]
        for n in range(count)
    )
    return [["Id", "Name", "Region", "Kind", "Day", "Units", "Amount"], *rows]


def _table(count: int) -> bytes:
    csv.writer(saved := io.StringIO()).writerows(_rows(count))
    return saved.getvalue().encode()


def _messages(count: int, smile: str, every: int) -> bytes:
    words = Random(3)
    messages = (
        f'<sms address="+1555{n:07}" date="{1_700_000_000_000 + n}" type="{n % 2 + 1}" read="1" '
        f'body="{" ".join(words.choices(_WORDS, k=8))}{smile * (n % every == every - 1)}" />\n'
        for n in range(count)
    )
    return f"<smses>\n{''.join(messages)}</smses>\n".encode()


def _ask(name: str, content: bytes, xpath: str) -> Callable[[None], object]:
    return lambda _: Decimal(values(name, content, xpath)[0])


def _sum_by_openpyxl(content: bytes) -> Decimal:
    sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).active
    return Decimal(sum(row[6] for row in sheet.iter_rows(min_row=2, values_only=True)))


def _sum_by_csv(content: bytes) -> Decimal:
    return sum(Decimal(row["Amount"]) for row in csv.DictReader(io.StringIO(content.decode())))


def _contests() -> Iterator[tuple[str, str, Callable, Callable, float | None]]:
    page, links = _page(3_000), "count(//a[@href])"
    yield (
        "HTML, 1 MB",
        "justhtml alone, with lines",
        ours := _ask("a.html", page, links),
        lambda _: JustHTML(page, sanitize=False, track_node_locations=True) and 3_000,
        1.5,
    )
    yield "", "justhtml alone", ours, lambda _: JustHTML(page, sanitize=False) and 3_000, None
    yield "", "a tenth of it", ours, _ask("a.html", _page(300), links), _GROWTH

    book, small = (workbook({"Orders": _rows(count)}) for count in (20_000, 2_000))
    ours = _ask("a.xlsx", book, "sum(//Amount)")
    yield (
        "A sheet of 20,000 rows",
        "openpyxl, read-only",
        ours,
        lambda _: _sum_by_openpyxl(book),
        1.2,
    )
    yield "", "a tenth of it", ours, _ask("a.xlsx", small, "sum(//Amount)"), _GROWTH

    table = _table(20_000)
    ours = _ask("a.csv", table, "sum(//Amount)")
    yield "The same as CSV", "csv.DictReader", ours, lambda _: _sum_by_csv(table), None
    yield "", "a tenth of it", ours, _ask("a.csv", _table(2_000), "sum(//Amount)"), _GROWTH

    sent, pair, one = "count(//sms[@type = 2])", "&#55357;&#56832;", "&#128512;"
    for label, count in (("3 MB", 20_000), ("30 MB in one pass", 200_000)):
        for where, every in (("each fifth record", 5), ("its last record", count)):
            ours = _ask("a.xml", _messages(count, pair, every), sent)
            clean = _ask("a.xml", _messages(count, one, every), sent)
            yield f"{label}, with {where} damaged", "the clean file", ours, clean, 2
    ours, small = (_ask("a.xml", _messages(count, pair, 5), sent) for count in (20_000, 2_000))
    yield "3 MB, repaired", "a tenth of it", ours, small, _GROWTH


def _lines() -> Iterator[list[str]]:
    for label, against, ours, peer, target in _contests():
        outcome = timing.run(timing.Contest(label, ours, peer), 2, cpu=True)
        assert outcome.agreed or target == _GROWTH
        verdict = f"{target}: {report.verdict(outcome.ratio <= target)}" if target else ""
        yield [label, against, f"{outcome.ours * 1000:,.0f} ms", f"{outcome.ratio:.2f}", verdict]


if __name__ == "__main__":
    main()
