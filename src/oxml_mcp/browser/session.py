"""The worker's one object: it keeps the page's files, and answers its requests."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from importlib import import_module, invalidate_caches
from typing import Any

from oxml_mcp.browser import calls, files
from oxml_mcp.browser.names import keywords
from oxml_mcp.browser.wording import ON_THE_PAGE
from oxml_mcp.browser.workspace import GROUPS, PageFile, Workspace
from oxml_mcp.limits import MIB
from oxml_mcp.lru import Lru
from oxml_mcp.operations import Json
from oxml_mcp.tools.dispatch import failure_message


def _on_first_use(module: str, function: str) -> Callable[..., object]:
    """So that the first answer does not wait for the module."""

    def call(*given: Any, **named: Any) -> object:
        return getattr(import_module(f"oxml_mcp.browser.{module}"), function)(*given, **named)

    return call


_ABOUT_THE_WORKSPACE: Mapping[str, Callable[..., object]] = {
    "run": calls.run,
    "result_text": calls.result_text,
    "result_file": calls.result_file,
    "mcp_request": _on_first_use("tool_call", "mcp_request"),
    "files_read": calls.files_read,
    "choices": calls.choices,
    "path_at": Workspace.path_at,
    "names": Workspace.names,
    **{
        method: partial(calls.ask_tab, method)
        for method in ("patched_files", "column_at", "fields", "declarations")
    },
}
_SELF_CONTAINED: Mapping[str, Callable[..., object]] = {
    "keywords": keywords,
    "select_files": _on_first_use("opening", "select_files"),
    "decode_files": _on_first_use("opening", "decode_files"),
    "encode_files": files.encode_files,
}


class Session:
    def __init__(self) -> None:
        self._compiled: Lru[Hashable, Any] = Lru(128 * MIB)
        self._workspace = Workspace([], [], self._compiled)

    def handle(self, method: str, request: str) -> str:
        """A request's JSON in, and a `FromWorker` of protocol.ts out."""
        try:
            return json.dumps({"value": self._answer(method, json.loads(request))})
        except ModuleNotFoundError:
            invalidate_caches()  # the page now installs the libraries, and asks again
            return json.dumps({"needsLibraries": True})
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
