from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from oxml_mcp.browser.tabs.base import Tab, counted, fault_finding, marked_part, page_of
from oxml_mcp.browser.workspace import PageFile
from oxml_mcp.edit.patch import unified_diff
from oxml_mcp.edit.splices import apply_splices
from oxml_mcp.errors import OxmlError
from oxml_mcp.operations import Json, Source, check, selection_of

_LABEL = re.compile(r"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']*)""")
_RECODED = "# The text stays as it is shown, and is saved as UTF-8.\n"


class _Repair(NamedTuple):
    name: str
    text: str
    patch: str
    #: One for each fault that it repairs, and one for the first that it leaves.
    findings: list[Json]


class CheckTab(Tab):
    tool = "xml_check"

    def view(self, offset: int) -> Json:
        summary, findings = self._check()
        shown, page = page_of(findings, offset)
        self.marks += _marks(marked_part(findings, offset)[0])
        return {
            "kind": "findings",
            "summary": summary,
            "tone": "bad" if findings else "good",
            "page": page,
            "findings": shown,
            "patch": self._patch,
        }

    def after_failure(self) -> Json:
        """One document with one fault: its message is shown whole, with an excerpt."""
        return {"isDamaged": False, "patch": self._patch}

    def whole_result(self) -> tuple[str, str]:
        if self._patch:
            return self._patch, "patch"
        summary, findings = self._check()
        lines = (f"{each['path']} {each['where']}: {each['message']}" for each in findings)
        return "\n".join([summary, *lines]) + "\n", "txt"

    def patched_files(self) -> list[Json]:
        return [{"name": each.name, "text": each.text} for each in self._repairs.values()]

    def tool_arguments(self, given: Json) -> Json:
        return given | {"recover": bool(self._patch) or None}

    @cached_property
    def _checked(self) -> tuple[int, dict[str, OxmlError]]:
        """The number of nodes, and the first fault of each file."""
        files = selection_of(self.workspace.store, (file.name for file in self.workspace.scope))
        results = check.run(files, self.context)
        faults = {result.name or "": result.fault for result in results if result.fault}
        return sum(result.nodes for result in results), files.errors | faults

    @cached_property
    def _repairs(self) -> dict[str, _Repair]:
        damaged = (file for file in self.workspace.scope if file.name in self._checked[1])
        return {each.name: each for each in map(self._repair, damaged) if each}

    @property
    def _patch(self) -> str:
        return "".join(each.patch for each in self._repairs.values())

    def _check(self) -> tuple[str, list[Json]]:
        workspace, (nodes, errors) = self.workspace, self._checked
        findings: list[Json] = []
        for file in (file for file in workspace.scope if file.name in errors):
            error, repair = workspace.placed(errors[file.name], file), self._repairs.get(file.name)
            if repair and repair.findings[1:]:
                findings += repair.findings
            elif workspace.has_many:
                findings.append(fault_finding(file.name, error))
            else:
                raise error
        if not workspace.has_many:
            has_others = workspace.group("documents")[1:]
            subject = workspace.scope[0].name if has_others else "The document"
            if findings:
                return f"{subject} is not well-formed: {counted(len(findings), 'fault')}", findings
            return f"{subject} is well-formed ({counted(nodes, 'node')}).", []
        count = counted(len(workspace.scope), "file")
        if not errors:
            return f"All {count} are well-formed ({nodes:,} nodes).", []
        verb = "is" if len(errors) == 1 else "are"
        return f"{len(errors):,} of {count} {verb} not well-formed", findings

    def _repair(self, file: PageFile) -> _Repair | None:
        if file.misread:
            label = _LABEL.match(file.text)
            splices = [(*label.span(1), "UTF-8")] if label and label[1] != "UTF-8" else []
            text, regions = apply_splices(file.text, splices)
            diff = unified_diff(file.name, file.text, text, regions) if splices else ""
            return _Repair(file.name, text, _RECODED + diff, [])
        recovering = self.context.changed(reading=file.reading._replace(recover=True), hints=[])
        with suppress(OxmlError):  # then there is only the first fault to show
            (result,) = check.run(Source(file.name), recovering)
            findings = [_finding(file, *fault) for fault in result.repaired]
            if result.fault:
                left = fault_finding(file.name, self.workspace.placed(result.fault, file))
                findings.append(left | {"id": "Not repaired"})
            if result.patch:
                text = apply_splices(file.text, result.splices)[0]
                return _Repair(file.name, text, result.patch, findings)
        return None


def _finding(file: PageFile, line: int, column: int, message: str) -> Json:
    finding = {"severity": "error", "id": None, "path": file.name, "message": message}
    return finding | {"place": file.word_at(line, column), "where": f"line {line}"}


def _marks(findings: Sequence[Json]) -> Iterator[Json]:
    placed = (each for each in findings if each["place"])
    return ({**each["place"], "kind": "error", "message": each["message"]} for each in placed)
