"""Finds the function that a name in a stylesheet means."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.errors import truncate
from oxml_mcp.xpath import Fault, Function, StaticContext
from oxml_mcp.xpath.functions.registry import look_up
from oxml_mcp.xpath.parsing.reader import FUNCTIONS_NAMESPACE, STANDARD_PREFIXES
from oxml_mcp.xpath.syntax import Call, Fresh, Syntax
from oxml_mcp.xslt.nodes import Failure
from oxml_mcp.xslt.program import Program
from oxml_mcp.xslt.source import StyleElement

Body = TypeVar("Body", bound=Callable[..., Any])

_NO_FUNCTIONS = StaticContext()
#: XPath has these only from 3.0.
_IN_XSLT_1 = ((FUNCTIONS_NAMESPACE, "generate-id"), (FUNCTIONS_NAMESPACE, "format-number"))
#: Name prefixes of the standard XPath functions here, which `xsl:evaluate` may call too.
_STANDARD_XPATH = ("doc", "unparsed-text", "json-doc", "environment-", "available-environment-")
#: They would run another program, or list files.
_REFUSED = ("transform", "load-xquery-module", "uri-collection")


class Entry(NamedTuple):
    function: Function
    #: Writes a direct call, with the arguments that the body needs besides the given ones.
    direct: Callable[[tuple[Syntax, ...], StyleElement], Syntax] | None
    creates_nodes: bool
    #: Whether only a running stylesheet has it, and not `use-when`.
    needs_run: bool


FUNCTIONS: dict[tuple[str, str], Entry] = {}


def function(
    head: str,
    uri: str = FUNCTIONS_NAMESPACE,
    *,
    direct: Callable[[tuple[Syntax, ...], StyleElement], Syntax] | None = None,
    creates_nodes: bool = False,
    needs_run: bool = False,
    **options: Any,
) -> Callable[[Body], Body]:
    """As XPath's `function`, for one that only stylesheets have."""

    def declare(body: Body) -> Body:
        declared = Function(head, body, **options)
        FUNCTIONS[uri, declared.name.rpartition(":")[2]] = Entry(
            declared, direct, creates_nodes, needs_run
        )
        return body

    return declare


def arities(program: Program, uri: str, local: str) -> Callable[[int | None], bool]:
    """Whether a function of this name takes so many arguments, or with None any number."""
    name, entry = join_name(uri, local), FUNCTIONS.get((uri, local))
    found = look_up(_NO_FUNCTIONS, uri, local)
    if entry and not (entry.needs_run and program.is_static):
        found = entry.function

    def takes(arity: int | None) -> bool:
        if (name, arity or 0) in program.exslt_functions:
            return True
        if arity is None:
            return bool(found) or any(own == name for own, _ in program.functions)
        return (name, arity) in program.functions or bool(found and arity in found.counts)

    return takes


def find_function(
    program: Program,
    written: StyleElement,
    uri: str,
    local: str,
    arity: int,
    arguments: tuple[Syntax, ...] | None,
) -> Any:
    """As the parser's `Find`. None leaves the name to XPath, which reports an unknown one."""
    if own := program.functions.get((join_name(uri, local), arity)):
        return own[0]
    if call := program.exslt_functions.get((join_name(uri, local), arity)):
        return None if arguments is None else call(arguments)
    if written.module.is_xpath1 and (uri, local) in _IN_XSLT_1:
        found = look_up(_NO_FUNCTIONS, uri, local)
        return found if found and arity in found.counts else None
    entry = FUNCTIONS.get((uri, local))
    if entry and arity in entry.function.counts and not (entry.needs_run and program.is_static):
        if arguments is None or not (entry.direct or entry.creates_nodes):
            return entry.function
        if entry.direct:
            return entry.direct(arguments, written)
        offset = program.expressions.mark(written)
        return Fresh(Call(entry.function, arguments, offset=offset))
    if (
        arguments is None
        or look_up(_NO_FUNCTIONS, uri, local)
        or not _is_extension(program, written, uri, local)
    ):
        return None
    name = f"{local}()" if uri == FUNCTIONS_NAMESPACE else f"Q{{{uri}}}{local}()"
    return Failure(
        "XTDE1425", f"the function {truncate(name, 200)} with {arity} argument(s) is not supported"
    )


def _is_extension(program: Program, written: StyleElement, uri: str, local: str) -> bool:
    """Whether another processor may have it, so that it is an error only if it is called."""
    if uri.startswith("http://www.w3.org/") or uri in STANDARD_PREFIXES.values():
        return uri == FUNCTIONS_NAMESPACE and local in _REFUSED
    is_own = any(split_name(name)[0] == uri for name, _ in program.functions)
    return written.is_compatible or not (is_own or program.is_static)


def find_public_function(
    program: Program,
    written: StyleElement,
    uri: str,
    local: str,
    arity: int,
    arguments: tuple[Syntax, ...] | None,
) -> Any:
    """For `xsl:evaluate`."""
    if own := program.functions.get((join_name(uri, local), arity)):
        if own[1].token("visibility") not in ("public", "final"):
            raise Fault(
                "XTDE3160", f'{own[0].name.qname}() needs visibility="public" to be called here'
            )
        return own[0]
    entry = FUNCTIONS.get((uri, local))
    is_usable = entry and (uri != FUNCTIONS_NAMESPACE or local.startswith(_STANDARD_XPATH))
    return entry.function if entry and is_usable and arity in entry.function.counts else None
