"""The XPath in xs:assert, xs:assertion and xs:alternative, run by our own evaluator.

So it has the limits of any query, and no function that reads a file or the environment.
"""

from __future__ import annotations

from typing import Any, ClassVar
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document, parse
from oxml_mcp.document.characters import normalize_space
from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.limits import Limits
from oxml_mcp.schema.components.places import default_xpath_namespace, written_scope
from oxml_mcp.schema.values.builtins import Notation, Value
from oxml_mcp.xpath.v31 import guarded
from oxml_mcp.xpath.v31.context import Focus, Run
from oxml_mcp.xpath.v31.fast.loops import hoisted
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.parser import Parser
from oxml_mcp.xpath.v31.tokens.base import Token
from oxml_mcp.xpath.v31.tokens.paths import Path
from oxml_mcp.xpath.v31.values.atomic import QName
from oxml_mcp.xpath.v31.values.items import Items, truth

_VALUE_SLOT = -1  # the parser numbers other variables from 0
_LONGEST_TEST = 300


class XPathTest:
    def __init__(self, element: Element, schema: Any) -> None:
        self._text = element.get("test", "")
        self._limits: Limits = schema.source.limits
        default = default_xpath_namespace(schema, element)
        try:
            with guarded(self._text):
                self._parser = _Parser(self._text, {**written_scope(schema, element), "": default})
                self._parser.scope = {("", "value"): _VALUE_SLOT}
                # The other fast paths take a node's value for text, and here it has a type.
                self._root = hoisted(self._parser.read(), [])
        except ExpressionError as error:
            problem = f"the test cannot be read: {error.cause}\n{error.excerpt}"
            raise schema.source.error(element, problem) from None

    def fault(self, fragment: Document | None, value: Value = None) -> str | None:
        """What is wrong, if the test is not true of the fragment's top element and of `$value`."""
        document = fragment or _NO_DOCUMENT
        variables = {_VALUE_SLOT: as_items(value)}
        focus = Focus(
            Run(document, self._limits, self._parser), variables, fragment and fragment.top
        )
        reason = ""
        try:
            with guarded(self._text):
                if truth(self._root.compute(focus)):
                    return None
        except ExpressionError as error:
            reason = f": {error.cause.removesuffix('.')}"
        return (
            f'fails the assertion "{truncate(normalize_space(self._text), _LONGEST_TEST)}"{reason}'
        )


def as_items(value: Value) -> Items:
    values = [] if value is None else value if isinstance(value, list) else [value]
    return [QName(each.uri, each.qname) if isinstance(each, Notation) else each for each in values]


class _RootlessPath(Path):
    def nud(self) -> Token:
        super().nud()
        return self.become(_NoRoot)


class _NoRoot(Token):
    def compute(self, focus: Focus) -> Items:
        raise Fault("XPDY0050", "a test sees only its own element, so start the path with `.`")


class _Parser(Parser):
    operators: ClassVar = Parser.operators | dict.fromkeys(("/", "//"), _RootlessPath)


_NO_DOCUMENT = parse("<_/>", Limits())
