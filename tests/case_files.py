"""Loads tests/cases/*.json and judges a tool result against a case. Standard library only."""

import json
from pathlib import Path

CASE_FOLDER = Path(__file__).parent / "cases"


def load_cases():
    """Every case, as {id, tool, arguments, is_error, ...}."""
    cases = []
    for path in sorted(CASE_FOLDER.glob("*.json")):
        content = json.loads(path.read_text(encoding="utf-8"))
        cases += (
            case if "tool" in case else _query_case(content, case, path.stem)
            for case in content["cases"]
        )
    return cases


def _query_case(content, case, file_name):
    """Files of expressions share one document."""
    return {
        "id": f"{file_name}: {case['xpath']}",
        "tool": "xml_query",
        "arguments": {
            "xml": content["xml"],
            "xpath": case["xpath"],
            "namespaces": content["namespaces"],
            "xpath_version": content.get("xpath_version", "1.0"),
        },
        "is_error": False,
        "structured": {"count": len(case["values"]), "values": case["values"]},
    }


def assert_case(case, result):
    """`result` is an MCP tool result as JSON values."""
    text = result["content"][0]["text"]
    structured = result.get("structuredContent") or {}
    assert result.get("isError", False) == case["is_error"], text
    for key, expected in case.get("structured", {}).items():
        actual = structured.get(key)
        if key == "violations":
            assert len(actual) == len(expected), text
            actual = [{k: got[k] for k in want} for got, want in zip(actual, expected, strict=True)]
        assert actual == expected, f"{key}: {actual!r} is not {expected!r}"
    assert text == case.get("text", text)
    assert text.startswith(case.get("text_starts", ""))
    for mention in case.get("mentions", []):
        assert mention in text, text
        assert case["is_error"] or mention in json.dumps(structured, ensure_ascii=False)
