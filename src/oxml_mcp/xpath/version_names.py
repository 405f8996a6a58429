"""Under "auto", the values of an element or attribute whose name says "version" are versions.

A text does not remember its node. So each operand that is ordered is traced back to its step, and
rewritten to give `Version`s. Where the step has no name, each node's own is looked at.
"""

from __future__ import annotations

from dataclasses import replace
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import words
from oxml_mcp.document.nodes import Attribute, Text, split_name
from oxml_mcp.xpath import syntax
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.functions.registry import Function
from oxml_mcp.xpath.syntax import Call, Syntax
from oxml_mcp.xpath.values import kinds
from oxml_mcp.xpath.values.comparing import ORDERINGS
from oxml_mcp.xpath.values.items import Item, Items, atomize
from oxml_mcp.xpath.values.readings import as_named_version, read
from oxml_mcp.xpath.values.versions import is_version_name, parse_version

#: They give their first argument's values, or some of them.
_SELECTIONS = words(
    "data distinct-values min max sort reverse head tail subsequence remove unordered zero-or-one "
    "one-or-more exactly-one"
)
#: They give their first argument's text, or a part of it.
_TEXT_FUNCTIONS = words(
    "string normalize-space lower-case upper-case translate replace substring substring-before "
    "substring-after tokenize xs:string xs:token"
)
#: Whether values come from nodes with such a name. None if only the nodes themselves can tell.
_Named = bool | None


def _has_version_name(frame: Frame, node: Item) -> bool:
    if type(node) is Text:
        node = frame.context.document_of(node).parent(node)
    name = node.name if type(node) is Attribute else node.tag if isinstance(node, Element) else None
    return isinstance(name, str) and is_version_name(split_name(name)[1])


def _by_own_names(frame: Frame, items: Items) -> Items:
    if isinstance(items, range) or not any(_has_version_name(frame, item) for item in items):
        return atomize(items)
    return [
        as_named_version(value) if _has_version_name(frame, item) else value
        for item in items
        for value in atomize([item])
    ]


def _by_names_of(frame: Frame, values: Items, nodes: Items) -> Items:
    is_named = any(_has_version_name(frame, node) for node in nodes[:1])
    return list(map(as_named_version, values)) if is_named else values


_VALUES = "xs:anyAtomicType*"
_ALL = Function(
    f"oxml:versions({_VALUES}) as {_VALUES}", lambda values: list(map(as_named_version, values))
)
_BY_OWN_NAMES = Function(f"oxml:versions(item()*) as {_VALUES}", _by_own_names, given="frame")
_BY_NAMES_OF = Function(
    f"oxml:versions({_VALUES}, item()*) as {_VALUES}", _by_names_of, given="frame"
)


def with_versions(tree: Syntax) -> Syntax:
    return _Tracer().rewritten(tree, None) if any(map(_orders, tree.walk())) else tree


def _orders(node: Syntax) -> bool:
    if isinstance(node, Call):
        return node.function.name in ("min", "max", "sort")
    return isinstance(node, syntax.SortKey) or getattr(node, "symbol", "") in ORDERINGS


class _Tracer:
    def __init__(self) -> None:
        self._variables: dict[syntax.Slot, _Named] = {}

    def rewritten(self, node: Syntax, focus: _Named) -> Syntax:
        """`focus` is what is known of the context item."""
        match node:
            case syntax.Path(source, steps):
                named, new = self._named(source, focus), []
                for step in steps:
                    named = _after_step(step, named)
                    new.append(self.rewritten(step, named) if step.predicates else step)
                changed = dict(zip(map(id, steps), new, strict=True))
                return node.rewrite(
                    lambda child, _: changed.get(id(child)) or self.rewritten(child, focus)
                )
            case syntax.For(slot, source) | syntax.Let(slot, source):
                self._variables[slot] = self._named(source, focus)
            case syntax.Quantified(_, slot, source):
                self._variables[slot] = self._named(source, focus)
            case Call(function, (source, _, syntax.InlineFunction(slots))) if (
                function.name == "sort"
            ):
                self._variables.update(dict.fromkeys(slots, self._named(source, focus)))
        inner = focus
        if isinstance(node, syntax.Filter | syntax.Slash | syntax.SimpleMap):
            inner = self._named(next(node.children()), focus)
        node = node.rewrite(
            lambda child, bound: self.rewritten(child, inner if syntax.ITEM in bound else focus)
        )
        return self._with_marked_operands(node, focus)

    def _with_marked_operands(self, node: Syntax, focus: _Named) -> Syntax:
        match node:
            case syntax.Comparison(symbol, left, right) | syntax.ValueComparison(
                symbol, left, right
            ) if symbol in ORDERINGS:
                sides = self._marked_side(left, right, focus), self._marked_side(right, left, focus)
                is_same = sides[0] is left and sides[1] is right
                return node if is_same else replace(node, left=sides[0], right=sides[1])
            case syntax.SortKey(key, collation=None):
                return replace(node, key=self._marked(key, focus))
            case Call(function, (source,)) if function.name in ("min", "max"):
                return replace(node, arguments=(self._marked(source, focus),))
            case Call(function, (source, *rest)) if function.name == "sort" and (
                not rest or rest[0].type.kind == "none"
            ):
                named = self._named(source, focus)
                if rest[1:] and isinstance(key := rest[1], syntax.InlineFunction):
                    signature = replace(key.signature, returns=_ALL.signature.returns)
                    if (body := self._marked(key.body, None)) is not key.body:
                        rest[1] = replace(key, signature=signature, body=body)
                elif not rest[1:] and (named or (named is None and not source.type.is_atomic)):
                    key = syntax.FunctionReference(_ALL if named else _BY_OWN_NAMES, 1)
                    rest = [*(rest or [syntax.Concatenation(())]), key]
                return replace(node, arguments=(source, *rest))
        return node

    def _marked_side(self, side: Syntax, other: Syntax, focus: _Named) -> Syntax:
        """Against some operands, a version and a text have the same order."""
        if isinstance(other, syntax.Literal):
            text = str(other.value)
            if not parse_version(text) or read(other.value).kind == kinds.DATE:
                return side
            if "." not in text and self._named(side, focus) is None:
                return side
        elif other.type.kind in ("number", "boolean") and not self._named(side, focus):
            return side
        return self._marked(side, focus)

    def _marked(self, node: Syntax, focus: _Named) -> Syntax:
        named = self._named(node, focus)
        if named is False:
            return node
        if named:
            return Call(_ALL, (node,), span=node.span, offset=node.offset)
        match node:
            case syntax.Slash(_, right) | syntax.SimpleMap(_, right) if right.type.is_atomic:
                return replace(node, right=self._marked(right, None))
            case Call(function, (source, *_)) if function.name in _TEXT_FUNCTIONS:
                while isinstance(source, Call) and source.function.name in _TEXT_FUNCTIONS:
                    source = source.arguments[0]
                if source.type.is_atomic:
                    return node
                return Call(_BY_NAMES_OF, (node, source), span=node.span, offset=node.offset)
        if node.type.is_atomic:
            return node
        return Call(_BY_OWN_NAMES, (node,), span=node.span, offset=node.offset)

    def _named(self, node: Syntax, focus: _Named) -> _Named:
        match node:
            case syntax.ContextItem():
                return focus
            case syntax.Variable(slot):
                return self._variables.get(slot)
            case syntax.Path(source, steps):
                named = self._named(source, focus)
                for step in steps:
                    named = _after_step(step, named)
                return named
            case syntax.Filter(source) | syntax.Treat(source):
                return self._named(source, focus)
            case syntax.Slash(left, right) | syntax.SimpleMap(left, right):
                return self._named(right, self._named(left, focus))
            case syntax.Flwor(clauses, result):
                for clause in clauses:
                    if (
                        isinstance(clause, syntax.For | syntax.Let)
                        and clause.slot not in self._variables
                    ):
                        self._variables[clause.slot] = self._named(next(clause.children()), focus)
                return self._named(result, focus)
            case syntax.Concatenation() | syntax.SetOperation() | syntax.If():
                parts = list(node.children())[isinstance(node, syntax.If) :]
                found = {
                    self._named(part, focus)
                    for part in parts
                    if not isinstance(part, syntax.Literal) and part.type.kind != "none"
                }
                return found.pop() if len(found) == 1 else None if found else False
            case Call(function, (source, *_)) if (
                function.name in _SELECTIONS or function.name in _TEXT_FUNCTIONS
            ):
                return self._named(source, focus)
            case Call(function, (source, *_)) if function.name == "oxml:versions":
                return function is _ALL or None
        return False if node.type.is_atomic else None


def _after_step(step: syntax.Step, before: _Named) -> _Named:
    if step.test.kind in ("element", "attribute") and step.test.local:
        return is_version_name(step.test.local)
    is_own = step.axis == "self" or (step.axis == "child" and step.test.kind == "text")
    return before if is_own else None
