import jsonschema
import pytest

from oxml_mcp.tools import call_tool, list_tools
from tests.case_files import assert_case, load_cases


@pytest.mark.parametrize("case", load_cases(), ids=lambda case: case["id"])
def test_case(case):
    result = call_tool(case["tool"], case["arguments"])
    assert_case(case, result)
    if "structuredContent" in result:
        (tool,) = (tool for tool in list_tools() if tool["name"] == case["tool"])
        jsonschema.Draft202012Validator(tool["outputSchema"]).validate(result["structuredContent"])
