"""Under "auto" an order is certain, or it is refused with the conversion that settles it."""

import random
import re

import pytest

from oxml_mcp.xpath.values.versions import is_version_name
from tests.xpath.asking import answer, call, refusal

#: Each in ascending order, with `|` between the values.
CERTAIN = """
9,99|100,00
$9.99|$100.00|$1,250.00
-$20|$-5|$0.50|$3
(£1,200.00)|£9.00|£10.00
−20,5 €|9,99 €|100,- €|1.250,00 €|1 300,00 €
EUR 9|EUR 10
-12.50 EUR|9.00 EUR|10.00 EUR
CHF 9.50|CHF 1'250.00
₹9,000.00|₹1,25,000.00
1,250|9,300|10,000
2.000.000|12.000.000|1.250.000.000
-5%|9%|10%|10.5%
9 kg|10 kg
9.5GB|10.25GB
9px|10px
9 items|10 items
-10°C|9°C|10°C
9:30|10:15|23:05
9:05:00|10:00:00|100:00:00
12:15 AM|9:30 AM|12:05 PM|1:00 pm|9pm
10:00:00+02:00|09:00:00Z
9h30|10h15
PT9M|PT10M|PT1H|P1D
2024-1-9|2024-1-10|2024/10/1|2024年11月2日
Jan 9, 2024|10-Jan-2024|Thu Feb 01 10:00:00 UTC 2024|3. März 2024
1 de abril de 2024|May 2nd, 2024 1:00 PM
12/2023|1/2024|March 2024|2024/10
Q4 2023|Q1 2024|2024-Q2
2024-W9|2024-W10|KW 2/2025
31.12.2025|01.01.2026
1.3.2024|2.3.2024|10.3.2024
v1.9|v1.10|v2|v10
1.9rc1|1.10.Final|1.11-jre
9.1.1.1|10.0.0.9|10.0.0.10|192.168.100.200
10A|9B|A10|A9|INV-10|INV-9
10f3|9ab1|ab12
2024-09|2024-10|2024-13
"""
#: The values in ascending order, and the conversion that the refusal must show.
UNCERTAIN = [
    ("31.12.25|01.01.26", "oxml:date(., 'DD.MM.YY')"),
    ("31.1.25|1.1.26", "oxml:date(., 'DD.MM.YY')"),
    ("13/01/2024|01/02/2024", "oxml:date(., 'DD/MM/YYYY')"),
    ("01/13/2024|02/01/2024", "oxml:date(., 'MM/DD/YYYY')"),
    ("01/13/2024 9:00 PM|02/01/2024 8:00 AM", "oxml:date(., 'MM/DD/YYYY hh:mm a')"),
    ("30-Dec-23|02-Jan-24", "oxml:date(., 'DD-MMM-YY')"),
    ("12/25|01/26", "oxml:date(., 'MM/YY')"),
    ("2024-9|2024-10", "oxml:date(., 'YYYY-MM')"),
    ("$999|$1,250", "oxml:number(.)"),
    ("1.250 €|2 €", "oxml:number(.)"),
    ("999 €|1.250 €", "oxml:number(., ',')"),
    ("950|1.250.500", "oxml:number(., ',')"),
    ("9,5|10", "oxml:number(., ',')"),
    ("9|$10", "oxml:number(.)"),
]


def document(texts, name="v"):
    return f"<r>{''.join(f'<{name}>{text}</{name}>' for text in texts)}</r>"


def ask(xpath, texts, name="v"):
    return answer(xpath, document(texts, name), xpath_version="auto")


@pytest.mark.parametrize("written", CERTAIN.strip().splitlines())
def test_a_certain_order_is_given(written):
    texts = written.split("|")
    mixed = random.Random(1).sample(texts, len(texts))
    result = call("sort(//v)", document(mixed), xpath_version="auto")["structuredContent"]
    assert (result["values"], result.get("hints")) == (texts, None)
    assert ask("for $v in //v order by $v descending return $v", mixed) == "|".join(texts[::-1])
    assert ask("min(//v), max(//v)", mixed) == f"{texts[0]}|{texts[-1]}"
    assert ask("count(//v[. < following-sibling::v[1]])", texts) == str(len(texts) - 1)
    assert ask("count(//v[. >= following-sibling::v])", texts) == "0"


@pytest.mark.parametrize(("written", "conversion"), UNCERTAIN)
def test_an_uncertain_order_is_refused_with_a_conversion_that_works(written, conversion):
    texts = written.split("|")
    for xpath in (
        "max(//v)",
        "sort(//v)",
        "for $v in //v order by $v return $v",
        "//v[1] < //v[2]",
    ):
        assert conversion in refusal(xpath, document(texts), xpath_version="auto")
    assert ask(f"for $v in //v order by $v ! {conversion} return $v", texts[::-1]) == written


@pytest.mark.parametrize(
    ("xpath", "written", "mention"),
    [
        ("max(//v)", "19.9|19.75|5.5|1.2.3", "oxml:version(.)"),
        ("max(//v)", "900 MB|1.5 GB", "one unit"),
        ("max(//v)", "$10|€9", "one unit"),
        ("max(//v)", "59:30|1:02:03", "no certain order"),
        ("max(//v)", "2024-03-01|2025", "no certain order"),
        ("max(//v)", "2024-03-01|13/01/2025", "DD/MM/YYYY"),
        ("max(//v)", "5|20|100+", "100+"),
        ("max(//v)", "1984|Emma|Zorro", "collation"),
        ("max(//v)", "31.12.25|01.01.26|1.2.3", "DD.MM.YY"),
        ("//v[. > 50]", "$100.00", "oxml:number(.)"),
        ("//v[. > 50]", "100,00", "oxml:number(., ',')"),
        ("//v[. > '2025-01-01']", "31.12.2025", "DD.MM.YYYY"),
        ("//v[. > '2025-01-01']", "31.12.25", "DD.MM.YY"),
    ],
)
def test_mixed_kinds_are_refused(xpath, written, mention):
    assert mention in refusal(xpath, document(written.split("|")), xpath_version="auto")


@pytest.mark.parametrize(
    "xpath",
    [
        "//version[. < '4.13']",
        "//version[. < 4.13]",
        "//version[text() lt '4.13']",
        "/r/*[. < '4.13']",
        "/r/*[normalize-space() < '4.13']",
        "//*[local-name() = 'version'][string(.) < '4.13']",
        "//version[. < ../version[2]]",
        "let $bound := 4.13 for $v in //version where $v < $bound return $v",
        "//version[some $v in . satisfies '4.13' > replace($v, '-jre', '')]",
        "min(//version)",
        "min(/r/*)",
        "min(/r/*/string())",
        "min(distinct-values(//version))",
        "//version[. = min(//version)]",
        "sort(//version)[1]",
        "sort(/r/*)[1]",
        "sort(//version, (), function($v) { string($v) })[1]",
        "(for $v in //version group by $k := string($v) order by $k return $k)[1]",
    ],
)
def test_a_name_makes_versions(xpath):
    assert ask(xpath, ["4.9", "4.13", "4.20"], "version") == "4.9"


def test_other_names_leave_decimals():
    assert ask("max(/r/*), /r/*[. > '4.13']", ["4.9", "4.13"], "conversion") == "4.9|4.9"
    assert ask("max(//version/number()), max(//version)", ["4.9", "4.10"], "version") == "4.9|4.10"
    assert ask("max(//version) + 1", ["9", "10"], "version") == "11"
    assert ask("//version[. < '10.2.2024']", ["9.12.2025", "01.01.26"], "version").count("|") == 1


@pytest.mark.parametrize(
    ("names", "are_versions"),
    [
        ("version Version VERSION junit.version version.junit versionName UBLVersionID", True),
        ("app_version pluginversion schemaVersion min-version ver VersionPrefix", True),
        ("conversion currencyConversion fxconversion inversion server versionPrice v", False),
    ],
)
def test_names_of_versions(names, are_versions):
    assert {is_version_name(name) for name in names.split()} == {are_versions}


@pytest.mark.parametrize("version", ["auto", "3.1"])
@pytest.mark.parametrize(
    ("xpath", "expected"),
    [
        ("oxml:version('4.9') < oxml:version('4.13')", "true"),
        ("oxml:version('4.9') lt '4.13'", "true"),
        ("oxml:version('1.0') = oxml:version('1.0.0')", "true"),
        ("max(('4.9', '4.10') ! oxml:version(.))", "4.10"),
        ("count(distinct-values(('1', '1.0', '2') ! oxml:version(.)))", "2"),
        ("oxml:version('')", ""),
        ("oxml:version('${x}')", "!is not a version"),
        ("oxml:number('1.250,00 €', ',')", "1250"),
        (
            "('$9.99', '9%', '(1,200)', '5-', 'US$ -.5', ' ', '1e3') ! oxml:number(.)",
            "9.99|9|-1200|-5|-0.5|1000",
        ),
        ("oxml:number('1.250', ',')", "1250"),
        ("oxml:number('1.250,00 €')", "!oxml:number(., ',')"),
        ("oxml:number('9,99')", "!oxml:number(., ',')"),
        ("oxml:number('1-2')", "!is not a number"),
        ("oxml:number('1', ';')", "!decimal mark"),
        ("oxml:date('31.12.25', 'DD.MM.YY') instance of xs:date", "true"),
        ("oxml:date('1.2.99', 'dd.mm.yy')", "1999-02-01"),
        ("oxml:date('010226', 'DDMMYY')", "2026-02-01"),
        ("oxml:date('20260201 0930', 'yyyyMMdd HHmm')", "2026-02-01T09:30:00"),
        ("oxml:date('Mon, 2 févr. 26', 'EEE, D MMM YY')", "2026-02-02"),
        (
            "oxml:date('2/1/2026 12:05:01.5 am EST', 'M/D/YYYY h:mm:ss a Z')",
            "2026-02-01T00:05:01.5-05:00",
        ),
        ("oxml:date('9:30', 'HH:MM')", "09:30:00"),
        ("oxml:date('31.02.25', 'DD.MM.YY')", "!does not fit"),
        ("oxml:date('12/31/2025', 'DD/MM/YYYY')", "!MM/DD/YYYY"),
        ("oxml:date('31.12.25', '[D].[M].[Y]')", "!is no picture"),
    ],
)
def test_the_conversions(xpath, expected, version):
    if expected.startswith("!"):
        assert expected[1:] in refusal(xpath, xpath_version=version)
    else:
        assert answer(xpath, xpath_version=version) == expected


def test_times_against_a_bound():
    assert ask("//v[. < '10:00']", ["9:30:00", "10:00:01", "9:45", "1:00 PM"]) == "9:30:00|9:45"
    assert ask("//v[oxml:date(., 'hh.mm') < '10:00']", ["9.30", "10.15"]) == "9.30"


def test_a_title_may_look_like_a_number():
    titles = ["1984", "Emma", "Jaws", "May 1968", "Zorro"]
    result = call("sort(//v)", document(titles[::-1]), xpath_version="auto")["structuredContent"]
    assert (result["values"], result.get("hints")) == (titles, None)


def test_an_id_keeps_its_zeros():
    assert ask("min(//v), min(//v) + 1, max(//v)", ["00501", "10001"]) == "00501|502|10001"
    assert ask("min(//v)", ["00501", "10001", "n/a"]) == "00501"


def test_a_quotient_of_long_numbers_keeps_its_digits():
    texts = [f"1700000000123456{end}" for end in (789, 790, 792)]
    assert ask("round(avg(//v))", texts) == texts[1]
    assert ask("round(100000000000000 div 3, 2)", []) == "33333333333333.33"
    assert ask("floor(299999999999999999999 div 300000000000000000000)", []) == "0"


#: Makes a value of each kind.
KINDS = [
    lambda chance: f"{chance.randint(0, 30)}.{chance.randint(0, 120)}",
    lambda chance: str(chance.randint(0, 2030)),
    lambda chance: f"{chance.randint(0, 999):05}",
    lambda chance: ".".join(str(chance.randint(0, 31)) for _ in range(3)),
    lambda chance: ".".join(f"{chance.randint(1, 12):02}" for _ in range(3)),
    lambda chance: f"2024-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}",
    lambda chance: f"2024-03-01T{chance.randint(10, 23)}:00:00{chance.choice(['Z', '+05:00'])}",
    lambda chance: f"{chance.randint(1, 28)}/{chance.randint(1, 2)}/{chance.randint(2020, 2029)}",
    lambda chance: f"${chance.randint(0, 2000):,}{chance.choice(['', '.50'])}",
    lambda chance: f"{chance.randint(0, 200)},{chance.randint(0, 99)}",
    lambda chance: f"{chance.randint(0, 200)}%",
    lambda chance: f"{chance.randint(0, 23)}:{chance.randint(10, 59)}",
    lambda chance: chance.choice("abcdeXYZ") * 2 + chance.choice(["", "9", "10"]),
    lambda chance: chance.choice(["", " ", "n/a", "-"]),
]


def test_a_value_of_another_kind_never_changes_the_order_of_the_rest():
    """Not even with a hint. It may be refused, and a value that has no place has a hint."""
    compared = 0
    for seed in range(800):
        chance = random.Random(seed)
        kind, other = chance.sample(KINDS, 2)
        texts = [kind(chance) for _ in range(chance.randint(2, 6))]
        xpath = "for $v at $n in //v order by $v return $n"
        before, after = (
            call(xpath, document(each), xpath_version="auto")
            for each in (texts, [*texts, other(chance)])
        )
        for result in (before, after):
            assert not result["isError"] or re.search("no certain order", str(result["content"]))
        if not (before["isError"] or after["isError"]):
            rest = [n for n in after["structuredContent"]["values"] if int(n) <= len(texts)]
            is_mixed = "hints" in before["structuredContent"]
            assert is_mixed or rest == before["structuredContent"]["values"], (seed, texts)
            compared += not is_mixed
    assert compared > 150
