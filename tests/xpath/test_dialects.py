"""Under "auto" numbers are exact, and a part means the same whichever version the whole needs."""

import operator
import random
from decimal import Decimal, localcontext

import pytest

from oxml_mcp.document import parse
from oxml_mcp.errors import ExpressionError
from tests.xpath.asking import check, results, table
from tests.xpath.random_xpath1 import NAMESPACES, random_cases

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
COMPARISONS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}


def random_numeral(rng):
    whole = rng.choice([0, 1, rng.randrange(1000), 1234567890123456789 + rng.randrange(2)])
    fraction = rng.choice(
        ["", ".10", f".{rng.randrange(1000):03}", f".{'0' * 20}{rng.randrange(2)}"]
    )
    return f"{rng.choice(['', '', '-', '+'])}{whole}{fraction}"


def test_numbers_equal_python_decimals():
    rng = random.Random(12)
    for _ in range(150):
        texts = [random_numeral(rng) for _ in range(rng.randint(2, 6))]
        document = parse(f"<r>{''.join(f'<v>{text}</v>' for text in texts)}</r>")
        numbers = first, second, *_ = list(map(Decimal, texts))
        with localcontext(prec=200):
            expected = {
                "sum(//v)": sum(numbers),
                "max(//v)": max(numbers),
                "min(//v)": min(numbers),
            }
            for symbol, operate in OPERATORS.items():
                expected[f"//v[1] {symbol} //v[2]"] = operate(first, second)
                expected[f"number(//v[1]) {symbol} {texts[1]}"] = operate(first, second)
        for symbol, compare in COMPARISONS.items():
            matches = sum(compare(number, second) for number in numbers)
            expected[f"count(//v[. {symbol} {texts[1].lstrip('+')}])"] = matches
        for expression, number in expected.items():
            (answer,) = results(expression, document)
            assert "E" not in answer and Decimal(answer) == number, (expression, texts)


def test_needing_31_changes_no_value():
    compared = 0
    for text, expressions in random_cases(60, portable=False):
        document = parse(text)
        for expression in expressions:
            try:
                wrapped = results(f"({expression}, ())", document, NAMESPACES)
            except ExpressionError as error:
                assert "Pick one with [1]" in str(error), expression
                continue
            compared += 1
            assert wrapped == results(expression, document, NAMESPACES), (expression, text)
    assert compared > 500


XML = '<r><i on="false" n="2"/><i on=" 1 " n="3"/><i on="yes"/><p>1.005</p><big>1e3</big></r>'
ANSWERS = table("""
    1 div 8, 1 div 3                               ==> 0.125|0.3333333333333333
    1 div 0, -1 div 0, 1 div -0                    ==> Infinity|-Infinity|-Infinity
    5 mod 0, -5.5 mod 2, 'x' + 1, //none * 2       ==> NaN|-1.5|NaN|NaN
    round(10 div 3 * 100) div 100 + 0.1            ==> 3.43
    round(//p, 2), round(//p * 100), floor(//p)    ==> 1.01|101|1
    //big * 1e15, xs:double(//big) * 1e15          ==> 1000000000000000000|1000000000000000000
    concat(xs:double('1e-7'), '')                  ==> 0.0000001
    map { 1: 1 div 3e7 }                           ==> {"1":0.000000033333333333333334}
    for $n in 1 to 6 group by $a := $n mod 3 group by $b := $a > 0 return sum($n) ==> 12|9
    xs:double(0.1) + 0.2, 0.1 + 0.2                ==> 0.30000000000000004|0.3
    xs:float('NaN'), map { xs:float(1e-7): 1 }     ==> NaN|{"0.0000001":1}
    xs:decimal(1 div 3)                            ==> 0.3333333333333333
    1 to //i[1]/@n * 2                             ==> 1|2|3|4
    sum(//i/(xs:decimal(@n) * 2))                  ==> 10
    //i[@on = true()]/@n, //i[false() = @on]/@n    ==> 3|2
    //i[@n eq 3]/@n, //i[string(@on) = false()]/@n ==> 3|2
    (3 > 2 > 1, -//p | //none, 1div 2)              ==> false|-1.005|0.5
    string-length(1.50), substring(current-date(), 5, 1) ==> 3|-
    upper-case(//i/@on)                            ==> !Pick one with [1]
""")


@pytest.mark.parametrize(("xpath", "outcome"), ANSWERS)
def test_answer(xpath, outcome):
    check(xpath, outcome, XML, xpath_version="auto")
