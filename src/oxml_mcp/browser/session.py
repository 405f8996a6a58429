"""The worker's one object: it keeps the page's files, and answers its requests."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from oxml_mcp.browser import calls, files
from oxml_mcp.browser.names import keywords
from oxml_mcp.browser.tabs.schemas import schema_choices
from oxml_mcp.browser.wording import ON_THE_PAGE
from oxml_mcp.browser.workspace import GROUPS, PageFile, Workspace
from oxml_mcp.limits import MIB
from oxml_mcp.lru import Lru
from oxml_mcp.operations import Json
from oxml_mcp.tools.dispatch import failure_message

_ABOUT_THE_WORKSPACE: Mapping[str, Callable[..., object]] = {
    "run": calls.run,
    "result_text": calls.result_text,
    "result_file": calls.result_file,
    "mcp_request": calls.mcp_request,
    "edited_files": calls.edited_files,
    "column_at": calls.column_at,
    "path_at": Workspace.path_at,
    "names": Workspace.names,
    "schema_choices": schema_choices,
}
_SELF_CONTAINED: Mapping[str, Callable[..., object]] = {
    "keywords": keywords,
    "select_files": files.select_files,
    "decode_files": files.decode_files,
    "encode_files": files.encode_files,
}


class Session:
    def __init__(self) -> None:
        self._compiled: Lru[Hashable, Any] = Lru(128 * MIB)
        self._workspace = Workspace([], [], self._compiled)

    def handle(self, method: str, request: str) -> str:
        """A request's JSON in, and `{"value": ...}` or `{"error": message}` out."""
        try:
            return json.dumps({"value": self._answer(method, json.loads(request))})
        except Exception as error:
            return json.dumps({"error": failure_message(method, error, ON_THE_PAGE)})

    def _answer(self, method: str, request: Json) -> object:
        if method == "keep":
            self._keep(request)
            return self._workspace.facts()
        if method in _SELF_CONTAINED:
            return _SELF_CONTAINED[method](**request)
        return _ABOUT_THE_WORKSPACE[method](self._workspace, **request)

    def _keep(self, request: Json) -> None:
        known, scope = self._workspace.files, request["scope"]
        kept = [
            PageFile(group, source) if "text" in source else known[group, source["name"]]
            for group in GROUPS
            for source in request[group]
        ]
        had_scope = [file.name for file in self._workspace.scope]
        if kept != list(known.values()) or sorted(scope) != had_scope:
            self._workspace = Workspace(kept, scope, self._compiled)
