"""The XPath in xs:assert, xs:assertion and xs:alternative, run by our own evaluator.

So it has the limits of any query, and no function that reads a file or the environment.
"""

from __future__ import annotations

from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp import xpath  # its engine is imported only if a schema has a test
from oxml_mcp.document.characters import normalize_space
from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.validation.xsd.components.places import default_xpath_namespace, written_scope
from oxml_mcp.validation.xsd.values.builtins import Notation, Value
from oxml_mcp.xpath.values.atomic import QName
from oxml_mcp.xpath.values.items import Items

_LONGEST_TEST = 300


class XPathTest:
    def __init__(self, element: Element, schema: Any) -> None:
        self.text = element.get("test", "")
        scope = {**written_scope(schema, element), "": default_xpath_namespace(schema, element)}
        namespaces = {prefix: uri for prefix, uri in scope.items() if uri}
        static = xpath.StaticContext(namespaces, "3.1", ("value",), limits=schema.source.limits)
        try:
            self._xpath = xpath.XPath(self.text, static)
        except ExpressionError as error:
            problem = f"the test cannot be read: {error.cause}\n{error.excerpt}"
            raise schema.source.error(element, problem) from None

    def fault(self, fragment: Any, value: Value = None) -> str | None:
        """What is wrong, if the test is not true of the `Fragment` and of `$value`."""
        context = xpath.DynamicContext(
            variables={"value": as_items(value)},
            typed_value=fragment and fragment.typed_value,
        )
        reason = ""
        try:
            if self._xpath.test(context, fragment and fragment.document.top):
                return None
        except ExpressionError as error:
            reason = f": {error.cause.removesuffix('.')}"
        return (
            f'fails the assertion "{truncate(normalize_space(self.text), _LONGEST_TEST)}"{reason}'
        )


def as_items(value: Value) -> Items:
    values = [] if value is None else value if isinstance(value, list) else [value]
    return [QName(each.uri, each.qname) if isinstance(each, Notation) else each for each in values]
