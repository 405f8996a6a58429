from hypothesis import given
from hypothesis import strategies as st

from oxml_mcp.browser.units import Units


@given(st.text("aé\n😀𝒳", max_size=20))
def test_offsets_convert_both_ways(text):
    units = Units(text)
    for offset in range(len(text) + 1):
        unit = len(text[:offset].encode("utf-16-le")) // 2
        assert units.span(offset, offset) == {"from": unit, "to": unit}
        assert units.code_point(unit) == offset


def test_the_end_of_a_line_is_a_point():
    assert Units("a\nb").word(1) == {"from": 1, "to": 1}
