"""The shortcuts give what the plain compiler gives, and late translation what early does."""

from itertools import product

import pytest

from oxml_mcp import Stylesheet
from oxml_mcp.xpath.compiler.base import Compiler
from oxml_mcp.xslt import expressions, stylesheet
from tests.xslt.sheets import root

XML = '<r n="1" m="x"><a>1</a>t<b> 1.0 </b><a>x</a><c/><!--1--><d>1<e>0</e></d></r>'
VALUES = (
    *("'1'", "''", "'x'", "1", "0", "1.5", "1e0", "true()", "9007199254740993", "/r/@n", "/r/@m"),
    *("//a", "//b", "//c", "//d", "//x", "//comment()", "/r/text()", "$tree"),
)
USES = (
    *map(" ".join, product(["$p"], ["=", "!=", "&lt;", ">="], ["1", "0", "1.0", "'1'", "''"])),
    *("1 > $p", "$p = 9007199254740992", "concat($p, '-')", "$p + 1", "contains($p, '1')"),
    *("(a | x | b)!name()", "(x | b)!name()", "(node() | @*)!name()", "(@m | *)[2]", "x | y"),
)


def outcomes(version):
    for use in USES:
        called = (
            '<xsl:template name="t"><xsl:param name="p"/><xsl:choose><xsl:when test="x"/>'
            f'<xsl:otherwise><xsl:value-of select="{use}"/></xsl:otherwise>'
            "</xsl:choose></xsl:template>"
        )
        calls = "".join(
            f'<xsl:try><xsl:call-template name="t"><xsl:with-param name="p" select="{value}"/>'
            '</xsl:call-template><xsl:catch xmlns:e="http://www.w3.org/2005/xqt-errors"'
            ' select="$e:code"/></xsl:try>;'
            for value in VALUES
        )
        body = f'<xsl:for-each select="r">{calls}</xsl:for-each>'
        tree = '<xsl:variable name="tree">1</xsl:variable>'
        yield use, Stylesheet(root(body, tree + called, version)).transform(XML).output


@pytest.mark.parametrize("version", ["1.0", "3.0"])
def test_parameters_of_unknown_type_and_unions(version, monkeypatch):
    monkeypatch.setattr(stylesheet, "CHECKED_BYTES", 0)
    fast = dict(outcomes(version))
    monkeypatch.undo()
    monkeypatch.setattr(expressions, "new_compiler", Compiler)
    assert fast == dict(outcomes(version))
