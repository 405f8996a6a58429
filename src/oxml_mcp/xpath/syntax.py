"""The syntax tree of every XPath version. It is immutable, and names in it are resolved.

Each node knows its static `type` and its `inputs`. Chains such as `a + b - c` and `a/b/c` are flat,
so that a long one is not deep.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import field, replace
from itertools import count, dropwhile
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

from oxml_mcp.document.nodes import join_name
from oxml_mcp.lazy import Record
from oxml_mcp.xpath import static_types as types
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.values.types import SequenceType, Signature

#: A number for each variable that the expression binds, and `$name` for each of the caller's.
Slot: TypeAlias = int | str
#: A slot, a part of the focus, or an anchor: a `Path` such as `..` or `$a/ancestor::b`. What is
#: computed from an anchor changes only when the anchor does, which is less often than its start.
Input: TypeAlias = "Slot | Path"
Inputs: TypeAlias = frozenset[Input]

ITEM, POSITION, SIZE, ROOT = ".", "position()", "last()", "/"
FOCUS: Inputs = frozenset((ITEM, POSITION, SIZE, ROOT))
#: An input that differs each time. What has it creates nodes, or has effects, so it is never
#: hoisted or memoised.
NEW = "new"
NOTHING: Inputs = frozenset()
_ONLY_ITEM: Inputs = frozenset([ITEM])
#: The slot of `current()`.
CURRENT = -1

#: Slots for the variables that rewriting adds.
SPARE_SLOTS = count(-1_000, -1)

UPWARD_AXES = frozenset({"parent", "ancestor", "ancestor-or-self"})
#: What one node reaches along these is a range of a list that other nodes share.
RANGE_AXES = frozenset({"following", "following-sibling", "preceding", "preceding-sibling"})


class Syntax(Record):
    """Nodes are equal when they say the same, wherever they are written."""

    #: The characters of the source, and the place of its errors. Parentheses around it are outside.
    span: tuple[int, int] = field(default=(0, 0), kw_only=True)
    offset: int = field(default=0, kw_only=True)
    type: StaticType = field(init=False)
    #: All that its value depends on, outside itself.
    inputs: Inputs = field(init=False)

    #: The fields that are evaluated with a focus of their own.
    refocuses: ClassVar[tuple[str, ...]] = ()

    def __init__(self, *values: Any, **named: Any) -> None:
        """As `Record`'s, in fewer steps: a stylesheet has tens of thousands of nodes."""
        self.__dict__ = own = self._defaults | named
        names: tuple[str, ...] = self.__match_args__
        for index, value in enumerate(values):
            own[names[index]] = value
        known, inputs = self._type(), self._inputs()
        if NEW in inputs and known.kind in ("boolean", "number"):  # these hold no node identity
            inputs -= {NEW}
        own["type"], own["inputs"] = known, inputs

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._meaning() == other._meaning()

    def __hash__(self) -> int:
        return hash(self._meaning())

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._meaning()}"

    def _meaning(self) -> tuple[Any, ...]:
        names: tuple[str, ...] = self.__match_args__
        return tuple([getattr(self, name) for name in names if name != "known"])

    def children(self) -> Iterator[Syntax]:
        name: str
        for name in self.__match_args__:
            value = getattr(self, name)
            for part in value if type(value) is tuple else (value,):
                if isinstance(part, Syntax):
                    yield part

    def walk(self) -> Iterator[Syntax]:
        """This node and all below it, each before its children."""
        pending: list[Syntax] = [self]
        while pending:
            yield pending[-1]
            pending += reversed([*pending.pop().children()])

    def rewrite(self, change: Callable[[Any, Inputs], Syntax]) -> Self:
        """With `change(child, what this node binds for it)` in place of each child."""
        own = self.__dict__
        changes: dict[str, Any] = {}
        name: str
        for name in self.__match_args__:
            value = own[name]
            if isinstance(value, Syntax):
                if (new := change(value, self.binds(name))) is not value:
                    changes[name] = new
            elif type(value) is tuple and value and isinstance(value[0], Syntax):
                parts, bound = [], self.binds(name)
                for part in value:
                    parts.append(change(part, bound))
                    if parts[-1] is not part:
                        changes[name] = parts
                if name in changes:
                    changes[name] = tuple(parts)
        return type(self)(**own | changes) if changes else self

    def binds(self, field: str) -> Inputs:
        return FOCUS if field in self.refocuses else NOTHING

    def _type(self) -> StaticType:
        return types.ANYTHING

    def _inputs(self) -> Inputs:
        found, own = NOTHING, self.__dict__
        name: str
        for name in self.__match_args__:
            value = own[name]
            for part in value if type(value) is tuple else (value,):
                if isinstance(part, Syntax) and part.inputs:
                    inputs = _without(part.inputs, self.binds(name))
                    found = found | inputs if found else inputs
        return found


def origin(read: Input) -> Slot:
    """For an anchor, what it starts from."""
    if isinstance(read, Path):
        return read.source.slot if isinstance(read.source, Variable) else ITEM
    return read


def reads(node: Syntax) -> frozenset[Slot]:
    """The variables and the parts of the focus that a node reads from outside itself."""
    return frozenset(map(origin, node.inputs))


def _without(inputs: Inputs, bound: Inputs) -> Inputs:
    return frozenset([read for read in inputs if origin(read) not in bound]) if bound else inputs


def _picks_one(predicates: tuple[Syntax, ...]) -> bool:
    return any(
        each.type.kind == "number" and reads(each).isdisjoint((ITEM, POSITION, ROOT))
        for each in predicates
    )


class _Test(Syntax):
    def _type(self) -> StaticType:
        return types.BOOLEAN


class Literal(Syntax):
    value: Any

    def _type(self) -> StaticType:
        return types.STRING if isinstance(self.value, str) else types.NUMBER

    def _inputs(self) -> Inputs:
        return NOTHING


class ContextItem(Syntax):
    #: What is known of it from the step or the filter around it.
    known: StaticType = types.ONE_ITEM

    def _type(self) -> StaticType:
        return self.known

    def _inputs(self) -> Inputs:
        return _ONLY_ITEM


class FocusNumber(Syntax):
    """`position()` or `last()`."""

    name: str

    def _type(self) -> StaticType:
        return types.NUMBER

    def _inputs(self) -> Inputs:
        return frozenset([self.name])


class Root(Syntax):
    def _type(self) -> StaticType:
        return types.ONE_NODE

    def _inputs(self) -> Inputs:
        return frozenset([ROOT])


class Variable(Syntax):
    slot: Slot
    known: StaticType = types.ANYTHING

    def _type(self) -> StaticType:
        return self.known

    def _inputs(self) -> Inputs:
        return frozenset([self.slot])


#: The commonest nodes without children.
LEAVES = frozenset((Literal, ContextItem, FocusNumber, Root, Variable))


class NodeTest(NamedTuple):
    """None matches any URI or name. An instruction's target is its `local` name."""

    #: node, element, attribute, namespace, text, comment or processing-instruction
    kind: str
    uri: str | None = None
    local: str | None = None

    @property
    def name(self) -> str | None:
        """The one name that matches, in the tree's `{uri}local` form. None for a wildcard."""
        if self.uri is None or self.local is None:
            return None
        return join_name(self.uri, self.local)


class Step(Syntax):
    """A part of a `Path`. Its type is that of its result from one node."""

    axis: str
    test: NodeTest
    predicates: tuple[Syntax, ...] = ()
    refocuses = ("predicates",)

    def _type(self) -> StaticType:
        is_single = self.axis in ("self", "parent") or (self.axis == "attribute" and self.test.name)
        picks_one = self.predicates and _picks_one(self.predicates)
        return types.nodes(self.test.kind, many=not (is_single or picks_one))


ANY_NODE = NodeTest("node")
#: What `//` stands for.
ANY_DEPTH = Step("descendant-or-self", ANY_NODE)


class Path(Syntax):
    """Axis steps from the nodes of `source`, which is a `ContextItem` for a relative path."""

    source: Syntax
    steps: tuple[Step, ...]

    def _type(self) -> StaticType:
        last = self.steps[-1].type
        if not last.many and (self.source.type.many or any(step.type.many for step in self.steps)):
            return last._replace(many=True)
        return last

    def _inputs(self) -> Inputs:
        upward = 0
        if isinstance(self.source, (ContextItem, Variable)) and not self.source.type.many:
            for step in self.steps:
                if step.axis not in UPWARD_AXES or step.inputs:
                    break
                upward += 1
        if not upward:
            return super()._inputs()
        anchor = self if upward == len(self.steps) else Path(self.source, self.steps[:upward])
        return frozenset([anchor]).union(*[step.inputs for step in self.steps])


class Slash(Syntax):
    """`left/right`, where `right` is no axis step."""

    left: Syntax
    right: Syntax
    refocuses = ("right",)

    def _type(self) -> StaticType:
        mapped = types.mapped(self.left.type, self.right.type)
        return mapped._replace(order="document") if mapped.kind == "node" else mapped


class SimpleMap(Syntax):
    left: Syntax
    right: Syntax
    refocuses = ("right",)

    def _type(self) -> StaticType:
        return types.mapped(self.left.type, self.right.type)


class Filter(Syntax):
    source: Syntax
    predicates: tuple[Syntax, ...]
    refocuses = ("predicates",)

    def _type(self) -> StaticType:
        many = self.source.type.many and not _picks_one(self.predicates)
        return self.source.type._replace(many=many, optional=True)


def is_positional(predicate: Syntax) -> bool:
    """Whether an item's place among the others may decide."""
    return predicate.type.may_be_number or not predicate.inputs.isdisjoint((POSITION, SIZE))


def is_range(node: Syntax) -> bool:
    """Whether it is a path that ends with a step from one node along one of the `RANGE_AXES`."""
    if not isinstance(node, Path) or node.steps[-1].axis not in RANGE_AXES:
        return False
    *before, last = node.steps
    is_from_one = not any(each.type.many for each in (node.source, *before))
    return is_from_one and not any(map(is_positional, last.predicates))


class Concatenation(Syntax):
    """`(a, b)`, and with no operands `()`."""

    operands: tuple[Syntax, ...]

    def _type(self) -> StaticType:
        joined = types.either(*[operand.type for operand in self.operands])
        return StaticType(joined.kind, bool(self.operands), joined.optional, None, joined.untyped)


class Range(Syntax):
    first: Syntax
    last: Syntax

    def _type(self) -> StaticType:
        return StaticType("number", many=True, optional=True)


class SetOperation(Syntax):
    """`union`, `intersect` and `except` from left to right, with a symbol between two operands."""

    symbols: tuple[str, ...]
    operands: tuple[Syntax, ...]

    @property
    def is_union(self) -> bool:
        return set(self.symbols) <= {"|", "union"}

    def _type(self) -> StaticType:
        untyped = all(operand.type.untyped for operand in self.operands)
        return types.nodes("element" if untyped else "node", many=True)


class Logic(_Test):
    symbol: str
    operands: tuple[Syntax, ...]


class Comparison(_Test):
    """A general comparison, such as `=`."""

    symbol: str
    left: Syntax
    right: Syntax


class ValueComparison(Syntax):
    """`eq` and its like, by the symbol of the general one; and `is`, `<<` and `>>`."""

    symbol: str
    left: Syntax
    right: Syntax

    def _type(self) -> StaticType:
        return StaticType("boolean", optional=True)


class Arithmetic(Syntax):
    """From left to right, with a symbol between two operands."""

    symbols: tuple[str, ...]
    operands: tuple[Syntax, ...]

    def _type(self) -> StaticType:
        may_be_dates = any(each.type.kind in ("item", "atomic") for each in self.operands)
        return StaticType("atomic" if may_be_dates else "number", optional=True)


class Signed(Syntax):
    is_negated: bool
    operand: Syntax

    def _type(self) -> StaticType:
        return StaticType("number", optional=True)


class If(Syntax):
    condition: Syntax
    then: Syntax
    otherwise: Syntax

    def _type(self) -> StaticType:
        return types.either(self.then.type, self.otherwise.type)


class Choice(Syntax):
    """The result of the first condition that holds. The last result is for when none does."""

    conditions: tuple[Syntax, ...]
    results: tuple[Syntax, ...]

    def _type(self) -> StaticType:
        return types.either(*[result.type for result in self.results])


class Quantified(_Test):
    is_every: bool
    slot: int
    source: Syntax
    test: Syntax

    def binds(self, field: str) -> Inputs:
        return frozenset([self.slot]) if field == "test" else NOTHING


class Clause(Syntax):
    @property
    def slots(self) -> tuple[int, ...]:
        """The variables that it binds for the clauses after it."""
        return ()


class For(Clause):
    slot: int
    source: Syntax
    position_slot: int | None = None
    allows_empty: bool = False

    @property
    def slots(self) -> tuple[int, ...]:
        return (self.slot,) if self.position_slot is None else (self.slot, self.position_slot)


class Let(Clause):
    slot: int
    value: Syntax

    @property
    def slots(self) -> tuple[int, ...]:
        return (self.slot,)


class Where(Clause):
    condition: Syntax


class Count(Clause):
    slot: int

    @property
    def slots(self) -> tuple[int, ...]:
        return (self.slot,)


class GroupBy(Clause):
    """`group by $k := e` is read as `let $k := e group by $k`. Variables keep their slots."""

    keys: tuple[Variable, ...]
    collations: tuple[str | None, ...]


class SortKey(Syntax):
    key: Syntax
    is_descending: bool = False
    empty_is_greatest: bool = False
    collation: str | None = None


class OrderBy(Clause):
    keys: tuple[SortKey, ...]


class Flwor(Syntax):
    """Also XPath's own `for` and `let`."""

    clauses: tuple[Clause, ...]
    result: Syntax

    def _type(self) -> StaticType:
        kinds = set(map(type, self.clauses))
        if kinds == {Let}:
            return self.result.type
        order = "sorted" if OrderBy in kinds else None
        return self.result.type._replace(many=True, optional=True, order=order)

    def _inputs(self) -> Inputs:
        found = self.result.inputs
        for clause in reversed(self.clauses):
            found = _without(found, frozenset(clause.slots)) | clause.inputs
        return found

    def grouped_reads(self) -> frozenset[Slot]:
        """What is read from the first `group by` on, which repeats values for each member."""
        later = tuple(dropwhile(lambda each: not isinstance(each, GroupBy), self.clauses))
        return reads(Flwor(later, self.result)) if later else frozenset()


class Windows(Syntax):
    """For a window clause over `size` items: an array of each window's first and last position."""

    size: Syntax
    first_slot: int
    starts: Syntax
    last_slot: int
    #: Without it, a window ends where the next one starts.
    ends: Syntax | None
    is_sliding: bool
    needs_end: bool

    def binds(self, field: str) -> Inputs:
        slots = {"starts": [self.first_slot], "ends": [self.first_slot, self.last_slot]}
        return frozenset(slots.get(field, ()))


def with_results(node: Syntax, change: Callable[[Syntax], Syntax]) -> Syntax | None:
    """For a node whose value is that of one of its branches: the node with each branch changed."""
    if isinstance(node, If):
        return replace(node, then=change(node.then), otherwise=change(node.otherwise))
    if isinstance(node, Choice):
        return replace(node, results=tuple([change(result) for result in node.results]))
    if isinstance(node, Flwor) and set(map(type, node.clauses)) == {Let}:
        return replace(node, result=change(node.result))
    return None


class Call(Syntax):
    """An argument that stands for the context item is written out."""

    #: A `functions.Function`.
    function: Any
    arguments: tuple[Syntax, ...]

    def _type(self) -> StaticType:
        return self.function.result_type([each.type for each in self.arguments])  # type: ignore[no-any-return]

    def _inputs(self) -> Inputs:
        return super()._inputs() | (FOCUS if self.function.given == "item" else NOTHING)


class FunctionReference(Syntax):
    function: Any
    arity: int

    def _type(self) -> StaticType:
        return types.ONE_ITEM

    def _inputs(self) -> Inputs:
        return FOCUS if self.function.given == "item" or self.function.omitted else NOTHING


class Placeholder(Syntax):
    """A `?` that stands for an argument."""


class DynamicCall(Syntax):
    target: Syntax
    arguments: tuple[Syntax, ...]


class InlineFunction(Syntax):
    slots: tuple[int, ...]
    signature: Signature
    body: Syntax

    def binds(self, field: str) -> Inputs:
        return FOCUS.union(self.slots)

    def _type(self) -> StaticType:
        return types.ONE_ITEM


class InstanceOf(_Test):
    operand: Syntax
    wanted: SequenceType


class Treat(Syntax):
    """Also checks a variable that is declared with `as`."""

    operand: Syntax
    wanted: SequenceType

    def _type(self) -> StaticType:
        return self.operand.type


class Cast(Syntax):
    operand: Syntax
    target: str
    allows_empty: bool
    #: For a QName, where a constructor has changed them.
    namespaces: tuple[tuple[str, str], ...] = ()


class Castable(_Test):
    operand: Syntax
    target: str
    allows_empty: bool
    namespaces: tuple[tuple[str, str], ...] = ()


class MapConstructor(Syntax):
    keys: tuple[Syntax, ...]
    values: tuple[Syntax, ...]

    def _type(self) -> StaticType:
        return types.ONE_ITEM


class ArrayConstructor(Syntax):
    """`[a, b]` has a member for each operand, and `array { a, b }` one for each item."""

    operands: tuple[Syntax, ...]
    is_curly: bool

    def _type(self) -> StaticType:
        return types.ONE_ITEM


class Lookup(Syntax):
    source: Syntax
    #: None for `?*`.
    keys: Syntax | None


# Only the optimiser makes the nodes below.


class Memo(Syntax):
    """Gives its operand's earlier value again while the inputs are the same."""

    operand: Syntax

    def _type(self) -> StaticType:
        return self.operand.type


class Fresh(Syntax):
    """A call of a function item, which may create nodes."""

    operand: Syntax

    def _type(self) -> StaticType:
        return self.operand.type

    def _inputs(self) -> Inputs:
        return self.operand.inputs | {NEW}


class IndexLookup(Syntax):
    """Leaves out items of `source` whose keys cannot equal the probes. The test itself still runs.

    Each key has the item in `slot`, or else as its context item, and is paired with a probe.
    `sizes` divides the pairs into conditions. A condition needs one of its pairs to be equal.
    """

    source: Syntax
    slot: int | None
    keys: tuple[Syntax, ...]
    probes: tuple[Syntax, ...]
    sizes: tuple[int, ...]
    #: Whether the test is nothing but `key = probe`.
    is_whole: bool

    def binds(self, field: str) -> Inputs:
        if field != "keys":
            return NOTHING
        return FOCUS if self.slot is None else frozenset([self.slot])

    def _type(self) -> StaticType:
        return self.source.type._replace(optional=True)


class SiblingFilter(Syntax):
    """A filter on nodes in document order, whose positions count among those with one parent."""

    source: Syntax
    predicates: tuple[Syntax, ...]
    refocuses = ("predicates",)

    def _type(self) -> StaticType:
        return self.source.type
