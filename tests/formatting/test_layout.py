"""Each example is formatted and converted, since the two must agree on what is text."""
# ruff: noqa: E501

import json

import pytest

from oxml_mcp.document import parse
from oxml_mcp.formatting.formatter import Style, format_in_style
from oxml_mcp.json_mapping import NodeConverter, xml_to_json
from oxml_mcp.limits import NATIVE

TWO = "<{0}>one</{0}>\n<{1}>two</{1}>".format
XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'
WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'

# What is indented, and then what stays as it is in the place of {}.
PROSE = [
    ("<html><body>{}</body></html>", f"<div>{TWO('code', 'kbd')}</div>"),
    (f"<feed><content><ul {XHTML}>{{}}</ul></content></feed>", f"<li>{TWO('q', 'abbr')}</li>"),
    ("<book><chapter><para/>{}</chapter></book>", f"<title>{TWO('x', 'y')}</title>"),
    ('<d:row xmlns:d="http://docbook.org/ns/docbook">{}</d:row>', f"<d:entry>{TWO('d:type', 'x')}</d:entry>"),
    ("<article><front>{}</front></article>", f"<string-name>{TWO('given-names', 'surname')}</string-name>"),
    ('<lg xmlns="http://www.tei-c.org/ns/1.0">{}</lg>', f"<l>{TWO('x', 'y')}</l>"),
    ("<svg><g>{}</g></svg>", f"<text>{TWO('a', 'a')}</text>"),
    ("<xliff><trans-unit>{}</trans-unit></xliff>", f"<target>{TWO('pc', 'pc')}</target>"),
    ("<resources><plurals>{}</plurals></resources>", f"<item>{TWO('font', 'u')}</item>"),
    ('<r xmlns:t="urn:oasis:names:tc:opendocument:xmlns:text:1.0">{}</r>', f"<t:h>{TWO('t:x', 't:x')}</t:h>"),
    ("<r>{}</r>", f"<h1>{TWO('b', 'b')}</h1>"),
    ("<r>{}</r>", f"<x>{TWO('b', 'i')}</x>"),
    ("<r><s>So <k>x</k></s>{}</r>", f"<t>{TWO('k', 'k')}</t>"),
    ("<r>{}</r>", "<x> <k>one</k> <k>two</k></x>"),
    ("<r>{}</r>", "<x>\n<k>one</k> <k>two</k>\n</x>"),
    ("<r>{}</r>", "<x><k/>&#x20;\n<k/></x>"),
    ("<r>{}</r>", "<x><k/><![CDATA[\n]]><k/></x>"),
    ("<!DOCTYPE r [<!ELEMENT x (#PCDATA|k)*>]>\n<r>{}</r>", f"<x>{TWO('k', 'k')}</x>"),
]  # fmt: skip
DATA = [
    f"<w:p {WORD}>\n<w:r>\n<w:rPr>\n<w:b/> <w:i/>\n</w:rPr>\n<w:t>a</w:t>\n</w:r>\n</w:p>",
    "<plist>\n<dict>\n<key>a</key> <string>b</string>\n</dict>\n</plist>",
    "<project>\n<resources>\n<resource>\n<a>1</a>\n<b>2</b>\n</resource>\n</resources>\n</project>",
    "<article>\n<source>\n<id>1</id>\n<code>2</code>\n</source>\n</article>",
    "<r> <x>1</x> <y>2</y> </r>",
    "<r>\n<x>1</x> <!--c-->\n<y>2</y>\n</r>",
    "<r>\n<row>\n<x>1</x>\n</row> <row>\n<x>2</x>\n</row>\n</r>",
]


def formatted(text, indent):
    return format_in_style(parse(text).source, NATIVE, Style(" " * indent))


@pytest.mark.parametrize(("outside", "prose"), PROSE)
def test_prose_stays_and_its_surroundings_are_indented(outside, prose):
    text = outside.format(prose)
    assert formatted(text, 0) == text.replace("]>\n<r>", "]><r>")
    assert f"  {prose}\n" in formatted(text, 2)
    value = xml_to_json(text)
    assert value != xml_to_json(text, lossless=False)
    assert value == xml_to_json(formatted(text, 2))
    document = parse(text)
    assert json.loads(NodeConverter(NATIVE).to_json(document, document.top)) == value


@pytest.mark.parametrize("text", DATA)
def test_data_has_only_layout(text):
    assert formatted(text, 0) == text.replace("\n", "").replace("> <", "><")
    assert "#text" not in json.dumps(xml_to_json(text))


def test_a_block_beside_text_does_not_make_the_page_prose():
    item = "<li>Fruit<ul><li>Pear</li></ul></li>"
    lines = formatted(f"<html><body><ul>{item}</ul></body></html>", 1).split("\n")
    assert lines[2:5] == ["  <ul>", f"   {item}", "  </ul>"]
