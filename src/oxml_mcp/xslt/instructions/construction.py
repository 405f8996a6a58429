"""Instructions that make new nodes and maps (sections 11 and 21)."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from oxml_mcp.document.characters import NCNAME, SPACE, as_comment, words
from oxml_mcp.document.nodes import XML_NAMESPACE, XMLNS_NAMESPACE, Attribute, split_name
from oxml_mcp.document.qnames import split_qname
from oxml_mcp.errors import truncate
from oxml_mcp.xpath import Fault, Frame, Item, Items, Map, static_types, syntax
from oxml_mcp.xpath.compiler.base import Compiler, guarded, push_rule, rule
from oxml_mcp.xpath.constructors import (
    AttributeConstructor,
    DocumentConstructor,
    ElementConstructor,
    Joined,
    TextConstructor,
)
from oxml_mcp.xpath.context import Evaluate
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import Concatenation, Literal, Syntax
from oxml_mcp.xpath.values.atomic import QName
from oxml_mcp.xpath.values.items import describe
from oxml_mcp.xslt.elements import XSLT
from oxml_mcp.xslt.instructions.calls import CallTemplate
from oxml_mcp.xslt.nodes import EMPTY, Instruction
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.scope import Scope, instruction
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.templates import Push

_MOST_NAMES = 1_000  # in one instruction's cache of computed names


@instruction("")
def _literal_element(written: StyleElement, scope: Scope) -> Syntax:
    aliases, names = scope.program.aliases, written.module.document.names
    targets = {uri for _, uri in aliases.values()}

    def name_of(name: str, qualified: str, *, is_aliased: bool = True) -> QName:
        (uri, local), prefix = split_name(name), qualified.rpartition(":")[0]
        prefix, uri = aliases.get(uri, (prefix, uri)) if is_aliased else (prefix, uri)
        return QName(uri, f"{prefix}:{local}" if prefix else local)

    element = written.element
    namespaces = {
        prefix: uri
        for prefix, uri in names.in_scope(element).items()
        if uri in targets or not (uri in written.inherited.excluded or uri in aliases)
    }
    attributes = [
        scope.node(
            AttributeConstructor,
            written,
            name_of(name, names.qualified(Attribute(element, name)), is_aliased=name[0] == "{"),
            scope.template(written, value),
        )
        for name, value in element.items()
        if not name.startswith(f"{{{XSLT}}}")
    ]
    name = name_of(element.tag, names.qualified(element))
    return _element(written, scope, name, attributes, namespaces)


@instruction("element")
def _computed_element(written: StyleElement, scope: Scope) -> Syntax:
    return _element(written, scope, _name(written, scope), [], {})


def _element(
    written: StyleElement,
    scope: Scope,
    name: QName | Syntax,
    attributes: list[Any],
    namespaces: Mapping[str, str],
) -> Syntax:
    content = element_content(written, scope, attributes)
    fields = tuple(namespaces.items()), written.flag("inherit-namespaces", True)
    return scope.node(ElementConstructor, written, name, (content,), *fields)


def element_content(written: StyleElement, scope: Scope, attributes: list[Any]) -> Syntax:
    body = scope.body(written)
    rest = body.operands if isinstance(body, Concatenation) else (body,)
    parts = (*attribute_sets(written, scope), *attributes, *rest)
    return parts[0] if len(parts) == 1 else Concatenation(parts)


def attribute_sets(written: StyleElement, scope: Scope) -> list[Syntax]:
    calls: list[Syntax] = []
    for name in words(written.get("use-attribute-sets") or ""):
        if (templates := scope.program.attribute_sets.get(written.expanded(name))) is None:
            raise written.error("XTSE0710", f"there is no attribute set `{truncate(name)}`")
        calls += (scope.node(CallTemplate, written, each, (), False) for each in templates)
    return calls


@instruction("attribute")
def _attribute(written: StyleElement, scope: Scope) -> Syntax:
    return scope.node(AttributeConstructor, written, _name(written, scope), _string(written, scope))


class ComputedName(Syntax):
    name: Syntax
    namespace: Syntax | None
    written: StyleElement

    def _type(self) -> StaticType:
        return StaticType("atomic")


def _name(written: StyleElement, scope: Scope) -> QName | Syntax:
    name, uri = scope.setting(written, "name"), scope.setting(written, "namespace")
    if isinstance(name, Literal) and isinstance(uri, Literal | None):
        try:
            return _resolved(written, name.value, uri.value if uri else None)
        except Fault:
            pass  # it is an error only if it is reached
    return scope.node(ComputedName, written, name, uri, written)


@rule(ComputedName, "single")
def _computed_name(compiler: Compiler, node: ComputedName) -> Evaluate[QName]:
    name = compiler.compile(node.name, "single")
    namespace = node.namespace and compiler.compile(node.namespace, "single")
    known: dict[tuple[str, str | None], QName] = {}

    def resolve(item: Item, frame: Frame) -> QName:
        key = name(item, frame), namespace(item, frame) if namespace else None
        if key not in known:
            if len(known) > _MOST_NAMES:
                known.clear()
            known[key] = _resolved(node.written, *key)
        return known[key]

    return guarded(resolve, node)


def _resolved(written: StyleElement, name: str, uri: str | None) -> QName:
    is_element, name = written.kind == "element", name.strip(SPACE)
    if not (parts := split_qname(name)):
        raise Fault("XTDE0820" if is_element else "XTDE0850", f'"{truncate(name)}" is not a name')
    prefix, local = parts
    if uri is None:
        if prefix and prefix not in written.namespaces:
            cause = f"the prefix `{truncate(prefix)}` is not declared"
            raise Fault("XTDE0830" if is_element else "XTDE0860", cause)
        uri = written.namespaces.get(prefix, "") if prefix or is_element else ""
    if uri == XMLNS_NAMESPACE or (not is_element and not uri and local == "xmlns"):
        raise Fault("XTDE0855", "this name is for namespace declarations. Use xsl:namespace")
    if not uri or prefix == "xmlns" or (prefix == "xml" and uri != XML_NAMESPACE):
        prefix = ""
    return QName(str(uri), f"{prefix}:{local}" if prefix else local)


def _string(written: StyleElement, scope: Scope) -> Syntax:
    """The value of a node, from `select` or the content."""
    content, separator = scope.select_or_content(written), scope.setting(written, "separator")
    has_select = "select" in written.attributes
    if not has_select:
        parts = content.operands if isinstance(content, Concatenation) else (content,)
        if all(type(part) in (TextConstructor, Unescaped) for part in parts):
            values = tuple(part.value for part in parts)  # type: ignore[attr-defined]
            return values[0] if len(values) == 1 else Joined(values) if values else Literal("")
    if separator is None and not (has_select and written.kind == "value-of"):
        separator = Literal(" " if has_select or written.kind in _LEAVES else "")
    return scope.string(written, content, separator)


@instruction("text", "value-of")
def _text(written: StyleElement, scope: Scope) -> Syntax:
    if written.kind == "value-of":
        value = _string(written, scope)
    elif all(isinstance(part, str) for part in written.content):
        text = "".join(map(str, written.content))
        value = scope.template(written, text) if written.inherited.expands_text else Literal(text)
    else:
        raise written.error("XTSE0010", "it can hold only text")
    is_raw = written.flag("disable-output-escaping")
    return scope.node(Unescaped if is_raw else TextConstructor, written, value)


class Unescaped(Instruction):
    value: Syntax


@push_rule(Unescaped)
def _unescaped(compiler: Compiler, node: Unescaped) -> Push:
    value = compiler.compile(node.value, "single")

    def write(item: Item, frame: Frame, out: XsltOutput) -> None:
        out.unescaped(value(item, frame))

    return write


class Leaf(Instruction):
    """A comment, instruction or namespace. XSLT corrects some values that XQuery refuses."""

    kind: str
    name: Syntax
    value: Syntax


_LEAVES = ("comment", "processing-instruction", "namespace")


@instruction(*_LEAVES)
def _leaf(written: StyleElement, scope: Scope) -> Syntax:
    name = scope.setting(written, "name", "")
    return scope.node(Leaf, written, written.kind, name, _string(written, scope))


@push_rule(Leaf)
def _push_leaf(compiler: Compiler, node: Leaf) -> Push:
    name_of, value_of = (
        compiler.compile(node.name, "single"),
        compiler.compile(node.value, "single"),
    )

    def write(item: Item, frame: Frame, out: XsltOutput) -> None:
        name, value = str(name_of(item, frame)).strip(SPACE), str(value_of(item, frame))
        try:
            if node.kind == "comment":
                out.comment(as_comment(value))
            elif node.kind == "namespace":
                _check_namespace(name, value)
                out.namespace(name, value)
            elif NCNAME.fullmatch(name) and name.lower() != "xml":
                out.instruction(name, value.lstrip(SPACE).replace("?>", "? >"))
            else:
                raise Fault("XTDE0890", f'"{truncate(name)}" cannot name an instruction')
        except FAILURES as error:
            raise located(error, node.offset) from None

    return write


def _check_namespace(prefix: str, uri: str) -> None:
    if prefix == "xmlns" or (prefix and not NCNAME.fullmatch(prefix)):
        raise Fault("XTDE0920", f'"{truncate(prefix)}" cannot be a prefix')
    if not uri or uri == XMLNS_NAMESPACE or (prefix == "xml") != (uri == XML_NAMESPACE):
        raise Fault("XTDE0925", f'the prefix `{truncate(prefix)}` cannot mean "{truncate(uri)}"')


@instruction("document")
def _document(written: StyleElement, scope: Scope) -> Syntax:
    return scope.node(DocumentConstructor, written, scope.body(written))


@instruction("map-entry")
def _map_entry(written: StyleElement, scope: Scope) -> Syntax:
    key, value = scope.expression(written, "key"), scope.select_or_content(written)
    return scope.node(syntax.MapConstructor, written, (key,), (value,))


class MergedMaps(Syntax):
    content: Syntax = EMPTY

    def _type(self) -> StaticType:
        return static_types.ONE_ITEM


@instruction("map")
def _map(written: StyleElement, scope: Scope) -> Syntax:
    return scope.node(MergedMaps, written, scope.body(written))


@rule(MergedMaps, "single")
def _merged_maps(compiler: Compiler, node: MergedMaps) -> Evaluate[Map]:
    content: Evaluate[Items] = compiler.compile(node.content, "items")

    def merge(item: Item, frame: Frame) -> Map:
        entries: dict[Any, Any] = {}
        for each in content(item, frame):
            if type(each) is not Map:
                raise Fault("XTTE3375", f"the content must be maps, not {describe(each)}")
            for key in entries.keys() & each.entries.keys():
                raise Fault("XTDE3365", f"two entries have the key {describe(entries[key][0])}")
            entries.update(each.entries)
        return Map(entries)

    return guarded(merge, node)
