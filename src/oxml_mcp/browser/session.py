"""The worker's one object: it keeps the editor's document, and answers the page's requests."""

from __future__ import annotations

import json
from base64 import b64decode
from collections.abc import Callable, Mapping

from oxml_mcp.browser import calls, views
from oxml_mcp.browser.kept import Kept
from oxml_mcp.browser.names import keywords
from oxml_mcp.browser.schema_files import main_schema
from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.document.decoding import decode
from oxml_mcp.tools.declaration import Json
from oxml_mcp.tools.dispatch import failure_message

_ABOUT_THE_DOCUMENT: Mapping[str, Callable[..., object]] = {
    "run": views.show,
    "result_text": calls.result_text,
    "result_file": calls.result_file,
    "mcp_request": calls.mcp_request,
    "path_at": Kept.path_at,
    "names": Kept.names,
    "main_schema": main_schema,
}


class Session:
    def __init__(self) -> None:
        # One cache for the whole session, because compiled schemas last as long as it does.
        self._trees = DocumentCache(budget_bytes=0)
        self._kept = Kept("", self._trees)

    def handle(self, method: str, request: str) -> str:
        """A request's JSON in, and `{"value": ...}` or `{"error": message}` out."""
        try:
            return json.dumps({"value": self._answer(method, json.loads(request))})
        except Exception as error:
            return json.dumps({"error": failure_message(method, error)})

    def _answer(self, method: str, request: Json) -> object:
        match method:
            case "keep":
                # The heap never shrinks, so the old tree goes first.
                self._kept = Kept("", self._trees)
                self._kept = Kept(request["text"], self._trees)
                return self._kept.facts()
            case "keywords":
                return keywords(request["version"])
            case "decode_file":
                return decode(b64decode(request["base64"]))
        return _ABOUT_THE_DOCUMENT[method](self._kept, **request)
