from __future__ import annotations

from oxml_mcp.browser.files import saved_bytes
from oxml_mcp.browser.tabs.base import MOST_MARKS, Tab, counted
from oxml_mcp.browser.units import Units
from oxml_mcp.browser.workspace import PlacedError
from oxml_mcp.document import Document
from oxml_mcp.document.decoding import decode_file
from oxml_mcp.document.signature import SIGNATURE_HINT, is_signed
from oxml_mcp.edit import Draft, Edit, EditError, Editor
from oxml_mcp.errors import ExpressionError
from oxml_mcp.limits import BROWSER
from oxml_mcp.tools.declaration import Json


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
            "text": "".join(draft.patch() for draft in drafts),
        }

    def whole_result(self) -> tuple[str, str]:
        return "".join(draft.patch() for draft in self._changed()), "patch"

    def edited_files(self) -> list[Json]:
        return [{"name": draft.name, "text": draft.text} for draft in self._changed()]

    def _changed(self) -> list[Draft]:
        drafts = list(map(self._draft, self.documents()))
        edits, workspace = self.arguments["edits"], self.workspace
        editor = Editor(
            drafts,
            self.arguments["namespaces"],
            BROWSER,
            resolver=workspace.resolver,
            store=workspace.store,
        )
        try:
            self.hints += editor.apply([Edit(**edit) for edit in edits])
        except EditError as error:
            if error.field != "xpath" or not isinstance(error.reason, ExpressionError):
                raise
            span = Units(edits[error.index]["xpath"]).word(error.reason.offset)
            raise PlacedError(error, {"input": "edits", "file": str(error.index), **span}) from None
        changed = [draft for draft in drafts if draft.is_changed]
        if any(is_signed(draft.original) for draft in changed):
            self.hints.append(SIGNATURE_HINT)
        return changed

    def _draft(self, document: Document) -> Draft:
        """A patch must match the file's very bytes, so a mark or an encoding counts."""
        file = self.workspace.files["documents", document.name or ""]
        saved = decode_file(saved_bytes(file.source)) if "original" in file.source else None
        return Draft(document, file.name, saved)
