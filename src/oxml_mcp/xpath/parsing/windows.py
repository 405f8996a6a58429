"""The window clause. It is read as a loop over the windows' bounds, and a `let` for each name."""

from __future__ import annotations

from oxml_mcp.xpath import static_types, syntax
from oxml_mcp.xpath.parsing.builder import Builder
from oxml_mcp.xpath.parsing.types import read_sequence_type
from oxml_mcp.xpath.syntax import Clause, Let, Literal, Syntax, Variable

#: The words that bind a neighbour of the first or last item, and how far from it that is.
_NEIGHBOURS = {"previous": -1, "next": 1}


def read_window(parser: Builder) -> list[Clause]:
    """From just after `for`."""
    keyword = parser.advance()
    parser.needs_xquery(keyword)
    parser.expect("window")
    name = parser.variable_name()
    wanted = read_sequence_type(parser) if parser.accept("as") else None
    parser.expect("in")
    source = parser.single()
    items = Variable(items_slot := next(parser.slots), source.type)
    names = {name}
    parser.expect("start")
    first, start_lets, starts = _condition(parser, items, names)
    needs_end = parser.accept("only")
    last, end_lets, ends = next(parser.slots), list[Let](), None
    if needs_end or keyword.text == "sliding" or parser.next_token.text == "end":
        parser.expect("end")
        last, end_lets, ends = _condition(parser, items, names)
        ends = _with(start_lets + end_lets, ends)
    size = parser.built_in(keyword, "count", items)
    windows = parser.node(
        syntax.Windows,
        *(keyword, size, first, _with(start_lets, starts), last, ends),
        *(keyword.text == "sliding", needs_end),
    )
    bounds = Variable(bounds_slot := next(parser.slots), static_types.ONE_ITEM)
    start, end = Variable(first, static_types.NUMBER), Variable(last, static_types.NUMBER)
    length = syntax.Arithmetic(("-", "+"), (end, start, Literal(1)))
    window = parser.built_in(keyword, "subsequence", items, start, length)
    if wanted:
        window = parser.node(syntax.Treat, keyword, window, wanted)
    return [
        Let(items_slot, source),
        syntax.For(bounds_slot, windows),
        Let(first, syntax.Lookup(bounds, Literal(1))),
        Let(last, syntax.Lookup(bounds, Literal(2))),
        *start_lets,
        *end_lets,
        Let(parser.declare(name, window.type), window),
    ]


def _condition(parser: Builder, items: Variable, names: set[str]) -> tuple[int, list[Let], Syntax]:
    """The slot of the position that is tried, the variables that follow from it, and the test."""
    position = Variable(slot := next(parser.slots), static_types.NUMBER)
    lets: list[Let] = []

    def bind(value: Syntax) -> None:
        dollar, name = parser.next_token, parser.variable_name()
        if name in names:
            raise dollar.fails("two variables of this window have this name")
        names.add(name)
        lets.append(Let(parser.declare(name, value.type), value))

    if parser.next_token.text == "$":
        bind(syntax.Filter(items, (position,)))
    if parser.accept("at"):
        bind(position)
    for word, distance in _NEIGHBOURS.items():
        if parser.accept(word):
            bind(syntax.Filter(items, (syntax.Arithmetic(("+",), (position, Literal(distance))),)))
    parser.expect("when")
    return slot, lets, parser.single()


def _with(lets: list[Let], test: Syntax) -> Syntax:
    used = tuple([let for let in lets if let.slot in syntax.reads(test)])
    return syntax.Flwor(used, test, span=test.span, offset=test.offset) if used else test
