"""Runs a tool, and gives its answer in the shape that the page shows, with places in the source."""

from __future__ import annotations

from collections.abc import Callable
from xml.etree.ElementTree import Element

from oxml_mcp.browser.calls import JsonError, output, tool_arguments
from oxml_mcp.browser.kept import Kept
from oxml_mcp.browser.units import Units
from oxml_mcp.document import Document, refuse_leading_space
from oxml_mcp.document.nodes import (
    COMMENT,
    INSTRUCTION,
    Attribute,
    Namespace,
    Node,
    Text,
    is_element,
)
from oxml_mcp.errors import ExpressionError, LocatedError
from oxml_mcp.limits import utf8_size
from oxml_mcp.tools import query
from oxml_mcp.tools.arguments import check_arguments
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import Json
from oxml_mcp.tools.dispatch import failure_message, run_tool
from oxml_mcp.xpath import Foreign

PAGE_MATCHES = 100
HIGHLIGHTED_MATCHES = 2_000

_KINDS: dict[object, str] = {COMMENT: "comment", INSTRUCTION: "instruction"}
_HEADINGS = {
    "document": "Error in the document",
    "xpath": "Error in the expression",
    "json": "Error in the JSON",
    None: "No result",
}


def show(kept: Kept, call: Json, offset: int) -> Json:
    try:
        return _VIEWS[call["tool"]](tool_arguments(kept, call), offset, kept)
    except Exception as error:
        return _failure(
            failure_message(call["tool"], error), *_place(error, call["arguments"], kept)
        )


def _matches(arguments: Json, offset: int, kept: Kept) -> Json:
    paged = {**arguments, "offset": offset, "limit": PAGE_MATCHES}
    call = Call(check_arguments(query.TOOL, paged), kept.host)
    found = query.find_matches(call)
    data = query.answer(call, found).data
    document, items, count = found.document, found.items, data["count"]
    matches = [{"value": value} for value in data["values"]]
    for match, item in zip(matches, items[offset : offset + len(matches)], strict=True):
        if not isinstance(item, str | Foreign):
            match["place"] = {**_where(item, document, kept), "name": _label(item, document)}

    first = offset if count > HIGHLIGHTED_MATCHES else 0
    near = items[first : first + HIGHLIGHTED_MATCHES]
    nodes = [item for item in near if not isinstance(item, str | Foreign)]
    summary = _counted(count, "match", "matches") if nodes else _counted(count, "value")
    if nodes and len(near) < count:
        summary += f" · {first + 1:,} to {first + len(near):,} highlighted"
    return {
        "kind": "matches",
        "summary": f"{summary if count else 'No nodes matched'} · XPath {found.xpath.version}",
        "hints": call.hints,
        "page": _page(count, offset, data),
        "matches": matches,
        "highlights": [kept.units.span(*document.positions.span(node)) for node in nodes],
    }


def _outline(arguments: Json, offset: int, kept: Kept) -> Json:
    answer, hints = run_tool("xml_inspect", arguments, kept.host)
    entries = answer.data["outline"]
    children: dict[str, list[Json]] = {"": []}
    for entry in entries:  # each comes after its parent
        path = entry["path"]
        parent, _, name = path.rpartition("/")
        attributes = [{"name": f"@{key}", "path": f"{path}/@{key}"} for key in entry["attributes"]]
        children[path] = []
        branch = {**entry, "name": name, "attributes": attributes, "children": children[path]}
        children[parent].append(branch)
    elements = _counted(sum(entry["count"] for entry in entries), "element")
    summary = f"{elements} on {_counted(len(entries), 'path')}"
    return {"kind": "outline", "summary": summary, "hints": hints, "branches": children[""]}


def _well_formedness(arguments: Json, offset: int, kept: Kept) -> Json:
    refuse_leading_space(kept.text)  # the one fault that parsing alone does not place
    answer, hints = run_tool("xml_check", arguments, kept.host)
    if answer.is_error:
        return _failure(answer.text, "document", kept.problem)
    return {"kind": "passed", "summary": answer.text, "hints": hints}


def _validity(arguments: Json, offset: int, kept: Kept) -> Json:
    from oxml_mcp.tools import validate  # xmlschema is slow to import

    call = Call(check_arguments(validate.TOOL, {**arguments, "offset": offset}), kept.host)
    verdict = validate.find_violations(call)
    answer = validate.answer(call, verdict)
    if verdict.report.valid:
        return {"kind": "passed", "summary": answer.text, "hints": call.hints}
    found, page = verdict.report.violations, answer.data["violations"]
    for entry, violation in zip(page, found[offset : offset + len(page)], strict=True):
        start, end = verdict.document.positions.span(violation.node)
        # Underlining all of a parent would hide the violations inside it.
        is_parent = isinstance(violation.node, Element) and len(violation.node)
        entry |= kept.units.word(start) if is_parent else kept.units.span(start, end)
    return {
        "kind": "violations",
        "summary": f"Invalid: {_counted(len(found), 'violation')}",
        "hints": call.hints,
        "page": _page(len(found), offset, answer.data),
        "violations": page,
    }


def _output(tool: str) -> Callable[[Json, int, Kept], Json]:
    def view(arguments: Json, offset: int, kept: Kept) -> Json:
        answer, hints = run_tool(tool, arguments, kept.host)
        text, language = output(tool, arguments, answer)
        summary = f"{language.upper()} · {_counted(utf8_size(text), 'byte')}"
        if "original_size" in answer.data:
            summary += f", from {answer.data['original_size']:,}"
        return {
            "kind": "output",
            "summary": summary,
            "hints": hints,
            "text": text,
            "language": language,
        }

    return view


_VIEWS: dict[str, Callable[[Json, int, Kept], Json]] = {
    "xml_query": _matches,
    "xml_inspect": _outline,
    "xml_check": _well_formedness,
    "xml_validate": _validity,
    "xml_format": _output("xml_format"),
    "xml_transform": _output("xml_transform"),
}


def _failure(message: str, editor: str | None = None, problem: Json | None = None) -> Json:
    failure = {"kind": "failure", "summary": _HEADINGS[editor], "hints": [], "message": message}
    return {**failure, "input": editor, "problem": problem}


def _place(error: Exception, given: Json, kept: Kept) -> tuple[str | None, Json | None]:
    """The editor that holds the fault, and where in it."""
    if isinstance(error, ExpressionError):
        return "xpath", Units(given["xpath"]).problem(error)
    if isinstance(error, JsonError):
        return "json", Units(given["value"]).problem(error)
    if isinstance(error, LocatedError) and "value" not in given:
        return "document", kept.units.problem(error)
    return None, None


def _where(node: Node, document: Document, kept: Kept) -> Json:
    return {
        **kept.units.span(*document.positions.span(node)),
        "line": document.positions.line(node),
    }


def _label(node: Node, document: Document) -> str:
    if isinstance(node, Text):
        return "text"
    if isinstance(node, Namespace):
        return "namespace"
    if isinstance(node, Attribute):
        return "@" + document.names.qualified(node)
    return document.names.qualified(node) if is_element(node) else _KINDS.get(node.tag, "document")


def _page(count: int, offset: int, data: Json) -> Json:
    return {"count": count, "offset": offset, "nextOffset": data.get("next_offset")}


def _counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
