"""A tab's call: to show, to copy or download whole, or as a model would send it."""

from __future__ import annotations

from importlib import import_module

from oxml_mcp.browser.files import download
from oxml_mcp.browser.tabs.base import Tab
from oxml_mcp.browser.wording import fix_for, wording_for
from oxml_mcp.browser.workspace import PlacedError, Workspace
from oxml_mcp.document.decoding import encode_as_declared
from oxml_mcp.errors import OxmlError
from oxml_mcp.json_text import encode_json_exactly
from oxml_mcp.operations import Json
from oxml_mcp.tools.dispatch import failure_message

_HEADINGS = {
    "documents": "Error in the document",
    "other": "Error in the other document",
    "schemas": "Error in a schema",
    "xpath": "Error in the expression",
    "edits": "Error in an edit",
    "json": "Error in the JSON",
}


def run(workspace: Workspace, call: Json, offset: int) -> Json:
    try:
        return _tab(workspace, call).outcome(offset)
    except Exception as error:
        return _failure(error, call)


def result_text(workspace: Workspace, call: Json) -> str:
    return _tab(workspace, call).whole_result()[0]


def result_file(workspace: Workspace, call: Json) -> Json:
    text, extension = _tab(workspace, call).whole_result()
    data = encode_as_declared(text) if extension == "xml" else text.encode()
    return download(f"result.{extension}", data)


def mcp_request(workspace: Workspace, call: Json, offset: int, id: int) -> Json:
    """One line, since that is how a server on stdio tells messages apart."""
    tab = _tab(workspace, call)
    arguments = {
        name: value
        for name, value in (tab.tool_arguments() | {"offset": offset or None}).items()
        if name == "value" or value not in (None, {}, [])
    }
    if (
        "documents" in arguments
        and workspace.bindings
        and call["arguments"].get("namespaces") == {}
    ):
        arguments["namespaces"] = {}  # or the files would bind their own
    params = {"name": tab.tool, "arguments": arguments}
    request = {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}
    notes = ["Send it after initialize."]
    if "documents" in arguments:
        notes.append("It names the files, so start the server with --documents and their folder.")
    if call["arguments"].get("sort"):
        notes.append("Its rows come in the order of the matches: sorting is the page's own.")
    return {"line": encode_json_exactly(request) + "\n", "note": " ".join(notes)}


def edited_files(workspace: Workspace, call: Json) -> list[Json]:
    from oxml_mcp.browser.tabs.edit import EditTab

    return EditTab(workspace, call["arguments"]).edited_files()


def column_at(workspace: Workspace, file: str, offset: int, call: Json) -> Json:
    from oxml_mcp.browser.tabs.table import TableTab

    return TableTab(workspace, call["arguments"]).column_at(file, offset)


def _tab(workspace: Workspace, call: Json) -> Tab:
    # A tab's module is imported on first use, so that the first answer waits for no other.
    name = call["tab"]
    module = import_module(f"oxml_mcp.browser.tabs.{name}")
    tab: Tab = getattr(module, f"{name.capitalize()}Tab")(workspace, call["arguments"])
    return tab


def _failure(error: Exception, call: Json) -> Json:
    placed = error if isinstance(error, PlacedError) else None
    place = placed.place if placed else None
    remedy = error.remedy if isinstance(error, OxmlError) else None
    return {
        "kind": "failure",
        "summary": _HEADINGS[place["input"]] if place else "No result",
        "tone": "bad",
        "message": failure_message(call["tab"], error, wording_for(call["arguments"])),
        "place": place,
        "fix": fix_for(remedy, call["arguments"]),
        "marks": placed.marks() if placed else [],
        "hints": [],
    }
