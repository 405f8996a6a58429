"""What we lean on in elementpath is still there."""

from elementpath import datatypes

from oxml_mcp.xpath.values.atomic import QName


def test_each_override_overrides_something():
    assert "pattern" in vars(QName) and hasattr(datatypes.QName, "pattern")
    assert QName("", "हिन्दी").local_name == "हिन्दी"
