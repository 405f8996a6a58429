from __future__ import annotations

import posixpath
import re
from functools import cached_property

from oxml_mcp.browser.reads import RecordingResolver, RecordingStore
from oxml_mcp.browser.schema_files import base_name, menu_of, references_in, some_of
from oxml_mcp.browser.tabs.base import Tab, counted, output
from oxml_mcp.browser.workspace import MissingInput, PageFile, PlacedError, Workspace
from oxml_mcp.document.resolver import File
from oxml_mcp.errors import ArgumentError, LocatedError, truncate
from oxml_mcp.limits import utf8_size
from oxml_mcp.operations import Json, Source, xslt
from oxml_mcp.serialization.characters import encoded
from oxml_mcp.xslt.association import associated_stylesheet
from oxml_mcp.xslt.errors import XsltError
from oxml_mcp.xslt.transformation import Serialized

# Of the many that DocBook XSL can start from, this one gives a single page to read.
_DOCBOOK = re.compile(r"(?:^|/)html/docbook\.xsl\Z")
_RENDERED_ROOT = re.compile(
    r"\ufeff?(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*+>)*+<(?:[\w.-]++:)?(svg|html)[\s>]",
    re.DOTALL,
)


class XsltTab(Tab):
    tool = "xml_transform"

    @property
    def takes_documents(self) -> bool:
        return bool(self.workspace.scope[0].text.strip())

    def view(self, offset: int) -> Json:
        outputs = self.outputs()
        size = counted(sum(utf8_size(each["text"]) for each in outputs), "byte")
        kind = counted(len(outputs), "file") if outputs[1:] else outputs[0]["language"].upper()
        main = self._main.name if self._main else "the document's own stylesheet"
        return {
            "kind": "output",
            "summary": f"{kind.replace('TEXT', 'Text')} · {size} · by {main}",
            "outputs": outputs,
            "messages": list(self._result.messages),
            "reuse": None if outputs[0]["language"] in ("text", "json") else "Use as document",
        }

    def outputs(self) -> list[Json]:
        return [output(name, each.output, _language(each)) for name, each in self._files.items()]

    def encoded(self, made: Json) -> bytes:
        return encoded(made["text"], self._files[made["name"]].parameters.encoding)

    def tool_arguments(self, given: Json) -> Json:
        workspace, main = self.workspace, self._main
        read = workspace.files_named(workspace.reads.names)
        # A stylesheet's references start from its folder, so one in a folder keeps its name.
        texts = {f.name: f.text for f in read if f not in workspace.scope}
        if main and "/" not in main.name:
            texts.pop(main.name, None)
        chosen = {"stylesheet": main.text} if main else {"direction": "xslt"}
        return given | chosen | {"schemas": texts, "parameters": self._parameters()}

    @cached_property
    def _files(self) -> dict[str, Serialized]:
        files = self._result.files("result", is_one_of_many=False)
        principal = self._result.principal
        if (language := _language(principal)) in ("svg", "html") and "result.xml" in files:
            files = {
                f"result.{language.replace('html', 'xhtml')}": files.pop("result.xml"),
                **files,
            }
        return files

    @cached_property
    def _main(self) -> PageFile | None:
        """None for one that is embedded in the document."""
        workspace, choice = self.workspace, self.arguments.get("stylesheet", "auto")
        href = _named_by_document(workspace)
        names = _likeliest(workspace) if choice == "auto" else [choice]
        if choice == "auto" and href.startswith("#"):
            return None
        if not names:
            wanted = f"The document names {truncate(href)}. Drop it here" if href else ""
            raise MissingInput(f"{wanted or 'Paste a stylesheet, or drop it'} with its modules.")
        if names[1:]:
            workspace.reads.names.update(workspace.texts("stylesheets"))
            raise MissingInput(f"Choose the main stylesheet. It could be {some_of(names, 'or')}.")
        if names[0] not in workspace.texts("stylesheets"):
            raise MissingInput(f"{names[0]} is empty or gone. Choose the main stylesheet.")
        workspace.reads.names.add(names[0])
        return workspace.files["stylesheets", names[0]]

    @cached_property
    def _result(self) -> xslt.Result:
        workspace, main, file = self.workspace, self._main, self.workspace.scope[0]
        source = Source(file.name, file.text, self.documents()[0]) if self.takes_documents else None
        if main:
            workspace.parse(main)  # so that a fault in its markup has its place
        # A file that was dropped by itself is found under any path that ends in its name.
        loose = {k: v for k, v in workspace.supplied("stylesheets").items() if "/" not in k}
        texts = workspace.texts("documents") | workspace.texts("stylesheets")
        store = RecordingStore(texts, workspace.reads)
        supplied = workspace.supplied("schemas") | loose
        resolver = RecordingResolver(supplied, store, workspace.reads, workspace.compiled)
        request = xslt.Request(
            File(main.name, main.text, True) if main else None, self._parameters()
        )
        try:
            return next(xslt.run(request, source, self.context.changed(resolver=resolver)))
        except XsltError as error:
            module = self._module(error.module) if error.line else None
            raise PlacedError(
                error, module.word_at(error.line, error.column) if module else None
            ) from None
        except LocatedError as error:
            module = self._module(error.file or "")
            raise PlacedError(error, module.word(error.offset) if module else None) from None

    def _module(self, name: str) -> PageFile | None:
        return self.workspace.files.get(("stylesheets", name)) or self.workspace.referred_to(name)

    def _parameters(self) -> dict[str, str]:
        pairs = [line.partition("=") for line in self.arguments.get("parameters", ())]
        for name, sign, _ in pairs:
            if not (sign and name.strip()):
                raise ArgumentError(f"Write the parameter “{truncate(name)}” as name=value.")
        return {
            name.strip(): value.lstrip(" ") if name.endswith(" ") else value
            for name, _, value in pairs
        }


def stylesheet_choices(workspace: Workspace) -> Json:
    picks = _likeliest(workspace)
    auto = f"Auto: {picks[0]}" if len(picks) == 1 else "Auto"
    names = sorted(file.name for file in _stylesheets(workspace))
    return {"stylesheet": [["auto", auto], *menu_of(names)]}


def _likeliest(workspace: Workspace) -> list[str]:
    """The main stylesheet, or several that could be."""
    files = _stylesheets(workspace)
    names = sorted(file.name for file in files)
    if href := _named_by_document(workspace).partition("#")[0]:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(workspace.scope[0].name), href))
        namesakes = [name for name in names if base_name(name) == base_name(href)]
        if namesakes:
            return [path] if path in namesakes else namesakes
    library = [name.removesuffix("html/docbook.xsl") for name in names if _DOCBOOK.search(name)]
    own = [file for file in files if not file.name.startswith(tuple(library))]
    if library and not own:
        return [f"{folder}html/docbook.xsl" for folder in library]
    included = set[str]().union(*map(references_in, own))
    return sorted(file.name for file in own if base_name(file.name) not in included) or names


def _stylesheets(workspace: Workspace) -> list[PageFile]:
    files = (file for file in workspace.group("stylesheets") if file.text.strip())
    return [
        file
        for file in files
        if file.name.lower().endswith((".xsl", ".xslt")) or _is_stylesheet(file.text)
    ]


def _is_stylesheet(text: str) -> bool:
    return bool(re.search(r"<[\w.-]+:(?:stylesheet|transform|package)\s|\sxsl:version=", text))


def _named_by_document(workspace: Workspace) -> str:
    document = workspace.scope[0].document
    return (associated_stylesheet(document) or "") if document else ""


def _language(result: Serialized) -> str:
    method = result.parameters.method
    if method in ("html", "xhtml"):
        return "html"
    if method != "xml":
        return "json" if method == "json" else "text"
    root = _RENDERED_ROOT.match(result.output)
    return root[1] if root else "xml"
