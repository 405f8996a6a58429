"""Translates a sequence constructor to a syntax tree, by the rules in `instructions/`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias, TypeVar

from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.constructors import DocumentConstructor, Joined, TextConstructor
from oxml_mcp.xpath.context import Environment
from oxml_mcp.xpath.declarations import converted
from oxml_mcp.xpath.static_types import ONE_ITEM, StaticType
from oxml_mcp.xpath.syntax import NEW, Concatenation, Flwor, Let, Literal, Slot, Syntax, Variable
from oxml_mcp.xslt.elements import INSTRUCTIONS
from oxml_mcp.xslt.expressions import InEnvironment, template_parts, with_current
from oxml_mcp.xslt.nodes import EMPTY, Conditional, Deferring, Failure, OnNonEmpty, SimpleContent
from oxml_mcp.xslt.patterns import Pattern
from oxml_mcp.xslt.program import Program
from oxml_mcp.xslt.source import StyleElement

S = TypeVar("S", bound=Syntax)
Content: TypeAlias = Sequence[StyleElement | str]
Translate: TypeAlias = Callable[[StyleElement, "Scope"], Syntax]

#: By the local name of an XSLT element, or the full name of an extension. "" is a literal element.
TRANSLATORS: dict[str, Translate] = {}


def instruction(*names: str) -> Callable[[Translate], Translate]:
    def declare(translate: Translate) -> Translate:
        TRANSLATORS.update(dict.fromkeys(names, translate))
        return translate

    return declare


@dataclass(frozen=True)
class Scope:
    program: Program
    #: The declaration's environment, in which the whole tree is compiled.
    environment: Environment
    variables: Mapping[str, Variable] = field(default_factory=dict)
    #: Whether the instruction being translated is in tail position in its template.
    is_tail: bool = False
    #: More rules, by an element's full name, for a language that embeds XSLT.
    embedding: Mapping[str, Translate] = field(default_factory=dict)
    #: What is known of the context item.
    focus: StaticType = ONE_ITEM
    #: The variables that stay the same during the innermost loop, or from one call to the next.
    invariant: frozenset[Slot] = frozenset()
    #: Whether branches may be left untranslated. A function needs them all, for its tail calls.
    is_lazy: bool = False

    @classmethod
    def of(cls, program: Program, written: StyleElement, **more: Any) -> Scope:
        return cls(
            program,
            program.expressions.site(written).environment,
            embedding=program.embedding,
            **more,
        )

    def node(self, cls: type[S], written: StyleElement, *fields: Any) -> S:
        offset = self.program.expressions.mark(written)
        return cls(*fields, span=(offset, offset), offset=offset)

    def focused(self, items: StaticType = ONE_ITEM) -> Scope:
        """The scope for code whose context item is each of these items in turn."""
        focus = ONE_ITEM if items.kind == "none" else items.one
        return self.changed(
            focus=focus, invariant=frozenset([v.slot for v in self.variables.values()])
        )

    def changed(self, **fields: Any) -> Self:
        """As `dataclasses.replace`, in a fifth of the time."""
        scope = object.__new__(type(self))
        vars(scope).update(vars(self), **fields)
        return scope

    def declare(self, name: str, known: StaticType, slot: int | None = None) -> tuple[int, Self]:
        slot = next(self.program.expressions.slots) if slot is None else slot
        variables = {**self.variables, name: Variable(slot, known)}
        return slot, self.changed(variables=variables)

    # Attributes

    def parse(self, written: StyleElement, text: str) -> Syntax:
        expressions = self.program.expressions
        tree = with_current(expressions.parse(written, text, self.variables, self.focus))
        own = expressions.site(written).environment
        is_same = own is self.environment or isinstance(tree, Literal | Variable)
        return tree if is_same else InEnvironment(tree, own, offset=tree.offset)

    def expression(self, written: StyleElement, attribute: str = "select") -> Syntax:
        return self.parse(written, written.attributes[attribute])

    def optional(self, written: StyleElement, attribute: str) -> Syntax | None:
        return self.expression(written, attribute) if attribute in written.attributes else None

    def pattern(self, written: StyleElement, attribute: str) -> Pattern:
        expressions = self.program.expressions
        tree = expressions.parse(written, written.attributes[attribute], self.variables)
        return Pattern(expressions, written, tree)

    def string(self, written: StyleElement, operand: Syntax, separator: Syntax | None) -> Syntax:
        """The items as one string. Without `separator`, as in a value template."""
        if operand.type.kind == "string" and operand.type.is_one:
            return operand
        takes_first = separator is None and written.is_compatible
        dialect = self.program.expressions.site(written).dialect
        fields = operand, separator or Literal(" "), takes_first, dialect
        return self.node(SimpleContent, written, *fields)

    def template(self, written: StyleElement, text: str) -> Syntax:
        """An attribute or text value template."""
        parts = [
            self.string(written, self.parse(written, part), None) if is_code else Literal(part)
            for part, is_code in template_parts(written, text)
            if part
        ]
        if all(isinstance(part, Literal) for part in parts):
            return Literal("".join(part.value for part in parts))  # type: ignore[attr-defined]
        return parts[0] if len(parts) == 1 else self.node(Joined, written, tuple(parts))

    def setting(self, written: StyleElement, attribute: str, default: str | None = None) -> Any:
        """An attribute that is a value template. None if it is absent, and has no default."""
        text = written.get(attribute)
        if text is None:
            return None if default is None else Literal(default)
        return self.template(written, text)

    # Content

    def select_or_content(self, written: StyleElement, content: Content | None = None) -> Syntax:
        content = written.content if content is None else content
        if "select" not in written.attributes:
            return self.body(written, content)
        if any(getattr(part, "kind", "") != "fallback" for part in content):
            raise written.error("XTSE0620", "it can have `select` or content, but not both")
        return self.expression(written)

    def value(self, written: StyleElement) -> Syntax:
        """The value of a variable or parameter (section 9.3)."""
        value = self.select_or_content(written)
        if "as" in written.attributes or "select" in written.attributes:
            return self.typed(written, value)
        return self.node(DocumentConstructor, written, value) if written.content else Literal("")

    def typed(self, written: StyleElement, value: Syntax) -> Syntax:
        wanted = self.program.expressions.sequence_type(written)
        if wanted is None:
            return value
        role = f"${written.token('name')}" if written.get("name") else "the value"
        return converted(value, wanted, role)

    def body(
        self, written: StyleElement, content: Content | None = None, *, keeps_tail: bool = False
    ) -> Syntax:
        """`keeps_tail` is for an instruction that does nothing after its content."""
        content = written.content if content is None else content
        kinds = [getattr(part, "kind", "") for part in content]
        if "fallback" in kinds:
            for part in content:
                if isinstance(part, StyleElement) and part.kind == "fallback":
                    part.check()
            content = [part for part in content if getattr(part, "kind", "") != "fallback"]
            kinds = [kind for kind in kinds if kind != "fallback"]
        if "on-empty" in kinds[:-1]:
            raise written.error("XTSE0010", "<xsl:on-empty> must come last")
        is_conditional = "on-empty" in kinds or "on-non-empty" in kinds
        is_tail = self.is_tail and keeps_tail and not is_conditional
        scope = self.changed(is_tail=False) if self.is_tail else self
        steps: list[Syntax] = []
        for part in content:
            if isinstance(part, str):
                steps.append(scope.text(written, part))
            elif part.kind == "variable":
                let, scope = scope.variable(part)
                steps.append(let)
            else:
                is_last = is_tail and part is content[-1]
                steps.append((scope.changed(is_tail=True) if is_last else scope).instruction(part))
        tree = _sequence(steps)
        return self.node(Conditional, written, tree) if is_conditional else tree

    def text(self, written: StyleElement, text: str) -> Syntax:
        value = self.template(written, text) if written.inherited.expands_text else Literal(text)
        return self.node(TextConstructor, written, value)

    def variable(self, written: StyleElement) -> tuple[Let, Scope]:
        written.check()
        if written.get("static") is not None or written.get("visibility") is not None:
            raise written.error("XTSE0090", "only a global variable has `static` or `visibility`")
        value = self.value(written)
        if not written.is_compatible and not isinstance(value, Literal | Variable):
            value = Deferring(value, offset=value.offset)
        slot, scope = self.declare(written.own_name(), value.type)
        read = syntax.reads(value) - self.invariant - {syntax.ROOT}
        if self.is_lazy and all(str(each).startswith("$") for each in read):
            scope = scope.changed(invariant=self.invariant | {slot})
        return Let(slot, value), scope

    def instruction(self, written: StyleElement) -> Syntax:
        tag = written.element.tag
        if tag in self.embedding:
            return self.embedding[tag](written, self)
        if written.kind in ("on-empty", "on-non-empty"):
            written.check()
            content = self.select_or_content(written)
            return self.node(OnNonEmpty, written, content, written.kind == "on-non-empty")
        is_extension = not written.kind and written.uri in written.inherited.extensions
        if is_extension and tag in TRANSLATORS:
            return TRANSLATORS[tag](written, self)
        if written.kind in INSTRUCTIONS or not (written.kind or is_extension):
            written.check()
            return TRANSLATORS[written.kind](written, self)
        if written.kind and not written.is_forwards:
            raise written.error("XTSE0010", "it cannot stand here")
        fallbacks = [each for each in written.content if getattr(each, "kind", "") == "fallback"]
        if fallbacks:
            return Concatenation(tuple(self.body(each) for each in fallbacks))  # type: ignore[arg-type]
        cause = (
            f"the instruction {{{written.uri}}}{written.name.rpartition(':')[2]} is not supported"
        )
        return self.node(Failure, written, "XTDE1450", cause)


def _sequence(steps: list[Syntax]) -> Syntax:
    """Each variable is in scope for the steps after it."""
    rest: list[Syntax] = []
    for step in reversed(steps):
        if not isinstance(step, Let):
            rest.append(step)
            continue
        inner = _concatenation(rest)
        # A variable that is never read is dropped, unless XSLT 1.0 would show its messages.
        has_effects = NEW in step.value.inputs and not isinstance(step.value, Deferring)
        if not has_effects and step.slot not in syntax.reads(inner):
            continue
        if isinstance(inner, Flwor) and set(map(type, inner.clauses)) == {Let}:
            rest = [Flwor((step, *inner.clauses), inner.result)]
        else:
            rest = [Flwor((step,), inner)]
    return _concatenation(rest)


def _concatenation(backwards: list[Syntax]) -> Syntax:
    if len(backwards) < 2:
        return backwards[0] if backwards else EMPTY
    return syntax.Concatenation(tuple(reversed(backwards)))
