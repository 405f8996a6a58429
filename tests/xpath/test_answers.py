"""Answers and errors as a user gets them, above all where elementpath alone is wrong."""

import pytest

from tests.xpath.asking import answer, call, check, table

XML = (
    '<r><m>a<i>b<u>c</u>d</i>e</m><t>x<!--c-->z</t><a id="1"><a id="2"><b>8</b></a><b>10</b></a>'
    '<p xml:id="k" on="2024-03-01">1.10</p></r>'
)

TREE = table("""
    string(//m)                                        ==> abcde
    string(//t)                                        ==> xz
    //a/b                                              ==> 8|10
    //a[@id = 2]/@id/following::b                      ==> 8|10
    //u/ancestor::*[1]/name()                          ==> i
    //u/(ancestor::*)[1]/name()                        ==> r
    id('k')/name()                                     ==> p
    max(//b)                                           ==> 10
    path(//u)                                          ==> /Q{}r[1]/Q{}m[1]/Q{}i[1]/Q{}u[1]
    parse-xml('<x><y>1</y></x>')//y                    ==> 1
    serialize(//t)                                     ==> <t>x<!--c-->z</t>
""")
VALUES = table(r"""
    translate('abc', 'aab', 'xyz')                     ==> xzc
    string(1e6)                                        ==> 1.0E6
    string(1e-7)                                       ==> 1.0E-7
    0.1 + 0.2                                          ==> 0.3
    123456789012345678901234567890.5 * 2               ==> 246913578024691357802469135781
    -7 idiv 2, -7 mod 2                                ==> -3|-1
    xs:float('1.00000001') eq xs:float('1')            ==> true
    xs:float('1.0000001') eq xs:float('1')             ==> false
    round(2.5), round(-2.5), round-half-to-even(2.5)   ==> 3|-2|2
    format-number(1234.5, '#,##0.00')                  ==> 1,234.50
    format-number(0.25, '0%')                          ==> 25%
    format-date(xs:date(//@on), '[D] [MNn] [Y]')       ==> 1 March 2024
    xs:date('2024-01-31') + xs:yearMonthDuration('P1M') ==> 2024-02-29
    count(distinct-values((1, true(), '1', 1.0)))      ==> 3
    deep-equal([1, [2]], [1, [3]])                     ==> false
    matches('_', '\w'), matches('$', '\w')             ==> false|true
    replace('abc', '(b)', '[$1\$]')                    ==> a[b$]c
    string-length(normalize-space(codepoints-to-string(160))) ==> 1
    '1_0' castable as xs:integer                       ==> false
    map { 'a': [1, 2] }                                ==> {"a":[1,2]}
    sort(('b', 'a', 'C'), (), upper-case#1)            ==> a|b|C
    parse-json('{"n": [1, null]}')?n?1                 ==> 1
""")
ERRORS = table("""
    1 div 0                                            ==> !FOAR0001
    xs:integer(//m)                                    ==> !"abcde" is not a valid xs:integer
    upper-case(//b)                                    ==> !XPTY0004
    //a[@id = current()/@id]                           ==> !let $here
    nosuch(1)                                          ==> !nosuch
    $x                                                 ==> !$x
    for $x in 1 retrun $x                              ==> !column 13
    matches('a', '(')                                  ==> !FORX0002
    [1](2)                                             ==> !FOAY0001
    error((), 'told you')                              ==> !told you
    environment-variable('HOME')                       ==> !switched off
""")


@pytest.mark.parametrize(("xpath", "outcome"), TREE + VALUES + ERRORS)
def test_outcome(xpath, outcome):
    check(xpath, outcome, XML)


def test_auto_says_when_it_chose_31():
    result = call("max(//b)", XML, xpath_version="auto")
    assert result["structuredContent"] == {"count": 1, "values": ["10"], "xpath_version": "3.1"}


def test_auto_compares_text_as_numbers_where_31_itself_compares_strings():
    xpath = "exists(//a[@id = 1][a/b < b])"
    assert (answer(xpath, XML, xpath_version="auto"), answer(xpath, XML)) == ("true", "false")


def test_an_empty_operand_spares_the_other_its_cast():
    assert answer("count(//none * //m)", XML) == "0"
