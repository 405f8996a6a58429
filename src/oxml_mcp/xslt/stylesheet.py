"""A loaded stylesheet, and one transformation with it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from oxml_mcp.document import Document
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.external import File
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.errors import ArgumentError, LimitError, OxmlError, truncate
from oxml_mcp.limits import KIB, NATIVE, Limits
from oxml_mcp.remedies import Remedy
from oxml_mcp.serialization.parameters import expanded_name, read_parameter
from oxml_mcp.xpath import Fault, Frame, Item, Items
from oxml_mcp.xpath.client import evaluating
from oxml_mcp.xpath.faults import FAILURES, located
from oxml_mcp.xslt.bodies import context_check
from oxml_mcp.xslt.declarations import Loader
from oxml_mcp.xslt.elements import XSLT
from oxml_mcp.xslt.errors import StylesheetError, TransformationError
from oxml_mcp.xslt.formats import build_result, overridden, serialize_result
from oxml_mcp.xslt.nodes import is_empty_document
from oxml_mcp.xslt.output import XsltOutput
from oxml_mcp.xslt.reading import Reader
from oxml_mcp.xslt.source import UNNAMED_MODE
from oxml_mcp.xslt.templates import Push, finish
from oxml_mcp.xslt.transformation import Serialized, Transformation, on_one_stack_block, running

#: A smaller stylesheet is checked whole. Of a larger one, only the parts that run are.
CHECKED_BYTES = 100 * KIB
_INITIAL_TEMPLATE = f"{{{XSLT}}}initial-template"
_MESSAGES_IN_ERROR = _MOST_HINTS = 3


class Result(NamedTuple):
    principal: Serialized
    #: By `href`.
    documents: dict[str, Serialized]
    messages: list[str]
    hints: list[str]


class Stylesheet:
    """Load once, then transform any number of documents.

    Only the static ones among `parameters` count here. With `fragment`, the stylesheet is the
    element of that id.
    """

    def __init__(
        self,
        main: File,
        resolver: Resolver,
        limits: Limits = NATIVE,
        parameters: Mapping[str, Items] | None = None,
        fragment: str = "",
    ) -> None:
        self.main = main
        given: dict[str, Items] = {}
        loader = Loader(main, resolver.for_module(main), limits, given)
        self.program, modules = loader.program, loader.modules
        with collector_paused(), evaluating(limits):
            if (root := modules.root(main, fragment)) is None:
                raise StylesheetError("XTSE0165", f"No stylesheet has the id {quoted(fragment)}.")
            self._root = root
            given.update(self._by_name(parameters))
            modules.read_level(lambda level: modules.read_module(root, level))
            self.program.is_lazy = sum(len(file.text) for file in modules.modules) > CHECKED_BYTES
            for module in modules.modules.values():
                module.is_lenient = self.program.is_lazy
            loader.declare(is_compatible=root.is_compatible)
            if not self.program.is_lazy:
                for check in loader.checks:
                    check()
        declared = {name: each.written for name, each in self.program.variables.items()}
        self._parameters = {name: each for name, each in declared.items() if each.kind == "param"}
        self._statics = {
            name: given.get(name) for name, each in self._parameters.items() if each.flag("static")
        }

    def fits(self, parameters: Mapping[str, Items] | None) -> bool:
        """Whether it was loaded with these values for its static parameters."""
        given = self._by_name(parameters)
        return all(repr(given.get(name)) == repr(value) for name, value in self._statics.items())

    def transform(
        self,
        source: Document | None,
        resolver: Resolver,
        *,
        parameters: Mapping[str, Items] | None = None,
        initial_template: str | None = None,
        initial_mode: str | None = None,
        serialization: Mapping[str, Any] | None = None,
    ) -> Result:
        reader = Reader(self.program, self.main, resolver.for_module(self.main))
        source = source and reader.source(source)
        run = Transformation(self.program, source, self._by_name(parameters), reader)
        run.serialization = {
            name: read_parameter(name, value, self._root.namespaces)
            for name, value in (serialization or {}).items()
        }
        settings = overridden(self.program.outputs.get("", {}), run.serialization)
        try:
            with running(run.program.limits):
                items = self.run(run, settings, initial_template, initial_mode)
                if "" not in run.results or not all(map(is_empty_document, items)):
                    run.begin_result("")
                    run.end_result("", serialize_result(run.frame(), items, settings))
        except (*FAILURES, LimitError) as error:
            raise failure(run, error) from None
        finally:
            run.close()
        results = {href: each for href, each in run.results.items() if each}
        if more := run.message_count - len(run.messages):
            run.messages.append(f"({more:,} more messages are left out.)")
        return Result(results.pop(""), results, run.messages, self._hints(run))

    def run(
        self,
        run: Transformation,
        settings: Mapping[str, Any],
        initial_template: str | None = None,
        initial_mode: str | None = None,
    ) -> Items:
        """The principal result, not yet serialized. Pass its errors to `failure`."""
        for name, written in self._parameters.items():
            if written.flag("required") and name not in run.parameters:
                cause = f"The stylesheet needs the parameter `{truncate(name)}` (XTDE0050)."
                raise ArgumentError(cause, Remedy("Give it with {parameters}."))
        if written_context := self.program.global_context:
            run.global_item = context_check(self.program, written_context)(run.global_item)
        if initial_template and initial_mode:
            raise ArgumentError(
                "A run begins with a template or a mode.",
                Remedy("Give {initial_template} or {initial_mode}, not both."),
            )
        if initial_template or not (run.source or initial_mode):
            start = self._named_template(initial_template)
        else:
            start = self._mode(run, initial_mode)
        top = run.source and run.source.top
        return on_one_stack_block(lambda: build_result(start, top, run.frame(), settings))

    def _named_template(self, given: str | None) -> Push:
        template = self.program.templates.get(self._name(given) if given else _INITIAL_TEMPLATE)
        if template is None and given:
            raise ArgumentError(f"No template is named `{truncate(given)}` (XTDE0040).")
        if template is None:
            raise ArgumentError(
                "There is no source, and no template named xsl:initial-template (XTDE0040).",
                Remedy("Give a document, or name a template with {initial_template}."),
            )
        return lambda item, frame, out: finish((template, item, frame), out)

    def _mode(self, run: Transformation, given: str | None) -> Push:
        name = self._root.inherited.default_mode
        if given and given != "#default":
            name = given if given == UNNAMED_MODE else self._name(given)
            settings = self.program.mode_settings.get(name)
            is_known = settings is not None and settings.get("visibility") != "private"
            if not is_known and name not in (UNNAMED_MODE, self._root.inherited.default_mode):
                raise ArgumentError(
                    f"The stylesheet has no public mode `{truncate(given)}` (XTDE0045)."
                )
        if run.source is None:
            raise ArgumentError("An initial mode needs a source document (XTDE0044).")
        mode = self.program.mode(name)
        run.accumulators[run.source] = mode.settings.get("use-accumulators", frozenset())

        def apply(item: Item, frame: Frame, out: XsltOutput) -> None:
            finish((mode, [item], frame), out)

        return apply

    def _name(self, given: str) -> str:
        """A prefix is one of the principal module's."""
        namespaces = {"xsl": XSLT, **self._root.namespaces, "": ""}
        try:
            return expanded_name("Q" * given.startswith("{") + given, namespaces)
        except (KeyError, ValueError):
            cause = (
                f'"{truncate(given)}" is no name, or the stylesheet does not declare its prefix.'
            )
            raise ArgumentError(
                f"{cause} A name in a namespace can be written Q{{uri}}local."
            ) from None

    def _by_name(self, parameters: Mapping[str, Items] | None) -> dict[str, Items]:
        return {self._name(name): value for name, value in (parameters or {}).items()}

    def _hints(self, run: Transformation) -> list[str]:
        hints = list(run.unmatched.values())[:_MOST_HINTS]
        for name in [name for name in run.parameters if name not in self._parameters][:_MOST_HINTS]:
            hints.append(
                f"The stylesheet has no parameter `{truncate(name)}`, so it had no effect."
            )
        for location in list(run.reader.missing)[:_MOST_HINTS]:
            hints.append(f"document() gave no nodes for {quoted(location)}, which does not exist.")
        return hints


def failure(run: Transformation, error: Exception) -> OxmlError:
    """One of FAILURES or a LimitError, with its place in the stylesheet and in the source."""
    noted: Fault | LimitError = error if isinstance(error, LimitError) else located(error, 0)
    place = run.program.expressions.place(getattr(noted, "offset", None))
    where = in_stylesheet = f" in {place[0].place}" if place else ""
    if (item := getattr(noted, "item", None)) is not None:
        where += f", at {run.place_of(item)}"
    if isinstance(noted, LimitError):
        return LimitError(noted.cause + (f" It was reached{where}." if place else ""))
    lines = [f"The transformation fails{where}: {noted}", place[1] if place else ""]
    lines += (f"Message: {truncate(each, 500)}" for each in run.messages[-_MESSAGES_IN_ERROR:])
    remedy = getattr(noted, "remedy", None)
    failed = TransformationError(noted.code, "\n".join(filter(None, lines)), remedy)
    failed.place = in_stylesheet
    if place:
        failed.module, failed.line, failed.column = place[0].position
    return failed
