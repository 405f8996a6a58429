"""A schema as a tree, a sample of it, or one that is inferred from the documents."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from oxml_mcp.browser.schema_files import SchemaFiles
from oxml_mcp.browser.tabs.base import Tab, counted, output
from oxml_mcp.browser.tabs.validate import errors_placed, schema_context
from oxml_mcp.browser.workspace import MissingInput
from oxml_mcp.limits import MIB
from oxml_mcp.operations import Context, Json, request_from, schema
from oxml_mcp.schema_tools.outline import Outline

_MOST_VALUES = 300


class SchemaTab(Tab):
    tool = "xml_schema"

    @property
    def takes_documents(self) -> bool:
        return bool(self.arguments["view"] == "inferred")

    def view(self, offset: int) -> Json:
        if self.arguments["view"] == "tree":
            declarations = self.declarations(self.arguments.get("path", ""), is_top=True)
            summary = f"What {self._main} allows"
            if word := self.arguments.get("find"):
                summary = f"{counted(len(declarations), 'path')} for “{word}” in {self._main}"
            return {"kind": "declarations", "summary": summary, "declarations": declarations}
        return {"kind": "output"} | (self._inferred if self.takes_documents else self._sample)

    def outputs(self) -> list[Json]:
        if self.arguments["view"] != "tree":
            return list(self.view(0)["outputs"])
        found = self._outline(self._request())
        return [output("result.txt", found.text(found.first_rows(self.hints)) + "\n", "text")]

    def tool_arguments(self, given: Json) -> Json:
        if self.takes_documents:
            return given
        request, texts = self._request(), self.workspace.texts("schemas")
        asked = {key: getattr(request, key) or None for key in ("path", "find", "sample")}
        return asked | {"xsd": texts[self._main], "schemas": texts if len(texts) > 1 else {}}

    def declarations(self, path: str, is_top: bool = False) -> list[Json]:
        """What lies below a path. At the top of the tree: the path itself, or what Find finds."""
        request = self._request()._replace(path=path)
        found = self._outline(request if is_top else request._replace(find=""))
        level = found.to_json(rows := found.first_rows(self.hints))
        if "paths" in level:
            return [
                _line(row.entry, "", row.line.removeprefix(row.entry), row.entry) for row in rows
            ]
        if "path" not in level:
            names = [(row.entry, row.line.removeprefix(row.entry)) for row in rows]
            # An only root is unfolded, and then has its documentation below it.
            return [_line(name, "", note * (len(names) > 1), f"/{name}") for name, note in names]
        if is_top:
            return [_line(level["path"], "", level.get("type", ""), level["path"])]
        return list(_below(level))

    @cached_property
    def _main(self) -> str:
        files = SchemaFiles(self.workspace, for_documents=False)
        if files.errors:
            raise files.errors[0]
        choice = self.arguments.get("main", "auto")
        if not (main := files.mains("auto" if choice == "none" else choice, ("xsd",)).get("xsd")):
            raise MissingInput("Paste an XSD or a WSDL, or infer a schema from the documents.")
        return main

    def _request(self) -> schema.Request:
        sample: Literal["all", "required", ""] = ""
        if self.arguments["view"] == "sample":
            sample = "all" if self.arguments.get("optional_parts") else "required"
        xsd = self.workspace.supplied("schemas")[self._main]
        return request_from(schema.Request, self.arguments, xsd=xsd, sample=sample)

    @cached_property
    def _loader(self) -> Context:
        others = self.workspace.supplied("schemas")
        del others[self._main]
        return schema_context(self.workspace, others).changed(hints=[])

    def _outline(self, request: schema.Request) -> Outline:
        with errors_placed(self.workspace):  # its hints tell a model how to go on
            return schema.outline(request, self._loader)

    @cached_property
    def _sample(self) -> Json:
        with errors_placed(self.workspace):
            sample = schema.sample(self._request(), self._loader.changed(hints=self.hints), MIB)
        self.hints += [] if sample.valid else [sample.failure()]
        verdict = "is valid" if sample.valid else "is not yet valid"
        return {
            "summary": f"A sample that {verdict} against {self._main}",
            "tone": "plain" if sample.valid else "unsure",
            "outputs": [output("sample.xml", sample.xml, "xml")],
            "reuse": "Use as document",
        }

    @cached_property
    def _inferred(self) -> Json:
        selection = self.selection()
        inferred = schema.infer(selection, self.context)
        if not inferred:
            raise next(iter(selection.errors.values()))
        texts = {"inferred.xsd": inferred.xsd, **inferred.schemas}
        source = posixpath.basename(selection.names[0])
        if self.workspace.has_many:
            source = counted(selection.document_count, "file")
        return {
            "summary": f"A schema inferred from {source}",
            "outputs": [output(name, text, "xml") for name, text in texts.items()],
            "reuse": "Use as schema",
        }


def _below(level: Json) -> Iterator[Json]:
    path = level["path"]
    remarks = [level.get("documentation"), level.get("value")]
    remarks += (f"Must hold: {test}" for test in level.get("assertions", ()))
    if content := level.get("content"):
        remarks.append(f"Order: {content}" if set(content) & set("(|") else "In any order")
    if values := level.get("values"):
        more = f" and {len(values) - _MOST_VALUES:,} more" * (len(values) > _MOST_VALUES)
        remarks.append(f"One of: {', '.join(values[:_MOST_VALUES])}{more}")
    yield from (_line("", "", remark) for remark in remarks if remark)
    for mark, key in (("@", "attributes"), ("", "children")):
        for entry in level.get(key, ()):
            name, low, high = mark + entry["name"], entry["min"], entry["max"]
            occurs = str(low) if low == high else f"{low}..{'*' if high == 'unbounded' else high}"
            notes = [entry.get("value", entry["type"]), "a choice" * ("choice" in entry)]
            notes += (f"{key} “{entry[key]}”" for key in ("fixed", "default") if key in entry)
            note = " · ".join(filter(None, [*notes, entry.get("documentation")]))
            line = _line(name, occurs, note, None if entry["name"] == "*" else f"{path}/{name}")
            is_built_in = entry["type"].startswith("xs:") and entry["type"] != "xs:anyType"
            yield line | {"isLeaf": line["isLeaf"] or is_built_in}
    for name in level.get("types", ()):
        yield _line(name, "", "as xsi:type", f"{path}[@xsi:type='{name}']")
    if names := level.get("substitutes"):
        yield _line("", "", f"In its place: {', '.join(names)}")


def _line(name: str, occurs: str, note: str, path: str | None = None) -> Json:
    return {
        "name": name,
        "occurs": occurs,
        "note": note.strip(" —"),
        "path": path,
        "isLeaf": not path,
    }
