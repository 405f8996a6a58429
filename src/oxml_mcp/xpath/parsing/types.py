"""Reads sequence types and kind tests. elementpath keeps them as text, and matches them by it."""

from __future__ import annotations

from collections.abc import Collection

from oxml_mcp.document.characters import NCNAME, SPACE, words
from oxml_mcp.errors import truncate
from oxml_mcp.xpath.parsing.reader import (
    RESERVED_NAMESPACES,
    STANDARD_PREFIXES,
    XQUERY_NAMESPACE,
    Reader,
)
from oxml_mcp.xpath.values.atomic import INSTANCES
from oxml_mcp.xpath.values.casting import LIST_TYPES
from oxml_mcp.xpath.values.items import Array, Map
from oxml_mcp.xpath.values.types import (
    ANY_ITEM,
    OCCURRENCES,
    AnyCollection,
    AnyFunction,
    ArrayType,
    AtomicType,
    ItemType,
    MapType,
    NodeType,
    SequenceType,
    Signature,
)

KIND_TESTS = words(
    "node text comment processing-instruction namespace-node element attribute document-node "
    "schema-element schema-attribute"
)
#: No function is called by these alone.
RESERVED_NAMES = KIND_TESTS + words("array empty-sequence function if item map switch typeswitch")
#: The types that a node has when no schema has been applied.
_UNTYPED = {
    "element": ("untyped", "anyType"),
    "attribute": ("untypedAtomic", "anyAtomicType", "anySimpleType", "anyType"),
}
_SCHEMA_TYPES = frozenset([*INSTANCES, *LIST_TYPES, "untyped", "anySimpleType", "anyType"])


def read_sequence_type(parser: Reader) -> SequenceType:
    start = parser.next_token.start
    if parser.accept("empty-sequence"):
        parser.expect("(")
        parser.expect(")")
        item, (least, most) = ANY_ITEM, (0.0, 0.0)
    else:
        with parser.nested():
            item = _read_item_type(parser)
        is_marked = parser.next_token.text in ("?", "*", "+")
        least, most = OCCURRENCES[parser.advance().text if is_marked else ""]
    written = parser.text_between(start, parser.token.end)
    return SequenceType(item, least, most, truncate(written))


def read_type_name(parser: Reader, known: Collection[str]) -> str:
    """The local name of a built-in type."""
    name = parser.next_token
    uri, local = parser.read_name(parser.default_namespace)
    if uri != STANDARD_PREFIXES["xs"] or local not in known:
        if parser.is_skimming:
            return "string"
        raise name.fails(
            f"`{truncate(name.text)}` is not a type that can stand here, as xs:date is"
        )
    return local


def read_annotations(parser: Reader, *, visibilities: int) -> bool:
    """Whether there were any. None has an effect. `visibilities` may be public or private."""
    found = False
    while parser.accept("%"):
        parser.needs_xquery(parser.token)
        found, name, (uri, local) = True, parser.next_token, parser.read_name(XQUERY_NAMESPACE)
        is_visibility = uri == XQUERY_NAMESPACE and local in ("public", "private")
        visibilities -= is_visibility
        if visibilities < 0 or (uri in RESERVED_NAMESPACES and not is_visibility):
            raise name.fails("this annotation is reserved, or cannot stand here")
        if parser.accept("("):
            for value in parser.read_list(")", parser.advance) or [parser.token]:
                if value.kind not in ("string", "number"):
                    raise value.out_of_place("a string or a number")
    return found


def read_kind_test(parser: Reader) -> NodeType:
    """From just after the test's name."""
    name = parser.token
    if name.text.startswith("schema-"):
        raise name.fails("queries see no schema, so use element() or attribute()")
    parser.expect("(")
    test = NodeType(name.text.replace("namespace-node", "namespace"))
    if parser.next_token.text != ")":
        if name.text in _UNTYPED:
            test = _read_named_test(parser, name.text)
        elif name.text == "processing-instruction":
            test = NodeType(name.text, "", _read_target(parser))
        elif name.text == "document-node" and parser.accept("element"):
            test = NodeType(name.text, root=read_kind_test(parser))
    parser.expect(")")
    return test


def _read_named_test(parser: Reader, kind: str) -> NodeType:
    default = parser.default_namespace if kind == "element" else ""
    uri, local = (None, None) if parser.accept("*") else parser.read_name(default)
    if not parser.accept(","):
        is_plain = kind == "element" and parser.is_xquery and parser.token.text == local
        return NodeType(
            kind, uri, local, built_uri=parser.constructor_namespace if is_plain else None
        )
    is_typed = read_type_name(parser, _SCHEMA_TYPES) not in _UNTYPED[kind]
    if kind == "element":
        parser.accept("?")
    return NodeType(kind, uri, local, is_typed=is_typed)


def _read_target(parser: Reader) -> str:
    token = parser.advance()
    target = token.string.strip(SPACE) if token.kind == "string" else token.text
    if not NCNAME.fullmatch(target) and not (token.kind == "string" and parser.is_xpath1):
        raise token.out_of_place("the name of a processing instruction")
    return target


def _read_item_type(parser: Reader) -> ItemType:
    if read_annotations(parser, visibilities=2) and parser.next_token.text != "function":
        raise parser.next_token.out_of_place("`function`")
    word = parser.next_token.text
    if word not in ("(", "item", "function", "map", "array", *KIND_TESTS):
        return AtomicType(read_type_name(parser, INSTANCES))
    parser.advance()
    if word in KIND_TESTS:
        return read_kind_test(parser)
    if word != "(":
        parser.expect("(")
    item: ItemType
    if word == "(":
        with parser.nested():
            item = _read_item_type(parser)
    elif word == "item":
        item = ANY_ITEM
    elif parser.accept("*"):
        item = (
            AnyFunction() if word == "function" else AnyCollection(Map if word == "map" else Array)
        )
    elif word == "function":
        parameters = parser.read_list(")", lambda: read_sequence_type(parser))
        parser.expect("as")
        return Signature(tuple(parameters), read_sequence_type(parser))
    elif word == "map":
        key = AtomicType(read_type_name(parser, INSTANCES))
        parser.expect(",")
        item = MapType(key, read_sequence_type(parser))
    else:
        item = ArrayType(read_sequence_type(parser))
    parser.expect(")")
    return item
