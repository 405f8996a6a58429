"""Under "auto", `<` and its like mean the same in both versions."""

import pytest

from oxml_mcp.tools import call_tool


def holds(comparison, left, right, version="auto"):
    """The answer, which a 3.1 expression must share under "auto"."""
    expressions = [f"boolean(/r[{comparison}])"]
    if version == "auto":
        expressions.append(f"exists(/r[{comparison}])")
    arguments = {"xml": f'<r a="{left}" b="{right}"/>', "xpath_version": version}
    results = [call_tool("xml_query", {**arguments, "xpath": xpath}) for xpath in expressions]
    (answer,) = {result["content"][0]["text"] for result in results}
    return {"true": True, "false": False}[answer]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("9", "10"),
        (" -2 ", "1e-3"),
        ("2023-12-31", "2024-01-01"),
        ("2024-01-01", "2024-01-01T00:00:00.001"),
        ("2024-01-01T05:00:00+06:00", "2024-01-01"),
        ("2024-01-01T10:00:00.25Z", "2024-01-01T10:00:00.3Z"),
        ("2024-01-01 09:30", "2024-01-01T09:00:00-0100"),
        ("2024-01-01T23:59:59", "2024-01-01T24:00:00"),
        ("0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00"),
    ],
)
def test_numbers_and_dates_are_ordered(earlier, later):
    for comparison in ("@a < @b", f"@a <= '{later}'", f"'{later}' > @a", "string(@b) >= @a"):
        assert holds(comparison, earlier, later)
    assert not holds("@a >= @b", earlier, later)


def test_one_instant_in_two_spellings():
    assert holds("@a <= @b and @a >= @b", "2024-01-01T01:00:00.50+01:00", "2024-01-01T00:00:00.5")


@pytest.mark.parametrize("text", ["Adams", "10", "2024-01-01", ""])
def test_a_literal_that_is_neither_compares_as_text(text):
    assert holds("@a < 'M'", text, "")
    assert not holds("'M' <= @a", text, "")


@pytest.mark.parametrize(
    ("left", "right"),
    [("a", "b"), ("n/a", "2024-01-01"), ("5", "2024-01-01"), ("2024-02-30", "2024-01-01")],
)
def test_anything_else_is_false(left, right):
    assert not holds("@a < @b or @a >= @b", left, right)


def test_text_against_a_number_or_a_date_literal_is_false():
    assert not holds("@a < 5 or @a >= '5' or @a < '2024-01-01' or @a > '2024-01-01'", "n/a", "")


def test_an_explicit_version_follows_its_specification():
    assert not holds("@a < @b or @a < 'M'", "2023-12-31", "2024-01-01", "1.0")
    assert holds("@a < @b", "10", "9", "3.1")
