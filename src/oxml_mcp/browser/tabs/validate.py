from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from xml.etree.ElementTree import Element

from oxml_mcp.browser.reads import RecordingResolver
from oxml_mcp.browser.schema_files import SchemaFiles, some_of
from oxml_mcp.browser.tabs.base import Tab, counted, fault_finding, marked_part, page_of
from oxml_mcp.browser.wording import ON_THE_PAGE
from oxml_mcp.browser.workspace import MissingInput, PageFile, PlacedError, Workspace
from oxml_mcp.document.resolver import File
from oxml_mcp.errors import OxmlError, format_list
from oxml_mcp.limits import BROWSER
from oxml_mcp.operations import Context, Json, Source, request_from, validate
from oxml_mcp.store import MemoryStore
from oxml_mcp.store.selection import one_line
from oxml_mcp.validation.errors import IncorrectSchemaError
from oxml_mcp.validation.report import SEVERITIES, Violation

#: The name of a document, with a violation or with the reason why it has no verdict.
Found = tuple[str, Violation | PlacedError]

_GRAMMARS = ("xsd", "relaxng")


class ValidateTab(Tab):
    tool = "xml_validate"
    failure_heading = "No verdict"

    def view(self, offset: int) -> Json:
        summary, tone, found = self._validate()
        shown, page = page_of(found, offset)
        for name, each in marked_part(found, offset)[0]:
            if isinstance(each, PlacedError):
                self.marks += each.marks()
            elif place := self._place(name, each):
                self.marks.append({**place, "kind": each.severity, "message": each.describe()})
        findings = [self._finding(*each) for each in shown]
        view = {"kind": "findings", "summary": summary, "tone": tone}
        return view | {"page": page, "findings": findings}

    def whole_result(self) -> tuple[str, str]:
        summary, _, found = self._validate()
        lines = (
            one_line(each.reason, ON_THE_PAGE)
            if isinstance(each, PlacedError)
            else f"{each.file or name}: {each.path} (line {each.line}): {each.describe()}"
            for name, each in found
        )
        return "\n".join([summary, *lines]) + "\n", "txt"

    def tool_arguments(self, given: Json) -> Json:
        texts = given["schemas"] | self.workspace.texts("schemas")
        checks, mains = self._checks, self._mains
        # A file's references start from its folder, so one in a folder goes under its name too.
        others = {name: text for name, text in texts.items() if name not in mains or "/" in name}
        inline = {
            key: texts[checks[key]] for key in (*_GRAMMARS, "dtd") if checks.get(key) in mains
        }
        rules = [texts[name] for name in checks["rules"]]
        return given | checks | inline | {"rules": rules, "schemas": others}

    @property
    def _mains(self) -> set[str]:
        named = (*map(self._checks.get, (*_GRAMMARS, "dtd")), *self._checks["rules"])
        return {name for name in named if isinstance(name, str)}

    @cached_property
    def _files(self) -> SchemaFiles:
        return SchemaFiles(self.workspace)

    @cached_property
    def _checks(self) -> Json:
        """The arguments of xml_validate that say what to check, with the files by name."""
        files = self._files
        if files.errors:
            raise files.errors[0]
        checks: Json = files.mains(self.arguments.get("main", "auto"), _GRAMMARS)
        checks["rules"] = sorted([*files.tops("rules"), *filter(files.has_rules, checks.values())])
        if "xsd" in checks:
            checks["xsd_version"] = self.arguments["xsd_version"]
        if checks["rules"] and (phase := self.arguments.get("phase")):
            checks["phase"] = phase
        checks["dtd"] = self._dtd(has_others=any(checks.values()))
        if not any(checks.values()):
            raise MissingInput("Paste an XSD, RELAX NG, Schematron or a DTD, or drop their files.")
        return checks

    def _dtd(self, has_others: bool) -> str | bool:
        """A file that replaces the external subset, or whether to follow the DOCTYPE."""
        choice, files = self.arguments["dtd"], self._files
        if choice not in ("auto", "yes", "no") and choice not in files.languages["dtd"]:
            raise MissingInput(f"{choice} is empty, gone or no DTD. Choose the DTD.")
        if choice not in ("auto", "yes"):
            return choice != "no" and str(choice)
        dtds = files.tops("dtd")
        fitting = [name for name in dtds if name in files.fitting]
        has_doctype = any(f.document and f.document.has_doctype for f in self.workspace.scope)
        has_doctype |= any(not f.document and "<!DOCTYPE" in f.text for f in self.workspace.scope)
        # A DTD among other schemas may belong to them, and not to the document.
        is_implied = fitting or (has_doctype and dtds) if has_others else has_doctype or dtds
        if choice == "auto" and not is_implied:
            return False
        if not dtds or (dtds[1:] and self.workspace.reads.names.intersection(dtds)):
            return True
        if len(candidates := fitting or dtds) > 1:
            raise MissingInput(f"Choose the DTD. It could be {some_of(sorted(candidates), 'or')}.")
        return candidates[0]

    def _validate(self) -> tuple[str, str, list[Found]]:
        """The verdict, its tone and the findings. One document's trouble does not stop the rest."""
        workspace, checks = self.workspace, self._checks
        files = workspace.supplied("schemas")
        mains = {key: files[checks[key]] for key in _GRAMMARS if key in checks}
        rules, dtd = list(map(files.get, checks["rules"])), files.get(checks["dtd"], checks["dtd"])
        files = {name: file for name, file in files.items() if name not in self._mains}
        request = request_from(validate.Request, checks | mains, rules=rules, dtd=dtd)
        with errors_placed(workspace):
            validator = validate.load(request, schema_context(workspace, files))
        found: list[Found] = []
        caveated: dict[str, list[str]] = {}
        for file in workspace.scope:
            try:
                with errors_placed(workspace, file):
                    (result,) = validate.run(validator, Source(file.name), self.context)
            except PlacedError as error:
                if not workspace.has_many:
                    raise
                found.append((file.name, error))
                continue
            found += ((file.name, each) for each in result.report.violations)
            self.hints += result.report.hints
            for caveat in result.report.caveats:
                caveated.setdefault(caveat, []).append(file.name)
        caveats = [
            caveat if len(names) == len(workspace.scope) else f"For {some_of(names)}: {caveat}"
            for caveat, names in caveated.items()
        ]
        if unused := self._unused():
            caveats.append(f"Not used: {some_of(unused)}")
        found.sort(key=lambda each: SEVERITIES.index(getattr(each[1], "severity", "error")))
        verdict = " · ".join([*self._verdict(found), *caveats])
        tone = "bad" if not verdict.startswith("Valid") else "unsure" if caveats else "good"
        return verdict, tone, found

    def _unused(self) -> list[str]:
        """The schemas that might apply to the documents, but were not used."""
        files, checks = self._files, self._checks
        idle = [name for each in _GRAMMARS if each not in checks for name in files.likeliest(each)]
        # Rules that seemed to be a module of others may only share the name of one.
        run = self.workspace.reads.names.union(checks["rules"])
        idle += sorted(name for name in files.languages["rules"] if name not in run)
        used = self.workspace.reads.names if checks["dtd"] is True else {checks["dtd"]}
        dtds = [name for name in files.tops("dtd") if name not in used]
        return idle + [name for name in sorted(dtds) if checks["dtd"] or name in files.fitting]

    def _verdict(self, found: list[Found]) -> list[str]:
        """It begins with "Valid" only if every document is."""
        checks, total = self._checks, len(self.workspace.scope)
        dtd = f"the DTD {checks['dtd']}" if isinstance(checks["dtd"], str) else "its DTD"
        used = [*map(checks.get, _GRAMMARS), *checks["rules"], checks["dtd"] and dtd]
        against = "against " + format_list(dict.fromkeys(filter(None, used)), "and")
        against += f" (phase {checks['phase']})" if "phase" in checks else ""
        violations = [(name, each) for name, each in found if isinstance(each, Violation)]
        counts = Counter(each.severity for _, each in violations)
        invalid = len({name for name, each in violations if each.severity == "error"})
        unknown, files = len(found) - len(violations), counted(total, "file")
        if invalid:
            where = f" in {invalid:,} of {files}" * (total > 1)
            parts = [f"Invalid: {counted(counts['error'], 'violation')}{where} {against}"]
            parts += [f"no verdict on {counted(unknown, 'file')}"] * bool(unknown)
        elif unknown:
            parts = [f"No verdict on {unknown:,} of {files} {against}"]
        elif len(self.workspace.group("documents")) > total:
            parts = [f"Valid {against}: only {self.workspace.scope[0].name} was checked"]
        else:
            parts = [f"Valid {against}" + f": {files}" * (total > 1)]
        lesser = {"warning": counts["warning"], "note": counts["info"]}
        return parts + [counted(number, noun) for noun, number in lesser.items() if number]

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

    def _finding(self, name: str, violation: Violation | PlacedError) -> Json:
        if isinstance(violation, PlacedError):
            return fault_finding(name, violation) | {"id": "No verdict"}
        place = self._place(name, violation)
        return {
            "severity": violation.severity,
            "id": violation.id,
            "path": violation.path,
            "message": " ".join([violation.message, *violation.diagnostics]),
            "place": place,
            "where": self.workspace.where(place, violation.line),
        }


def schema_context(workspace: Workspace, supplied: dict[str, File]) -> Context:
    """For loading a schema, which reaches the other schemas and no document."""
    store = MemoryStore(workspace.texts("schemas"))
    resolver = RecordingResolver(supplied, store, workspace.reads, workspace.compiled)
    return Context(BROWSER, store, compiled=workspace.compiled).changed(resolver=resolver)


@contextmanager
def errors_placed(workspace: Workspace, validated: PageFile | None = None) -> Iterator[None]:
    try:
        yield
    except PlacedError:
        raise
    except IncorrectSchemaError as error:
        file = workspace.files.get(("schemas", error.file))
        place = file.word_at(error.line, error.column) if file else None
        raise PlacedError(error, place) from None
    except OxmlError as error:
        if not validated:
            raise
        raise workspace.placed(error, validated) from None
