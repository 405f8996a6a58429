from __future__ import annotations

from xml.etree.ElementTree import Element

from oxml_mcp.browser.tabs.base import Tab, counted, marked_part, page_of
from oxml_mcp.diff import Result, headline
from oxml_mcp.diff.comparison import Difference
from oxml_mcp.document import Document
from oxml_mcp.errors import ArgumentError
from oxml_mcp.operations import Json, diff, request_from


class CompareTab(Tab):
    tool = "xml_diff"

    def view(self, offset: int) -> Json:
        result, sides = self._compare()
        for difference in marked_part(result.differences, offset)[0]:
            places = filter(None, self._places(difference, sides))
            self.marks += ({**place, "kind": difference.kind} for place in places)
        shown, page = page_of(result.differences, offset)
        summary = counted(page["count"], "change") if page["count"] else headline(0)
        if ignored := self.arguments.get("ignore"):
            summary += f" · {counted(len(ignored), 'path')} ignored"
        return {
            "kind": "changes",
            "summary": summary,
            "tone": "plain" if page["count"] else "good",
            "page": page,
            "changes": [self._change(each, result, sides) for each in shown],
        }

    def whole_result(self) -> tuple[str, str]:
        result, _ = self._compare()
        lines = [result.describe(each).summary for each in result.differences]
        return "\n".join([headline(len(lines)), *lines]) + "\n", "txt"

    def tool_arguments(self, given: Json) -> Json:
        (other,) = self.workspace.group("other")
        if other.misread or other.format != given.get("format"):
            raise ArgumentError("No call would give this result: it reads both sides in one way.")
        return super().tool_arguments(given) | {"other_xml": other.text}

    def _compare(self) -> tuple[Result, tuple[Document, Document]]:
        sides = self.documents()[0], self.workspace.parse(self.workspace.group("other")[0])
        self.hints += sides[1].hints
        return diff.run(request_from(diff.Request, self.arguments), *sides, self.context), sides

    def _places(
        self, difference: Difference, sides: tuple[Document, Document]
    ) -> list[Json | None]:
        nodes = difference.node, difference.other_node
        return [
            None if node is None else self.workspace.place(node, document)
            for node, document in zip(nodes, sides, strict=True)
        ]

    def _change(
        self, difference: Difference, result: Result, sides: tuple[Document, Document]
    ) -> Json:
        change = result.describe(difference)
        place, other_place = self._places(difference, sides)
        lines = " → ".join(str(line) for line in (change.line, change.other_line) if line)
        shown = change.as_json()
        # An element reads better as it was written, without the namespaces that it inherits.
        if change.kind in ("added", "removed") and all(each.read_as == "xml" for each in sides):
            side = int(change.kind == "added")
            node = (difference.node, difference.other_node)[side]
            if isinstance(node, Element) and (found := self.workspace.locate(node, sides[side])):
                file, start, end = found
                shown[("old", "new")[side]] = file.text[start:end]
        return {
            **shown,
            "place": place,
            "otherPlace": other_place,
            "where": f"line {lines}" if lines else "",
        }
