from __future__ import annotations

from oxml_mcp.browser.tabs.base import MOST_MARKS, Tab, counted
from oxml_mcp.browser.units import Units
from oxml_mcp.browser.workspace import PlacedError
from oxml_mcp.edit import Draft, Edit, EditError
from oxml_mcp.errors import ExpressionError
from oxml_mcp.operations import Json, edit


class EditTab(Tab):
    tool = "xml_edit"

    def view(self, offset: int) -> Json:
        drafts = self._changed()
        for draft in drafts:
            file = self.workspace.files["documents", draft.name]
            regions = draft.regions[: max(MOST_MARKS - len(self.marks), 0)]
            self.marks += ({**file.span(start, end), "kind": "match"} for start, end, *_ in regions)
        changes = counted(sum(draft.changes for draft in drafts), "change")
        summary = f"{changes}{self.in_files(len(drafts))}, not yet applied"
        return {
            "kind": "patch",
            "summary": summary if drafts else "The edits change nothing",
            "patch": "".join(draft.patch() for draft in drafts),
        }

    def whole_result(self) -> tuple[str, str]:
        return "".join(draft.patch() for draft in self._changed()), "patch"

    def patched_files(self) -> list[Json]:
        return [{"name": draft.name, "text": draft.text} for draft in self._changed()]

    def _changed(self) -> list[Draft]:
        edits = self.arguments["edits"]
        request = self.request_for(edit.Request, edits=[Edit(**each) for each in edits])
        try:
            return edit.run(request, self.selection(), self.context).changed
        except EditError as error:
            if error.field != "xpath" or not isinstance(error.reason, ExpressionError):
                raise
            span = Units(edits[error.index]["xpath"]).word(error.reason.offset)
            raise PlacedError(error, {"input": "edits", "file": str(error.index), **span}) from None
