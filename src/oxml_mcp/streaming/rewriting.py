"""Rewrites a query into parts that run on each section, and one that runs on what they gathered.

An expression is *distributive* if its value is that on each section in turn, joined. A query may
be one, or sort one, or use them under aggregates, grouped or not.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple, cast

from oxml_mcp.limits import UNLIMITED
from oxml_mcp.streaming.aggregates import KEEP, Aggregate, Totals
from oxml_mcp.streaming.copying import content_parts, copies
from oxml_mcp.streaming.records import DOWNWARD_AXES, NEW_NODES, NO_NODES, Records, Unstreamable
from oxml_mcp.xpath import BUILT_IN, static_types, syntax
from oxml_mcp.xpath.constructors import Constructor
from oxml_mcp.xpath.syntax import NEW, Call, Flwor, Syntax, Variable
from oxml_mcp.xpath.tabulation import Key

#: The variable that holds the nodes which a section repeats.
REPEATED = "#repeated"

_NOTHING = syntax.Concatenation(())
_FIRST_SLOT = 1_000_000  # past all that the parser gives out
_MOST_NODES = 5_000  # each `let` that is written out can double the expression
_TESTS = {"exists": "boolean", "boolean": "boolean", "empty": "not", "not": "not"}
_ROW_CLAUSES = (syntax.For, syntax.Let, syntax.Where)


class Matches(NamedTuple):
    #: Gives a section's matches.
    unsorted: Syntax
    order: syntax.OrderBy | None

    @property
    def each_section(self) -> Syntax:
        """With an order, it gives arrays: each key, and then the matches that they belong to."""
        if not (self.order and isinstance(self.unsorted, Flwor)):
            return self.unsorted
        keys = (Key(key.key, offset=key.offset) for key in self.order.keys)
        row = syntax.ArrayConstructor((*keys, self.unsorted.result), False)
        return replace(self.unsorted, result=row)


def split_slice(node: Syntax) -> tuple[Syntax, range]:
    """The sequence, and which of its items are picked by a fixed position."""
    match node:
        case syntax.Filter(source, (syntax.Literal(place),)) if _is_place(place):
            return source, range(int(place) - 1, int(place))
        case syntax.Filter(
            source,
            (
                syntax.Comparison(symbol, syntax.FocusNumber(syntax.POSITION), syntax.Literal(last))
                | syntax.ValueComparison(
                    symbol, syntax.FocusNumber(syntax.POSITION), syntax.Literal(last)
                ),
            ),
        ) if symbol in ("<", "<=") and _is_place(last):
            return source, range(int(last) - (symbol == "<"))
        case Call(function, (source,)) if function.name == "head":
            return source, range(1)
        case Call(function, (source, syntax.Literal(first), syntax.Literal(length))):
            if function.name == "subsequence" and _is_place(first) and _is_place(length):
                return source, range(int(first) - 1, int(first) - 1 + int(length))
    return node, range(UNLIMITED)


def plan_matches(node: Syntax) -> Matches:
    node, order = _with_lets_written_out(node), None
    if isinstance(node, Flwor):
        orders = [each for each in node.clauses if isinstance(each, syntax.OrderBy)]
        if len(orders) == 1:
            # A clause after it sees one row at a time, so it is a part of that row's result.
            order, place = orders[0], node.clauses.index(orders[0])
            later = node.clauses[place + 1 :]
            result = replace(node, clauses=later) if later else node.result
            node = replace(node, clauses=node.clauses[:place], result=result)
            if _reads_focus(order) or not all(isinstance(each, _ROW_CLAUSES) for each in later):
                raise Unstreamable
    return Matches(_self_contained(_distributed(node)), order)


class TotalsPlanner:
    """Puts what `totals` gather in place of each part of a query that reads the documents."""

    def __init__(self, records: Records, *, is_exact: bool) -> None:
        """`is_exact` is for "auto", whose sums are the same in any order."""
        self._is_exact = is_exact
        self.totals: list[Totals] = []
        self._records = records
        self._slots = count(_FIRST_SLOT)

    def rewritten(self, node: Syntax, is_content: bool = False) -> Syntax:
        """Where a node `is_content` of a constructor, copies of its nodes serve as well."""
        if not _reads_documents(node):
            return node
        node = _with_lets_written_out(node)
        if _is_aggregate(node):
            try:
                return self._ungrouped(node)  # type: ignore[arg-type]
            except Unstreamable:
                pass  # its argument may hold aggregates, as in count(distinct-values(…))
        if isinstance(node, Flwor) and (grouped := self._grouped(node, is_content)):
            return grouped
        if is_content:
            with suppress(Unstreamable):
                return self._kept(plan_matches(node))
        content = content_parts(node, is_content)

        def in_place(child: Syntax, bound: syntax.Inputs) -> Syntax:
            # Under a new focus, `.` and `/` are no longer the documents.
            return child if syntax.ITEM in bound else self.rewritten(child, id(child) in content)

        node = node.rewrite(in_place)
        if _reads_documents(node):
            raise Unstreamable
        return node

    def _ungrouped(self, call: Call) -> Syntax:
        totals, argument = Totals(0), _self_contained(_distributed(call.arguments[0]))
        total = _aggregate(call, argument, totals, syntax.Literal(0))
        total = total.rewrite(lambda child, _: self.rewritten(child))
        self._add(
            totals,
            syntax.ArrayConstructor(tuple(each.argument for each in totals.aggregates), False),
        )
        return total

    def _kept(self, matches: Matches) -> Syntax:
        totals, (unsorted, order) = Totals(0), matches
        each_section = copies(unsorted)
        if order and isinstance(unsorted, Flwor):
            rows = replace(unsorted, result=copies(unsorted.result))
            each_section = _self_contained(Matches(rows, order).each_section)
        kept = Call(totals.gather(KEEP, each_section), (syntax.Literal(0),))
        self._add(totals, syntax.ArrayConstructor((each_section,), False))
        if not order:
            return kept
        row = Variable(slot := next(self._slots), static_types.ONE_ITEM)
        *values, result = [
            syntax.Lookup(row, syntax.Literal(place)) for place in range(1, len(order.keys) + 2)
        ]
        keys = tuple([replace(key, key=v) for key, v in zip(order.keys, values, strict=True)])
        return Flwor((syntax.For(slot, kept), replace(order, keys=keys)), result)

    def _grouped(self, flwor: Flwor, is_content: bool) -> Syntax | None:
        places = [i for i, each in enumerate(flwor.clauses) if isinstance(each, syntax.GroupBy)]
        if len(places) != 1:
            return None
        before, (group_by, *after) = flwor.clauses[: places[0]], flwor.clauses[places[0] :]
        assert isinstance(group_by, syntax.GroupBy)
        try:
            rows = _self_contained(_distributed(Flwor(before, _NOTHING)))
        except Unstreamable:
            return None
        assert isinstance(rows, Flwor)
        keys = tuple(replace(key, known=static_types.ANYTHING) for key in group_by.keys)
        key_slots = {key.slot for key in keys}
        grouped = {slot for clause in before for slot in clause.slots} - key_slots
        totals, groups = Totals(len(keys)), Variable(next(self._slots))
        merged_paths: list[Syntax] = []

        # Groups that are merged at the end would have their members out of order.
        keeps_order = not any(group_by.collations) and all(
            key.type.kind in ("node", "string", "boolean") for key in group_by.keys
        )

        def gathered(node: Syntax, is_content: bool = False) -> Syntax:
            if syntax.reads(node).isdisjoint(grouped):
                return node
            if is_content and keeps_order:
                with suppress(Unstreamable):
                    paths = _merged_paths(node, grouped, before[0].slots[0])
                    _self_contained(node, grouped | key_slots, with_focus=False)
                    merged_paths.extend(paths)
                    return Call(totals.gather(KEEP, copies(node)), (groups,))
            if isinstance(node, Variable):
                raise Unstreamable
            if isinstance(node, Call) and _is_aggregate(node):
                try:
                    paths = _merged_paths(node.arguments[0], grouped, before[0].slots[0])
                    _self_contained(node.arguments[0], grouped | key_slots, with_focus=False)
                    node = _aggregate(node, node.arguments[0], totals, groups)
                    merged_paths.extend(paths)
                    return node.rewrite(lambda child, _: gathered(child))
                except Unstreamable:
                    pass
            content = content_parts(node, is_content)
            return node.rewrite(lambda child, _: gathered(child, id(child) in content))

        def is_part_of_group(value: Syntax) -> bool:
            return _succeeds(lambda: _merged_paths(value, grouped, before[0].slots[0]))

        rest = _written_out(Flwor(tuple(after), flwor.result), is_part_of_group)
        clauses = [cast(syntax.Clause, gathered(clause)) for clause in rest.clauses]
        result = gathered(rest.result, is_content)
        row = syntax.ArrayConstructor(
            (*map(Key, keys), *(each.argument for each in totals.aggregates)), False
        )
        is_by_member = not merged_paths and all(
            syntax.reads(each.argument).isdisjoint(key_slots) and self._is_by_member(each, rows)
            for each in totals.aggregates
        )
        self._add(totals, Flwor(rows.clauses if is_by_member else (*rows.clauses, group_by), row))
        for path in merged_paths:
            self._records.hold_merged(path, NO_NODES, totals.each_section)

        # Grouping once more merges keys that are equal but written differently, as 1 and 1.0 are.
        assert isinstance(groups.slot, int)
        regrouping = (
            syntax.For(groups.slot, Call(totals.group_numbers(), ())),
            *(
                syntax.Let(key.slot, Call(totals.key(index), (groups,)))  # type: ignore[arg-type]
                for index, key in enumerate(keys)
            ),
            replace(group_by, keys=keys),
        )
        final = replace(flwor, clauses=(*regrouping, *clauses), result=result)
        return final.rewrite(lambda child, _: self.rewritten(child))

    def _is_by_member(self, aggregate: Aggregate, rows: Flwor) -> bool:
        """Whether it gives the same on the values of each member in turn as on a group's at once.

        A path from a group gives each node once and in document order, though records may nest.
        """
        first, *others = [clause for clause in rows.clauses if isinstance(clause, syntax.For)]
        paths = (each for each in aggregate.argument.walk() if isinstance(each, syntax.Path))
        axes = {
            step.axis
            for path in paths
            if path.source == Variable(first.slot)
            for step in path.steps
        }
        are_distinct = not others and getattr(first.source, "function", None) is NEW_NODES
        name = aggregate.function.name
        ignores_order = name == "count" or (self._is_exact and name in ("sum", "min", "max"))
        allowed = {"attribute", "child"} if ignores_order else {"attribute"}
        return not axes or (are_distinct and axes <= allowed)

    def _add(self, totals: Totals, each_section: Syntax) -> None:
        totals.each_section = each_section
        self._records.nodes(each_section, NO_NODES)
        self.totals.append(totals)


def _is_aggregate(node: Syntax) -> bool:
    if not isinstance(node, Call) or not node.arguments:
        return False
    name, (first, *others) = node.function.name, node.arguments
    if name in ("boolean", "not"):
        return first.type.kind == "node"
    one_argument = ("count", "avg", "min", "max", "distinct-values", "exists", "empty")
    return name == "sum" or (name in one_argument and not others)


def _aggregate(call: Call, argument: Syntax, totals: Totals, groups: Syntax) -> Syntax:
    """The call, on the few values that `totals` reduces its argument to."""
    name = call.function.name

    def reduced(by: str, each_section: str) -> Syntax:
        function = totals.gather(BUILT_IN[by], _call(each_section, argument))
        return Call(function, (groups,), span=argument.span, offset=argument.offset)

    def renamed(function: str, *arguments: Syntax) -> Syntax:
        return replace(call, function=BUILT_IN[function], arguments=arguments)

    if name in ("sum", "min", "max", "distinct-values"):
        return replace(call, arguments=(reduced(name, "data"), *call.arguments[1:]))
    number = renamed("sum", reduced("count", "count"))
    if name == "avg":
        quotient = syntax.Arithmetic(("div",), (renamed("sum", reduced("sum", "data")), number))
        return syntax.If(number, quotient, _NOTHING)
    return renamed(_TESTS[name], number) if name in _TESTS else number


def _distributed(node: Syntax) -> Syntax:
    """The expression for one section."""
    if _is_from_the_top(node):
        match node:
            case syntax.Path(_, (*before, syntax.Step("attribute", _, ()) as last)) if before[
                -1:
            ] not in ([], [syntax.ANY_DEPTH]):
                # Then the attributes' values can be read with no nodes made for them.
                owners = _distributed(replace(node, steps=tuple(before)))
                return replace(node, source=owners, steps=(last,))
        arguments = node, Variable(f"${REPEATED}")
        return Call(NEW_NODES, arguments, span=node.span, offset=node.offset)
    source, with_source = _item_by_item(node)
    if _reads_focus(with_source(_NOTHING)):
        raise Unstreamable
    return with_source(_distributed(source))


def _is_from_the_top(node: Syntax) -> bool:
    """Whether it gives distinct nodes in document order, starting from the documents."""
    match node:
        case syntax.Path():
            return _is_from_the_top(node.source)
        case syntax.Filter():
            is_positional = any(map(syntax.is_positional, node.predicates))
            return not is_positional and _is_from_the_top(node.source)
        case syntax.SetOperation():
            return all(map(_is_from_the_top, node.operands))
        case syntax.Slash():
            return _merges_nodes(node) and _is_from_the_top(node.left)
    return isinstance(node, syntax.Root | syntax.ContextItem) or _is_collection(node)


def _merges_nodes(slash: syntax.Slash) -> bool:
    right = slash.right
    return right.type.kind == "node" and not (_counts_positions(right) or NEW in right.inputs)


def _item_by_item(node: Syntax) -> tuple[Syntax, Callable[[Syntax], Syntax]]:
    """For an expression that takes each item of a source alone: that, and how to replace it."""
    match node:
        case syntax.Filter() if not any(map(syntax.is_positional, node.predicates)):
            return node.source, lambda source: replace(node, source=source)
        case syntax.SimpleMap() if not _counts_positions(node.right):
            return node.left, lambda source: replace(node, left=source)
        case syntax.Slash() if _has_no_nodes(node.right) and not _counts_positions(node.right):
            return node.left, lambda source: replace(node, left=source)
        case Call(function, (argument,)) if function.name in ("data", "oxml:versions"):
            return argument, lambda source: replace(node, arguments=(source,))
        case Flwor((syntax.For(position_slot=None, allows_empty=False) as first, *others)):
            if all(isinstance(clause, _ROW_CLAUSES) for clause in others):
                return first.source, lambda source: replace(
                    node, clauses=(replace(first, source=source), *others)
                )
    raise Unstreamable


def _merged_paths(node: Syntax, grouped: Collection[syntax.Slot], first: int) -> list[Syntax]:
    """For an expression that is distributive over the members of a group.

    Gives those of its paths that may reach one node from members in different sections.
    """
    if isinstance(node, Variable) and node.slot in grouped:
        return []
    if isinstance(node, syntax.Path):
        source, rest = node.source, replace(node, source=_NOTHING)
        is_own = source == Variable(first) and all(s.axis in DOWNWARD_AXES for s in node.steps)
        merged: list[Syntax] = [] if is_own else [node]
    else:
        source, with_source = _item_by_item(node)
        rest, merged = with_source(_NOTHING), []  # type: ignore[assignment]
        if isinstance(node, syntax.Slash) and source != Variable(first):
            merged = [source]
    if not syntax.reads(rest).isdisjoint(grouped):
        raise Unstreamable
    return merged + _merged_paths(source, grouped, first)


def _with_lets_written_out(node: Syntax) -> Syntax:
    """Without the leading variables that only name a constant or something distributive."""
    while isinstance(node, Flwor) and isinstance(first := node.clauses[0], syntax.Let):
        is_constant = all(map(_is_callers, first.value.inputs)) and not _reads_documents(
            first.value
        )
        if not (is_constant or _succeeds(lambda: _distributed(first.value))):
            break
        # After `group by`, the variable has its value once for each member of the group.
        if first.slot in node.grouped_reads():
            break
        rest = replace(node, clauses=node.clauses[1:]) if node.clauses[1:] else node.result
        node = _substituted(rest, first)
    return node


def _written_out(flwor: Flwor, is_wanted: Callable[[Syntax], bool]) -> Flwor:
    kept: list[syntax.Clause] = []
    while flwor.clauses:
        first, flwor = flwor.clauses[0], replace(flwor, clauses=flwor.clauses[1:])
        if isinstance(first, syntax.Let) and is_wanted(first.value):
            flwor = _substituted(flwor, first)  # type: ignore[assignment]
        else:
            kept.append(first)
    return replace(flwor, clauses=tuple(kept))


def _substituted(body: Syntax, let: syntax.Let) -> Syntax:
    needs_focus = _reads_focus(let.value)

    def substitute(node: Syntax, bound: syntax.Inputs) -> Syntax:
        if let.slot not in syntax.reads(node):
            return node
        if needs_focus and syntax.ITEM in bound:
            raise Unstreamable
        return let.value if isinstance(node, Variable) else node.rewrite(substitute)

    result = substitute(body, syntax.NOTHING)
    if next(islice(result.walk(), _MOST_NODES, None), None):
        raise Unstreamable
    return result


def _self_contained(
    node: Syntax, slots: Collection[syntax.Slot] = (), *, with_focus: bool = True
) -> Syntax:
    """Checks that it reads only these variables and the caller's."""
    for read in syntax.reads(node):
        if not (
            _is_callers(read) or read in (NEW, *slots) or (with_focus and read in syntax.FOCUS)
        ):
            raise Unstreamable
    return node


def _is_callers(read: syntax.Input) -> bool:
    return isinstance(read, str) and read.startswith("$")


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except Unstreamable:
        return False
    return True


def _has_no_nodes(node: Syntax) -> bool:
    """Whether none of its items is a node of the documents. A map may still hold some."""
    if isinstance(node, Flwor):
        return _has_no_nodes(node.result)
    if isinstance(node, syntax.If):
        return _has_no_nodes(node.then) and _has_no_nodes(node.otherwise)
    constructors = syntax.MapConstructor | syntax.ArrayConstructor | syntax.Cast | Constructor
    return node.type.is_atomic or isinstance(node, constructors)


def _counts_positions(node: Syntax) -> bool:
    return not node.inputs.isdisjoint((syntax.POSITION, syntax.SIZE))


def _reads_focus(node: Syntax) -> bool:
    return not syntax.reads(node).isdisjoint(syntax.FOCUS)


def _reads_documents(node: Syntax) -> bool:
    return _reads_focus(node) or any(map(_is_collection, node.walk()))


def _is_collection(node: Syntax) -> bool:
    named = isinstance(node, Call | syntax.FunctionReference) and node.function.name
    return named == "collection" and not getattr(node, "arguments", getattr(node, "arity", 0))


def _is_place(value: object) -> bool:
    return not isinstance(value, str) and 1 <= value < 2**31 and value == int(value)  # type: ignore[operator, call-overload]


def _call(name: str, argument: Syntax) -> Call:
    return Call(BUILT_IN[name], (argument,), span=argument.span, offset=argument.offset)
