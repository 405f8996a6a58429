"""The findings of `check` and `validate` as a SARIF 2.1.0 log, which code hosts show in a diff."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from oxml_mcp.json_text import encode_json
from oxml_mcp.native.cli.command import Result
from oxml_mcp.native.cli.failures import TROUBLE, Place
from oxml_mcp.native.cli.wording import FOR_SHELL
from oxml_mcp.remedies import distinct_hints
from oxml_mcp.store.kinds import MEMBER_SEPARATOR
from oxml_mcp.version import __version__

_LEVELS = {"error": "error", "warning": "warning", "info": "note"}


class SarifLog:
    def __init__(self) -> None:
        self._results: list[dict[str, Any]] = []
        self._notifications: list[dict[str, Any]] = []

    def add(self, name: str, result: Result) -> None:
        self._results += _results(name, result)
        self._notifications += (
            {"level": "note", **_located(name, FOR_SHELL.hint(hint))}
            for hint in distinct_hints(result.hints)
        )

    def to_bytes(self, status: int) -> bytes:
        rules = [{"id": rule} for rule in dict.fromkeys(each["ruleId"] for each in self._results)]
        invocation = {
            "executionSuccessful": status < TROUBLE,
            "toolExecutionNotifications": self._notifications,
        }
        run = {
            "tool": {"driver": {"name": "oxml-mcp", "version": __version__, "rules": rules}},
            "invocations": [invocation],
            "columnKind": "unicodeCodePoints",
            "results": self._results,
        }
        return f"{encode_json({'version': '2.1.0', 'runs': [run]})}\n".encode()


def _results(name: str, result: Result) -> Iterator[dict[str, Any]]:
    # The command gives an error line for each violation first, in the same order.
    violations = result.data.get("violations", [])
    for number, (place, message) in enumerate(result.errors):
        if number < len(violations):
            rule = violations[number].get("id") or "invalid"
            level = _LEVELS[violations[number].get("severity", "error")]
        elif violations:
            continue  # the verdict's line
        else:
            rule, level = "not-checked" if result.status == TROUBLE else "malformed", "error"
        file, position = (place.name, place.position) if isinstance(place, Place) else (name, ())
        yield {"ruleId": rule, "level": level, **_located(file, message, *position)}


def _located(name: str, message: str, *position: int) -> dict[str, Any]:
    file, _, member = name.partition(MEMBER_SEPARATOR)
    if member:  # a code host cannot show its lines
        message, position = f"{':'.join(map(str, [member, *position]))}: {message}", ()
    location: dict[str, Any] = {"artifactLocation": {"uri": _uri(file)}}
    if position:
        location["region"] = dict(zip(("startLine", "startColumn"), position, strict=True))
    # SARIF reads [text](target) as a link, and a document's text must stay text.
    text = re.sub(r"\](?=\()", "] ", message)
    return {"message": {"text": text}, "locations": [{"physicalLocation": location}]}


def _uri(file: str) -> str:
    """From the current folder if the file is below it, since that is how code hosts find it."""
    path, here = Path(file).resolve(), Path.cwd().resolve()
    if not path.is_relative_to(here):
        return path.as_uri()
    return quote(path.relative_to(here).as_posix(), errors="surrogateescape")
