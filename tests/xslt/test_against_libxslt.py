"""Stylesheets of version 1.0 run as their authors tested them."""

import pytest
from lxml import etree

from tests.xslt.sheets import output, root, value

PREFIXES = " ".join(
    f'xmlns:{prefix}="http://exslt.org/{name}"'
    for prefix, name in {
        "exsl": "common",
        "str": "strings",
        "set": "sets",
        "math": "math",
        "date": "dates-and-times",
    }.items()
)
XML = '<r><a n="10">x</a><a n="9">y</a><b n="0.1">x</b><a n="2">z</a><c>&lt;i&gt;</c></r>'
RAW = '<xsl:value-of select="r/c" disable-output-escaping="yes"/>'
COPY = '<xsl:copy-of select="$v"/>'


def variable(content):
    return f'<xsl:variable name="v">{content}</xsl:variable>'


def assert_same(body, declarations="", prefixes=""):
    plain = '<xsl:output omit-xml-declaration="yes"/>'
    stylesheet = root(body, plain + declarations, "1.0", prefixes)
    closed = etree.XSLTAccessControl.DENY_ALL
    theirs = etree.XSLT(etree.XML(stylesheet), access_control=closed)(etree.XML(XML))
    assert output(stylesheet, XML) == str(theirs).removesuffix("\n") != ""


@pytest.mark.parametrize(
    "select",
    [
        *("//b/@n + 0.2", "1 div 3", "12 * 1.728", "1 div 0", "-1 div 0", "//a", "//a/@n * 2"),
        *("'a' + 1", "//x + 1", "'10' > '9'", "//a = true()", "round(-0.5)", "5 mod -2"),
        *("format-number(//x, '0')", "format-number('1234.5', '#,##0.00')", "concat(//a, 1)"),
        *("exsl:object-type(1)", "exsl:object-type($tree)", "exsl:object-type(//a)"),
        *("count(exsl:node-set($tree)/t)", "exsl:node-set('s')", "string-length($tree)"),
        *("str:tokenize(' a, b', ' ,')[2]", "count(str:tokenize('abc', ''))", "str:concat(//a)"),
        *("str:split('a--b--', '--')[last()]", "str:padding(5, 'ab')", "str:padding(3)"),
        *("str:align('ab', '.....', 'center')", "str:align('abcdef', '...', 'right')"),
        *("str:encode-uri('a b/é', true())", "str:encode-uri('a b/é', false())"),
        *("str:decode-uri('a%20%C3%A9')", "str:replace('a x y', //a, //a/@n)"),
        *("count(set:distinct(/r/*))", "set:difference(//a, //a[1])", "set:leading(/r/*, //b)[2]"),
        *(
            "set:trailing(/r/*, //b)",
            "count(set:trailing(//a, //b))",
            "set:has-same-node(//a, //b)",
        ),
        *("count(set:intersection(//a, /r/*))", "math:max(//@n)", "math:min(//a)", "math:abs(-2)"),
        *("math:lowest(//a/@n)", "math:power(2, 10)", "math:sqrt(6.25)", "math:constant('PI', 4)"),
        *("date:month-name('2024-02-29')", "date:day-in-week('2024-02-29T10:00:00Z')"),
        *(
            "date:month-in-year('--05-07')",
            "date:month-name('--02-29')",
            "date:day-in-month('---31')",
        ),
        *("date:day-in-week('--05-07')", "date:month-in-year('---07')", "date:year('2024--07')"),
        *("date:year('x')", "date:day-in-year('2024-12-31')", "date:time('2024-02-29T10:01:02')"),
        *("function-available('exsl:node-set')", "element-available('exsl:document')"),
    ],
)
def test_expressions(select):
    tree = '<xsl:variable name="tree"><t>1</t><t>2</t></xsl:variable>'
    assert_same(f'[<xsl:value-of select="{select}"/>]', tree, PREFIXES)


@pytest.mark.parametrize(
    "body",
    [
        '<xsl:copy-of select="1"/><xsl:copy-of select="2"/><xsl:copy-of select="1 = 1"/>',
        '<xsl:apply-templates select="//a"><xsl:sort select="@n"/></xsl:apply-templates>',
        variable(f"&amp;{RAW}&lt;{RAW}<p a='1'><xsl:comment>c</xsl:comment>{RAW}</p>") + COPY,
        variable(RAW) + '<xsl:value-of select="$v"/>',
        variable("b" + variable(f"a{RAW}") + COPY) + COPY,
        variable('<xsl:if test="0"/>') + '<xsl:value-of select="boolean($v)"/>',
        '<xsl:number value="//b/@n * 25" format="a"/><xsl:number value="1999" format="I."/>',
    ],
)
def test_instructions(body):
    assert_same(body)


def test_docbook_finds_the_element_that_makes_it_name_chunks_in_full():
    body = """<xsl:value-of select="element-available('s:output')"/>"""
    assert_same(body, "", 'xmlns:s="http://icl.com/saxon"')


FUNCTIONS = """
<xsl:key name="k" match="a" use="f:twice(@n)"/>
<xsl:variable name="global" select="f:twice(f:factorial(3))"/>
<func:function name="f:twice"><xsl:param name="n" select="@n"/><xsl:param name="by" select="2"/>
  <func:result select="$n * $by"/></func:function>
<func:function name="f:factorial"><xsl:param name="n"/><xsl:choose>
  <xsl:when test="$n = 0"><func:result select="1"/></xsl:when>
  <xsl:otherwise><func:result select="$n * f:factorial($n - 1)"/></xsl:otherwise>
</xsl:choose></func:function>
<func:function name="f:next"><func:result select="following-sibling::*"/></func:function>
<func:function name="f:tree"><func:result>[<xsl:value-of select="."/>]</func:result></func:function>
<func:function name="f:nothing"/>
"""


@pytest.mark.parametrize(
    "select",
    [
        *("f:factorial(5)", "f:twice(4, 3)", "f:twice()", "key('k', 4)", "$global"),
        *("count(f:next())", "f:tree()", "f:nothing()"),
        *("function-available('f:next')", "function-available('f:other')"),
    ],
)
def test_functions_of_exslt(select):
    prefixes = 'xmlns:func="http://exslt.org/functions" extension-element-prefixes="func"'
    body = f'<xsl:for-each select="//a">[<xsl:value-of select="{select}"/>]</xsl:for-each>'
    assert_same(body, FUNCTIONS, prefixes)


def test_month_alone_is_read_though_libxslt_refuses_it():
    assert output(value("date:month-in-year('--05')", "", "1.0", PREFIXES)) == "5"
