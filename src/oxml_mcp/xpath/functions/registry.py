"""Declares functions. The compiler checks and converts the arguments of all of them.

A body gets an item for a parameter of exactly one, an item or None for `?`, and else a sequence. It
returns its result in the same way. Parameters with a Python default may be left out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY
from functools import cached_property
from importlib import import_module
from typing import Any, Literal, TypeVar, cast

from oxml_mcp.document.characters import words
from oxml_mcp.document.nodes import join_name
from oxml_mcp.errors import truncate
from oxml_mcp.lazy import Record, get_close_matches
from oxml_mcp.xpath import static_types
from oxml_mcp.xpath.parsing.reader import FUNCTIONS_NAMESPACE, STANDARD_PREFIXES, Reader, Token
from oxml_mcp.xpath.parsing.types import read_sequence_type
from oxml_mcp.xpath.static_context import StaticContext
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.values.atomic import QName
from oxml_mcp.xpath.values.types import SequenceType, Signature

Body = TypeVar("Body", bound=Callable[..., Any])

#: The commonest come first, and the last two need elementpath, which is slow to import.
_MODULES = words(
    "sequences numbers strings nodes collections higher_order constructors documents conversions "
    "number_pictures json_writing json_reading serializing patterns dates date_pictures"
)
_PREFIXES = {uri: prefix for prefix, uri in STANDARD_PREFIXES.items()}
#: They would read the environment, or run another language.
SWITCHED_OFF = words(
    "uri-collection environment-variable "
    "available-environment-variables transform load-xquery-module"
)


class Function(Record, eq=False):
    """Its result must depend on nothing but what its body is given."""

    #: The name as users write it, and the signature: `count(item()*) as xs:integer`.
    head: str
    body: Callable[..., Any]
    _: KW_ONLY
    #: By default, what the body takes.
    arities: Sequence[int] | None = None
    #: What the body takes before its arguments: the frame, or the frame and the context item.
    given: Literal["frame", "item", None] = None
    #: What stands in for a last argument that is left out.
    omitted: Literal[".", "string(.)", None] = None
    #: The signature that XPath 1.0 gives it, if that has it.
    xpath1: str | None = None
    #: The result is some of the first argument's items: in their order, or sorted.
    picks: Literal["in order", "sorted", None] = None
    #: A fast path: takes the literals after the first argument, and gives a function of a text.
    prepare: Callable[..., Callable[[str], Any]] | None = None

    @cached_property
    def name(self) -> str:
        return self.head.partition("(")[0]

    @cached_property
    def signature(self) -> Signature:
        reader = Reader(f"function{self.head.removeprefix(self.name)}", StaticContext(), {})
        return cast(Signature, read_sequence_type(reader).item)

    @cached_property
    def counts(self) -> Sequence[int]:
        """How many arguments it takes."""
        if self.arities is not None:
            return self.arities
        most = len(self.signature.parameters)
        optional = len(getattr(self.body, "__defaults__", None) or ()) + bool(self.omitted)
        return range(most - optional, most + 1)

    @property
    def qname(self) -> QName:
        prefix, _, local = self.name.rpartition(":")
        return QName(STANDARD_PREFIXES.get(prefix or "fn", prefix), f"{prefix or 'fn'}:{local}")

    def parameters(self, arity: int) -> tuple[SequenceType, ...]:
        declared = self.signature.parameters
        return (declared + declared[-1:] * (arity - len(declared)))[:arity]

    def takes_context_item(self, arity: int) -> bool:
        return bool(self.omitted) and arity < len(self.signature.parameters)

    def result_type(self, arguments: Sequence[StaticType]) -> StaticType:
        result = static_types.declared(self.signature.returns)
        if not self.picks:
            return result
        order = "sorted" if self.picks == "sorted" else arguments[0].order
        return arguments[0]._replace(many=result.many, optional=result.optional, order=order)

    def fits_xpath1(self, arity: int) -> bool:
        written = self.xpath1 or ""
        most = written.count(",") + (written != "()")
        return bool(written) and most - ("?" in written) <= arity <= (
            arity if "+" in written else most
        )


class _Library(Mapping[str, Function]):
    """Imports the modules in turn, until one has declared the name that is asked for."""

    def __getitem__(self, name: str) -> Function:
        for module in _MODULES if name else ():
            if name in _declared:
                break
            import_module(f"{__package__}.{module}")
        return _declared[name]

    def __iter__(self) -> Iterator[str]:
        self.get("all the modules")
        return iter(sorted(_declared))

    def __len__(self) -> int:
        return len(list(self.__iter__()))


_declared: dict[str, Function] = {}
BUILT_IN = _Library()


def is_built_in(function: Function) -> bool:
    return _declared.get(function.name) is function


def function(head: str, **options: Any) -> Callable[[Body], Body]:
    """Declares a built-in function. The options are `Function`'s."""

    def declare(body: Body) -> Body:
        declared = Function(head, body, **options)
        _declared[declared.name] = declared
        return body

    return declare


def look_up(static: StaticContext, uri: str, local: str) -> Function | None:
    own = static.functions.get(join_name(uri, local))
    if own is None and uri == FUNCTIONS_NAMESPACE:
        own = static.functions.get(local)
    return own or BUILT_IN.get(_usual_name(uri, local))


def find_function(name: Token, uri: str, local: str, arity: int) -> Function:
    """For the parser: the function, or an error that says why there is none."""
    parser, usual = name.parser, _usual_name(uri, local)
    found = look_up(parser.static, uri, local)
    if parser.is_xpath1 and found is BUILT_IN.get(usual):
        if found is None or not found.xpath1 or ":" in name.text:
            known = (each.name for each in BUILT_IN.values() if each.xpath1)
            close = [] if found else get_close_matches(local, known, n=1, cutoff=0.8)
            advice = f". Did you mean {close[0]}()" if close else ""
            parser.needs_xpath3(name, f"XPath 1.0 has no function {truncate(name.text)}(){advice}")
        elif not found.fits_xpath1(arity):
            parser.needs_xpath3(name, f"{local}{found.xpath1} cannot take {arity} argument(s)")
    if found and arity in found.counts:
        return found
    if found:
        *others, last = first = found.counts[:4]
        counts = f"{', '.join(map(str, others))} or {last}" if others else str(last)
        counts = f"{first[0]} or more" if len(first) < len(found.counts) else counts
        raise name.fails(f"{found.head} takes {counts} argument(s)")
    if usual in SWITCHED_OFF:
        raise name.fails(f"{usual}() is switched off, because a query sees nothing but documents")
    if usual == "current":
        raise name.fails("current() is XSLT's. Keep the node instead: let $here := . return …")
    prefixed = [known for known in BUILT_IN if known.rpartition(":")[2] == local]
    close = prefixed or get_close_matches(usual or local, BUILT_IN, n=1, cutoff=0.7)
    advice = f". Try {close[0]}()" if close else ""
    raise name.fails(f"there is no function {truncate(name.text)}(){advice}")


def function_signatures(version: str) -> dict[str, str]:
    """Each function of a version by the name that users write, such as `map:keys`."""
    later = {name: each.head.removeprefix(name) for name, each in sorted(BUILT_IN.items())}
    first = {name: each.xpath1 for name, each in BUILT_IN.items() if each.xpath1}
    return {"1.0": first, "auto": later | first}.get(version, later)


def _usual_name(uri: str, local: str) -> str:
    return f"{_PREFIXES[uri]}:{local}".removeprefix("fn:") if uri in _PREFIXES else ""
