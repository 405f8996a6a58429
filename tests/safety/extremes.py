"""Input that is within the size limit and built to be costly. Each gets its answer or a refusal."""

from functools import partial

from oxml_mcp.tools import Host, call_tool
from tests.safety.calls import (
    assert_clean,
    every_reader,
    query,
    schema,
    text_of,
    to_xml,
    validate,
    validate_with,
)

_MANY = 20_000
_LONG = 1_500_000
_DOCUMENT_READERS = ("query", "inspect", "check", "validate", "format", "to-json")


def _numbered(template, count=_MANY):
    return "".join(template.replace("#", str(number)) for number in range(count))


def _element(content):
    return schema(f'<xs:element name="r"><xs:complexType>{content}</xs:complexType></xs:element>')


def _sequence(content, occurs=""):
    return f"<xs:sequence {occurs}>{content}</xs:sequence>"


def _restriction(name, base, facets=""):
    restriction = f'<xs:restriction base="{base}">{facets}</xs:restriction>'
    return f'<xs:simpleType name="{name}">{restriction}</xs:simpleType>'


def _typed(definitions):
    return schema(f'<xs:element name="r" type="t0"/>{definitions}')


def _doubling_groups(levels):
    groups = "".join(
        f'<xs:group name="g{n}">{_sequence(f"""<xs:group ref="g{n + 1}"/>""" * 2)}</xs:group>'
        for n in range(levels)
    )
    last = _sequence('<xs:element name="a" minOccurs="0"/>')
    return _element('<xs:group ref="g0"/>').replace(
        "</xs:schema>", f'{groups}<xs:group name="g{levels}">{last}</xs:group></xs:schema>'
    )


_HUGE = 'maxOccurs="4000000000"'

#: Well-formed, so every tool must answer.
DOCUMENTS = {
    "many attributes": lambda: "<r" + _numbered(' a#="#"') + "/>",
    "many namespaces": lambda: "<r" + _numbered(' xmlns:p#="u#" p#:a=""') + "/>",
    "many namespaces in scope": lambda: (
        "<r" + _numbered(' xmlns:p#="u#"') + ">" + _numbered('<p#:a xmlns:q="v#"/>') + "</r>"
    ),
    "many names": lambda: f"<r>{_numbered('<a#/>')}</r>",
    "huge name": lambda: f"<r><{'n' * _LONG}/></r>",
    "huge attribute": lambda: f'<r a="{"v" * _LONG}"/>',
    "huge comment": lambda: f"<r><!--{'<a> ' * (_LONG // 4)}--></r>",
    "huge instruction": lambda: f"<r><?p {'<? ' * (_LONG // 3)}?></r>",
    "huge CDATA": lambda: f"<r><![CDATA[{']]' * (_LONG // 2)}]]></r>",
    "huge space in a tag": lambda: f"<r{' ' * _LONG}/>",
    "huge character reference": lambda: f"<r>&#{'0' * _LONG}65;</r>",
}
#: Never closed, which makes a careless scanner start again at each opening.
UNFINISHED = ["<!--", "<?p ", "<![CDATA[", '<a b="', "&a", "<!ENTITY e '", "<a ", "xmlns:"]

#: The call, and a text that its answer holds.
CALLS = {
    "huge maxOccurs": lambda: (
        validate("<r><a/><a/></r>", _element(_sequence(f'<xs:element name="a" {_HUGE}/>', _HUGE))),
        "is valid",
    ),
    "huge minOccurs": lambda: (
        validate(
            "<r><a/></r>",
            _element(_sequence(f'<xs:element name="a" minOccurs="3999999999" {_HUGE}/>')),
        ),
        "/r",
    ),
    "nested counters": lambda: (
        validate(
            f"<r>{'<a/>' * 300}</r>",
            _element(
                _sequence(
                    _sequence('<xs:element name="a" maxOccurs="999"/>', 'maxOccurs="999"'),
                    'maxOccurs="999"',
                )
            ),
        ),
        "is valid",
    ),
    "groups that double": lambda: (validate("<r/>", _doubling_groups(40)), "limit"),
    "schemas that include each other": lambda: (
        validate(
            "<r/>",
            schema('<xs:include schemaLocation="a.xsd"/>'),
            schemas={
                "a.xsd": schema('<xs:include schemaLocation="b.xsd"/>'),
                "b.xsd": schema('<xs:include schemaLocation="x/../a.xsd"/><xs:element name="r"/>'),
            },
        ),
        "is valid",
    ),
    "circular types": lambda: (
        validate("<r/>", _typed(_restriction("t0", "t1") + _restriction("t1", "t0"))),
        "ircular",
    ),
    "circular groups": lambda: (
        validate("<r/>", _doubling_groups(2).replace('ref="g2"', 'ref="g0"')),
        "ircular",
    ),
    "a long chain of types": lambda: (
        validate("<r/>", _typed("".join(_restriction(f"t{n}", f"t{n + 1}") for n in range(3_000)))),
        "too deep",
    ),
    "a pattern of huge counts": lambda: (
        validate(
            "<r>a</r>",
            _typed(_restriction("t0", "xs:string", '<xs:pattern value="((a{999}){999}){999}"/>')),
        ),
        "pattern",
    ),
    "a huge choice in a DTD": lambda: (
        validate_with(
            f"<!DOCTYPE r [<!ELEMENT r ({_numbered('a#|')}b)*>{_numbered('<!ELEMENT a# EMPTY>')}]>"
            f"<r>{_numbered('<a#/>')}</r>"
        ),
        "is valid",
    ),
    "many violations of a huge DTD": lambda: (
        validate_with(
            f"<!DOCTYPE r [<!ELEMENT r ({_numbered('a#|')}b)*>{_numbered('<!ELEMENT c# EMPTY>')}]>"
            f"<r>{_numbered('<c#/><d#/>')}</r>"
        ),
        "violation",
    ),
    "a long optional sequence in a DTD": lambda: (
        validate_with(
            f"<!DOCTYPE r [<!ELEMENT r ({_numbered('a#?,')}b?)>{_numbered('<!ELEMENT a# EMPTY>')}]>"
            f"<r>{_numbered('<a#/>')}</r>"
        ),
        "is valid",
    ),
    "a DTD with exponentially many states": lambda: (
        validate_with(
            f"<!DOCTYPE r [<!ELEMENT r ((a|b)*,a{',(a|b)' * 40})><!ELEMENT a EMPTY>"
            "<!ELEMENT b EMPTY>]><r>"
            + "".join(f"<{'ab'[int(bit)]}/>" for n in range(5_000) for bit in f"{n:b}")
            + "</r>"
        ),
        "limit",
    ),
    "a long sum": lambda: (query("<r/>", "+".join("1" * 8_000)), "8000"),
    "a long union": lambda: (query("<r>x</r>", "|".join("r" * 8_000)), "x"),
    "a long path": lambda: (query("<r>x</r>", "r" + "/." * 8_000), "x"),
    "a number that squares itself": lambda: (
        query("<r/>", "fold-left(1 to 99, 9, function($n, $i) { $n * $n })"),
        "10,000",
    ),
    "a huge precision": lambda: (query("<r/>", "round(1.5, 999999999)"), "1.5"),
    "deeply nested values": lambda: (
        query(
            "<r/>",
            "count((function($a, $i) { [$a] }, function($a, $i) { function() { $a } }, "
            "function($a, $i) { map:put($a, $i, 1) }) ! fold-left(1 to 20000, map {}, .))",
        ),
        "3",
    ),
    "building without end": lambda: (
        query(
            "<r/>",
            f"declare function local:f() {{ <a>{'x' * 999}</a>, local:f() }}; <r>{{local:f()}}</r>",
        ),
        "larger than the limit",
    ),
    "endless recursion": lambda: (
        query("<r/>", "let $f := function($f) { $f($f) } return $f($f)"),
        "deep",
    ),
    "a name repeated in the output": lambda: (
        to_xml({"r": {"n" * 100_000: [""] * 100_000}}, max_output_bytes=2**40),
        "output limit",
    ),
}


def check_document(name, limits):
    calls = every_reader(DOCUMENTS[name]())
    calls["to-json"][1]["max_output_bytes"] = limits.output_bytes
    for reader in _DOCUMENT_READERS:
        result = call_tool(*calls[reader], Host(limits))
        assert not result["isError"], f"{reader}: {text_of(result)[:300]}"


def check_unfinished(opening, limits):
    for start in ("", "<r>", "<!DOCTYPE r [", "<!DOCTYPE r []><r>"):
        xml = start + opening * (_LONG // 4 // len(opening))
        result = call_tool("xml_check", {"xml": xml}, Host(limits))
        assert result["isError"]
        assert "not well-formed" in text_of(result) or "limit" in text_of(result)
        assert len(text_of(result)) < 1_000


def check_call(name, limits):
    (tool, arguments), expected = CALLS[name]()
    result = call_tool(tool, arguments, Host(limits))
    assert_clean(result, arguments)
    assert expected in text_of(result), text_of(result)[:300]


CHECKS = {
    **{name: partial(check_document, name) for name in DOCUMENTS},
    **{f"unfinished {opening}": partial(check_unfinished, opening) for opening in UNFINISHED},
    **{name: partial(check_call, name) for name in CALLS},
}
