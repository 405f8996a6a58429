"""Under "auto", one ordering serves `<` and its like, sort(), min(), max() and `order by`."""

import random

import pytest

from tests.xpath.asking import call, refusal


def ask(xpath, *texts, version="auto"):
    """The values and the hints, of a document with a `v` for each text."""
    xml = f"<r>{''.join(f'<v>{text}</v>' for text in texts)}</r>"
    result = call(xpath, xml, xpath_version=version)
    assert not result["isError"], result["content"][0]["text"]
    return result["structuredContent"]["values"], result["structuredContent"].get("hints", [])


def holds(comparison, left, right):
    """The answer, which a 3.1 expression must share."""
    (one, _), (other, _) = (
        ask(f"{f}(/r[{comparison}])", left, right) for f in ("boolean", "exists")
    )
    assert one == other
    return one == ["true"]


ASCENDING = [
    [" -2 ", "1e-3", "+0.5", "9", "10", "1234567890123456788", "1234567890123456789"],
    ["2023-12-31", "2024-01-01", "2024-10-02"],
    ["0001-01-01T00:00:00+14:00", "2024-01-01T10:00:00.25Z", "2024-01-01T10:00:00.3Z"],
    [
        "2024-01-01 09:30",
        "2024-01-01T09:00:00-0100",
        "2024-01-01 03:00:00 -0800",
        "20240101T120000Z",
    ],
    ["2024-01-01T23:59:59", "2024-01-01T24:00:00", "2024-01-02 00:00:01 UTC"],
    ["Wed, 31 Dec 2025 23:00:00 GMT", "31 Dec 25 19:00 EST", "Tue, 3 Feb 2026 09:00:00 +0100"],
    ["2024-01-01", "2024-01-02T00:10:00+11:00", "2024-01-03"],
    ["1.9.10", "v2.9.10", "2.14.1", "2.14.1.1", "2.20.0-jre", "10.0.0"],
    ["08:00:00", "17:00:00"],
    ["Adams", "Zoe", "adams"],
]


@pytest.mark.parametrize("texts", ASCENDING, ids=lambda texts: texts[0])
def test_every_way_of_ordering_agrees(texts):
    for earlier, later in zip(texts, texts[1:], strict=False):  # noqa: RUF007
        for test in (
            "v[1] < v[2]",
            f"v[1] <= '{later}'",
            f"'{later}' > v[1]",
            "string(v[2]) >= v[1]",
        ):
            assert holds(test, earlier, later)
        assert not holds("v[1] >= v[2]", earlier, later)
        assert ask("//v[1] lt //v[2]", earlier, later) == (["true"], [])
    mixed = random.Random(0).sample(texts, len(texts))
    assert ask("sort(//v)", *mixed) == (texts, [])
    assert ask("for $v in //v order by $v descending return $v", *mixed) == (texts[::-1], [])
    assert ask("//v[. >= max(//v)], //v[. <= min(//v)]", *mixed) == ([texts[-1], texts[0]], [])


def test_one_moment_in_two_spellings():
    same = "2024-01-01T01:00:00.50+01:00", "2024-01-01T00:00:00.5"
    assert holds("v[1] <= v[2] and v[1] >= v[2]", *same)


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("'2026-02-01'", "'2026-02-28'"),
        ("'2026-02-01'", "'2026-02-31'"),
        ("'2026-02'", "'2026-02'"),
        ("xs:date('2026-02-01')", "xs:date('2026-02-28')"),
    ],
)
def test_a_range_of_days_keeps_its_edges(first, last):
    inside = [
        "2026-02-01T00:10:00+01:00",
        "2026-02-28T23:30:00-05:00",
        "Sat, 28 Feb 2026 23:00 PST",
    ]
    outside = ["2026-01-31T23:50:00-01:00", "2026-03-01T00:10:00+01:00"]
    assert ask(f"//v[. >= {first} and . <= {last}]", *inside, *outside) == (inside, [])


@pytest.mark.parametrize("year", ["2026", "'2026'"])
def test_a_year(year):
    texts = "2025-12-31", "2026-01-01T00:00:00+02:00", "2026-12"
    assert ask(f"//v[. >= {year}][. <= {year}]", *texts) == (list(texts[1:]), [])


def test_short_versions_among_longer_ones():
    texts = "2.9.10", "2.10", "2.3", "3"
    assert ask("sort(//v)", "2.9.10", "2.3", "3") == (["2.3", "2.9.10", "3"], [])
    assert ask("//v[. < '2.9.11']", *texts) == (["2.9.10", "2.3"], [])
    assert ask("//v[. < 2.10]", "2.9.10", "2.11.0") == (["2.9.10"], [])
    assert holds("v[1] <= v[2] and v[1] >= v[2]", "2.3", "2.3.0")


def test_a_suffix_that_decides_gets_a_hint():
    values, (hint,) = ask("//v[. < '2.17.1']", "2.17.1-rc1", "2.18.0-rc1")
    assert values == ["2.17.1-rc1"] and "2.17.1-rc1" in hint
    assert ask("//v[. < '2.17.1']", "2.16.0-rc1") == (["2.16.0-rc1"], [])
    values, (hint,) = ask("sort(//v)", "1.0.0", "1.0.0-rc10", "1.0.0-rc2")
    assert values == ["1.0.0-rc2", "1.0.0-rc10", "1.0.0"]


@pytest.mark.parametrize("text", ["Adams", "10", "2024-01-01", ""])
def test_against_a_word_all_is_text(text):
    assert ask("count(//v[. < 'M'])", text) == (["1"], [])


@pytest.mark.parametrize("bound", ["5", "'5'", "'2024-01-01'", "'1.2.3'"])
def test_what_has_no_order_is_false_and_counted(bound):
    values, (hint,) = ask(f"//v[. < {bound} or . >= {bound}]", "n/a", "1,250.00", "2024-02-30")
    assert values == [] and hint.startswith("3 value(s)") and '"n/a"' in hint


@pytest.mark.parametrize(
    ("xpath", "values"),
    [
        ("//v[. * 2 > 100]", ["150"]),
        ("//v[. = 1250]", []),
        ("sum(//v) = 1420", ["false"]),
        ("sum(//v)", ["NaN"]),
    ],
)
def test_a_formatted_number_is_never_passed_over_in_silence(xpath, values):
    found, (hint,) = ask(xpath, "150", "1,250.00", "20")
    assert found == values and "1,250.00" in hint


@pytest.mark.parametrize(
    "date", ["03/01/2024", "01.03.2024", "1-3-2024", "3/1/24", "03/01/2024 10:00"]
)
def test_dates_in_a_local_order(date):
    assert "oxml:date(" in refusal(f"//v[. > '{date}']", xpath_version="auto")


def test_an_explicit_version_follows_its_specification():
    assert ask("//v[1] < //v[2]", "2023-12-31", "2024-01-01", version="1.0") == (["false"], [])
    assert ask("//v[1] < //v[2]", "10", "9", version="3.1") == (["true"], [])
    assert ask("sort(//v)", "9", "10", version="3.1") == (["10", "9"], [])


def test_a_date_in_words_is_no_word():
    values, (hint,) = ask("//v[. > 'Spring 2026']", "2026-04-01", "Tue, 03 Feb 2026 09:00:00 GMT")
    assert values == [] and "2026-03-01" in hint


def test_a_chain_of_comparisons_gets_a_hint():
    assert "a < b and b < c" in ask("//v[1 < . < 10]", "50")[1][0]


def test_a_date_among_date_times_leaves_them_moments():
    texts = "2026-03-31", "2026-04-01T00:10:00+02:00", "2026-03-31T23:30:00-05:00", "2026-04-01"
    assert ask("sort(//v)", *texts[::-1]) == (list(texts), [])


def test_equality_with_a_typed_date_is_by_the_day():
    texts = "2026-03-31T23:30:00-05:00", "2026-03-31+01:00", "2026-04-01"
    assert ask("//v[. = xs:date('2026-03-31')]", *texts) == (list(texts[:2]), [])
    join = "for $d in (1, 1, 1) ! xs:date('2026-03-31') return count(//v[. = $d])"
    assert ask(join, *texts[1:] * 6) == (["6"] * 3, [])


def test_short_versions_that_were_compared_as_numbers_get_a_hint():
    values, (hint,) = ask("//v[. > '2.10']", "2.9.10", "2.14.1", "2.3")
    assert values == ["2.14.1", "2.3"] and "oxml:version('2.10')" in hint
    assert ask("//v[. > '2.10']", "2.14", "2.3") == (["2.14", "2.3"], [])
