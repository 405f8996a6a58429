from __future__ import annotations

from oxml_mcp.browser.files import saved_bytes
from oxml_mcp.browser.tabs.base import Tab, counted, output
from oxml_mcp.limits import utf8_size
from oxml_mcp.operations import Json, format, request_from


class FormatTab(Tab):
    tool = "xml_format"

    def view(self, offset: int) -> Json:
        outputs = self.outputs()
        size, before = utf8_size(outputs[0]["text"]), utf8_size(self.workspace.scope[0].text)
        summary = f"XML · {counted(size, 'byte')}, from {before:,}"
        return {
            "kind": "output",
            "summary": summary,
            "outputs": outputs,
            "reuse": "Use as document",
        }

    def outputs(self) -> list[Json]:
        request = request_from(format.Request, self.arguments, as_saved=True)
        with self.source() as source:
            return [output("result.xml", format.run(request, source, self.context).xml, "xml")]

    def encoded(self, made: Json) -> bytes:
        """As the file itself would be saved."""
        return saved_bytes(self.workspace.scope[0].source | {"text": made["text"]})

    def tool_arguments(self, given: Json) -> Json:
        return {key: given[key] for key in given.keys() & {"xml", "document"}} | self.arguments
