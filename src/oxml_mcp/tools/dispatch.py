"""The boundary between a host and the engine. Every failure becomes a tool error here."""

from __future__ import annotations

import logging
import traceback
from collections.abc import Callable
from functools import cache
from importlib import import_module

from oxml_mcp.errors import ArgumentError, OxmlError, truncate
from oxml_mcp.remedies import Wording, distinct_hints
from oxml_mcp.store import UnknownNameError
from oxml_mcp.store.errors import passed_over
from oxml_mcp.tools.answer import ERROR_CHARACTERS, Answer, shortened
from oxml_mcp.tools.arguments import check_arguments
from oxml_mcp.tools.call import Call
from oxml_mcp.tools.declaration import Json, Tool
from oxml_mcp.tools.host import Host
from oxml_mcp.tools.wording import FOR_MODELS

# A tool's module is imported on first use, so that a check does not wait for the XPath engine.
_MODULES = {
    f"xml_{name}": f"oxml_mcp.tools.{name}"
    for name in (
        "query",
        "inspect",
        "check",
        "validate",
        "format",
        "transform",
        "edit",
        "diff",
        "schema",
    )
}
_PLAIN_HOST = Host()
_log = logging.getLogger("oxml_mcp")

INTERNAL_FAULT = "oxml-mcp failed on this input, through a fault of its own. Please report it."


def list_tools(*, saves: bool = False) -> list[Json]:
    """`saves` is for a host that gives `Host.saving`."""
    tools = map(_find_tool, _MODULES)
    return [(tool.with_saving() if saves else tool).listing() for tool in tools]


def call_tool(
    name: str,
    arguments: object,
    host: Host = _PLAIN_HOST,
    *,
    join_lines: Callable[[list[str]], object] = "\n".join,
) -> Json:
    """An MCP tool result, as JSON values.

    Only MemoryError and KeyboardInterrupt pass through: the host set those limits and names them.
    `join_lines` makes the text, for a host that cannot afford another copy of a long one.
    """
    try:
        answer, hints = run_tool(name, arguments, host)
    except Exception as error:
        return error_result(failure_message(name, error))
    lines, data = answer.finished([FOR_MODELS.hint(hint) for hint in hints])
    return {
        "content": [{"type": "text", "text": join_lines(lines)}],
        "structuredContent": data,
        "isError": answer.is_error,
    }


def run_tool(name: str, arguments: object, host: Host) -> tuple[Answer, list[str]]:
    """The answer and its hints, for hosts that word errors and hints in their own way."""
    tool = _find_tool(name)
    if host.saving:
        tool = tool.with_saving()
    elif tool.can_save and isinstance(arguments, dict) and "save_as" in arguments:
        raise ArgumentError(
            f"{name} has no argument `save_as` here. Only a server that was started with "
            "--save-to FOLDER saves files."
        )
    call = Call(check_arguments(tool, arguments), host)
    try:
        answer = tool.run(call)
        if host.documents and host.documents.hidden:
            call.hints += passed_over(host.documents.hidden)
        return answer, distinct_hints(call.hints)
    except UnknownNameError as error:
        raise call.explained(error) from None


def failure_message(name: str, error: Exception, wording: Wording = FOR_MODELS) -> str:
    """What the user is told when the tool `name` raises. MemoryError is raised again."""
    if isinstance(error, MemoryError):
        raise error
    if isinstance(error, OxmlError):
        return error.message(wording)
    if isinstance(error, RecursionError):
        return "The input nests or recurses too deeply for the stack. Simplify it."
    # The exception's own message could quote the document.
    stack = "".join(traceback.format_tb(error.__traceback__))
    _log.error("%s raised %s\n%s", name, type(error).__name__, stack)
    return INTERNAL_FAULT


def error_result(message: str) -> Json:
    sendable = message.encode("utf-8", "backslashreplace").decode()
    return {
        "content": [{"type": "text", "text": shortened(sendable, ERROR_CHARACTERS)}],
        "isError": True,
    }


@cache
def _find_tool(name: str) -> Tool:
    if name not in _MODULES:
        raise ArgumentError(
            f"There is no tool `{truncate(name)}`. Use one of: {', '.join(_MODULES)}."
        )
    tool: Tool = import_module(_MODULES[name]).TOOL
    return tool
