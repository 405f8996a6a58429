from __future__ import annotations

import json
import re
from typing import Any

from oxml_mcp.browser.tabs.format import FormatTab
from oxml_mcp.browser.units import Units
from oxml_mcp.browser.workspace import PlacedError
from oxml_mcp.errors import LocatedError
from oxml_mcp.json_text import JSON_STRING, decode_json, encode_json_exactly
from oxml_mcp.limits import BROWSER
from oxml_mcp.operations import Json

_UNTIL_CONSTANT = re.compile(f'(?:[^"NI]++|{JSON_STRING})++')


class JsonError(LocatedError):
    headline = "The value is not JSON"


class ConvertTab(FormatTab):
    tool = "xml_transform"

    def whole_result(self) -> tuple[str, str]:
        answer = self.answer()
        if self.arguments["direction"] == "xml_to_json" or self.arguments.get("pointer"):
            return _indented(answer.data["value"]), "json"
        return answer.text, "xml"

    def tool_arguments(self) -> Json:
        given: Json = self.arguments | {"max_output_bytes": BROWSER.output_bytes}
        if "value" in given:
            return given | {"value": _json_value(given["value"])}
        return super().tool_arguments() | given


def _indented(value: object, margin: str = "\n") -> str:
    """As `json.dumps(indent=2)`, which would respell numbers."""
    inner = margin + "  "
    if value and isinstance(value, dict):
        members = (f"{encode_json_exactly(k)}: {_indented(v, inner)}" for k, v in value.items())
        return "{" + inner + f",{inner}".join(members) + margin + "}"
    if value and isinstance(value, list):
        items = (_indented(item, inner) for item in value)
        return "[" + inner + f",{inner}".join(items) + margin + "]"
    return encode_json_exactly(value)


def _json_value(text: str) -> Any:
    try:
        return decode_json(text)
    except json.JSONDecodeError as error:
        cause, offset = error.msg.removesuffix(" at"), error.pos
    except ValueError as error:  # NaN or Infinity, of which the decoder gives no place
        before = _UNTIL_CONSTANT.match(text)
        cause, offset = str(error), before.end() if before else 0
    place = {"input": "json", **Units(text).word(offset)}
    raise PlacedError(JsonError(f"{cause}.", text, offset), place)
