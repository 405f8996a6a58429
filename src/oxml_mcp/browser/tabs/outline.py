from __future__ import annotations

from oxml_mcp.browser.tabs.base import Tab, counted
from oxml_mcp.browser.wording import ON_THE_PAGE
from oxml_mcp.inspection.summary import describe
from oxml_mcp.limits import BROWSER
from oxml_mcp.operations import Json, inspect


class OutlineTab(Tab):
    tool = "xml_inspect"

    def view(self, offset: int) -> Json:
        summary = self._summary()
        children: dict[str, list[Json]] = {"": []}
        for entry in summary["outline"]:  # each comes after its parent
            path = entry["path"]
            parent, _, name = path.rpartition("/")
            attributes = [
                {"name": f"@{key}", "path": f"{path}/@{key}"} for key in entry["attributes"]
            ]
            children[path] = []
            branch = {**entry, "name": name, "attributes": attributes, "children": children[path]}
            children[parent].append(branch)
        elements = counted(summary["element_count"], "element")
        files = self.in_files(len(self.workspace.scope) - self.skipped)
        return {
            "kind": "outline",
            "summary": f"{elements} on {counted(summary['path_count'], 'path')}{files}",
            "branches": children[""],
        }

    def whole_result(self) -> tuple[str, str]:
        return describe(self._summary(), ON_THE_PAGE) + "\n", "txt"

    def _summary(self) -> Json:
        return inspect.run(self.selection(), self.context, BROWSER.summary_characters)
