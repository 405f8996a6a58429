"""oxml-mcp inspect."""

from __future__ import annotations

from oxml_mcp.document.decoding import decode
from oxml_mcp.limits import UNPAGED
from oxml_mcp.native.cli.command import Command, Result, display_name
from oxml_mcp.native.cli.failures import place
from oxml_mcp.tools import Host
from oxml_mcp.tools.dispatch import run_tool


class InspectCommand(Command):
    def answer(self, path: str) -> Result:
        answer, hints = run_tool("xml_inspect", {"xml": decode(self.read(path))}, Host(UNPAGED))
        text = f"{answer.text}\n"
        if len(self.options.files) > 1:
            text = f"==> {place(display_name(path))} <==\n{text}\n"
        return Result(text, answer.data, hints)


COMMAND = InspectCommand
