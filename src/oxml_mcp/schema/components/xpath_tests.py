"""The XPath in xs:assert, xs:assertion and xs:alternative."""

from __future__ import annotations
from elementpath import XPath2Parser, XPathContext, ElementPathError
from oxml_mcp.schema.components.places import default_xpath_namespace, written_scope


class XPathTest:
    def __init__(self, element, schema):
        self.text = element.get("test", "")
        ns = {k: v for k, v in written_scope(schema, element).items() if k}
        self.token = XPath2Parser(
            ns, default_namespace=default_xpath_namespace(schema, element), xsd_version="1.1"
        ).parse(self.text)

    def fault(self, node=None, value=None):
        try:
            context = XPathContext(
                node,
                item=None if node is not None else 0,
                fragment=True,
                variables={"value": [] if value is None else value},
            )
            if self.token.boolean_value(list(self.token.select(context))):
                return None
        except (ElementPathError, ValueError, TypeError):
            pass
        return f'fails the assertion "{self.text}"'
