from __future__ import annotations

from oxml_mcp.browser.tabs.base import Tab, counted, page_of
from oxml_mcp.browser.wording import ON_THE_PAGE
from oxml_mcp.browser.workspace import PageFile, PlacedError
from oxml_mcp.errors import LocatedError, OxmlError
from oxml_mcp.inspection.check import Checker
from oxml_mcp.limits import BROWSER
from oxml_mcp.store.selection import one_line
from oxml_mcp.tools.declaration import Json


class CheckTab(Tab):
    tool = "xml_check"

    def view(self, offset: int) -> Json:
        summary, failures = self._check()
        shown, page = page_of(failures, offset)
        self.marks += (mark for _, error in failures for mark in error.marks())
        return {
            "kind": "findings",
            "summary": summary,
            "tone": "bad" if failures else "good",
            "page": page,
            "findings": [_finding(file, error) for file, error in shown],
        }

    def whole_result(self) -> tuple[str, str]:
        summary, failures = self._check()
        lines = [summary, *(one_line(error.reason, ON_THE_PAGE) for _, error in failures)]
        return "\n".join(lines) + "\n", "txt"

    def _check(self) -> tuple[str, list[tuple[PageFile, PlacedError]]]:
        workspace = self.workspace
        checker = Checker(BROWSER, workspace.resolver, self.hints)
        failures, nodes = [], 0
        for file in workspace.scope:
            try:
                nodes += checker.check_text(file.text, file.name)
            except OxmlError as error:
                failures.append((file, workspace.placed(error, file)))
        if not workspace.has_many:
            if failures:
                raise failures[0][1]
            return f"The document is well-formed ({counted(nodes, 'node')}).", []
        files = counted(len(workspace.scope), "file")
        if not failures:
            return f"All {files} are well-formed ({nodes:,} nodes).", []
        verb = "is" if len(failures) == 1 else "are"
        return f"{len(failures):,} of {files} {verb} not well-formed", failures


def _finding(file: PageFile, error: PlacedError) -> Json:
    reason = error.reason
    return {
        "severity": "error",
        "id": None,
        "path": error.place["file"] if error.place else file.name,
        "message": ON_THE_PAGE.explain(error.cause, error.remedy),
        "place": error.place,
        "where": f"line {reason.line}" if isinstance(reason, LocatedError) else "",
    }
