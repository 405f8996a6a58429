"""The case files give the same results in Pyodide as natively."""

import pytest

from oxml_mcp.tools import call_tool, list_tools
from tests.case_files import assert_case, load_cases

CASES = load_cases()


@pytest.fixture(scope="module")
def results(engine):
    return engine.ask("case_results")


def test_xmlschema_waits_for_its_first_use(engine):
    assert engine.ask("platform") == "emscripten"
    assert "xmlschema" not in engine.ask(
        "packages_after", "xml_query", {"xml": "<a/>", "xpath": "a"}
    )


def test_every_module_is_bytecode_that_imports_from_the_trimmed_library(engine):
    files = engine.ask("import_every_module")
    assert {"oxml_mcp.validation.xsd", "oxml_mcp.xpath.expression", "oxml_mcp.edge"} <= files.keys()
    assert all(file.endswith(".pyc") for file in files.values())


def test_the_tools_are_listed_as_natively(engine):
    assert engine.ask("tools") == list_tools()


@pytest.mark.parametrize("index", range(len(CASES)), ids=[case["id"] for case in CASES])
def test_case(results, index):
    case = CASES[index]
    assert_case(case, results[index])
    assert results[index] == call_tool(case["tool"], case["arguments"])
