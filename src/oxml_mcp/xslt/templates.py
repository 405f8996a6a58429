"""Templates, and the modes that choose among template rules (section 6)."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.built import ELEMENTS
from oxml_mcp.document.nodes import DOCUMENT, Attribute, Text, is_element
from oxml_mcp.limits import TAIL_CALLS
from oxml_mcp.xpath import Array, Fault, Frame, Item, Items
from oxml_mcp.xpath.fast.lists import all_children
from oxml_mcp.xpath.recursion import nested, too_many_tail_calls
from oxml_mcp.xpath.values.items import NODES, FunctionItem, Map, describe, flatten, string_of
from oxml_mcp.xslt.modules import Level
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.patterns import Alternative, Test, kind_key
from oxml_mcp.xslt.source import StyleElement

#: The slot in which a frame holds its `State`.
STATE = -10
#: The slots of the current merge group and key. Called templates and functions do not see them.
MERGE_GROUPS, MERGE_KEY = -11, -12

#: A call that is returned for `finish` to make, so that tail recursion does not grow the stack.
TailCall: TypeAlias = "tuple[Template | Mode, Any, Frame]"
Push: TypeAlias = Callable[[Item, Frame, XsltOutput], "TailCall | None"]
#: The values of parameters, by slot.
Arguments: TypeAlias = dict[Any, Any]


class State(NamedTuple):
    """The context that templates inherit from their caller. A function starts without any of it."""

    mode: Mode | None = None
    rule: Rule | None = None
    tunnel: Mapping[int, Items] = {}
    group: Items | None = None
    grouping_key: Items | None = None
    captured: Sequence[str] = ()


NO_STATE = State()


def state_of(frame: Frame) -> State:
    return frame.variables[STATE]  # type: ignore[return-value]


class Template:
    """Also an attribute set. It is translated and compiled on its first call."""

    def __init__(self, written: StyleElement, compile: Callable[[], Any]) -> None:
        self.written, self._compile = written, compile
        self.run: Push = self._first_run

    def compile(self) -> None:
        self.run = self._compile()

    def _first_run(self, item: Item, frame: Frame, out: XsltOutput) -> TailCall | None:
        self.compile()
        return self.run(item, frame, out)


def finish(pending: TailCall | None, out: XsltOutput) -> None:
    """Runs the pending tail calls, as a trampoline."""
    for _ in range(TAIL_CALLS):
        if pending is None:
            return
        template, item, frame = pending
        pending = nested(template.run, item, frame, out)
    raise too_many_tail_calls()


@dataclass(eq=False, slots=True)
class Rule:
    template: Template
    pattern: Alternative
    level: Level
    #: Its import precedence, priority and place. The highest wins.
    rank: tuple[int, float, int]
    mode: Mode
    test: Test | None = field(init=False)
    state: State = field(init=False)
    is_empty: bool = field(init=False)

    def __post_init__(self) -> None:
        self.test = None if self.pattern.is_certain else self._first_test
        self.state, written = State(self.mode, self), self.template.written
        is_blank = not len(written.element) and not written.content
        self.is_empty = is_blank and bool(written.kind) and "as" not in written.attributes

    def _first_test(self, item: Item, frame: Frame) -> bool:
        self.test = self.pattern.test
        return self.test(item, frame)


class Mode:
    """Its rules are read on first use, and indexed by the kind and the name that they match."""

    def __init__(
        self, settings: Mapping[str, Any], read_rules: Callable[[Mode], Iterable[Rule]]
    ) -> None:
        self.settings, self._read_rules = settings, read_rules
        self._on_no_match = settings.get("on-no-match", "text-only-copy")
        self._refuses_ties = settings.get("on-multiple-match") == "fail"
        self._state = State(self)
        self._candidates: dict[Hashable, list[Rule]] = {}

    @cached_property
    def index(self) -> dict[tuple[Hashable, str | None], list[Rule]]:
        index: dict[tuple[Hashable, str | None], list[Rule]] = {}
        for rule in self._read_rules(self):
            for kind in rule.pattern.kinds:
                index.setdefault((kind, rule.pattern.name), []).append(rule)
        return index

    def candidates(self, item: Item) -> list[Rule]:
        """The rules for its kind and name, the best first."""
        cls = type(item)
        key: Any = (
            item.tag if isinstance(item, Element) else (item.name,) if cls is Attribute else cls
        )
        found = self._candidates.get(key)
        if found is None:
            kind, name = kind_key(item), item.name if cls is Attribute else key
            found = [*self.index.get((kind, name), ()), *self.index.get((kind, None), ())]
            found.sort(key=lambda rule: rule.rank, reverse=True)
            if len(self._candidates) < _MOST_NAMES:
                self._candidates[key] = found
        return found

    def run(self, items: Items, frame: Frame, out: XsltOutput) -> TailCall | None:
        """Applies the rules. The frame is the mode's own, and its variables are the parameters."""
        arguments: Arguments = frame.variables
        outer, known, pending = arguments[STATE], self._candidates, None
        is_plain = not (outer.tunnel or outer.captured) and outer.group is None
        frame.position, frame.size = 0, len(items)
        for item in items:
            if pending:
                finish(pending, out)
                pending = None
            frame.position += 1
            cls = type(item)
            rules = known.get(item.tag if cls in ELEMENTS else cls)  # type: ignore[arg-type]
            for rule in self.candidates(item) if rules is None else rules:
                if rule.test is None or rule.test(item, frame):
                    if self._refuses_ties:
                        self._refuse_tie(rule, item, frame)
                    if not rule.is_empty:
                        variables = frame.variables = arguments.copy()
                        variables[STATE] = rule.state if is_plain else State(self, rule, *outer[2:])
                        pending = rule.template.run(item, frame, out)
                    break
            else:
                if cls is Text and self._on_no_match == "text-only-copy":
                    out.text((item.owner.tail if item.is_tail else item.owner.text) or "")
                else:
                    arguments[STATE] = self._state if is_plain else State(self, None, *outer[2:])
                    frame.variables = arguments
                    self._built_in(item, frame, out)
        return pending

    def apply_next(
        self, item: Item, frame: Frame, out: XsltOutput, *, is_imports: bool
    ) -> TailCall | None:
        """`frame` is for the next template, and still has the current rule."""
        state = state_of(frame)
        assert state.rule
        rank, level = state.rule.rank, state.rule.level
        for rule in self.candidates(item):
            is_next = level.lowest <= rule.rank[0] < rank[0] if is_imports else rule.rank < rank
            if is_next and (rule.test is None or rule.test(item, frame)):
                if self._refuses_ties:
                    self._refuse_tie(rule, item, frame)
                frame.variables[STATE] = state._replace(rule=rule)
                return rule.template, item, frame
        self._built_in(item, frame, out)
        return None

    def _refuse_tie(self, best: Rule, item: Item, frame: Frame) -> None:
        for rule in self.candidates(item):
            is_tied = rule.rank[:2] == best.rank[:2] and rule.template is not best.template
            if is_tied and (rule.test is None or rule.test(item, frame)):
                raise Fault(
                    "XTDE0540", f"{rule.template.written.place} and another rule both match"
                )

    def _built_in(self, item: Item, frame: Frame, out: XsltOutput) -> None:
        """Section 6.7. The frame's variables are the parameters to pass on."""
        action = self._on_no_match
        has_content = isinstance(item, Element) and isinstance(item.tag, str)
        if action == "fail":
            raise Fault("XTDE0555", f"no template rule matches {describe(item)}")
        if action == "deep-copy" or (action == "shallow-copy" and not has_content):
            out.copy(frame.context.document_of(item), item) if type(item) in NODES else out.add(
                [item]
            )
        elif has_content and (action != "deep-skip" or item.tag == DOCUMENT):
            if action == "shallow-copy" and is_element(item):
                out.open_copy(frame.context.document_of(item), item)
            elif action == "shallow-copy":
                out.start_document()
            if action != "text-only-copy" and item.keys():
                self._apply_all([Attribute(item, name) for name, _ in item.items()], frame, out)
            self._apply_all(all_children((item,)), frame, out)
            if action == "shallow-copy":
                out.end()
        elif type(item) is Array and action != "deep-skip":
            self._apply_all(list(flatten([item])), frame, out)
        elif action == "text-only-copy" and (
            type(item) in (Text, Attribute) or type(item) not in (*NODES, Map, FunctionItem)
        ):
            out.text(string_of(item))

    def _apply_all(self, items: Items, frame: Frame, out: XsltOutput) -> None:
        if items:
            inner = Frame(frame.context, frame.environment, frame.external, frame.variables)
            if pending := nested(self.run, items, inner, out):
                finish(pending, out)


_MOST_NAMES = 10_000  # a stylesheet outlives its sources, whose names need not repeat
