"""Instructions that reach outside the result: messages, result documents and source documents."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.locations import is_absolute, join_location
from oxml_mcp.document.nodes import Attribute, Namespace, split_name, string_value
from oxml_mcp.errors import truncate
from oxml_mcp.serialization.fragments import write_node
from oxml_mcp.serialization.parameters import (
    BOOLEANS,
    Parameters,
    SerializationError,
    expanded_name,
    read_parameter_element,
)
from oxml_mcp.xpath import Array, Fault, Frame, Item, Items, Map, static_types
from oxml_mcp.xpath.compiler.base import Compiler, guarded, push_rule, rule
from oxml_mcp.xpath.context import Evaluate
from oxml_mcp.xpath.faults import ERRORS_NAMESPACE, FAILURES, located
from oxml_mcp.xpath.functions.serializing import serialize
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import Concatenation, If, Literal, Syntax
from oxml_mcp.xpath.values.atomic import QName
from oxml_mcp.xpath.values.items import FunctionItem
from oxml_mcp.xslt.accumulators import used_accumulators
from oxml_mcp.xslt.formats import SETTINGS, build_result, overridden, read_setting, serialize_result
from oxml_mcp.xslt.functions.documents import open_document, static_base
from oxml_mcp.xslt.instructions.iteration import ForEach
from oxml_mcp.xslt.nodes import EMPTY, Failure, Instruction
from oxml_mcp.xslt.output import TextOutput, XsltOutput
from oxml_mcp.xslt.scope import Scope, instruction
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.templates import Push
from oxml_mcp.xslt.transformation import transformation_of

EXSLT_DOCUMENT = "{http://exslt.org/common}document"
#: libxslt has it too. Without it, DocBook leaves `base.dir` out of the names of its chunks.
_SAXON_OUTPUT = "{http://icl.com/saxon}output"


class Message(Instruction):
    content: Syntax
    terminates: Syntax
    code: Syntax
    written: StyleElement


@instruction("message", "assert")
def _message(written: StyleElement, scope: Scope) -> Syntax:
    content = Concatenation((scope.optional(written, "select") or EMPTY, scope.body(written)))
    is_assertion = written.kind == "assert"
    terminates = Literal("yes") if is_assertion else scope.setting(written, "terminate", "no")
    if (
        isinstance(terminates, Literal)
        and not is_assertion
        and "{" not in (written.get("terminate") or "")
    ):
        written.flag("terminate")
    code = scope.setting(
        written, "error-code", f"Q{{{{{ERRORS_NAMESPACE}}}}}XTMM900{int(is_assertion)}"
    )
    message = scope.node(Message, written, content, terminates, code, written)
    return If(scope.expression(written, "test"), EMPTY, message) if is_assertion else message


@push_rule(Message)
def _push_message(compiler: Compiler, node: Message) -> Push:
    content = compiler.push(node.content)
    terminates, code = (
        compiler.compile(node.terminates, "single"),
        compiler.compile(node.code, "single"),
    )

    def run(item: Item, frame: Frame, out: XsltOutput) -> None:
        ends = BOOLEANS.get(terminates(item, frame).strip(SPACE))
        if ends is None:
            raise located(Fault("XTDE0030", "`terminate` is yes or no"), node.offset)
        value: Items = []
        try:
            content(item, frame, buffer := out.sequence(frame, is_serialized=False))
            value, text = _message_tree(frame, buffer.items)
        except FAILURES as error:  # which does not end the run (section 23.1)
            if (fault := located(error, node.offset)).code.startswith(
                "XTMM"
            ) or not fault.is_catchable:
                raise
            text = f"The message of {node.written.place} fails: {fault}"
        if not ends:
            return transformation_of(frame).add_message(text)
        fault = Fault(
            "XTMM9000", f'the stylesheet ends the run with "{truncate(text.strip(SPACE), 2000)}"'
        )
        fault.description, fault.value = text, value
        with suppress(KeyError, ValueError):
            written = code(item, frame).strip(SPACE)
            uri, local = split_name(expanded_name(written, {**node.written.namespaces, "": ""}))
            fault.own_name = QName(
                uri, "err:" * (uri == ERRORS_NAMESPACE) + local if "{" in written else written
            )
        raise located(fault, node.offset)

    return run


def _message_tree(frame: Frame, items: Items) -> tuple[Items, str]:
    """The document node, and its text or, if it has elements, its markup."""
    out = XsltOutput(frame, None)
    out.start_document()
    for each in items:
        if isinstance(each, Attribute | Namespace | Map | Array | FunctionItem):
            each = serialize(frame, [each], Parameters("adaptive"))
        out.add([each])
    out.end()
    top = out.document.top
    return [top], write_node(out.document, top, frame.limits) if len(top) else string_value(top)


class ResultDocument(Instruction):
    content: Syntax
    names: tuple[str, ...]
    values: tuple[Syntax, ...]
    written: StyleElement


@instruction("result-document", EXSLT_DOCUMENT, _SAXON_OUTPUT)
def _result_document(written: StyleElement, scope: Scope) -> Syntax:
    given = written.attributes if written.kind else written.element.attrib
    names = [
        name
        for name in given
        if name in (*SETTINGS, "href", "format", "parameter-document", "output-version")
    ]
    if written.kind and "version" in names:  # there it is the version of XSLT
        names.remove("version")
    values = tuple(scope.template(written, given[name]) for name in names)
    for name, value in zip(names, values, strict=True):
        try:
            if written.kind and isinstance(value, Literal) and name in SETTINGS:
                read_setting(scope.program, written, name, value.value)
        except SerializationError as error:
            raise written.error(error.code, error.reason) from None
    top = written
    while top.parent and top.kind != "function":
        top = top.parent
    if top.kind == "function":
        return scope.node(Failure, written, "XTDE1480", "a function cannot write a result document")
    return scope.node(ResultDocument, written, scope.body(written), tuple(names), values, written)


@push_rule(ResultDocument)
def _push_result_document(compiler: Compiler, node: ResultDocument) -> Push:
    content, written = compiler.push(node.content), node.written
    values = [compiler.compile(each, "single") for each in node.values]

    def write(item: Item, frame: Frame, out: XsltOutput) -> None:
        run = transformation_of(frame)
        given = dict(zip(node.names, [str(each(item, frame)) for each in values], strict=True))
        outer, href = run.output_href, given.get("href", "").strip(SPACE)
        try:
            if written.kind and not (out.is_final or isinstance(out, TextOutput)):
                raise Fault(
                    "XTDE1480", "a result document cannot be written for a variable's value"
                )
            if href and not is_absolute(href):
                href = join_location("", href)
            settings = _settings(frame, written, given)
            settings = settings if href else overridden(settings, run.serialization)
            run.begin_result(href)
            run.output_href = href
            run.end_result(
                href,
                serialize_result(frame, build_result(content, item, frame, settings), settings),
            )
        except SerializationError as error:
            raise located(Fault(error.code, error.reason), node.offset) from None
        except FAILURES as error:
            raise located(error, node.offset) from None
        finally:
            run.output_href = outer

    return write


def _settings(frame: Frame, written: StyleElement, given: dict[str, str]) -> dict[str, Any]:
    program = transformation_of(frame).program
    settings = program.outputs.get("", {}) if written.kind else {}
    if "format" in given:
        try:
            settings = program.outputs[
                expanded_name(given["format"].strip(SPACE), {**written.namespaces, "": ""})
            ]
        except (KeyError, ValueError):
            raise Fault(
                "XTDE1460", f'no <xsl:output> is named "{truncate(given["format"])}"'
            ) from None
    # DocBook passes an empty value to exsl:document for each parameter that it does not set.
    own = {
        name.removeprefix("output-"): text for name, text in given.items() if text or written.kind
    }
    settings = overridden(
        settings,
        {
            name: read_setting(program, written, name, text)
            for name, text in own.items()
            if name in SETTINGS
        },
    )
    if "parameter-document" in given:
        document = open_document(
            frame, given["parameter-document"], static_base(frame, written.inherited.base)
        )
        settings = overridden(settings, read_parameter_element(document, document.root))
    return settings


class SourceDocuments(Syntax):
    locations: Syntax
    base: str
    accumulators: frozenset[str]

    def _type(self) -> StaticType:
        return static_types.nodes("element", many=True)._replace(order=None)


def source_documents(written: StyleElement, scope: Scope, locations: Syntax) -> Syntax:
    used = used_accumulators(scope.program, written)
    return scope.node(SourceDocuments, written, locations, written.inherited.base, used)


@instruction("source-document")
def _source_document(written: StyleElement, scope: Scope) -> Syntax:
    documents = source_documents(written, scope, scope.setting(written, "href"))
    return scope.node(ForEach, written, documents, scope.focused(documents.type).body(written))


@rule(SourceDocuments, "items")
def _source_documents(compiler: Compiler, node: SourceDocuments) -> Evaluate[Items]:
    locations = compiler.values(node.locations)

    def read(item: Item, frame: Frame) -> Items:
        applicable, tops = transformation_of(frame).accumulators, []
        for location in locations(item, frame):
            if not isinstance(location, str):
                raise Fault("XPTY0004", "a location must be a string")
            document = open_document(frame, location, static_base(frame, node.base))
            applicable[document] = applicable.get(document, frozenset()) | node.accumulators
            tops.append(document.top)
        return tops

    return guarded(read, node)
