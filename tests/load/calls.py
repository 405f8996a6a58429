"""The calls of a load run. Each answer depends on its number, so a mixed-up reply would show."""

from typing import NamedTuple

from tests.servers import RUNAWAY

_SCHEMA = """<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="r"><complexType>
<sequence><element name="n" type="integer" maxOccurs="unbounded"/></sequence>
</complexType></element></schema>"""
_ENTITIES = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
_BOMB = f'<!DOCTYPE r [<!ENTITY e0 "0123456789">{_ENTITIES}]><r>&e9;</r>'
_BAD_SHARE = 20


class Call(NamedTuple):
    tool: str
    arguments: dict
    #: What the result's text must contain.
    expected: str
    is_error: bool = False


def document(number):
    return f"<r>{f'<n>{number}</n>' * _size(number)}</r>"


def call_for(number, handle):
    """`handle` stands for `document(0)`."""
    if number % _BAD_SHARE == 0:
        calls = _bad_calls(number)
        return calls[number // _BAD_SHARE % len(calls)]
    calls = _good_calls(number, handle)
    return calls[number % len(calls)]


def _size(number):
    return 2 + number % 499


def _good_calls(number, handle):
    xml, size = document(number), _size(number)
    invalid = xml.replace("</r>", f"<n>x{number}</n></r>")
    return [
        Call(
            "xml_query", {"xml": xml, "xpath": "concat('=', sum(//n), '=')"}, f"={number * size}="
        ),
        Call("xml_query", {"xml": xml, "xpath": "'=' || max(//n) || '='"}, f"={number}="),
        Call("xml_query", {"document": handle, "xpath": f"count(//n) * {number}"}, f"{2 * number}"),
        Call("xml_inspect", {"xml": xml.replace("<r>", f"<r><m{number}/>")}, f"m{number}"),
        Call("xml_check", {"xml": xml}, f"({2 * size + 2} nodes)"),
        Call("xml_validate", {"xml": xml, "xsd": _SCHEMA}, "The document is valid"),
        Call("xml_validate", {"xml": invalid, "xsd": _SCHEMA}, f"x{number}", is_error=True),
        Call("xml_format", {"xml": xml, "indent": 1}, f"<r>\n <n>{number}</n>\n"),
        Call("xml_transform", {"value": xml, "direction": "xml_to_json"}, f'"{number}"'),
    ]


def _bad_calls(number):
    return [
        Call(tool, arguments, expected, is_error=True)
        for tool, arguments, expected in [
            ("xml_query", RUNAWAY, "--timeout"),
            ("xml_check", {"xml": f"<r><open{number}></r>"}, f"open{number}"),
            ("xml_query", {"xml": "<r/>", "xpath": f"//n{number}["}, f"n{number}"),
            ("xml_query", {"xml": _BOMB, "xpath": "/r"}, " MiB"),
            ("xml_query", {"xml": "<r/>", "xpath": "sum(1 to 3000000000)"}, "limit"),
            (f"tool{number}", {}, f"tool{number}"),
        ]
    ]
