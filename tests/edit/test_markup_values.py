"""New markup is indented, and keeps its values."""

import pytest

from oxml_mcp.edit import Edit
from tests.edit.editing import edited


@pytest.mark.parametrize("value", [{"value": "<c> \n\n   </c>"}, {"value_xpath": "../c"}])
def test_white_space_that_is_an_elements_whole_value_stays(value):
    line = " <c> \n\n   </c>\n"
    draft = edited(f"<a>\n <b/>\n{line}</a>", Edit("//b", "after", **value))
    assert draft.text == f"<a>\n <b/>\n{line}{line}</a>"
