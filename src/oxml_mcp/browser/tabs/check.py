from __future__ import annotations

from oxml_mcp.browser.tabs.base import Tab, counted, page_of
from oxml_mcp.browser.wording import ON_THE_PAGE
from oxml_mcp.browser.workspace import PageFile, PlacedError
from oxml_mcp.errors import LocatedError
from oxml_mcp.operations import Json, check, selection_of
from oxml_mcp.store.selection import one_line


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
        files = selection_of(workspace.store, (file.name for file in workspace.scope))
        results = check.run(files, self.context)
        nodes = sum(result.nodes for result in results)
        errors = files.errors | {r.name or "": r.fault for r in results if r.fault}
        failures = [
            (file, workspace.placed(errors[file.name], file))
            for file in workspace.scope
            if file.name in errors
        ]
        if not workspace.has_many:
            if failures:
                raise failures[0][1]
            return f"The document is well-formed ({counted(nodes, 'node')}).", []
        count = counted(len(workspace.scope), "file")
        if not failures:
            return f"All {count} are well-formed ({nodes:,} nodes).", []
        verb = "is" if len(failures) == 1 else "are"
        return f"{len(failures):,} of {count} {verb} not well-formed", failures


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
