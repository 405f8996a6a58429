from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element

from oxml_mcp.browser.tabs.base import Tab, counted, marked_part, page_of
from oxml_mcp.browser.tabs.schemas import classify
from oxml_mcp.browser.workspace import PageFile, PlacedError
from oxml_mcp.document.resolver import File
from oxml_mcp.errors import ArgumentError, OxmlError
from oxml_mcp.limits import BROWSER
from oxml_mcp.operations import Context, Json, Source, request_from, validate
from oxml_mcp.store import MemoryStore
from oxml_mcp.validation.report import Violation
from oxml_mcp.validation.xsd.errors import IncorrectSchemaError
from oxml_mcp.validation.xsd.names import spell_list

#: A violation, after the name of the document that was validated.
Found = tuple[str, Violation]


class MissingInput(ArgumentError):
    """Not yet a fault, so the page shows it as a prompt."""


class ValidateTab(Tab):
    tool = "xml_validate"

    def view(self, offset: int) -> Json:
        try:
            summary, found = self._validate()
        except MissingInput as missing:
            return {"kind": "prompt", "summary": missing.cause, "tone": "prompt"}
        shown, page = page_of(found, offset)
        for name, violation in marked_part(found, offset)[0]:
            if place := self._place(name, violation):
                message = violation.describe()
                self.marks.append({**place, "kind": violation.severity, "message": message})
        has_errors = self.skipped or any(each.severity == "error" for _, each in found)
        return {
            "kind": "findings",
            "summary": summary,
            "tone": "bad" if has_errors else "good",
            "page": page,
            "findings": [self._finding(*each) for each in shown],
        }

    def whole_result(self) -> tuple[str, str]:
        summary, found = self._validate()
        lines = (
            f"{each.file or name}: {each.path} (line {each.line}): {each.describe()}"
            for name, each in found
        )
        return "\n".join([summary, *lines]) + "\n", "txt"

    def tool_arguments(self) -> Json:
        checks, given = self._checks(), self.document_arguments()
        texts = given["schemas"] | self.workspace.texts("schemas")
        if main := checks.pop("xsd_document", None):
            checks["xsd"] = texts.pop(main)
        checks["rules"] = [texts.pop(name) for name in checks["rules"]]
        if isinstance(checks["dtd"], str):
            checks["dtd"] = texts.pop(checks["dtd"])
        return given | checks | {"schemas": texts}

    def _checks(self) -> Json:
        """The arguments of xml_validate that say what to check, with the files by name."""
        files, main = classify(self.workspace), self.arguments.get("main")
        if files.errors:
            raise files.errors[0]
        if main and main not in files.xsds:
            raise MissingInput(f"{main} is empty, gone or no XSD. Choose the main schema.")
        checks: Json = {"rules": files.rules}
        if main:
            checks |= {"xsd_document": main, "xsd_version": self.arguments["xsd_version"]}
        if files.rules and (phase := self.arguments.get("phase")):
            checks["phase"] = phase
        has_doctype = all("<!DOCTYPE" in file.text for file in self.workspace.scope)
        # A DTD among XSDs often belongs to them, and not to the document.
        is_implied = (
            (has_doctype and files.dtds) if main or files.rules else (has_doctype or files.dtds)
        )
        uses_dtd = {"yes": True, "no": False}.get(self.arguments["dtd"], bool(is_implied))
        if not (main or files.rules or uses_dtd):
            raise MissingInput("Paste an XSD, Schematron rules or a DTD, or drop their files.")
        return checks | {"dtd": files.dtds[0] if uses_dtd and len(files.dtds) == 1 else uses_dtd}

    def _validate(self) -> tuple[str, list[Found]]:
        workspace, checks = self.workspace, self._checks()
        files = {name: File(name, text, True) for name, text in workspace.texts("schemas").items()}
        loader = Context(
            BROWSER, MemoryStore(workspace.texts("schemas")), compiled=workspace.compiled
        )
        xsd, dtd = files.pop(checks.get("xsd_document", ""), None), checks["dtd"]
        rules = list(map(files.pop, checks["rules"]))
        request = request_from(
            validate.Request, checks, xsd=xsd, rules=rules, dtd=files.pop(dtd, dtd)
        )
        with self._errors_placed():
            validator = validate.load(request, loader.changed(supplied=files))
        found: list[Found] = []
        caveats: list[str] = []
        names = self.selection(validator.reading(workspace.resolver)).names
        for name in names:
            with self._errors_placed(workspace.files["documents", name]):
                (result,) = validate.run(validator, Source(name), self.context)
            found += ((name, each) for each in result.report.violations)
            self.hints += result.report.hints
            caveats += result.report.caveats
        verdict = self._verdict(checks, found, len(names))
        return " · ".join([verdict, *dict.fromkeys(caveats)]), found

    def _verdict(self, checks: Json, found: list[Found], document_count: int) -> str:
        dtd = checks["dtd"]
        used = [checks.get("xsd_document"), *checks["rules"]]
        used.append(f"the DTD {dtd}" if isinstance(dtd, str) else dtd and "its DTD")
        against = "against " + spell_list(filter(None, used), "and")
        against += f" (phase {checks['phase']})" if "phase" in checks else ""
        counts = Counter(each.severity for _, each in found)
        if counts["error"]:
            failed = {name for name, each in found if each.severity == "error"}
            files = f" in {len(failed):,} of {counted(document_count, 'file')}"
            where = files if self.workspace.has_many else ""
            verdict = f"Invalid: {counted(counts['error'], 'violation')}{where} {against}"
        else:
            files = f": {counted(document_count, 'file')}" if self.workspace.has_many else ""
            verdict = f"Valid {against}{files}"
        lesser = {"warning": counts["warning"], "note": counts["info"]}
        return " · ".join([verdict, *(counted(n, noun) for noun, n in lesser.items() if n)])

    @contextmanager
    def _errors_placed(self, validated: PageFile | None = None) -> Iterator[None]:
        try:
            yield
        except IncorrectSchemaError as error:
            file = self.workspace.files.get(("schemas", error.file))
            place = file.word_at(error.line, error.column) if file else None
            raise PlacedError(error, place) from None
        except OxmlError as error:
            if not validated:
                raise
            raise self.workspace.placed(error, validated) from None

    def _place(self, name: str, violation: Violation) -> Json | None:
        workspace, node = self.workspace, violation.node
        if node is None or not violation.document:
            other = violation.file
            file = workspace.referred_to(other) if other else workspace.files["documents", name]
            return file.word_at(violation.line, violation.column) if file else None
        if not (located := workspace.locate(node, violation.document)):
            return None
        file, start, end = located
        # Underlining all of a parent would hide the violations inside it.
        return (
            file.word(start) if isinstance(node, Element) and len(node) else file.span(start, end)
        )

    def _finding(self, name: str, violation: Violation) -> Json:
        place = self._place(name, violation)
        return {
            "severity": violation.severity,
            "id": violation.id,
            "path": violation.path,
            "message": " ".join([violation.message, *violation.diagnostics]),
            "place": place,
            "where": self.workspace.where(place, violation.line),
        }
