"""An input schema and the writer agree on what is acceptable."""

import re
from itertools import combinations
from random import Random

import pytest
from jsonschema import Draft202012Validator

from oxml_mcp.errors import TransformError
from tests.typed_json.mapping import schema_of, write
from tests.typed_json.test_json_schema import input_schema


def verdicts(content, values, definitions=""):
    """For each value, whether it fits the input schema and whether it is written."""
    published = input_schema(content, definitions)
    Draft202012Validator.check_schema(published)
    assert not published.keys() & {"oneOf", "anyOf", "allOf", "not"}
    fits = Draft202012Validator(published).is_valid
    for value in values:
        try:
            is_written = bool(write(schema_of(content, definitions), {"r": value}))
        except TransformError:
            is_written = False
        yield value, fits(value), is_written


def assert_agreement(content, good, bad, definitions=""):
    expected = [*((it, True, True) for it in good), *((it, False, False) for it in bad)]
    assert list(verdicts(content, [*good, *bad], definitions)) == expected


def element(name, more=""):
    return f'<element name="{name}" type="int" {more}/>'


def random_model(names, random):
    optional = random.choice(["", "", 'minOccurs="0"'])
    if len(names) == 1:
        return element(names, optional)
    cuts = sorted(random.sample(range(1, len(names)), random.randint(1, min(2, len(names) - 1))))
    parts = (names[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    kind = random.choice(["sequence", "choice"])
    return f"<{kind} {optional}>{''.join(random_model(it, random) for it in parts)}</{kind}>"


def subsets(names):
    sizes = range(len(names) + 1)
    return [dict.fromkeys(keys, 1) for size in sizes for keys in combinations(names, size)]


@pytest.mark.parametrize("seed", range(30))
def test_nested_choices_and_optional_groups(seed):
    content = random_model("abcde", Random(seed))
    assert [it for it in verdicts(content, subsets("abcde")) if it[1] != it[2]] == []


def test_a_key_with_two_places_is_never_refused_wrongly():
    a, b, optional_b = element("a"), element("b"), element("b", 'minOccurs="0"')
    content = f"<choice><sequence>{a}{optional_b}</sequence>{b}</choice>"
    assert_agreement(content, subsets("ab")[1:], [{}])


def test_a_long_optional_sequence_beside_an_attribute():
    rest = "".join(element(name, 'minOccurs="0"') for name in "bcdefgh")
    content = f'<sequence minOccurs="0">{element("a")}{rest}</sequence><attribute name="k"/>'
    assert_agreement(content, [{}, {"@k": "x"}, {"a": 1, "h": 1}], [{"h": 1}, {"@k": "x", "b": 1}])


def test_a_repeated_choice_needs_an_item():
    content = f'<choice maxOccurs="9">{element("a")}{element("b")}</choice>'
    assert_agreement(content, [{"a": [1], "b": [2]}, {"b": [2]}], [{}, {"a": []}])


def test_a_nil_is_not_held_to_a_choice():
    choice = f'<choice>{element("a")}{element("b")}</choice><attribute name="k"/>'
    nillable = f'<element name="n" nillable="true"><complexType>{choice}</complexType></element>'
    content = f"<all>{nillable}</all>"
    assert_agreement(content, [{"n": None}, {"n": {"a": 1}}], [{"n": {"@k": "x"}}])


def test_a_required_wildcard():
    content = '<sequence><any processContents="lax"/></sequence><attribute name="k"/>'
    assert_agreement(content, [{"x": "1"}], [{}, {"@k": "1"}])


@pytest.mark.parametrize(("attribute", "key"), [("k", "@type"), ("type", "@xsi:type")])
def test_each_of_many_derived_types_has_its_required_keys(attribute, key):
    definitions = '<complexType name="B"/>' + "".join(
        f'<complexType name="T{n}"><complexContent><extension base="t:B"><sequence>'
        f'{element(f"f{n // 2}")}</sequence><attribute name="{attribute}" use="required"/>'
        "</extension></complexContent></complexType>"
        for n in range(42)
    )
    named = {key: "T3", f"@{attribute}": "x"}
    good = [{}, {**named, "f1": 1}]
    bad = [named, {**named, "f1": "x"}, {**named, "f2": 1}, {key: "T3", "f1": 1}]
    content = '<sequence><element name="a" type="t:B"/></sequence>'
    assert_agreement(content, [{"a": it} for it in good], [{"a": it} for it in bad], definitions)


def restriction(base, **facets):
    written = "".join(f'<{name} value="{value}"/>' for name, value in facets.items())
    return f'<restriction base="{base}">{written}</restriction>'


def attribute_of(simple_type):
    return f'<attribute name="k"><simpleType>{simple_type}</simpleType></attribute>'


def union(built_in, other):
    return f'<union memberTypes="{built_in}"><simpleType>{other}</simpleType></union>'


@pytest.mark.parametrize(
    ("simple_type", "good", "bad"),
    [
        (union("integer", restriction("string", enumeration="")), ["", "-7"], ["a", "1.5"]),
        (union("boolean", restriction("string", enumeration="a.b")), ["a.b", "0"], ["axb"]),
        (union("int", restriction("string")), ["any"], []),
        ('<list itemType="int"/>', ["", "1 -2147483648"], ["a", "1 2147483648"]),
        (restriction("QName"), ["a", "{urn:x}é"], ["007", "a b", "<b>"]),
        (restriction("Name"), ["a:b-1"], ["x y", "1"]),
        (restriction("NMTOKEN"), ["1.a"], ["x y", ""]),
        (restriction("language"), ["en-GB"], ["en_GB"]),
        (restriction("date"), ["2024-12-31", "2024-01-01+02:00"], ["a", "2024-13-01"]),
        (restriction("dateTime"), ["2024-12-31T23:59:00.5Z"], ["2024-12-31"]),
        (restriction("duration"), ["P1DT2H", "-PT0.5S"], ["P", "P1DT", "1D"]),
        (restriction("hexBinary", maxLength=2), ["0aFF"], ["0", "000000"]),
        (restriction("decimal", minInclusive=0, fractionDigits=1), ["1.50", "2"], ["-1", "1.55"]),
        (restriction("integer", totalDigits=2), ["-99"], ["100"]),
        (restriction("long", minExclusive=0, maxExclusive=32), ["1", "31"], ["0", "32"]),
    ],
)
def test_simple_types(simple_type, good, bad):
    good, bad = ([{"@k": text} for text in texts] for texts in (good, bad))
    assert_agreement(attribute_of(simple_type), good, bad)


@pytest.mark.parametrize("seed", range(20))
def test_the_pattern_of_an_integer_range(seed):
    random = Random(seed)
    low, high = sorted(random.randint(-size, size) for size in random.choices([9, 120, 1100], k=2))
    facets = dict(random.sample([("minInclusive", low), ("maxInclusive", high)], 1 + seed % 2))
    pattern = input_schema(attribute_of(restriction("integer", **facets)))["properties"]["@k"]
    low, high = facets.get("minInclusive", -1200), facets.get("maxInclusive", 1200)
    matched = [it for it in range(-1200, 1201) if re.search(pattern["pattern"], str(it))]
    assert matched == list(range(low, high + 1))
