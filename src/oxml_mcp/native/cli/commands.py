"""What each command asks of the engine for one file, and what it prints of the answer."""

from __future__ import annotations

import json
from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from oxml_mcp.document import Document
from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.document.decoding import decode, encode_as_declared
from oxml_mcp.document.nodes import is_element, split_name
from oxml_mcp.document.prefixes import suggested_prefixes
from oxml_mcp.errors import EncodingError, LocatedError, OxmlError, SchemaError, TransformError
from oxml_mcp.json_text import decode_json
from oxml_mcp.limits import UNLIMITED, UNPAGED
from oxml_mcp.native.cli.failures import RunStopped, place
from oxml_mcp.native.cli.files import SchemaFiles
from oxml_mcp.tools import Host
from oxml_mcp.tools.declaration import Json
from oxml_mcp.tools.dispatch import run_tool


@dataclass(frozen=True)
class Job:
    """What a whole run shares."""

    options: Namespace
    schemas: SchemaFiles
    #: With no budget it holds just the latest tree.
    trees: DocumentCache = field(default_factory=lambda: DocumentCache(0))


@dataclass(frozen=True)
class Result:
    text: str
    data: Json
    hints: Sequence[str]
    #: What is wrong with the document, as (line, column, message).
    faults: Sequence[tuple[int, int, str]] = ()
    #: Printed in place of `text`.
    encoded: bytes | None = None


def _query(job: Job, name: str, data: bytes) -> Result:
    from oxml_mcp.xpath import UnboundPrefixError, compile_xpath  # slow, and only needed here

    options, text = job.options, decode(data)
    bindings = {**_own_bindings(job.trees.parse(text, UNPAGED)), **dict(options.namespaces)}
    namespaces = {prefix: uri for prefix, uri in bindings.items() if prefix or uri}
    try:
        compile_xpath(options.xpath, namespaces, options.xpath_version, UNPAGED)
    except UnboundPrefixError:
        pass  # the next file may declare it, and the tool tells what this one declares
    except OxmlError as error:
        raise RunStopped("oxml-mcp query", error) from None
    result = _call(
        job,
        "xml_query",
        xml=text,
        xpath=options.xpath,
        namespaces=namespaces,
        xpath_version=options.xpath_version,
        output=options.output,
    )
    start = f"{place(name)}:" if options.with_filename else ""
    end = "\0" if options.null else "\n"
    lines = "".join(f"{start}{value}{end}" for value in result.data["values"])
    return replace(result, encoded=lines.encode())


def _own_bindings(document: Document) -> dict[str, str]:
    """The default namespace is the root's, or else the first if no element would be hidden by it.

    The second case is a SOAP envelope, whose payload brings its own default.
    """
    default = document.names.in_scope(document.root).get("")
    inner = next((uri for prefix, uri in document.bindings if uri and not prefix), "")
    if not default and inner:
        tags = {node.tag for node in document.root.iter() if is_element(node)}
        default = inner if all(split_name(tag)[0] for tag in tags) else ""
    return {**suggested_prefixes(document), "": default or ""}


def _inspect(job: Job, name: str, data: bytes) -> Result:
    result = _call(job, "xml_inspect", xml=decode(data))
    if len(job.options.files) == 1:
        return result
    return replace(result, text=f"==> {place(name)} <==\n{result.text}\n")


def _check(job: Job, name: str, data: bytes) -> Result:
    result = _call(job, "xml_check", xml=decode(data))
    if result.data["well_formed"]:
        return _verdict(job, name, result, [])
    excerpt = result.text.split("\n")[-2:]
    message = "\n".join([f"not well-formed: {result.data['message']}", *excerpt])
    return _verdict(job, name, result, [(result.data["line"], result.data["column"], message)])


def _validate(job: Job, name: str, data: bytes) -> Result:
    (main, _), *others = map(job.schemas.load, job.options.xsd)
    try:
        result = _call(
            job,
            "xml_validate",
            xml=decode(data),
            xsd_document=main,
            schemas=dict(others),
            xsd_version=job.options.xsd_version,
        )
    except SchemaError as error:
        raise RunStopped(main, error) from None
    faults = [
        (violation["line"], violation["column"], f"{violation['path']}: {violation['message']}")
        for violation in result.data["violations"]
    ]
    return _verdict(job, name, result, faults)


def _verdict(job: Job, name: str, result: Result, faults: list[tuple[int, int, str]]) -> Result:
    if faults:
        return replace(result, faults=faults, encoded=b"")
    several = len(job.options.files) > 1
    return replace(result, text=f"{place(name)}: {result.text}") if several else result


def _format(job: Job, name: str, data: bytes) -> Result:
    options, text = job.options, decode(data)
    result = _call(
        job, "xml_format", xml=text, indent=options.indent, empty_elements=options.empty_elements
    )
    encode_as_declared(text)  # fails as the output would, but at a place in the user's file
    return replace(result, encoded=encode_as_declared(result.text + "\n"))


def _to_json(job: Job, name: str, data: bytes) -> Result:
    options = job.options
    result = _transform(
        job, "xml_to_json", decode(data), force_list=options.force_list, lossless=not options.lossy
    )
    if not options.indent:
        return result
    indented = json.dumps(result.data["value"], ensure_ascii=False, indent=options.indent)
    return replace(result, text=indented)


def _to_xml(job: Job, name: str, data: bytes) -> Result:
    return _transform(job, "json_to_xml", _read_json(data), root_name=job.options.root_name)


def _read_json(data: bytes) -> object:
    try:
        return decode_json(data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding)
        cause = f"the bytes here are not {error.encoding.upper()}. Save the file as UTF-8."
        raise EncodingError(cause, before, len(before)) from None
    except json.JSONDecodeError as error:
        raise LocatedError(f"this is not JSON: {error.msg}.", error.doc, error.pos) from None
    except ValueError as error:
        raise TransformError(f"{error}.") from None


def _transform(job: Job, direction: str, value: object, **arguments: object) -> Result:
    return _call(
        job,
        "xml_transform",
        value=value,
        direction=direction,
        max_output_bytes=UNLIMITED,
        **arguments,
    )


def _call(job: Job, tool: str, **arguments: object) -> Result:
    documents = job.schemas if tool == "xml_validate" else None
    answer, hints = run_tool(tool, arguments, Host(UNPAGED, documents, job.trees))
    return Result(answer.text, answer.data, hints)


#: Each takes a file's name and bytes.
PERFORMERS: Mapping[str, Callable[[Job, str, bytes], Result]] = {
    "query": _query,
    "inspect": _inspect,
    "check": _check,
    "validate": _validate,
    "format": _format,
    "to-json": _to_json,
    "to-xml": _to_xml,
}
