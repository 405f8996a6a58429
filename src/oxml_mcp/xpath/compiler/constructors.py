"""Constructors. Each writes straight into its parent, so nesting them copies nothing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from oxml_mcp.document.builder import ElementName
from oxml_mcp.document.characters import NCNAME, SPACE, normalize_space
from oxml_mcp.document.nodes import XML_NAMESPACE, is_reserved_binding, join_name
from oxml_mcp.errors import truncate
from oxml_mcp.xpath import constructors
from oxml_mcp.xpath.compiler.base import Compiler, guarded, push_rule, rule
from oxml_mcp.xpath.constructors import AttributeConstructor, ElementConstructor, Joined
from oxml_mcp.xpath.context import Evaluate, Frame
from oxml_mcp.xpath.faults import Fault, located
from oxml_mcp.xpath.output import Output, Push
from oxml_mcp.xpath.syntax import Literal, Syntax
from oxml_mcp.xpath.values.atomic import QName, Uri
from oxml_mcp.xpath.values.items import Item
from oxml_mcp.xpath.values.types import wrong_value

T = TypeVar("T")

_KEPT_NAMES = 256
_XML_ID = join_name(XML_NAMESPACE, "id")


@push_rule(constructors.DocumentConstructor)
def _document(compiler: Compiler, node: constructors.DocumentConstructor) -> Push:
    content = _content(compiler, node.content)

    def push(item: Item, frame: Frame, out: Output) -> None:
        try:
            out.start_document()
            content(item, frame, out)
            out.end()
        except Fault as fault:
            raise located(fault, node.offset) from None

    return push


@push_rule(ElementConstructor)
def _element(compiler: Compiler, node: ElementConstructor) -> Push:
    def prepared(name: QName) -> ElementName:
        _check_name(name, "an element", "XQDY0096")
        tag = join_name(name.namespace or "", name.local_name)
        namespaces = dict(node.namespaces)
        return ElementName(tag, name.prefix or "", namespaces, is_inherited=node.is_inherited)

    fixed, name_of = _name(compiler, node, prepared)
    parts = [_content(compiler, part) for part in node.content]

    def push(item: Item, frame: Frame, out: Output) -> None:
        try:
            out.open(fixed or name_of(item, frame))
            for part in parts:
                out.follows_value = False
                part(item, frame, out)
            out.end()
        except Fault as fault:
            raise located(fault, node.offset) from None

    return push


def _content(compiler: Compiler, node: Syntax) -> Push:
    if node.type.is_atomic:
        text_of = compiler.string(node)
        return lambda item, frame, out: out.text(text_of(item, frame))
    if compiler.environment.keeps_namespaces:
        return compiler.push(node)
    return compiler.added(node)  # a copy is what drops the unused namespaces


@push_rule(AttributeConstructor)
def _attribute(compiler: Compiler, node: AttributeConstructor) -> Push:
    def prepared(name: QName) -> tuple[str, str]:
        _check_name(name, "an attribute", "XQDY0044")
        if name.qname == "xmlns" and not name.namespace:
            raise Fault("XQDY0044", "`xmlns` is no attribute. Use a namespace constructor")
        return join_name(name.namespace or "", name.local_name), name.prefix or ""

    fixed, name_of = _name(compiler, node, prepared)
    text_of = compiler.string(node.value)

    def push(item: Item, frame: Frame, out: Output) -> None:
        try:
            name, prefix = fixed or name_of(item, frame)
            text = text_of(item, frame)
            out.attribute(name, normalize_space(text) if name == _XML_ID else text, prefix)
        except Fault as fault:
            raise located(fault, node.offset) from None

    return push


def _name(
    compiler: Compiler,
    node: ElementConstructor | AttributeConstructor,
    prepare: Callable[[QName], T],
) -> tuple[T | None, Evaluate[T]]:
    """The prepared name if it is always the same, and else how to get it."""
    if isinstance(name := node.name, QName):
        try:
            fixed = prepare(name)
        except Fault:  # which is an error only if the constructor runs
            return None, lambda item, frame: prepare(name)
        return fixed, lambda item, frame: fixed
    known: dict[object, T] = {}
    if isinstance(name, constructors.ComputedName):
        value_of, namespaces = compiler.atomic(name.operand, "a name"), dict(name.namespaces)
    else:
        value_of, namespaces = compiler.compile(name, "single"), {}

    def evaluate(item: Item, frame: Frame) -> T:
        value = value_of(item, frame)
        is_resolved = type(value) is not str and isinstance(value, QName)
        key = (value.uri, value.qname) if is_resolved else _name_text(value, "a name")
        if (found := known.get(key)) is None:
            if len(known) > _KEPT_NAMES:
                known.clear()
            found = known[key] = prepare(value if is_resolved else _resolved(str(key), namespaces))
        return found

    return None, evaluate


def _check_name(name: QName, what: str, code: str) -> None:
    if is_reserved_binding(name.prefix or "", name.namespace or "") and not (
        what == "an attribute" and name.namespace == XML_NAMESPACE and not name.prefix
    ):
        raise Fault(code, f"{what} cannot take this reserved prefix or namespace: {name.qname}")


def _resolved(text: str, namespaces: dict[str, str]) -> QName:
    if text.startswith("Q{") and text.count("{") == text.count("}") == 1:
        uri, local = text[2:].split("}")
        if NCNAME.fullmatch(local):
            return QName(normalize_space(uri), local)
    if not (match := QName.pattern.match(text)):
        raise Fault("XQDY0074", f'"{truncate(text)}" is not an XML name')
    prefix = match["prefix"] or ""
    if prefix and not namespaces.get(prefix):
        raise Fault("XQDY0074", f"the prefix `{truncate(prefix)}` is not bound to a namespace")
    return QName(namespaces.get(prefix), text)


def _name_text(value: Any, role: str) -> str:
    if not isinstance(value, str) or type(value) is Uri:
        raise wrong_value(role, "a string", [] if value is None else [value])
    return value.strip(SPACE)


@push_rule(constructors.TextConstructor)
def _text(compiler: Compiler, node: constructors.TextConstructor) -> Push:
    if isinstance(node.value, Literal) and isinstance(text := node.value.value, str):
        return lambda item, frame, out: out.text(text)
    text_of = compiler.string(node.value, None)
    return lambda item, frame, out: (
        None if (found := text_of(item, frame)) is None else out.text(found)
    )


@push_rule(constructors.CommentConstructor)
def _comment(compiler: Compiler, node: constructors.CommentConstructor) -> Push:
    text_of = compiler.string(node.value)

    def push(item: Item, frame: Frame, out: Output) -> None:
        text = text_of(item, frame)
        if "--" in text or text.endswith("-"):
            cause = "a comment cannot hold `--`, or end with `-`"
            raise located(Fault("XQDY0072", cause), node.offset)
        out.comment(text)

    return push


@push_rule(constructors.InstructionConstructor)
def _instruction(compiler: Compiler, node: constructors.InstructionConstructor) -> Push:
    target_of, text_of = compiler.atomic(node.target, "a target"), compiler.string(node.value)

    def parts(item: Item, frame: Frame) -> tuple[str, str]:
        target, text = _name_text(target_of(item, frame), "a target"), text_of(item, frame)
        if not NCNAME.fullmatch(target):
            raise Fault("XQDY0041", f'"{truncate(target)}" is not a name without a colon')
        if target.lower() == "xml":
            raise Fault("XQDY0064", f"the target `{target}` is reserved")
        if "?>" in text:
            raise Fault("XQDY0026", "a processing instruction cannot hold `?>`")
        return target, text.lstrip(SPACE)

    checked = guarded(parts, node)
    return lambda item, frame, out: out.instruction(*checked(item, frame))


@push_rule(constructors.NamespaceConstructor)
def _namespace(compiler: Compiler, node: constructors.NamespaceConstructor) -> Push:
    prefix_of, uri_of = compiler.atomic(node.prefix, "a prefix"), compiler.atomic(node.uri, "a URI")

    def push(item: Item, frame: Frame, out: Output) -> None:
        try:
            given, uri = prefix_of(item, frame), uri_of(item, frame)
            prefix = "" if given is None else _name_text(given, "a prefix")
            if prefix and not NCNAME.fullmatch(prefix):
                raise Fault("XQDY0074", f'"{truncate(prefix)}" is not a name without a colon')
            if not isinstance(uri, str | None):
                raise wrong_value("a URI", "a string", [uri])
            if not (uri := normalize_space(uri or "")) or is_reserved_binding(prefix, uri):
                raise Fault("XQDY0101", f'"{truncate(uri)}" cannot be bound to this prefix')
            out.namespace(prefix, uri)
        except Fault as fault:
            raise located(fault, node.offset) from None

    return push


@rule(Joined, "single")
def _joined(compiler: Compiler, node: Joined) -> Evaluate[str]:
    parts = [compiler.string(part) for part in node.parts]
    if len(parts) == 1:
        return parts[0]
    return lambda item, frame: frame.joined([part(item, frame) for part in parts])
