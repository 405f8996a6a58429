"""`xsl:output`, `xsl:character-map` and `xsl:decimal-format`, and the serializing of a result."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from oxml_mcp.document import Document
from oxml_mcp.document.characters import SPACE, words
from oxml_mcp.document.nodes import Text, children, is_element, split_name, string_value
from oxml_mcp.errors import truncate
from oxml_mcp.serialization.html_method import XHTML
from oxml_mcp.serialization.parameters import (
    BOOLEANS,
    NAME_LISTS,
    PARAMETER_NAMES,
    Parameters,
    SerializationError,
    read_parameter,
    read_parameter_element,
)
from oxml_mcp.xpath import Frame, Item, Items, is_node
from oxml_mcp.xpath.functions.serializing import serialize
from oxml_mcp.xpath.static_context import DecimalFormat
from oxml_mcp.xpath.values.items import kind_of
from oxml_mcp.xslt.modules import Declaration, merged_attributes
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.program import Program
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.templates import Push
from oxml_mcp.xslt.transformation import Serialized, transformation_of

#: Their values add up over all declarations.
_CUMULATIVE = (*NAME_LISTS, "use-character-maps")
SETTINGS = (*PARAMETER_NAMES, "build-tree")


def declare_character_maps(program: Program, declared: Mapping[str, StyleElement]) -> None:
    def read(name: str, user: StyleElement, open_maps: tuple[str, ...]) -> Mapping[str, str]:
        if name in open_maps:
            raise user.error("XTSE1600", "the character map uses itself")
        if name not in declared:
            raise user.error("XTSE1590", f"there is no character map `{truncate(name)}`")
        if name not in program.character_maps:
            written, pairs = declared[name], dict[str, str]()
            for word in words(written.get("use-character-maps") or ""):
                pairs.update(read(written.expanded(word), written, (*open_maps, name)))
            for each in written.children("output-character"):
                if len(each.attributes["character"]) != 1:
                    raise each.error("XTSE0020", "`character` is one character")
                pairs[each.attributes["character"]] = each.attributes["string"]
            program.character_maps[name] = pairs
        return program.character_maps[name]

    for name, written in declared.items():
        read(name, written, ())


def read_setting(program: Program, written: StyleElement, name: str, text: str) -> Any:
    """Raises SerializationError."""
    if name == "build-tree":
        if text.strip(SPACE) not in BOOLEANS:
            raise SerializationError("SEPM0016", "`build-tree` is yes or no")
        return BOOLEANS[text.strip(SPACE)]
    if name == "item-separator" and text == "#absent":
        return None
    if name != "use-character-maps":
        return read_parameter(name, text, written.namespaces)
    pairs: dict[str, str] = {}
    for word in words(text):
        if (found := program.character_maps.get(written.expanded(word))) is None:
            raise SerializationError("XTSE1590", f"there is no character map `{truncate(word)}`")
        pairs.update(found)
    return pairs


def overridden(settings: Mapping[str, Any], later: Mapping[str, Any]) -> dict[str, Any]:
    added = {
        name: settings[name] | later[name]
        for name in _CUMULATIVE
        if name in settings and name in later
    }
    return {**settings, **later, **added}


def output_definition(
    program: Program,
    declarations: Sequence[Declaration],
    read_document: Callable[[StyleElement], Document | None],
) -> dict[str, Any]:
    """From all the `xsl:output` of one name, in order of precedence."""
    if not program.is_compatible:  # in XSLT 1.0 the last one counts
        merged_attributes(declarations, "XTSE1560", ("name", *_CUMULATIVE))
    settings: dict[str, Any] = {}
    from_document: dict[str, Any] = {}
    for written, _ in declarations:
        try:
            given = (pair for pair in written.attributes.items() if pair[0] in SETTINGS)
            own = {name: read_setting(program, written, name, text) for name, text in given}
            if "parameter-document" in written.attributes and (found := read_document(written)):
                from_document = read_parameter_element(found, found.root)
        except SerializationError as error:
            raise written.error(error.code, error.reason) from None
        settings = overridden(settings, own)
    return overridden(settings, from_document)


def decimal_format(declarations: Sequence[Declaration]) -> DecimalFormat:
    written = declarations[-1].written
    given = merged_attributes(declarations, "XTSE1290", ("name",))
    values = {name.replace("-", "_"): text for name, text in given.items()}
    signs = DecimalFormat(
        **{name: values[name] for name in DecimalFormat._fields if name in values}
    )
    for each, _ in declarations:
        for name in DecimalFormat._fields[:9]:
            if len(each.attributes.get(attribute := name.replace("_", "-"), "0")) != 1:
                raise each.error("XTSE0020", f"`{attribute}` is one character")
    if unicodedata.decimal(signs.zero_digit, None) != 0 and not written.is_compatible:
        raise written.error("XTSE1295", "`zero-digit` must be a digit whose value is zero")
    if len(set(signs.picture_signs)) < len(signs.picture_signs):
        raise written.error("XTSE1300", "two of its signs are the same character")
    return signs


def build_result(push: Push, item: Item, frame: Frame, settings: Mapping[str, Any]) -> Items:
    out = XsltOutput(frame, None)
    out.is_final = True
    is_sequence = settings.get("method") in ("json", "adaptive")
    # The serializer puts the separator between items, and would see a tree as one.
    if settings.get("build-tree", not is_sequence) and settings.get("item-separator") is None:
        out.is_serialized = True
        out.start_document()
    push(item, frame, out)
    if out.is_open:
        out.end()
    return out.items


def serialize_result(frame: Frame, items: Items, settings: Mapping[str, Any]) -> Serialized:
    """With the defaults of section 26."""
    is_compatible = transformation_of(frame).program.is_compatible
    method = settings.get("method") or _default_method(items, is_compatible=is_compatible)
    defaults = {
        "method": method,
        "indent": method in ("html", "xhtml"),
        "omit-xml-declaration": False,
        "byte-order-mark": settings.get("encoding", "").upper() == "UTF-16",
        "is-xslt1": is_compatible,
    }
    given = {name: value for name, value in settings.items() if name != "build-tree"}
    parameters = Parameters.of(defaults | given)
    return Serialized(serialize(frame, items, parameters), parameters)


def _default_method(items: Items, *, is_compatible: bool) -> str:
    for node in _top_nodes(items):
        if not is_node(node) or (type(node) is Text and string_value(node).strip(SPACE)):
            break
        if is_element(node):
            uri, local = split_name(node.tag)
            if not uri and local.lower() == "html":
                return "html"
            return "xhtml" if (uri, local) == (XHTML, "html") and not is_compatible else "xml"
    return "xml"


def _top_nodes(items: Items) -> Iterable[Item]:
    for item in items:
        yield from children(item) if is_node(item) and kind_of(item) == "document-node" else [item]
