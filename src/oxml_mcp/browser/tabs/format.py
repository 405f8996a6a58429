from __future__ import annotations

from oxml_mcp.browser.tabs.base import Tab, counted
from oxml_mcp.errors import LocatedError
from oxml_mcp.limits import BROWSER, utf8_size
from oxml_mcp.operations import Json
from oxml_mcp.tools import Host
from oxml_mcp.tools.answer import Answer
from oxml_mcp.tools.dispatch import run_tool


class FormatTab(Tab):
    tool = "xml_format"

    def view(self, offset: int) -> Json:
        text, language = self.whole_result()
        summary = f"{language.upper()} · {counted(utf8_size(text), 'byte')}"
        if self.tool == "xml_format":
            summary += f", from {utf8_size(self.workspace.scope[0].text):,}"
        return {"kind": "output", "summary": summary, "text": text, "language": language}

    def whole_result(self) -> tuple[str, str]:
        return self.answer().text, "xml"

    def tool_arguments(self) -> Json:
        return {"xml": self.workspace.scope[0].text, **self.arguments}

    def answer(self) -> Answer:
        arguments = self.tool_arguments()
        try:
            answer, hints = run_tool(self.tool, arguments, Host(BROWSER))
        except LocatedError as error:
            if "xml" not in arguments:  # it is in a string of the JSON
                raise
            raise self.workspace.placed(error, self.workspace.scope[0]) from None
        self.hints += hints
        return answer
