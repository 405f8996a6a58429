"""A call of the page's as a model would send it, and its whole result to copy or download."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from dataclasses import replace
from typing import Any

from oxml_mcp.browser.kept import Kept
from oxml_mcp.document.decoding import encode_as_declared
from oxml_mcp.errors import LocatedError
from oxml_mcp.json_text import JSON_STRING, decode_json
from oxml_mcp.limits import BROWSER, UNLIMITED
from oxml_mcp.tools.declaration import Answer, Json
from oxml_mcp.tools.dispatch import run_tool

# The output limit still holds, so a result is whole or refused, never cut.
_ONE_PAGE = replace(BROWSER, page_characters=UNLIMITED)
_UNTIL_CONSTANT = re.compile(f'(?:[^"NI]++|{JSON_STRING})++')


class JsonError(LocatedError):
    headline = "The value is not JSON"


def tool_arguments(kept: Kept, call: Json) -> Json:
    given = {name: value for name, value in call["arguments"].items() if value not in ({}, [])}
    if call["tool"] != "xml_transform":
        return {**given, "xml": kept.text}
    value = _json_value(given["value"]) if "value" in given else kept.text
    return {**given, "value": value, "max_output_bytes": BROWSER.output_bytes}


def mcp_request(kept: Kept, call: Json) -> str:
    params = {"name": call["tool"], "arguments": tool_arguments(kept, call)}
    return _indented({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})


def result_text(kept: Kept, call: Json) -> str:
    return _whole_result(kept, call)[0]


def result_file(kept: Kept, call: Json) -> Json:
    text, extension = _whole_result(kept, call)
    data = encode_as_declared(text) if extension == "xml" else text.encode()
    return {"name": f"result.{extension}", "base64": b64encode(data).decode()}


def output(tool: str, arguments: Json, answer: Answer) -> tuple[str, str]:
    """An answer as the text of a file, and that file's extension."""
    if tool not in ("xml_format", "xml_transform"):
        return answer.text + "\n" if answer.data.get("count") != 0 else "", "txt"
    if arguments.get("direction") == "xml_to_json" or arguments.get("pointer"):
        return _indented(answer.data["value"]), "json"
    return answer.text, "xml"


def _whole_result(kept: Kept, call: Json) -> tuple[str, str]:
    arguments = tool_arguments(kept, call)
    answer, _ = run_tool(call["tool"], arguments, replace(kept.host, limits=_ONE_PAGE))
    return output(call["tool"], arguments, answer)


def _json_value(text: str) -> Any:
    try:
        return decode_json(text)
    except json.JSONDecodeError as error:
        raise JsonError(f"{error.msg.removesuffix(' at')}.", text, error.pos) from None
    except ValueError as error:  # NaN or Infinity, of which the decoder gives no place
        before = _UNTIL_CONSTANT.match(text)
        raise JsonError(f"{error}.", text, before.end() if before else 0) from None


def _indented(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)
