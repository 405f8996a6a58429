from __future__ import annotations

import json
import re
from typing import Any

from oxml_mcp.browser.tabs.base import Tab, counted, output
from oxml_mcp.browser.units import Units
from oxml_mcp.browser.workspace import PlacedError
from oxml_mcp.document.tokens import XML_DECLARATION
from oxml_mcp.errors import LocatedError
from oxml_mcp.json_text import JSON_STRING, decode_json, encode_json_exactly
from oxml_mcp.limits import BROWSER, utf8_size
from oxml_mcp.operations import Json, request_from, transform

_SIZE = {"max_output_bytes": BROWSER.output_bytes}
_UNTIL_CONSTANT = re.compile(f'(?:[^"NI]++|{JSON_STRING})++')


class JsonError(LocatedError):
    headline = "The value is not JSON"


class ConvertTab(Tab):
    tool = "xml_transform"

    @property
    def takes_documents(self) -> bool:
        return "value" not in self.arguments

    def view(self, offset: int) -> Json:
        (made,) = outputs = self.outputs()
        summary = f"{made['language'].upper()} · {counted(utf8_size(made['text']), 'byte')}"
        reuse = "Use as document" if made["language"] == "xml" else "Convert back"
        return {"kind": "output", "summary": summary, "outputs": outputs, "reuse": reuse}

    def outputs(self) -> list[Json]:
        request = request_from(transform.Request, self.arguments | _SIZE)
        if self.takes_documents:
            with self.source() as source:
                value = transform.run(request, source, self.context).value
            self._note_prolog()
        else:
            value = transform.run(request, _json_value(self.arguments["value"]), self.context).value
        if request.direction == "xml_to_json" or request.pointer:
            return [output("result.json", _indented(value), "json")]
        return [output("result.xml", value, "xml")]

    def tool_arguments(self, given: Json) -> Json:
        given = {key: value for key, value in given.items() if key != "schemas"}
        value = {} if self.takes_documents else {"value": _json_value(self.arguments["value"])}
        return given | self.arguments | _SIZE | value

    def _note_prolog(self) -> None:
        """Only the page gives this hint, because it has a box that says "Lossless"."""
        file = self.workspace.scope[0]
        parts = ["the XML declaration"] * bool(XML_DECLARATION.match(file.text))
        if file.document and file.document.has_doctype and "DOCTYPE" not in "".join(self.hints):
            parts.append("the DOCTYPE")
        self.hints += [f"The JSON leaves out {' and '.join(parts)}."] * bool(parts)


def _indented(value: object, margin: str = "\n") -> str:
    """As `json.dumps(indent=2)`, which would reformat numbers."""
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
