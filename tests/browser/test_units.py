import pytest
from hypothesis import given
from hypothesis import strategies as st

from oxml_mcp.browser.units import Units


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@given(text=st.text("aé\n😀𝒳", max_size=20))
def test_offsets_convert_both_ways(text, line_end):
    units = Units(text.replace("\n", line_end), line_end)
    for shown in range(len(text) + 1):
        offset = len(text[:shown].replace("\n", line_end))
        unit = len(text[:shown].encode("utf-16-le")) // 2
        assert units.span(offset, offset) == {"from": unit, "to": unit}
        assert units.code_point(unit) == offset


def test_the_end_of_a_line_is_a_point():
    assert Units("a\nb").word(1) == {"from": 1, "to": 1}
