"""Declares the built-in functions. Arguments are checked and converted here, for all of them.

A body gets an item for a parameter of exactly one, an item or None for `?`, and else a sequence.
It returns an item, None or a sequence. Parameters with a Python default may be left out.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from typing import Any, Literal, TypeVar

from elementpath.xpath31 import XPath31Parser

from oxml_mcp.document.characters import words
from oxml_mcp.errors import truncate
from oxml_mcp.xpath.v31.context import Focus
from oxml_mcp.xpath.v31.values.atomic import QName
from oxml_mcp.xpath.v31.values.items import Function, Items, string_of
from oxml_mcp.xpath.v31.values.types import Signature

Body = TypeVar("Body", bound=Callable[..., Any])

_PREFIXES = {uri: prefix for prefix, uri in XPath31Parser.DEFAULT_NAMESPACES.items()}
#: They would read a file, the network or the environment, or run another language.
SWITCHED_OFF = words(
    "doc doc-available collection uri-collection unparsed-text unparsed-text-lines "
    "unparsed-text-available json-doc environment-variable available-environment-variables "
    "transform load-xquery-module"
)


@dataclass(frozen=True)
class Declaration:
    #: As users write it: with a prefix, unless that is `fn`.
    name: str
    signature: str
    arities: Sequence[int]
    body: Callable[..., Any]
    #: What the body takes before its arguments.
    given: Literal["run", "focus", None] = None
    #: What stands in for a last argument that is left out.
    omitted: Literal[".", "string(.)", None] = None


DECLARED: dict[str, Declaration] = {}


def function(
    head: str,
    *,
    given: Literal["run", "focus", None] = None,
    omitted: Literal[".", "string(.)", None] = None,
    arities: Sequence[int] | None = None,
) -> Callable[[Body], Body]:
    """`head` is a name and a signature, such as `count(item()*) as xs:integer`."""

    def declare(body: Body) -> Body:
        name = head.partition("(")[0]
        most = body.__code__.co_argcount - bool(given)
        fewest = most - len(body.__defaults__ or ()) - bool(omitted)
        counts = arities or range(fewest, most + 1)
        DECLARED[name] = Declaration(name, head[len(name) :], counts, body, given, omitted)
        return body

    return declare


class Builtin:
    """A built-in function with a given number of arguments."""

    def __init__(self, declared: Declaration, name: QName, whole: Signature, arity: int) -> None:
        self.declared = declared
        self.name = name
        parameters = whole.parameters + whole.parameters[-1:] * (arity - len(whole.parameters))
        self.signature = Signature(parameters[:arity], whole.returns)
        self.takes_context_item = bool(declared.omitted) and arity < len(parameters)
        self.is_test = whole.returns.written == "xs:boolean"
        self._parameters = [
            (parameter, f"argument {number} of {declared.name}()")
            for number, parameter in enumerate(parameters[: arity + self.takes_context_item], 1)
        ]

    def call(self, focus: Focus, arguments: Sequence[Items]) -> Items:
        declared = self.declared
        if self.takes_context_item:
            item = focus.context_item()
            arguments = [*arguments, [item if declared.omitted == "." else string_of(item)]]
        values: list[Any] = []
        if declared.given:
            values.append(focus if declared.given == "focus" else focus.run)
        for (parameter, role), argument in zip(self._parameters, arguments, strict=True):
            items = parameter.convert(argument, role)
            values.append(items if parameter.most > 1 else items[0] if items else None)
        result = declared.body(*values)
        if type(result) in (list, tuple, range):
            return result  # type: ignore[no-any-return]
        return [] if result is None else [result]

    def as_item(self, focus: Focus) -> Function:
        return Function(self.signature, partial(self.call, focus), self.name)


def find_builtin(parser: Any, uri: str, local: str, arity: int) -> Builtin | None:
    declared = DECLARED.get(_usual_name(uri, local))
    if declared is None or arity not in declared.arities:
        return None
    name = QName(uri, f"{_PREFIXES[uri]}:{local}")
    return Builtin(declared, name, parser.signature(declared.signature), arity)


def why_unknown(written: str, uri: str, local: str) -> str:
    name = _usual_name(uri, local)
    if name in SWITCHED_OFF:
        return f"{name}() is switched off, because a query sees nothing but its document"
    if name in DECLARED:
        *others, last = arities = DECLARED[name].arities[:4]
        counts = f"{', '.join(map(str, others))} or {last}" if others else str(last)
        counts = f"{arities[0]} or more" if len(arities) < len(DECLARED[name].arities) else counts
        return f"{name}{DECLARED[name].signature} takes {counts} argument(s)"
    prefixed = [known for known in DECLARED if known.rpartition(":")[2] == local]
    close = prefixed or get_close_matches(name or local, DECLARED, n=1, cutoff=0.7)
    return f"there is no function {truncate(written)}()" + (f". Try {close[0]}()" if close else "")


def _usual_name(uri: str, local: str) -> str:
    return f"{_PREFIXES[uri]}:{local}".removeprefix("fn:") if uri in _PREFIXES else ""
