import doctest

import pytest

import oxml_mcp
from tests.outside_data import ROOT


def test_the_manual(monkeypatch):
    monkeypatch.chdir(ROOT)
    manual = (ROOT / "docs/library.md").read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(manual, {}, "library.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, bool(attempted)) == (0, True)


def test_results_are_not_paged():
    document = oxml_mcp.parse(f"<r>{'<a>word</a>' * 50_000}</r>")
    assert document.query("//a").values == ["word"] * 50_000


def test_arguments_are_checked():
    with pytest.raises(oxml_mcp.OxmlError, match="`indent`"):
        oxml_mcp.parse("<a/>").format(indent=-1)
