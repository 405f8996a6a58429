"""oxml-mcp check."""

from __future__ import annotations

from oxml_mcp.document.decoding import decode
from oxml_mcp.limits import UNPAGED
from oxml_mcp.native.cli.command import Command, Result
from oxml_mcp.tools import Host
from oxml_mcp.tools.dispatch import run_tool


class CheckCommand(Command):
    def answer(self, path: str) -> Result:
        answer, hints = run_tool("xml_check", {"xml": decode(self.read(path))}, Host(UNPAGED))
        data = answer.data
        if data["well_formed"]:
            return Result(self.verdict(path, answer.text), data, hints)
        excerpt = answer.text.split("\n")[-2:]
        message = "\n".join([f"not well-formed: {data['message']}", *excerpt])
        return Result("", data, hints, [(data["line"], data["column"], message)])


COMMAND = CheckCommand
