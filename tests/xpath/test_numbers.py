import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oxml_mcp.xpath.values.numerals import number_to_text, text_to_number


@pytest.mark.parametrize(
    ("text", "number"),
    [("1", 1), (" -1.50\n", -1.5), (".5", 0.5), ("5.", 5), ("1.0E-4", 0.0001), ("1e+2", 100)],
)
def test_numbers(text, number):
    assert text_to_number(text) == number


@pytest.mark.parametrize(
    "text", ["", " ", "-", ".", " +1", "1e", "1 2", "1_0", "1,5", "inf", "NaN", "٣", "\xa01", "0x1"]
)
def test_other_text_is_nan(text):
    assert math.isnan(text_to_number(text))


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_spelling_reads_back_and_has_no_exponent(number):
    text = number_to_text(number)
    assert text_to_number(text) == number
    assert "e" not in text.lower()
    assert ("." in text) != number.is_integer()
