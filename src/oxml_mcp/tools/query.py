"""xml_query: evaluates XPath and gives one page of the matches."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import Node, string_value
from oxml_mcp.document.paths import Paths
from oxml_mcp.document.writer import write_node
from oxml_mcp.errors import ArgumentError
from oxml_mcp.limits import check_output_size, cut_to_weight, utf8_size
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import (
    BOOLEAN,
    DOCUMENT_ARGUMENTS,
    INTEGER,
    MAX_CHARACTERS,
    STRING,
    STRING_MAP,
    STRINGS,
    Answer,
    Json,
    Tool,
)
from oxml_mcp.tools.paging import fill_page, paging_note, text_weight
from oxml_mcp.tools.query_hints import name_hints, nan_hints, with_binding
from oxml_mcp.transform import NodeConverter
from oxml_mcp.xpath import VERSIONS, CompiledXPath, Foreign, Item, UnboundPrefixError, compile_xpath
from oxml_mcp.xpath.spelling import NameTests


@dataclass(frozen=True)
class Matches:
    document: Document
    xpath: CompiledXPath
    items: Sequence[Item]


def find_matches(call: Call) -> Matches:
    document = call.document()
    expression, namespaces = call.arguments["xpath"], call.arguments.get("namespaces", {})
    try:
        xpath = compile_xpath(
            expression, namespaces, call.arguments["xpath_version"], call.host.limits
        )
    except UnboundPrefixError as error:
        raise with_binding(error, document, expression, namespaces) from None
    items = xpath.evaluate(document)
    call.hints += name_hints(document, expression, namespaces, xpath.names)
    return Matches(document, xpath, items)


def answer(call: Call, matches: Matches) -> Answer:
    arguments, limits, items = call.arguments, call.host.limits, matches.items
    offset = arguments["offset"]
    wanted = range(len(items))[offset:][: arguments.get("limit")]
    room = call.page_characters
    render = _renderer(call, matches.document)
    values = fill_page((render(items[index]) for index in wanted), room, text_weight)
    page = items[offset : offset + len(values)]

    data: Json = {"count": len(items), "values": values}
    notes = [paging_note("matches", offset, len(values), len(items))]
    if values and text_weight(values[0]) > room:
        data["truncated"] = True
        whole, values[0] = values[0], cut_to_weight(values[0], room)
        notes.insert(0, _truncation_note(len(whole), len(values[0])))
    if offset + len(values) < len(items):
        data["next_offset"] = offset + len(values)
    if arguments["xpath_version"] == "auto" and matches.xpath.version != "1.0":
        data["xpath_version"] = matches.xpath.version
    if arguments["output"] == "path":
        line = matches.document.positions.line
        lines = [None if isinstance(item, str | Foreign) else line(item) for item in page]
        if any(lines):
            data["lines"] = lines
    if "NaN" in page:
        call.hints += nan_hints(matches.xpath.first_non_number(matches.document))

    text = "\n".join(values) if items else "No nodes matched."
    check_output_size(utf8_size(text), limits)
    return Answer(text, data, paging_note=" ".join(filter(None, notes)))


def _renderer(call: Call, queried: Document) -> Callable[[Item], str]:
    output, limits = call.arguments["output"], call.host.limits
    converter = NodeConverter(limits)
    paths = Paths(queried, NameTests(queried, call.arguments.get("namespaces", {})))

    def render_node(document: Document, node: Node) -> str:
        if output == "text":
            return string_value(node)
        if output != "path":
            return (
                write_node(document, node, limits)
                if output == "xml"
                else converter.to_json(document, node)
            )
        if document is not queried:
            raise ArgumentError(
                "The expression gives nodes that it built itself, which have no path in the "
                'document. Use `output` "text", "xml" or "json".'
            )
        return paths.path(node)

    def render(item: Item) -> str:
        if isinstance(item, Foreign):
            return render_node(item.document, item.node)
        return item if isinstance(item, str) else render_node(queried, item)

    return render


def _truncation_note(length: int, room: int) -> str:
    return (
        f"The value is truncated: these are the first {room:,} of its {length:,} characters. "
        "Select smaller nodes, use substring(), or raise `max_characters`."
    )


TOOL = Tool(
    name="xml_query",
    title="Query XML with XPath",
    description=(
        "Evaluate XPath on XML for exact values, counts and sums, such as //book[price>10]/title "
        "or count(//item). XPath 1.0, and 3.1 for distinct-values, max, matches, for and maps. "
        "For an unfamiliar document call xml_inspect first: a name in a namespace matches only "
        "through `namespaces`. Returns `count` (all matches) and a page of `values`."
    ),
    arguments={
        **DOCUMENT_ARGUMENTS,
        "xpath": {**STRING, "description": "The XPath expression."},
        "namespaces": {
            **STRING_MAP,
            "description": (
                "Prefix to URI, such as xml_inspect's `prefixes`. "
                'The key "" applies to unprefixed element names.'
            ),
        },
        "xpath_version": {
            **STRING,
            "enum": list(VERSIONS),
            "default": "auto",
            "description": "auto reads 1.0 as 1.0, the rest as 3.1, and lets < > order ISO dates.",
        },
        "output": {
            **STRING,
            "enum": ["text", "xml", "json", "path"],
            "default": "text",
            "description": "Give each node as its text, markup, JSON, or XPath and source line.",
        },
        "offset": {**INTEGER, "minimum": 0, "default": 0, "description": "Matches to skip."},
        "limit": {**INTEGER, "minimum": 1, "description": "The most matches to return."},
        "max_characters": MAX_CHARACTERS,
    },
    results={
        "count": INTEGER,
        "values": STRINGS,
        "next_offset": INTEGER,
        "truncated": BOOLEAN,
        "xpath_version": STRING,
        "lines": {"type": "array", "items": {"type": ["integer", "null"]}},
    },
    run=lambda call: answer(call, find_matches(call)),
    required_arguments=("xpath",),
    required_results=("count", "values"),
)
