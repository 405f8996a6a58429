"""A tab's call as a model would send it. One that a server would answer otherwise is refused."""

from __future__ import annotations

from collections.abc import Mapping

from oxml_mcp.browser.calls import reads_of, tab_for
from oxml_mcp.browser.reads import Reads
from oxml_mcp.browser.schema_files import some_of
from oxml_mcp.browser.tabs.base import Tab
from oxml_mcp.browser.workspace import PageFile, Workspace
from oxml_mcp.errors import ArgumentError
from oxml_mcp.json_text import encode_json_exactly
from oxml_mcp.operations import Json

#: For each document that came from disk: its name there, or None if it has changed since.
OnDisk = Mapping[str, str | None]

_REPAIRING = ("xml_query", "xml_inspect")


def mcp_request(workspace: Workspace, call: Json, offset: int, id: int, onDisk: OnDisk) -> Json:
    """One line, since that is how a server on stdio tells messages apart."""
    tab, reads = tab_for(workspace, call), reads_of(workspace, call)
    notes = ["Send it after initialize."]
    given = _documents(tab, reads, onDisk, notes) if tab.takes_documents else {}
    arguments = {
        name: value
        for name, value in (tab.tool_arguments(given) | {"offset": offset or None}).items()
        if name == "value" or value not in (None, {}, [])
    }
    if arguments.keys() & {"document", "documents"} and "namespaces" in call["arguments"]:
        if tab.binds_own_namespaces and arguments.get("xpath_version", "auto") == "auto":
            arguments.pop("namespaces", None)
        elif workspace.bindings:
            arguments.setdefault("namespaces", {})  # or the files would bind their own
    if call["arguments"].get("sort"):
        notes.append("Its rows come in the order of the matches: sorting is the page's own.")
    params = {"name": tab.tool, "arguments": arguments}
    request = {"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}
    return {"line": encode_json_exactly(request) + "\n", "note": " ".join(notes)}


def _documents(tab: Tab, reads: Reads, on_disk: OnDisk, notes: list[str]) -> Json:
    """One document goes as its text, with the files that it reads. Several go by name."""
    workspace = tab.workspace
    scope = workspace.scope
    read = [file for file in workspace.files_named(reads.names) if file not in scope]
    others = [file for file in read if file.group == "documents"]
    schemas = {file.name: file.text for file in read if file.group != "documents"}
    if not (workspace.has_many or reads.needs_listing or scope[0].format in ("tsv", "sheet")):
        _refuse([file for file in scope if file.misread], "has bytes that no call can hold")
        schemas = {file.name: file.text for file in others} | schemas
        return {"xml": scope[0].text, "format": scope[0].format, "schemas": schemas}

    def path(file: PageFile) -> str | None:
        return on_disk.get(file.name, file.name)

    _refuse(
        [file for file in (*scope, *others) if not path(file)],
        "was changed on this page, and a server would read it from disk. Save it in its place",
    )
    _refuse(
        [file for file in others if path(file) != file.name],
        "is referred to by a name that it does not have on disk. Unpack it there",
    )
    _refuse(
        [file for file in (*scope, *others) if not file.is_read_as_named],
        "is read here in another format than its name says",
    )
    if damaged := [file.name for file in scope if not file.document and tab.tool in _REPAIRING]:
        notes.append(f"A server may repair {some_of(damaged)}, and then skips less.")
    notes.append("It names the files, so start the server with --documents and their folder.")
    if unsaved := [file.name for file in (*scope, *others) if file.name not in on_disk]:
        notes.append(f"First save {some_of(unsaved)} there.")
    if workspace.has_many:
        return {"documents": list(map(path, scope)), "schemas": schemas}
    return {"document": path(scope[0]), "schemas": schemas}


def _refuse(files: list[PageFile], reason: str) -> None:
    if files:
        more = f" So it is with {len(files) - 1:,} more." if files[1:] else ""
        raise ArgumentError(f"No call would give this result: {files[0].name} {reason}.{more}")
