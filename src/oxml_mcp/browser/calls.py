"""A tab's call: to show, to copy or download whole, or to ask more about."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from oxml_mcp.browser.files import download, zipped
from oxml_mcp.browser.reads import Reads
from oxml_mcp.browser.tabs.base import Tab
from oxml_mcp.browser.wording import fix_for, wording_for
from oxml_mcp.browser.workspace import GROUPS, MissingInput, PlacedError, Workspace
from oxml_mcp.errors import EncodingError, NotWellFormedError, OxmlError
from oxml_mcp.operations import Json
from oxml_mcp.tools.dispatch import failure_message

_HEADINGS = {
    "documents": "error in the document",
    "other": "error in the other document",
    "schemas": "error in a schema",
    "stylesheets": "error in the stylesheet",
    "xpath": "error in the expression",
    "edits": "error in an edit",
    "json": "error in the JSON",
}


def run(workspace: Workspace, call: Json, offset: int) -> Json:
    workspace.start_recording(call)
    tab = tab_for(workspace, call)
    try:
        return tab.outcome(offset)
    except MissingInput as missing:
        prompt = {"kind": "prompt", "summary": missing.cause, "tone": "prompt"}
        return prompt | {"hints": [], "marks": []}
    except ModuleNotFoundError:
        raise  # for the page to load it
    except Exception as error:
        return _failure(error, tab, call["tab"])


def reads_of(workspace: Workspace, call: Json | None) -> Reads:
    """Without a call, what the documents read by themselves."""
    if not call:
        workspace.start_recording(None)
    elif workspace.recorded_call != call:
        run(workspace, call, 0)
    return workspace.reads


def files_read(workspace: Workspace, call: Json | None) -> Json:
    files = workspace.files_named(reads_of(workspace, call).names)
    return {group: [file.name for file in files if file.group == group] for group in GROUPS}


def result_text(workspace: Workspace, call: Json) -> str:
    return str(tab_for(workspace, call).outputs()[0]["text"])


def result_file(workspace: Workspace, call: Json) -> Json:
    tab = tab_for(workspace, call)
    contents = {made["name"]: tab.encoded(made) for made in tab.outputs()}
    if len(contents) > 1:
        return download("result.zip", zipped(contents))
    return download(*contents.popitem())


def choices(workspace: Workspace, tab: str) -> Json:
    if tab == "xslt":
        from oxml_mcp.browser.tabs.xslt import stylesheet_choices

        return stylesheet_choices(workspace)
    from oxml_mcp.browser.schema_files import schema_choices

    return schema_choices(workspace, for_documents=tab == "validate")


def ask_tab(method: str, workspace: Workspace, call: Json, **request: Any) -> object:
    """For what only one kind of tab can answer."""
    return getattr(tab_for(workspace, call), method)(**request)


def tab_for(workspace: Workspace, call: Json) -> Tab:
    # A tab's module is imported on first use, so that the first answer waits for no other.
    name = call["tab"]
    module = import_module(f"oxml_mcp.browser.tabs.{name}")
    tab: Tab = getattr(module, f"{name.capitalize()}Tab")(workspace, call["arguments"])
    return tab


def _failure(error: Exception, tab: Tab, tab_name: str) -> Json:
    placed = error if isinstance(error, PlacedError) else None
    place = placed.place if placed else None
    remedy = error.remedy if isinstance(error, OxmlError) else None
    headings = [tab.failure_heading, _HEADINGS[place["input"]] if place else ""]
    summary = ": ".join(filter(None, headings)) or "No result"
    is_damaged = placed and isinstance(placed.reason, NotWellFormedError | EncodingError)
    return {
        "kind": "failure",
        "summary": summary[0].upper() + summary[1:],
        "tone": "bad",
        "message": failure_message(tab_name, error, wording_for(tab.arguments)),
        "place": place,
        "fix": fix_for(remedy, tab.arguments),
        "isDamaged": bool(is_damaged and place and place["input"] == "documents"),
        "marks": placed.marks() if placed else [],
        "hints": [],
    } | tab.after_failure()
