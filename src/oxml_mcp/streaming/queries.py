"""Runs a query over one document, or one section of a large document, at a time."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice, repeat
from typing import Any, NamedTuple, TypeAlias, TypeVar

from oxml_mcp.document import Document
from oxml_mcp.document.collector import collecting_seldom
from oxml_mcp.document.sections import RecordTooLargeError, StartTag, enclosed
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import MOST_PAGE_CHARACTERS, UNLIMITED
from oxml_mcp.store import TooLargeError
from oxml_mcp.store.errors import quote_names
from oxml_mcp.streaming.aggregates import KEEP, Totals
from oxml_mcp.streaming.ordering import RowOrder
from oxml_mcp.streaming.origins import with_origins
from oxml_mcp.streaming.records import NO_NODES, Records, Unstreamable
from oxml_mcp.streaming.refusals import refusal
from oxml_mcp.streaming.rewriting import REPEATED, Matches, TotalsPlanner, plan_matches, split_slice
from oxml_mcp.streaming.stored_document import WHOLE_BYTES, StoredDocument
from oxml_mcp.xpath import DynamicContext, Function, XPath, syntax
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.tabulation import Tabulation
from oxml_mcp.xpath.values.atomic import CLASSES
from oxml_mcp.xpath.values.items import Items

__all__ = ["NeedsWholeTree", "Partial", "Plan", "Restart", "plan_query", "refusal"]

R = TypeVar("R")
MakeContext: TypeAlias = Callable[[Sequence[Document]], DynamicContext]
#: Takes some matches, and gives a function that renders the one at an index.
Render: TypeAlias = Callable[[Items, DynamicContext], Callable[[int], R]]
OnError: TypeAlias = Callable[[StoredDocument, OxmlError | OSError], None]
#: A section's context, and the nodes in it that an earlier section had too.
_Part: TypeAlias = tuple[DynamicContext, Items]

_INCLUDE_TAG = re.compile(r"""<(?:[^\s<>:]+:)?include\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*+>""")
_HREF = re.compile(r"""\shref\s*=\s*(["'])(?:[^"']*/)?([^"'/]*)\1""")

#: How many matches a batch renders when only a page is wanted, which seldom needs later batches.
_RENDERED_IN_BATCH = 200


class Partial(NamedTuple):
    """What a batch of documents adds to the answer, as values that pickle."""

    #: The rendered matches, the rows to sort, or for each `Totals` its rows.
    rows: list[Any]
    matches: int = 0
    #: Whether only the first matches are rendered.
    is_cut: bool = False
    has_dates: bool = False


class Restart(Exception):
    """A file broke after it had added to the answer. Run again without it."""


class NeedsWholeTree(Exception):
    """An xi:include points into its own file, whose target a section may not contain."""


class Plan:
    """It keeps the totals of its latest run, so it serves one caller."""

    def __init__(self, xpath: XPath, columns: Sequence[XPath], needs_origins: bool) -> None:
        """Raises Unstreamable."""
        self._needs_origins = needs_origins
        self._xpath, self._columns = xpath, columns
        self._compiled: dict[int, XPath] = {}
        self._records = records = Records()
        if any(syntax.reads(each) & syntax.FOCUS for each in xpath.prolog.variables.values()):
            raise Unstreamable
        for declared in (tree for each in (xpath, *columns) for tree in each.prolog.trees):
            records.function_item(declared)
        sequence, self._slice = split_slice(xpath.tree)
        self._matches: Matches | None = None
        try:
            self._matches = plan_matches(sequence)
        except Unstreamable:
            planner = TotalsPlanner(records, is_exact=xpath.static.version == "auto")
            self._slice = range(UNLIMITED)
            self._final = xpath.with_tree(planner.rewritten(xpath.tree))
            self._totals = planner.totals
            if not self._totals:
                raise
        else:
            self._follow_matches(self._matches)
        self._record_paths = [
            xpath.with_tree(syntax.Path(syntax.Root(), route))
            for route in records.outermost()
            if route
        ]

    def _follow_matches(self, matches: Matches) -> None:
        records = self._records
        found = records.nodes(matches.unsorted, NO_NODES)
        for key in matches.order.keys if matches.order else ():
            records.nodes(key, NO_NODES)
        for column in self._columns:
            records.content(column.tree, found)
        if not self._columns:
            records.hold(found)

    def run(
        self,
        sources: Iterable[StoredDocument | Partial],
        make_context: MakeContext,
        render: Render[R],
        on_error: OnError,
        keep: int | None = None,
    ) -> Iterator[Callable[[], R]]:
        """For each result in order, a function that renders it. Call it before drawing the next.

        Only the first `keep` may be called. `on_error` hears of a file that is skipped.
        """
        parts = self._parts(sources, make_context, on_error)
        if self._matches is None:
            results = self._aggregated(parts, make_context([]), render)
        elif self._matches.order:
            results = self._sorted(self._matches, parts, make_context([]), render, keep)
        else:
            results = self._in_order(self._matches, parts, render)
        yield from islice(results, self._slice.start, self._slice.stop)
        for _ in parts:  # a fault after the last wanted result still counts
            pass

    @property
    def takes_batches(self) -> bool:
        """Nodes cannot pass between processes."""
        totals = () if self._matches else self._totals
        return all(each.function is not KEEP for own in totals for each in own.aggregates)

    def run_on_batch(
        self,
        sources: Iterable[StoredDocument],
        make_context: MakeContext,
        render: Render[R],
        keep: int | None,
    ) -> Partial | None:
        """What `run` takes in place of these sources. None if it must read them itself."""
        parts, context = self._parts(sources, make_context, _reraise), make_context([])
        if self._matches is None:
            self._add_up(parts, context)
            rows = [_WithFrame(self._xpath, each.as_table)(context) for each in self._totals]
            found = None if None in rows else Partial(rows)
        elif self._matches.order:
            order = RowOrder(self._matches.order, self._most(keep))
            rows, count = self._contenders(self._matches, order, parts, context, render, keep)
            found = Partial([*order.sample_rows(), *rows], count)
        else:
            results = self._in_order(self._matches, parts, render)
            is_page = keep is not None and keep <= MOST_PAGE_CHARACTERS
            rows = [each() for each in islice(results, _RENDERED_IN_BATCH if is_page else None)]
            others = sum(1 for _ in results)
            found = Partial(rows, len(rows) + others, bool(others))
        return found and found._replace(has_dates="date" in CLASSES)

    def _each_section(self, of: Matches | Totals) -> XPath:
        """Compiled once for all the plan's runs. It gives tables, except for unsorted matches."""
        if id(of) not in self._compiled:
            is_table = isinstance(of, Totals) or of.order
            tree = Tabulation(of.each_section) if is_table else of.each_section
            self._compiled[id(of)] = self._xpath.with_tree(tree)
        return self._compiled[id(of)]

    def _in_order(
        self,
        matches: Matches,
        parts: Iterator[_Part | Partial],
        render: Render[R],
    ) -> Iterator[Callable[[], R]]:
        each_section = self._each_section(matches)
        for part in parts:
            if isinstance(part, Partial):
                yield from _with_rest(part.rows, part.matches)
            else:
                yield from _each(render, _evaluate(each_section, part), part[0])

    def _aggregated(
        self,
        parts: Iterator[_Part | Partial],
        context: DynamicContext,
        render: Render[R],
    ) -> Iterator[Callable[[], R]]:
        self._add_up(parts, context)
        return _each(render, self._final.evaluate(context), context)

    def _add_up(self, parts: Iterator[_Part | Partial], context: DynamicContext) -> None:
        adders = [self._adder(totals, context) for totals in self._totals]
        for part in parts:
            if not isinstance(part, Partial):
                for add in adders:
                    add(part)
                continue
            for totals, rows in zip(self._totals, part.rows, strict=True):
                if totals.is_due(totals.add(rows)):
                    _WithFrame(self._xpath, totals.reduce)(context)

    def _adder(self, totals: Totals, context: DynamicContext) -> Callable[[_Part], None]:
        totals.start()
        each_section = self._each_section(totals)
        reduce = _WithFrame(self._xpath, totals.reduce)

        def add(part: _Part) -> None:
            if totals.is_due(sum(map(totals.add, _evaluate(each_section, part)))):
                reduce(context)

        return add

    def _most(self, keep: int | None) -> int:
        wanted = self._slice.start + (UNLIMITED if keep is None else keep)
        return max(min(wanted, self._slice.stop), 1)

    def _sorted(
        self,
        matches: Matches,
        parts: Iterator[_Part | Partial],
        context: DynamicContext,
        render: Render[R],
        keep: int | None,
    ) -> Iterator[Callable[[], R]]:
        assert matches.order
        order = RowOrder(matches.order, most := self._most(keep))
        kept, count = self._contenders(matches, order, parts, context, render, keep)
        in_order = _WithFrame(self._xpath, order.sorted, matches.order.offset)
        best = (each for row in in_order(context, kept) for each in row[-1])
        return _with_rest(list(islice(best, most)), count)

    def _contenders(
        self,
        matches: Matches,
        order: RowOrder,
        parts: Iterator[_Part | Partial],
        context: DynamicContext,
        render: Render[R],
        keep: int | None,
    ) -> tuple[list[Any], int]:
        """The rows that may be wanted, each ending with its rendered results, and the count."""
        assert matches.order
        each_section = self._each_section(matches)
        most = self._most(keep)
        promising, contenders, narrowed = (
            _WithFrame(self._xpath, step, matches.order.offset)
            for step in (order.promising, order.contenders, order.narrowed)
        )
        kept: list[list[Any]] = []
        count = narrowed_to = 0
        for part in parts:
            if isinstance(part, Partial):
                count += part.matches
                kept += contenders(context, part.rows)
            else:
                for table in _evaluate(each_section, part):
                    count += len(table[-1].values)
                    rows = contenders(context, promising(context, table))
                    items = [item for row in rows for item in row[-1][:most]]
                    results = _each(render, items, part[0])
                    kept += ([*row[:-1], [next(results)() for _ in row[-1][:most]]] for row in rows)
            if len(kept) > 2 * max(most, narrowed_to):
                kept = narrowed(context, kept)
                narrowed_to = len(kept)
        return kept, count

    def _parts(
        self,
        sources: Iterable[StoredDocument | Partial],
        make_context: MakeContext,
        on_error: OnError,
    ) -> Iterator[_Part | Partial]:
        with collecting_seldom():  # so a section's tree is freed before it is walked
            yield from self._each_part(sources, make_context, on_error)

    def _each_part(
        self,
        sources: Iterable[StoredDocument | Partial],
        make_context: MakeContext,
        on_error: OnError,
    ) -> Iterator[_Part | Partial]:
        for source in sources:
            if isinstance(source, Partial):
                if source.has_dates:  # their classes may not be in the tables of types yet
                    import oxml_mcp.xpath.values.temporal_types  # noqa: F401
                yield source
                continue
            has_contributed = False
            trees = self._trees(source)
            while True:
                try:
                    document, repeated, is_whole = next(trees)
                except StopIteration:
                    break
                except (OxmlError, OSError) as error:
                    if isinstance(error, RecordTooLargeError):
                        error.cause = f"In {quote_names(source.name)}, {error.cause}"
                    if isinstance(error, TooLargeError | RecordTooLargeError):
                        raise refusal(self._xpath, self._columns, error) from None
                    on_error(source, error)
                    if has_contributed:
                        raise Restart from None
                    break
                has_contributed = True
                context = make_context([document])
                context.has_whole_documents = is_whole
                yield context, repeated

    def _trees(self, source: StoredDocument) -> Iterator[tuple[Document, Items, bool]]:
        """Each with the nodes that it repeats, and whether it is the whole document."""
        if self._records.include_the_document:
            yield source.document(keep=False), (), True
            return
        splittable = partial(self._splittable, source)
        is_split = (
            not isinstance(text := source.content(keep=False), str) or len(text) > WHOLE_BYTES
        )
        del text
        read = partial(_parse_part, source) if is_split else source.parse_section
        sections = source.sections(read, splittable)
        for section, document in with_origins(sections) if self._needs_origins else sections:
            yield document, section.repeated(document), not (section.reopened or section.still_open)

    def _splittable(self, source: StoredDocument, prolog: str, tags: list[StartTag]) -> int:
        if not self._record_paths:
            return len(tags)
        try:
            document = source.parse_section(enclosed(prolog, tags))
        except OxmlError:
            return len(tags)  # the section that has these tags tells what is wrong
        with suppress(OxmlError):
            context = DynamicContext([document])
            records = {node for path in self._record_paths for node in path.evaluate(context)}
            element = document.root
            for depth in range(len(tags)):
                if element in records:
                    return depth
                element = element[0] if len(element) else element
            return len(tags)
        return 0


def _parse_part(source: StoredDocument, text: str) -> Document:
    if "xpointer" in text:
        for tag in _INCLUDE_TAG.findall(text):
            href = _HREF.search(tag)
            if "xpointer" in tag and not (href and href[2] and href[2] not in source.name):
                raise NeedsWholeTree(source.name)
    return source.parse_section(text)


def plan_query(
    xpath: XPath, columns: Sequence[XPath] = (), *, needs_origins: bool = False
) -> Plan | None:
    """None if the query needs all its documents at once. Origins give true lines and paths."""
    try:
        return Plan(xpath, columns, needs_origins)
    except (Unstreamable, RecursionError):
        return None


class _WithFrame:
    """Calls Python code as the evaluator calls a function, with its arithmetic and errors."""

    def __init__(self, xpath: XPath, body: Callable[..., Any], offset: int = 0) -> None:
        self._body = body
        function = Function("step() as item()*", self._call, arities=[0], given="frame")
        self._xpath = xpath.with_tree(syntax.Call(function, (), offset=offset))

    def __call__(self, context: DynamicContext, *arguments: object) -> Any:
        self._work: Any = partial(self._body, *arguments)
        self._xpath.evaluate(context.fork([]))
        return self._work

    def _call(self, frame: Frame) -> Items:
        self._work = self._work(frame)
        return ()


def _each(render: Render[R], items: Items, context: DynamicContext) -> Iterator[Callable[[], R]]:
    return map(partial, repeat(render(items, context)), range(len(items)))


def _evaluate(xpath: XPath, part: _Part) -> Items:
    context, repeated = part
    return xpath.evaluate(context, None, ChainMap({REPEATED: repeated}, context.variables))  # type: ignore[arg-type]


def _with_rest(rendered: list[R], count: int) -> Iterator[Callable[[], R]]:
    known = (partial(_same, each) for each in rendered)
    return chain(known, repeat(_not_kept, count - len(rendered)))


def _reraise(_: StoredDocument, error: Exception) -> None:
    raise error


def _same(value: R) -> R:
    return value


def _not_kept() -> Any:
    raise AssertionError("only the first `keep` results can be rendered")
