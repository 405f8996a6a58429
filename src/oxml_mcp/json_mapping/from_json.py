"""JSON to XML. The output is namespace-well-formed, or there is an error that names the place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from oxml_mcp.document.characters import FORBIDDEN, SPACE
from oxml_mcp.document.source import prepare
from oxml_mcp.errors import TransformError, truncate
from oxml_mcp.formatting.formatter import prose_names_in_source
from oxml_mcp.json_mapping.namespaces import (
    ROOT_SCOPE,
    check_declaration,
    resolve_prefix,
    split_qualified,
)
from oxml_mcp.json_mapping.output_limit import OutputLimit
from oxml_mcp.json_mapping.pointers import format_place
from oxml_mcp.json_mapping.values import check_depth, format_decimal, kind_of
from oxml_mcp.limits import NATIVE, Limits, utf8_size
from oxml_mcp.remedies import Remedy
from oxml_mcp.serialization.escaping import escape_attribute, escape_text

#: One piece of an element's content: a tag or "#text", the keys that lead to it, and its value.
_Piece: TypeAlias = tuple[str, tuple[str | int, ...], Any]


def json_to_xml(value: Any, *, root_name: str | None = None, limits: Limits = NATIVE) -> str:
    """Without `root_name`, the value is an object whose one key is the root element."""
    limit = OutputLimit(limits)
    xml = write_xml(value, root_name, limit)
    limit.check(utf8_size(xml))
    return xml


def write_xml(
    value: Any, root_name: str | None, limit: OutputLimit, place: Sequence[str] = ()
) -> str:
    """`place` leads to `value` within a larger one, for the messages."""
    check_depth(value, len(place))
    writer = _Writer(limit, list(place))
    try:
        if root_name is None:
            root_name, value = _only_member(value)
            writer.place.append(root_name)
        if isinstance(value, list):
            raise TransformError(
                "an array cannot be the root, since a document has one root element. "
                'Put it under a key, as in {"items": {"item": [1, 2]}}'
            )
        writer.write_element(root_name, value)
    except TransformError as error:
        cause = f"Cannot write XML at {format_place(writer.place)}: {error.cause}."
        raise TransformError(cause, error.remedy) from None
    return writer.finish()


class _Writer:
    """When a method raises TransformError, `place` is left at the fault."""

    def __init__(self, limit: OutputLimit, place: list[str | int]) -> None:
        self.place = place
        self.pieces: list[str] = []
        self._limit = limit
        self._characters = 0
        self._scope = dict(ROOT_SCOPE)
        self._split_names: dict[str, tuple[str, str]] = {}
        #: The open elements' names, with None for one that has xml:space="preserve".
        self._open: list[str | None] = []
        #: For each element whose text beside its children is all white space: the index of its
        #: first piece of text, and the names from the root to the element.
        self._blank_texts: list[tuple[int, tuple[str | None, ...]]] = []

    def finish(self) -> str:
        """White space that would be read back as layout begins with a character reference."""
        pieces = self.pieces
        if self._blank_texts:
            keeps_space = {None, *prose_names_in_source(prepare("".join(pieces), NATIVE))}
            for index, names in self._blank_texts:
                if keeps_space.isdisjoint(names) and pieces[index][0] in SPACE:
                    pieces[index] = f"&#{ord(pieces[index][0])};{pieces[index][1:]}"
        return "".join(pieces)

    def write_element(self, name: str, value: Any) -> None:
        if not isinstance(value, dict):
            self._check_tag(name)
            self._write(f"<{name}>{escape_text(_lexical_form(value))}</{name}>")
            return
        attributes = [key for key in value if key.startswith("@")]
        shadowed = self._declare(value, attributes)
        self._check_tag(name)
        self._write(f"<{name}")
        self._write_attributes(value, attributes)
        end_of_start_tag = len(self.pieces)
        self._write(">")
        depth = len(self.place)
        self._open.append(None if value.get("@xml:space") == "preserve" else name)
        first_text, has_children = 0, False
        for tag, keys, member in self._content(name, value):
            self.place += keys
            if tag != "#text":
                self.write_element(tag, member)
                has_children = True
            elif member:
                first_text = first_text or len(self.pieces)
                self._write(escape_text(member))
            del self.place[depth:]
        if first_text and has_children and not _lexical_form(value["#text"]).strip(SPACE):
            self._blank_texts.append((first_text, tuple(self._open)))
        self._open.pop()
        if len(self.pieces) == end_of_start_tag + 1:
            self.pieces[-1] = "/>"
        else:
            self._write(f"</{name}>")
        self._restore(shadowed)

    def _content(self, name: str, element: dict[str, Any]) -> Iterator[_Piece]:
        self.place.append("#text")
        text = _lexical_form(element.get("#text"))
        self.place.pop()
        children = {
            key: member
            for key, member in element.items()
            if not key.startswith("@") and key not in ("#text", "#order")
        }
        if "#order" not in element:
            return _in_key_order(text, children)
        self.place.append("#order")
        _check_order(name, element["#order"], text, children)
        self.place.pop()
        return _in_given_order(element["#order"], children)

    def _declare(self, element: dict[str, Any], attributes: list[str]) -> dict[str, str | None]:
        """Brings the element's declarations into scope, and returns the bindings they hide."""
        shadowed = {}
        for key in attributes:
            marker, _, prefix = key.partition(":")
            if marker == "@xmlns":
                self.place.append(key)
                self._split(key[1:])
                uri = _lexical_form(element[key])
                check_declaration(prefix, uri)
                shadowed[prefix] = self._scope.get(prefix)
                self._scope[prefix] = uri
                self.place.pop()
        return shadowed

    def _restore(self, shadowed: dict[str, str | None]) -> None:
        for prefix, uri in shadowed.items():
            if uri is None:
                del self._scope[prefix]
            else:
                self._scope[prefix] = uri

    def _write_attributes(self, element: dict[str, Any], attributes: list[str]) -> None:
        first_keys: dict[tuple[str, str], str] = {}
        for key in attributes:
            self.place.append(key)
            prefix, local = self._split(key[1:])
            if prefix not in ("", "xmlns"):
                first = first_keys.setdefault((resolve_prefix(prefix, self._scope), local), key)
                if first != key:
                    raise TransformError(
                        f'it is the same attribute as "{truncate(first)}", '
                        "since both prefixes have one namespace"
                    )
            self._write(f' {key[1:]}="{escape_attribute(_lexical_form(element[key]))}"')
            self.place.pop()

    def _check_tag(self, name: str) -> None:
        prefix, _ = self._split(name)
        if prefix == "xmlns":
            raise TransformError(f'no element has the prefix xmlns. Write "@{truncate(name)}"')
        if prefix:
            resolve_prefix(prefix, self._scope)

    def _split(self, name: str) -> tuple[str, str]:
        if name not in self._split_names:
            self._split_names[name] = split_qualified(name)
        return self._split_names[name]

    def _write(self, piece: str) -> None:
        self.pieces.append(piece)
        self._characters += len(piece)
        if self._characters > self._limit.bytes:
            self._limit.check(self._characters)


def _only_member(value: Any) -> tuple[str, Any]:
    if isinstance(value, dict) and len(value) == 1:
        return next(iter(value.items()))
    found = f"an object with {len(value)} keys" if isinstance(value, dict) else kind_of(value)
    raise TransformError(
        f"there is {found}",
        Remedy("Send an object whose one key is the root element, or set {root_name}."),
    )


def _lexical_form(value: Any) -> str:
    """A JSON scalar as the text of an element or attribute."""
    if isinstance(value, str):
        if forbidden := FORBIDDEN.search(value):
            raise TransformError(f"XML forbids the character U+{ord(forbidden[0]):04X}. Remove it")
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return format_decimal(value)
    raise TransformError(
        f"{kind_of(value)} has no XML form here. "
        "Send a string, number or boolean, or put it under a key that names an element"
    )


def _occurrences(tag: str, member: Any) -> Iterator[_Piece]:
    if isinstance(member, list):
        for index, item in enumerate(member):
            yield tag, (tag, index), item
    else:
        yield tag, (tag,), member


def _in_key_order(text: str, children: dict[str, Any]) -> Iterator[_Piece]:
    if text:
        yield "#text", (), text
    for tag, member in children.items():
        yield from _occurrences(tag, member)


def _in_given_order(order: list[Any], children: dict[str, Any]) -> Iterator[_Piece]:
    remaining = {tag: _occurrences(tag, member) for tag, member in children.items()}
    for entry in order:
        yield next(remaining[entry]) if isinstance(entry, str) else ("#text", (), entry["#text"])


def _check_order(name: str, order: Any, text: str, children: dict[str, Any]) -> None:
    if problem := _order_mismatch(order, text, children):
        raise TransformError(
            f'the "#order" of <{truncate(name)}> does not fit: {problem}. '
            "Correct it, or remove it to write the content in the order of the keys"
        )


def _order_mismatch(order: Any, text: str, children: dict[str, Any]) -> str | None:
    if not isinstance(order, list) or not all(map(is_order_entry, order)):
        return 'it must be an array of tag names and {"#text": "..."} objects'
    if "".join(entry["#text"] for entry in order if isinstance(entry, dict)) != text:
        return 'its runs of text, joined, differ from the element\'s "#text"'
    listed = Counter(entry for entry in order if isinstance(entry, str))
    for tag in (*children, *listed):
        member = children.get(tag, [])
        present = len(member) if isinstance(member, list) else 1
        if listed[tag] != present:
            return (
                f'it lists "{truncate(tag)}" {listed[tag]} time(s), and the element has {present}'
            )
    return None


def is_order_entry(entry: Any) -> bool:
    if isinstance(entry, dict):
        return len(entry) == 1 and isinstance(entry.get("#text"), str)
    return isinstance(entry, str)
