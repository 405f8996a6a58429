"""What we lean on in elementpath is still there."""

import inspect

from elementpath import datatypes, tdop

from oxml_mcp.xpath.parsing.reader import Reader
from oxml_mcp.xpath.values.atomic import QName


def test_each_override_overrides_something():
    assert "self.advance()" in inspect.getsource(tdop.Parser.expression)
    assert {"advance", "expression"} <= vars(Reader).keys() & vars(tdop.Parser).keys()
    assert "pattern" in vars(QName) and hasattr(datatypes.QName, "pattern")
    assert QName("", "हिन्दी").local_name == "हिन्दी"
