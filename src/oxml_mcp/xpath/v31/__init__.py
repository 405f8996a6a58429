"""XPath 3.1 on elementpath: `parser` reads `tokens`, which compute `values` and call `functions`.

`fast` then puts quicker tokens in the place of some. Every error gets its place and wording here.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import localcontext
from traceback import walk_tb

from elementpath import ElementPathError
from elementpath.exceptions import XPATH_ERROR_CODES

from oxml_mcp.document.tree import Document
from oxml_mcp.errors import ExpressionError
from oxml_mcp.limits import Limits
from oxml_mcp.xpath.items import Foreign, Item
from oxml_mcp.xpath.v31.context import Focus, Run
from oxml_mcp.xpath.v31.fast import quickened
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.functions import DECLARED
from oxml_mcp.xpath.v31.functions.json_writing import JsonWriter
from oxml_mcp.xpath.v31.functions.serializing import spell_function
from oxml_mcp.xpath.v31.parser import Parser
from oxml_mcp.xpath.v31.tokens.base import Token
from oxml_mcp.xpath.v31.tokens.bindings import too_recursive
from oxml_mcp.xpath.v31.values.arithmetic import EXACT
from oxml_mcp.xpath.v31.values.atomic import spell
from oxml_mcp.xpath.v31.values.items import NODES, Array, Function, Items, Map

__all__ = ["XPath31", "compile_31", "function_signatures", "guarded"]


class XPath31:
    """A `CompiledXPath`."""

    version = "3.1"

    def __init__(self, parser: Parser, root: Token, limits: Limits) -> None:
        self._parser = parser
        self._root = root
        self._limits = limits
        self.names = parser.names

    def evaluate(self, document: Document) -> Sequence[Item]:
        run = Run(document, self._limits, self._parser)
        with guarded(self._parser.source):
            return _results(run, self._root.compute(Focus(run, {}, document.top)))

    def first_non_number(self, document: Document) -> str | None:
        run = Run(document, self._limits, self._parser)
        with guarded(self._parser.source):
            self._root.compute(Focus(run, {}, document.top))
        return run.first_non_number


def compile_31(
    expression: str, namespaces: Mapping[str, str], limits: Limits, *, auto: bool, fast: bool = True
) -> XPath31:
    """`auto` gives `<` and its like the meaning in `xpath.ordering`. Tests switch `fast` off."""
    with guarded(expression):
        parser = Parser(expression, namespaces, auto=auto)
        root = parser.read()
        return XPath31(parser, quickened(root) if fast else root, limits)


def function_signatures() -> dict[str, str]:
    """Each function by the name that users write, such as `map:keys`."""
    return {name: declared.signature for name, declared in sorted(DECLARED.items())}


def _results(run: Run, items: Items) -> list[Item]:
    writer = JsonWriter(run)  # one for all, so that the limit is on their sum
    results: list[Item] = []
    for item in items:
        if type(item) in NODES:
            document = run.document_of(item)
            results.append(item if document is run.document else Foreign(document, item))
        elif isinstance(item, Map | Array):
            results.append(writer.write([item]))
        else:
            results.append(spell_function(item) if isinstance(item, Function) else spell(item))
    return results


@contextmanager
def guarded(source: str) -> Iterator[None]:
    """Keeps decimals exact, and turns what goes wrong into an error for users."""
    try:
        with localcontext(EXACT):
            yield
    except RecursionError:
        raise too_recursive() from None
    except (Fault, ElementPathError, OverflowError) as error:
        raise ExpressionError(str(_as_fault(error)), source, _place(error)) from error


def _as_fault(error: Exception) -> Fault:
    """The library's own messages name Python types, so only its code is kept."""
    if isinstance(error, ElementPathError):
        code = str(error.code).removeprefix("err:")
        cause = XPATH_ERROR_CODES[code][1]
        return Fault(code, cause[0].lower() + cause[1:])
    if isinstance(error, Fault):
        return error
    return Fault("FODT0001", "a date, duration or number is too large")


def _place(error: Exception) -> int:
    """Of the innermost token at work. Read from the traceback, so that success costs nothing."""
    workers = [frame.f_locals.get("self") for frame, _ in walk_tb(error.__traceback__)]
    return next((token.start for token in reversed(workers) if isinstance(token, Token)), 0)
