"""The forms in which a closure can give a value. The other modules add a rule for each node."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, Self, TypeAlias, TypeVar

from oxml_mcp.document.nodes import string_value
from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.compiler.memo import memoize
from oxml_mcp.xpath.context import Environment, Evaluate, Frame
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.output import Push
from oxml_mcp.xpath.static_types import BOOLEAN, STRING
from oxml_mcp.xpath.syntax import NEW, POSITION, SIZE, Memo, Syntax, is_positional
from oxml_mcp.xpath.values.atomic import NUMBERS, Atomic
from oxml_mcp.xpath.values.items import NODES, Item, Items, atomize, truth
from oxml_mcp.xpath.values.types import wrong_value

T = TypeVar("T")
Rule = TypeVar("Rule", bound=Callable[..., Any])

#: A sequence; an item or None, where the static type allows no more; the effective boolean value.
Form: TypeAlias = Literal["items", "single", "boolean"]
#: Turns one sequence into the next, as a step or a predicate does.
Stage: TypeAlias = Callable[[Items, Frame], Items]

_RULES: dict[type, tuple[Callable[..., Any], Form | None]] = {}
_PUSH_RULES: dict[type, Callable[..., Push]] = {}


def rule(cls: type[Syntax], gives: Form | None = None) -> Callable[[Rule], Rule]:
    """Declares how a node is compiled. Without `gives`, the rule takes the wanted form too."""

    def declare(build: Rule) -> Rule:
        _RULES[cls] = build, gives
        return build

    return declare


def push_rule(cls: type[Syntax]) -> Callable[[Rule], Rule]:
    """Declares how a node writes its value to an `Output`. It needs no other rule."""

    def declare(build: Rule) -> Rule:
        _PUSH_RULES[cls] = build
        return build

    return declare


def guarded(evaluate: Evaluate[T], node: Syntax) -> Evaluate[T]:
    """Gives the node's place to errors. Closures in inner loops do the same without this call."""

    def guard(item: Item, frame: Frame) -> T:
        try:
            return evaluate(item, frame)
        except FAILURES as error:
            raise located(error, node.offset) from None

    return guard


class Compiler:
    def __init__(
        self,
        environment: Environment,
        prepared: Callable[[Syntax, syntax.Inputs], Syntax] = lambda tree, changing: tree,
    ) -> None:
        self.environment = environment
        self.dialect = environment.dialect
        #: Optimises the body of a function, given what differs from one call to the next.
        self.prepared = prepared
        #: Between the compilers of one program: its functions, and those compilers.
        self.shared: dict[object, Any] = {id(environment): self}
        self._compiled: dict[tuple[int, str], tuple[Syntax, Any]] = {}

    def within(self, environment: Environment) -> Self:
        """For a part of the program that has other namespaces, or another dialect."""
        if id(environment) not in self.shared:
            other = self.shared[id(environment)] = type(self)(environment, self.prepared)
            other.shared = self.shared
        return self.shared[id(environment)]  # type: ignore[no-any-return]

    def compile(self, node: Syntax, form: Form) -> Evaluate[Any]:
        """Once for each node: a rule may ask twice, and that would double with each level."""
        key = id(node), form
        if key not in self._compiled:
            self._compiled[key] = node, self.build(node, form)
        return self._compiled[key][1]  # type: ignore[no-any-return]

    def push(self, node: Syntax) -> Push:
        """Writes the value to an `Output`, which gets new nodes as events."""
        key = id(node), "push"
        if key not in self._compiled:
            build = _PUSH_RULES.get(type(node))
            is_native = build and (NEW in node.inputs or type(node) not in _RULES)
            self._compiled[key] = (
                node,
                build(self, node) if build and is_native else self.added(node),
            )
        return self._compiled[key][1]  # type: ignore[no-any-return]

    def added(self, node: Syntax) -> Push:
        """The push form of a node that computes its whole value first."""
        items = self.compile(node, "items")
        return lambda item, frame, out: out.add(items(item, frame))

    def _collected(self, node: Syntax) -> Evaluate[Items]:
        push, output, base_uri = self.push(node), self.environment.output, self.environment.base_uri

        def collect(item: Item, frame: Frame) -> Items:
            out = output(frame, base_uri)
            push(item, frame, out)
            return out.items  # type: ignore[no-any-return]

        return collect

    def build(self, node: Syntax, form: Form) -> Evaluate[Any]:
        if type(node) not in _RULES:
            return self.adapt(self._collected(node), node, "items", form)
        build, gives = _RULES[type(node)]
        if gives is None:
            return build(self, node, form)  # type: ignore[no-any-return]
        return self.adapt(build(self, node), node, gives, form)

    def adapt(
        self, evaluate: Evaluate[Any], node: Syntax, given: Form, form: Form
    ) -> Evaluate[Any]:
        kind = node.type.kind
        if given == form or (form == "boolean" and given == "single" and node.type == BOOLEAN):
            return evaluate
        if form == "items":
            return lambda item, frame: [] if (one := evaluate(item, frame)) is None else [one]
        if form == "single":
            return lambda item, frame: found[0] if (found := evaluate(item, frame)) else None
        if given == "single" and kind == "node":
            return lambda item, frame: evaluate(item, frame) is not None
        if kind == "node" or (given == "single" and kind in ("string", "boolean")):
            return lambda item, frame: bool(evaluate(item, frame))
        items = self.adapt(evaluate, node, given, "items")
        return guarded(lambda item, frame: truth(items(item, frame)), node)

    def is_text(self, node: Syntax) -> bool:
        """Whether its values are known to be the texts of nodes. A schema's assertion has types."""
        return False

    def values(self, node: Syntax) -> Evaluate[Items]:
        """Atomised."""
        if isinstance(node, Memo):
            return self.memoized(node.inputs, self.values(node.operand))
        items = self.compile(node, "items")
        if node.type.is_atomic:
            return items
        return guarded(
            lambda item, frame: atomize(items(item, frame), frame.context.typed_value), node
        )

    def item(self, node: Syntax, role: str) -> Evaluate[Item]:
        """One item at most. `role` names it in the error for several."""
        if not node.type.many:
            return self.compile(node, "single")
        items, choose = self.compile(node, "items"), self.chooser(node, role)

        def one(item: Item, frame: Frame) -> Item:
            found = items(item, frame)
            return choose(found, frame) if len(found) > 1 else found[0] if found else None

        return one

    def atomic(self, node: Syntax, role: str) -> Evaluate[Atomic]:
        """One atomic value at most."""
        if node.type.is_atomic:
            return self.item(node, role)
        items, choose = self.compile(node, "items"), self.chooser(node, role)
        takes_first = self.dialect.takes_first

        def one(item: Item, frame: Frame) -> Atomic:
            found = items(item, frame)
            if takes_first and len(found) > 1:
                found = [choose(found, frame)]
            values = atomize(found, frame.context.typed_value)
            return choose(values, frame) if len(values) > 1 else values[0] if values else None

        return one

    def text(self, node: Syntax, role: str, default: str | None) -> Evaluate[Any]:
        """The string value of one node at most."""
        one = self.item(node, role)
        return lambda item, frame: (
            default if (found := one(item, frame)) is None else string_value(found)
        )

    def string(self, node: Syntax, default: str | None = "") -> Evaluate[Any]:
        """The values as text, with spaces between them. `default` stands for none."""
        if node.type == STRING:
            return self.compile(node, "single")
        values, write = self.values(node), self.dialect.format_atomic

        def text(item: Item, frame: Frame) -> str | None:
            found = values(item, frame)
            if len(found) == 1:
                return write(found[0])
            return frame.joined(list(map(write, found)), " ") if found else default

        return text

    def operand(self, node: Syntax, role: str) -> Evaluate[Atomic]:
        """Of arithmetic: as `atomic`, with text turned into a number."""
        value, convert = self.atomic(node, role), self.dialect.operand
        if node.type.kind == "number":
            return value
        return lambda item, frame: (
            None if (found := value(item, frame)) is None else convert(found, frame.context.notes)
        )

    def chooser(self, node: Syntax, role: str) -> Callable[[Iterable[Item], Frame], Item]:
        """What becomes of several items where one is wanted."""
        dialect = self.dialect

        def choose(several: Iterable[Item], frame: Frame) -> Item:
            if dialect.takes_first and not dialect.is_auto:
                return next(iter(several))
            if dialect.takes_first and (
                node.type.kind == "node" or all(type(each) in NODES for each in several)
            ):
                return frame.context.notes.first_of(several, node.span)
            found = several if isinstance(several, Sequence) else list(several)
            raise located(wrong_value(role, "one value", found), node.span[0])

        return choose

    def predicates(self, predicates: Sequence[Syntax]) -> Stage:
        """Positions count in the order in which the items are given."""
        stages = [self.predicate(predicate) for predicate in predicates]

        def keep(items: Items, frame: Frame) -> Items:
            for stage in stages:
                items = stage(items, frame)
            return items

        return stages[0] if len(stages) == 1 else keep

    def predicate(self, predicate: Syntax) -> Stage:
        if not is_positional(predicate):
            return self.each_kept(predicate)
        if predicate.type.may_be_number:
            verdict = self.compile(predicate, "items")
            holds = guarded(
                lambda item, frame: selects(verdict(item, frame), frame.position), predicate
            )
        else:
            holds = self.compile(predicate, "boolean")

        def keep(items: Items, outer: Frame) -> Items:
            frame = outer.over(len(items))
            return [item for frame.position, item in enumerate(items, 1) if holds(item, frame)]

        return keep

    def each_kept(self, predicate: Syntax) -> Stage:
        """For a predicate that ignores positions."""
        holds = self.compile(predicate, "boolean")
        return lambda items, frame: [item for item in items if holds(item, frame)]

    def mapping(self, action: Syntax) -> Stage:
        """The results of `action` with each item as the context item."""
        many = action.type.many
        evaluate = self.compile(action, "items" if many else "single")
        counts = not action.inputs.isdisjoint((POSITION, SIZE))

        def each(items: Items, frame: Frame) -> Items:
            if not (counts or many):
                return [one for item in items if (one := evaluate(item, frame)) is not None]
            frame, found = frame.over(len(items)), list[Item]()
            for frame.position, item in enumerate(items, 1):
                if many:
                    frame.extend(found, evaluate(item, frame))
                elif (one := evaluate(item, frame)) is not None:
                    found.append(one)
            return found

        return each

    def memoized(self, inputs: syntax.Inputs, evaluate: Evaluate[T]) -> Evaluate[T]:
        """`evaluate`, run again only when one of the inputs has changed."""
        return memoize(inputs, evaluate, lambda anchor: self.compile(anchor, "items"))

    def in_document_order(self, nodes: set[Item], frame: Frame) -> Items:
        return frame.context.in_document_order(nodes)


def selects(verdict: Items, position: int) -> bool:
    """A predicate's value is a position, or else true or false."""
    if len(verdict) == 1 and type(verdict[0]) in NUMBERS:
        return bool(verdict[0] == position)
    return truth(verdict)
