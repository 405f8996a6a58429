"""JSON text: xml-to-json, serialize()'s JSON method, and a map or an array in a query's result."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.nodes import Node, Text, children, is_element, split_name, string_value
from oxml_mcp.errors import truncate
from oxml_mcp.json_text import encode_json, too_deep
from oxml_mcp.limits import JSON_DEPTH
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.options import flag
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.parsing.reader import FUNCTIONS_NAMESPACE
from oxml_mcp.xpath.values.atomic import NUMBERS, format_atomic
from oxml_mcp.xpath.values.casting import cast
from oxml_mcp.xpath.values.items import NODES, Array, Item, Items, Map, kind_of, string_of

_SHORT_ESCAPES = dict(zip('"\\/\b\f\n\r\t', '"\\/bfnrt', strict=True))
_SPECIAL = re.compile(r'["\\/\x00-\x1f\x7f-\x9f]')
_ESCAPE_OR_SPECIAL = re.compile(rf'(\\["\\/bfnrt]|\\u[0-9A-Fa-f]{{4}})|{_SPECIAL.pattern}')
_ELEMENTS = ("map", "array", "string", "number", "boolean", "null")


def escape_character(match: re.Match[str]) -> str:
    if match[0] in _SHORT_ESCAPES:
        return "\\" + _SHORT_ESCAPES[match[0]]
    units = match[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).upper()
    return "".join(f"\\u{unit}" for unit in units.split())


def escaped(text: str) -> str:
    """As the specifications ask, which is with `/` escaped."""
    return _SPECIAL.sub(escape_character, text)


class JsonWriter:
    """Writes a query's result, including values that the specification would refuse."""

    allows_duplicates = indents = False

    def __init__(self, frame: Frame, node_json: Callable[[Node], str] | None = None) -> None:
        self._node_json = node_json
        self.frame = frame
        self._length = 0

    def write(self, items: Items, depth: int = 0) -> str:
        if len(items) > 1:
            items = [self.several(items)]
        item = items[0] if items else None
        if not isinstance(item, Map | Array):
            return self._counted("null" if item is None else self._scalar(item))
        if depth == JSON_DEPTH:
            raise too_deep()
        self._counted("[]")
        if isinstance(item, Array):
            return self._listed("[]", [self.write(each, depth + 1) for each in item.members], depth)
        write = self.frame.environment.dialect.format_atomic
        members = [(self.string(write(key)), value) for key, value in item.entries.values()]
        if len(dict(members)) < len(members) and not self.allows_duplicates:
            raise Fault("SERE0022", "two keys of a map would be the same string in JSON")
        colon = ": " if self.indents else ":"
        pairs = [self._counted(key) + colon + self.write(v, depth + 1) for key, v in members]
        return self._listed("{}", pairs, depth)

    def _listed(self, brackets: str, members: list[str], depth: int) -> str:
        outer = "\n" + "  " * depth if self.indents and members else ""
        inner = outer and f"{outer}  "
        self._length += len(inner) * len(members)
        return f"{brackets[0]}{inner}{f',{inner}'.join(members)}{outer}{brackets[1]}"

    def several(self, items: Items) -> Array:
        return Array([[item] for item in items])

    def string(self, text: str) -> str:
        return encode_json(text)

    def text_of(self, item: Item) -> str:
        """For a node, NaN and whatever else has no type of its own in JSON."""
        return (
            self.frame.environment.dialect.format_atomic(item)
            if type(item) in NUMBERS
            else string_of(item)
        )

    def _scalar(self, item: Item) -> str:
        if self._node_json and type(item) in NODES:
            return self._node_json(item)
        is_finite = not isinstance(item, float) or math.isfinite(item)
        if type(item) is bool or (type(item) in NUMBERS and is_finite):
            return self.frame.environment.dialect.format_atomic(item)
        return self.string(self.text_of(item))

    def _counted(self, text: str) -> str:
        self._length += len(text) + 1
        self.frame.check_text(self._length)
        return text


@function("xml-to-json(node()?, map(*)) as xs:string?", given="frame")
def _xml_to_json(frame: Frame, node: Node | None, options: Map | None = None) -> str | None:
    flag(options, "indent")  # checked, though the specification lets it change nothing
    if node is None:
        return None
    roots = _elements(node) if kind_of(node) == "document-node" else [node]
    if len(roots) != 1 or not isinstance(roots[0], Element) or not is_element(roots[0]):
        raise _not_json("one element is wanted")
    text = _from_element(roots[0])
    frame.check_text(len(text))
    return text


def _from_element(element: Element) -> str:
    uri, name = split_name(element.tag)
    if uri != FUNCTIONS_NAMESPACE or name not in _ELEMENTS:
        raise _not_json(f"<{truncate(name)}> is none of fn:{', fn:'.join(_ELEMENTS)}")
    for attribute, _ in element.items():
        is_ours = split_name(attribute)[0] in ("", uri)
        if is_ours and attribute not in ("key", "escaped-key", "escaped"):
            raise _not_json(f"<{name}> has an unknown attribute")
    if name == "array":
        return f"[{','.join([_from_element(child) for child in _elements(element)])}]"
    if name == "map":
        return _from_map(element)
    text = string_value(element)
    if any(map(is_element, element)) or (name == "null" and text.strip(SPACE)):
        raise _not_json(f"<{name}> has content that it cannot have")
    if name == "string":
        return _from_text(text, element.get("escaped", "false"))
    if name == "null":
        return name
    value = cast(text, "double" if name == "number" else name)
    if not math.isfinite(value):
        raise _not_json("JSON has no NaN and no infinity")
    return format_atomic(value)


def _from_map(element: Element) -> str:
    members = {}
    for child in _elements(element):
        if child.get("key") is None:
            raise _not_json("a child of <map> has no key")
        key = _from_text(child.attrib["key"], child.get("escaped-key", "false"))
        if (plain := json.loads(key)) in members:
            raise _not_json(f"a <map> has the key {truncate(key)} twice")
        members[plain] = f"{key}:{_from_element(child)}"
    return f"{{{','.join(members.values())}}}"


def _from_text(text: str, is_escaped: str) -> str:
    def escape(match: re.Match[str]) -> str:
        if match[0] == "\\":
            raise Fault(
                "FOJS0007", f'"{truncate(text)}" has a backslash that starts no JSON escape'
            )
        return match[1] or escape_character(match)

    inside = _ESCAPE_OR_SPECIAL.sub(escape, text) if cast(is_escaped, "boolean") else escaped(text)
    return f'"{inside}"'


def _elements(parent: Item) -> list[Element]:
    for child in children(parent):
        if isinstance(child, Text) and string_value(child).strip(SPACE):
            raise _not_json("there is text between the elements")
    return list(filter(is_element, parent))


def _not_json(cause: str) -> Fault:
    return Fault("FOJS0006", f"this is not XML as json-to-xml() gives it: {cause}")
